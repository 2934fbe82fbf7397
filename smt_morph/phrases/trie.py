"""Numbering phrases, one length at a time, in the order in which a trie stores them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smt_morph.phrases.table import ROOT, SourceTrie


class Level(NamedTuple):
    """The distinct phrases of one length, sorted by their prefix and then their last token."""

    token: np.ndarray  # int32 [phrases]: the last token
    siblings: np.ndarray  # int32 [phrases one token shorter]: how many phrases extend each
    phrase_at: np.ndarray  # int32 [tokens]: the phrase that starts here; the next level reuses it


def levels(tokens: np.ndarray, reach: np.ndarray) -> Iterator[Level]:
    """The phrases `tokens[start:start + length]` with `length <= reach[start]`, shortest first."""
    phrase_at = np.full(len(tokens), ROOT, np.int32)
    starts, prefixes = np.arange(len(tokens), dtype=np.int32), 1
    for length in range(1, int(reach.max(initial=0)) + 1):
        starts = starts[reach[starts] >= length]
        keys = (phrase_at[starts].astype(np.int64) << 32) | tokens[starts + (length - 1)]
        keys, phrase_at[starts] = np.unique(keys, return_inverse=True)
        siblings = np.bincount(keys >> 32, minlength=prefixes).astype(np.int32)
        prefixes = len(keys)
        yield Level(keys.astype(np.int32), siblings, phrase_at)


class TrieBuilder:
    """Collects levels, shortest first, each with the number of entries of its phrases."""

    def __init__(self) -> None:
        self._tokens = [np.full(1, -1, np.int32)]
        self._children: list[np.ndarray] = []
        self._entries = [np.zeros(1, np.int32)]

    def add(self, level: Level, phrase_of_entry: np.ndarray) -> None:
        self._tokens.append(level.token)
        self._children.append(level.siblings)
        entries = np.bincount(phrase_of_entry, minlength=len(level.token))
        self._entries.append(entries.astype(np.int32))

    def finish(self) -> SourceTrie:
        self._children.append(np.zeros_like(self._tokens[-1]))
        return SourceTrie(
            np.concatenate(self._tokens), _starts(self._children, 1), _starts(self._entries, 0)
        )


def _starts(sizes: list[np.ndarray], first: int) -> np.ndarray:
    starts = np.concatenate([np.full(1, first, np.int32), *sizes])
    sizes.clear()
    return np.cumsum(starts, out=starts)
