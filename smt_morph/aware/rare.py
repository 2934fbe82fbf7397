"""More translations for the rare and unseen words of the sentences at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.aware.cognates import LetterModel
from smt_morph.aware.links import word_starts
from smt_morph.aware.neighbours import Lexicon
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.model import UNCHANGED, Model
from smt_morph.morphs.labels import parse_label, word_labels
from smt_morph.morphs.units import Segmenter
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.storage import stored

RARE_SCORES = {
    "similar": -3.0,
    "similar: p(e|f)": 1.3,
    "similar: p(f|e)": 1.0,
    "similar: distance": 4.0,
    "similar: seen": -3.0,
    "letters": -2.0,
    "letters: score": 1.0,
    "letters: behind the best": 1.5,
    "letters: seen": -3.0,
    "letters: length": 0.0,
    UNCHANGED: 0.0,
}
"""The scores of these translations, with their untuned weights."""

LONGEST_WORD = 40
SCORE_OF_RARE = np.log([0.3, 0.05, 0.3, 0.05])
REORDERING_OF_RARE = np.log([0.65, 0.1, 0.25] * 2)


class Suggestion(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    scores: dict[str, float]


@stored("rare-words")
@dataclass(frozen=True, eq=False)
class RareWords:
    frequent: Vocabulary
    """The source words that need no help."""
    seen: Vocabulary
    labels: Vocabulary
    lexicon: Lexicon | None
    letters: LetterModel | None
    target_segmenter: Segmenter

    def phrases(
        self, sentences: Corpus, model: Model, jobs: int | None = None
    ) -> PhraseTable | None:
        """A supplement to the model's table for these sentences of morph labels."""
        words = Corpus(sentences.vocabulary, sentences.tokens, word_starts(sentences))
        spelt = {word_of(labels): labels for labels in dict.fromkeys(map(tuple, words.sentences()))}
        rare = {
            word: labels
            for word, labels in spelt.items()
            if word not in self.frequent.index and len(word) <= LONGEST_WORD
        }
        found = [*self._by_letters(rare, jobs), *self._by_neighbours(rare)]
        if not found:
            return None
        width = len(model.table.score_names)
        scores = np.zeros((len(found), width + len(RARE_SCORES)))
        scores[:, width:] = [[s.scores.get(name, 0.0) for name in RARE_SCORES] for s in found]
        return table_from_pairs(
            Corpus.from_sentences(suggestion.source for suggestion in found),
            Corpus.from_sentences(suggestion.target for suggestion in found),
            scores,
            REORDERING_OF_RARE[None],
            (*model.table.score_names, *RARE_SCORES),
            np.zeros(len(found), np.int32),
        )

    def _by_letters(
        self, rare: dict[str, tuple[str, ...]], jobs: int | None
    ) -> Iterator[Suggestion]:
        if not self.letters:
            return
        spellings = self.letters.translate(list(rare), jobs)
        morphs = self.target_segmenter.segment([spelling.text for spelling in spellings])
        for (word, text, score, behind), parts in zip(spellings, morphs):
            seen = word in self.seen.index
            scores = {
                "letters": 1,
                "letters: score": score,
                "letters: behind the best": behind,
                "letters: seen": seen,
                "letters: length": len(parts) - 1,
                UNCHANGED: text == word and not seen,
            }
            yield Suggestion(rare[word], word_labels(parts), scores)

    def _by_neighbours(self, rare: dict[str, tuple[str, ...]]) -> Iterator[Suggestion]:
        if not self.lexicon:
            return
        for word, labels in rare.items():
            seen = word in self.seen.index
            for target, direct, inverse, distance in self.lexicon.like(word):
                values = 1, direct, inverse, -distance, seen
                yield Suggestion(labels, target, dict(zip(RARE_SCORES, values)))


def word_of(labels: Sequence[str]) -> str:
    return "".join(parse_label(label)[0].text for label in labels)


def rare_words(
    words: Corpus,
    morphs: Corpus,
    most: int,
    lexicon: Lexicon | None,
    letters: LetterModel | None,
    target_segmenter: Segmenter,
) -> RareWords:
    counts = words.counts()
    frequent = Vocabulary.of(word for word, n in zip(words.vocabulary.words, counts) if n > most)
    return RareWords(
        frequent, words.vocabulary, morphs.vocabulary, lexicon, letters, target_segmenter
    )


def rare_phrases(
    rare: RareWords, sentences: Corpus, model: Model, jobs: int | None = None
) -> PhraseTable | None:
    """`RareWords.phrases` as a stage."""
    return rare.phrases(sentences, model, jobs)
