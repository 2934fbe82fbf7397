"""A text's vocabulary, segmented once for all that a morph-aware system does with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.analysis import Analyser, Analysis, CanonicalSegmenter, learn_analyser
from smt_morph.morphs.labels import Morph, word_labels
from smt_morph.morphs.units import Segmenter
from smt_morph.support.storage import stored


@stored("analysed-words")
@dataclass(frozen=True, eq=False)
class AnalysedWords(Analyser):
    """An analyser that looks up the words of its training text."""

    words: Vocabulary
    labels: Corpus
    """For each word, the labels of its morphs."""
    analyses: Corpus
    """For each word, its plain form and then its stems."""

    def analyse(self, words: Sequence[str]) -> list[Analysis]:
        numbers = self.words.ids(words)
        known = self.analyses.select(numbers[numbers >= 0]).sentences()
        found = (Analysis(row[1:], row[0]) for row in known)
        new = iter(super().analyse([words[n] for n in np.flatnonzero(numbers < 0).tolist()]))
        return [next(new if number < 0 else found) for number in numbers.tolist()]

    def split(self, text: Corpus) -> Corpus:
        """Text of known words, as the labels of their morphs."""
        return text.rewrite(self.labels.select(self.words.ids(text.vocabulary.words)).compact())


@dataclass
class _Segmented(Segmenter):
    """Stands for a segmenter that has done its work."""

    morphs: list[list[Morph]]

    def _segment(self, words: list[str]) -> list[list[Morph]]:
        return self.morphs


def analyse_words(text: Corpus, segmenter: Segmenter, stem_letters: int | None) -> AnalysedWords:
    words = text.vocabulary.words
    morphs = underlying = segmenter.segment(words)
    if isinstance(segmenter, CanonicalSegmenter):
        underlying = segmenter.canonical_morphs(words)
    analyser = learn_analyser(text, _Segmented(underlying), stem_letters)
    return AnalysedWords(
        segmenter,
        analyser.variants,
        stem_letters,
        text.vocabulary,
        Corpus.from_sentences(map(word_labels, morphs)),
        Corpus.from_sentences([plain, *stems] for stems, plain in analyser.analyse(words)),
    )
