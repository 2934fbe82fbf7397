"""A text of words seen as its stems, and as its endings."""

from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.targets import TokenClasses
from smt_morph.morphs.analysis import Analyser
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.storage import stored

FREQUENT_WORDS = 300
"""So many words show a sentence's grammar whole. The others show it by their last letters."""
ENDING_LETTERS = 2
RARE_COMPOUND = 20
"""A compound that is no commoner than this is aligned part by part."""


@stored("word-views")
class Views(NamedTuple):
    stems: TokenClasses
    endings: TokenClasses
    parts: Corpus
    """For each word, what it is aligned as."""


def view_words(text: Corpus, analyser: Analyser) -> Views:
    words, counts = text.vocabulary, text.counts()
    analyses = analyser.analyse(words.words)
    stems = ["".join(analysis.stems) for analysis in analyses]
    endings = [analysis.plain[-ENDING_LETTERS:] for analysis in analyses]
    for word in np.argsort(-counts, kind="stable")[:FREQUENT_WORDS].tolist():
        endings[word] = f"=={words.words[word]}"  # longer than any ending
    parts = Corpus.from_sentences(
        analysis.stems if count <= RARE_COMPOUND else [stem]
        for analysis, stem, count in zip(analyses, stems, counts.tolist())
    )
    return Views(
        TokenClasses(words, *Vocabulary.numbering(stems)),
        TokenClasses(words, *Vocabulary.numbering(endings), ENDING_LETTERS),
        parts,
    )


def as_parts(text: Corpus, views: Views) -> Corpus:
    return text.rewrite(views.parts)


def as_endings(text: Corpus, views: Views) -> Corpus:
    return Corpus(views.endings.names, views.endings.classes[text.tokens], text.offsets)


def links_of_words(links: Alignment, words: Bitext, source: Views, target: Views) -> Alignment:
    """Words are linked where `links` join any of their parts."""
    pair, ends = row_of_items(links.offsets), []
    for text, views, places in (
        (words.source, source, links.source),
        (words.target, target, links.target),
    ):
        first_part = offsets_of(views.parts.lengths[text.tokens])
        ends.append(row_of_items(first_part)[first_part[text.offsets[pair]] + places])
    sources, targets = np.divmod(np.unique(ends[0].astype(np.int64) << 32 | ends[1]), 1 << 32)
    offsets = np.searchsorted(sources, words.source.offsets)
    pair = row_of_items(offsets)
    return Alignment.of(
        sources - words.source.offsets[pair], targets - words.target.offsets[pair], offsets
    )
