"""What the makers of guesses have in common."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.nbest import NbestLists
from smt_morph.decode.settings import SearchSettings
from smt_morph.support.ragged import places_in_rows, row_of_items

LONGEST_WORD = 40
LEAST_WORDS_WITH_MARK = 3

Parts = list[tuple[str, str]]
"""Pieces of a source word, or words like it, each with what it became."""


class Guess(NamedTuple):
    word: str
    translation: str
    """Words with spaces between."""
    score: float
    """On the scale of a log-probability."""
    copied: bool = False
    """Whether some of the word was passed through untranslated."""
    confidence: float | None = None
    """In this kind of guess for this word. By default, the best guess's score for each letter."""


class WordGuesser(Protocol):
    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Guess]:
        """Some translations of distinct spelt words, word by word and best first."""

    def parts(self, word: str, translation: str) -> Parts:
        """How `translate` makes this guess. Nothing, if it does not."""


class WordMarks(NamedTuple):
    marks: str
    """What words hold beside letters, such as hyphens, apostrophes and combining accents."""

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> "WordMarks":
        mixed = (set(word) for word in vocabulary.words if not word.isalpha())
        words = (held for held in mixed if any(map(str.isalpha, held)))
        counts = Counter(mark for held in words for mark in held if not mark.isalnum())
        common = {mark for mark, count in counts.items() if count >= LEAST_WORDS_WITH_MARK}
        return cls("".join(sorted(common | {"-"})))

    def spells(self, word: str) -> bool:
        """Whether letters make the word. A number or a code must never be changed."""
        letters = word if word.isalpha() else word.translate(dict.fromkeys(map(ord, self.marks)))
        return letters.isalpha() and len(word) <= LONGEST_WORD


@dataclass(frozen=True, eq=False)
class WordDecoder:
    """The engine itself, with the pieces of a word as its sentence."""

    model: Model
    named_weights: dict[str, list[float]]

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        weights = fields.pop("weights")
        return fields | {"named_weights": fields["model"].by_group(weights)}

    def decode(
        self, pieces: Corpus, search: SearchSettings, nbest: int, jobs: int | None = None
    ) -> NbestLists:
        weights = self.model.weights_from(self.named_weights)
        return decode(self.model, weights, pieces, search, nbest, jobs=jobs)


def best_of_rows(offsets: np.ndarray, scores: np.ndarray, most: int) -> np.ndarray:
    """The places of each row's highest scores, row by row and best first."""
    return np.lexsort((-scores, row_of_items(offsets)))[places_in_rows(offsets) < most]


def traced_parts(source: list[str], lists: NbestLists, row: int, between: str) -> Parts:
    """The phrases of one translation of `source`, in target order."""
    trace, target, parts = lists.trace, lists.target.sentence(row), []
    for phrase in range(*trace.offsets[row : row + 2]):
        taken, length = (
            slice(trace.source_start[phrase], trace.source_end[phrase]),
            trace.target_length[phrase],
        )
        parts.append((between.join(source[taken]), between.join(target[:length])))
        target = target[length:]
    return parts
