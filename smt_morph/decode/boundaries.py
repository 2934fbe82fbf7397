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
SELDOM = 0.1
"""A morph with a smaller share of its uses inside words makes a bad join where phrases meet."""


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
    following: np.ndarray  # the state after each token
    values: np.ndarray  # [tokens, state before, columns]
    start: int = CLOSED

    def score(self, state: int, phrase: PlacedPhrase) -> tuple[tuple[float, ...], int]:
        values = self.values[self.tokens[phrase.first], state]
        following = self.following[self.tokens[phrase.end - 1]]
        return (values[0], values[1] + (phrase.is_last and following == OPEN), values[2]), following


def boundary_scorer(boundaries: WordBoundaries, text: BatchText) -> BoundaryScorer:
    """Its columns: the log-probability of the state before a phrase, given its first morph; open
    words that nothing fit goes on with; and words that start with a bound morph."""
    words, tokens = drop_unused(text.target_tokens, text.tokens)
    spelling = np.empty(len(words), text.spelling.dtype)
    spelling[tokens] = text.spelling[text.tokens]
    counts, starts_word = boundaries.of(words), spelling["starts_word"]
    uses, values = counts.sum(axis=1), np.zeros((len(words), 2, 3))
    values[:, :, 0] = np.log((counts + SMOOTHING) / (uses[:, None] + 2 * SMOOTHING))
    values[:, OPEN, 1] = starts_word | (counts[:, OPEN] < SELDOM * uses)
    values[:, CLOSED, 2] = ~starts_word & (counts[:, CLOSED] == 0) & (uses > 0)
    return BoundaryScorer(tokens, np.where(spelling["ends_word"], CLOSED, OPEN), values)
