"""A text of words seen as its stems, and as its endings."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.targets import TokenClasses
from smt_morph.morphs.analysis import Analyser
from smt_morph.support.storage import stored

FREQUENT_WORDS = 300
"""So many words show a sentence's grammar whole. The others show it by their last letters."""
ENDING_LETTERS = 2


@stored("word-views")
class Views(NamedTuple):
    stems: TokenClasses
    endings: TokenClasses


def view_words(text: Corpus, analyser: Analyser) -> Views:
    words, counts = text.vocabulary, text.counts()
    analyses = analyser.analyse(words.words)
    stems = ["".join(analysis.stems) for analysis in analyses]
    endings = [analysis.plain[-ENDING_LETTERS:] for analysis in analyses]
    for word in np.argsort(-counts, kind="stable")[:FREQUENT_WORDS].tolist():
        endings[word] = f"=={words.words[word]}"  # longer than any ending
    return Views(
        TokenClasses(words, *Vocabulary.numbering(stems)),
        TokenClasses(words, *Vocabulary.numbering(endings), ENDING_LETTERS),
    )


def as_endings(text: Corpus, views: Views) -> Corpus:
    return Corpus(views.endings.names, views.endings.classes[text.tokens], text.offsets)
