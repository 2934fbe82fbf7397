"""How likely a morph boundary is between two letters, by logistic regression on those around.

Trained on a segmentation, it keeps what is regular in it and forgets the accidents of the search.
Trained further on gold words, it learns their conventions (compare Ruokolainen and others 2014).
"""

from math import exp, sqrt

import numpy as np

from smt_morph.morphs.spellings import FREE, INSIDE, Spellings, substring_key
from smt_morph.support.hashing import combine, table_size
from smt_morph.support.jit import inline, kernel

_WINDOWS = np.array(
    [(0, 0), (1, 1), (1, 2), (2, 1), (2, 2), (1, 3)]
    + [window for width in range(1, 7) for window in ((width, 0), (0, width))]
)
"""The features: how many letters each sees before and after the place."""
_MOST_WEIGHTS = 1 << 20


def learn_cuts(words: Spellings, tags: np.ndarray, seed: int) -> np.ndarray:
    """The weights of hashed features, from one pass: more would learn the accidents too."""
    weights = np.zeros(min(table_size(4 * len(words.letters)), _MOST_WEIGHTS), np.float32)
    order = np.random.default_rng(seed).permutation(len(words.offsets) - 1)
    _fit(weights, np.ones_like(weights), words, tags, order, 0.2)
    return weights


def correct_cuts(weights: np.ndarray, gold: Spellings, tags: np.ndarray, seed: int) -> np.ndarray:
    """`weights` trained further, until they fit these words."""
    weights, random = weights.copy(), np.random.default_rng(seed)
    order = np.concatenate([random.permutation(len(gold.offsets) - 1) for _ in range(10)])
    _fit(weights, np.ones_like(weights), gold, tags, order, 0.6)
    return weights


@inline
def _log_odds(
    weights: np.ndarray, words: Spellings, word: int, place: int, slots: np.ndarray
) -> float:
    """Leaves the places of the features' weights in `slots`."""
    first, last = words.offsets[word], words.offsets[word + 1]
    total = 0.0
    for feature in range(len(_WINDOWS)):
        start, end = place - _WINDOWS[feature, 0], place + _WINDOWS[feature, 1]
        key = substring_key(words, max(start, first), min(end, last))
        kind = feature * 4 + (start < first) * 2 + (end > last)
        slots[feature] = combine(key, kind) & (len(weights) - 1)
        total += weights[slots[feature]]
    return total


@kernel
def cut_log_odds(weights: np.ndarray, words: Spellings) -> np.ndarray:
    """One for each of `words.cuts`, and 0 where there is no choice."""
    odds, slots = np.zeros(len(words.cuts)), np.zeros(len(_WINDOWS), np.int64)
    for word in range(len(words.offsets) - 1):
        for place in range(words.offsets[word], words.offsets[word + 1]):
            if words.cuts[place] == FREE:
                odds[place] = _log_odds(weights, words, word, place, slots)
    return odds


@kernel
def _fit(
    weights: np.ndarray,
    squares: np.ndarray,
    words: Spellings,
    tags: np.ndarray,
    order: np.ndarray,
    rate: float,
) -> None:
    """An AdaGrad step at each place of the words numbered in `order`."""
    slots = np.zeros(len(_WINDOWS), np.int64)
    for word in order:
        for place in range(words.offsets[word], words.offsets[word + 1]):
            if words.cuts[place] == FREE:
                odds = _log_odds(weights, words, word, place, slots)
                error = 1 / (1 + exp(-odds)) - (tags[place] != INSIDE)
                for slot in slots:
                    squares[slot] += error * error
                    weights[slot] -= rate * error / sqrt(squares[slot])
