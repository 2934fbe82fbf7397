"""Keeping the words of a morph system apart.

A morph language model that backs off forgets whether the word is still open, and so glues the next
word to it. Here a morph that training never saw inside a word always starts one, and a feature
scores how each phrase meets the one before it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary, drop_unused
from smt_morph.decode.records import BatchText
from smt_morph.decode.scoring import PlacedPhrase
from smt_morph.morphs.units import word_places
from smt_morph.support.storage import stored

CLOSED, OPEN = range(2)
"""States: whether the last morph said that its word goes on."""
SMOOTHING = 0.2


@stored("word-boundaries")
@dataclass(frozen=True, eq=False)
class WordBoundaries:
    labels: Vocabulary
    counts: np.ndarray
    """[labels + 1, 2]: how often each started a word, and went on with one. Last come zeros."""

    def of(self, labels: list[str]) -> np.ndarray:
        return self.counts[self.labels.ids(labels)]


def learn_boundaries(labels: Corpus) -> WordBoundaries:
    """From the target's training text, in morph labels."""
    inside = np.diff(word_places(labels), prepend=-1) == 0
    inside[labels.offsets[:-1][labels.lengths > 0]] = False
    counts = np.bincount(2 * labels.tokens + inside, minlength=2 * len(labels.vocabulary) + 2)
    return WordBoundaries(labels.vocabulary, counts.astype(np.int32).reshape(-1, 2))


class BoundaryScorer(NamedTuple):
    tokens: np.ndarray
    spelling: np.ndarray
    log_probabilities: np.ndarray  # [target tokens, 2]: of the state before a token, given it
    is_bound: np.ndarray  # it was seen, but never first in a word
    start: int = CLOSED

    def score(self, state: int, phrase: PlacedPhrase) -> tuple[tuple[float, ...], int]:
        first, last = self.tokens[phrase.first], self.tokens[phrase.end - 1]
        following = CLOSED if self.spelling[last].ends_word else OPEN
        cut_short = 1.0 * (state == OPEN and self.spelling[first].starts_word)
        cut_short += phrase.is_last and following == OPEN
        stray = 1.0 * (state == CLOSED and self.is_bound[first])
        return (self.log_probabilities[first, state], cut_short, stray), following


def boundary_scorer(boundaries: WordBoundaries, text: BatchText) -> BoundaryScorer:
    words, tokens = drop_unused(text.target_tokens, text.tokens)
    spelling = np.empty(len(words), text.spelling.dtype)
    spelling[tokens] = text.spelling[text.tokens]
    counts = boundaries.of(words) + SMOOTHING
    is_bound = (counts[:, CLOSED] < 1) & (counts[:, OPEN] > 1) & ~spelling["starts_word"]
    return BoundaryScorer(tokens, spelling, np.log(counts / counts.sum(1, keepdims=True)), is_bound)
