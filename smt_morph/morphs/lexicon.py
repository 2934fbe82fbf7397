"""The hierarchical lexicon of Categories-MAP, and its use in a segmentation."""

from typing import NamedTuple

import numpy as np

from smt_morph.morphs.labels import NON
from smt_morph.morphs.spellings import Spellings, morph_spans, opens_word, substring_key
from smt_morph.morphs.viterbi import find_keys, index_keys
from smt_morph.support.hashing import IntTable

BOUNDARY = 4
"""The state before and after a word."""
SPELT = -1


class Lexicon(NamedTuple):
    """Each entry is a substring of the words, spelt by letters or made of two other entries."""

    starts: np.ndarray
    ends: np.ndarray
    parts: np.ndarray
    """[entries, 2]: entries, or SPELT."""
    part_tags: np.ndarray

    @classmethod
    def spelt(cls, starts: np.ndarray, ends: np.ndarray) -> "Lexicon":
        shape = (len(starts), 2)
        return cls(starts, ends, np.full(shape, SPELT, np.int32), np.full(shape, NON, np.int8))

    @property
    def is_pair(self) -> np.ndarray:
        return self.parts[:, 0] != SPELT

    def extended(self, more: "Lexicon") -> "Lexicon":
        return Lexicon(*map(np.concatenate, zip(self, more)))

    def by_key(self, words: Spellings) -> IntTable:
        return index_keys(substring_key(words, self.starts, self.ends))


class MorphTokens(NamedTuple):
    """The morphs of all words, in order."""

    starts: np.ndarray
    ends: np.ndarray
    entries: np.ndarray
    tags: np.ndarray
    opens_word: np.ndarray
    weights: np.ndarray

    def before(self, values: np.ndarray, boundary: int) -> np.ndarray:
        """For each token, the value of the one before it in its word."""
        return np.where(self.opens_word, boundary, np.roll(values, 1))

    def after(self, values: np.ndarray, boundary: int) -> np.ndarray:
        return np.roll(np.where(self.opens_word, boundary, values), -1)


def read_tokens(
    words: Spellings, counts: np.ndarray, tags: np.ndarray, lexicon: Lexicon
) -> tuple[MorphTokens, Lexicon]:
    """The tokens of a segmentation, and the entries that they need, each once."""
    starts, ends = morph_spans(tags)
    index = lexicon.by_key(words)
    entries = find_keys(index, substring_key(words, starts, ends))
    originals = find_keys(index, substring_key(words, lexicon.starts, lexicon.ends))
    parts = np.append(originals, SPELT)[lexicon.parts]
    used = np.zeros(len(originals) + 1, np.bool_)  # the last place takes SPELT
    used[SPELT] = True
    reached = entries
    while len(reached := reached[~used[reached]]):
        fresh = np.zeros_like(used)
        fresh[reached] = True
        used |= fresh
        reached = parts.compress(fresh[:-1], axis=0).ravel()
    kept = np.flatnonzero(used[:-1])
    numbers = np.cumsum(used, dtype=np.int32) - 1
    numbers[SPELT] = SPELT
    opens = opens_word(words, starts)
    weights = counts[np.cumsum(opens) - 1]
    lexicon = Lexicon(
        *(column.take(kept, axis=0) for column in lexicon._replace(parts=numbers[parts]))
    )
    return MorphTokens(starts, ends, numbers[entries], tags[starts], opens, weights), lexicon


def expand(
    tags: np.ndarray, tokens: MorphTokens, lexicon: Lexicon, opened: np.ndarray
) -> np.ndarray:
    """`tags` with the entries marked in `opened` replaced by their parts, and so on downwards."""
    tags = tags.copy()
    starts, entries = tokens.starts, tokens.entries
    lengths = lexicon.ends - lexicon.starts
    while (chosen := opened[entries]).any():
        starts, entries = starts[chosen], entries[chosen]
        left, right = lexicon.parts[entries].T
        starts = np.concatenate([starts, starts + lengths[left]])
        tags[starts] = lexicon.part_tags[entries].T.ravel()
        entries = np.concatenate([left, right])
    return tags
