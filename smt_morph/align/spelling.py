"""How alike two words are spelt: names, numbers and cognates give away their links."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.support.strings import EDGE, code_points

LEAST_DICE = 0.4


class LetterPairs(NamedTuple):
    sets: np.ndarray  # uint64 [2, word]: its pairs of neighbouring letters, in 128 bits
    beginnings: np.ndarray  # uint32 a word: a hash of its first three letters


def letter_pairs(vocabulary: Vocabulary) -> LetterPairs:
    """A tag after a slash, as in `talo/STM+`, is no part of a spelling."""
    text = "".join([f"\n{word.rpartition('/')[0] or word}" for word in vocabulary.words]).lower()
    letters = code_points(f"{text}\n\n").view(np.uint32)
    pairs = (letters[:-1] * np.uint32(0x01000193) + letters[1:]) * np.uint32(0x9E3779B1)
    starts = np.flatnonzero(letters[:-2] == EDGE)
    rows, flags = pairs[:-1] >> 31, np.uint64(1) << (pairs[:-1] >> 25 & 63)
    sets = [np.bitwise_or.reduceat(flags * (rows == row), starts) for row in (0, 1)]
    one_letter = letters[starts + 2] == EDGE
    return LetterPairs(np.stack(sets), pairs[starts] * 31 + pairs[starts + 2 - one_letter])


def likeness(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each two columns of letter pairs: their Dice coefficient, beyond chance."""

    def size(sets: np.ndarray) -> np.ndarray:
        return np.bitwise_count(sets).sum(axis=0, dtype=np.float32)

    dice = 2 * size(first & second) / (size(first) + size(second))
    return np.maximum(0, dice - LEAST_DICE) / np.float32(1 - LEAST_DICE)
