"""Many strings as one array of code points, hashes of their parts, and counts of hashes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from smt_morph.support.hashing import EMPTY, IntTable, find_slot, int_table, lookup, mix
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import row_of_items, take_rows
from smt_morph.support.storage import stored

EDGE = ord("\n")
_MULTIPLIER = 0x2545F4914F6CDD1D
_POSITIVE = 2**63 - 1
_LAST_CASED = 0x1F000


@cache
def case_table(change: Callable[[str], str]) -> np.ndarray:
    """Each code point's `str.lower` or `str.upper`, where that is one letter."""
    table = np.arange(0x110000, dtype=np.int32)
    changed = (change(chr(point)) for point in range(_LAST_CASED))
    table[:_LAST_CASED] = [ord(to) if len(to) == 1 else point for point, to in enumerate(changed)]
    return table


@stored("strings")
@dataclass(frozen=True, eq=False)
class Strings:
    """String `n` lies between the edges at `edges[n]` and `edges[n + 1]`.

    Its *positions* are its left edge and its letters; each also stands for the gap after it.
    """

    letters: np.ndarray  # int32

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Strings":
        joined = bytearray("\n".join(["", *texts, ""]), "utf-32-le", "surrogatepass")
        return cls(np.frombuffer(joined, np.int32))

    @classmethod
    def joined(cls, parts: Iterable["Strings"]) -> "Strings":
        return cls(
            np.concatenate([*(part.letters[:-1] for part in parts), np.full(1, EDGE, np.int32)])
        )

    @cached_property
    def edges(self) -> np.ndarray:
        return np.flatnonzero(self.letters == EDGE)

    @cached_property
    def owners(self) -> np.ndarray:
        """The string of each position."""
        return row_of_items(self.edges)

    @cached_property
    def lower(self) -> "Strings":
        return Strings(case_table(str.lower)[self.letters])

    @cached_property
    def keys(self) -> np.ndarray:
        return self.hashes(self.edges[:-1] + 1, self.edges[1:])

    def __len__(self) -> int:
        return len(self.edges) - 1

    def texts(self) -> list[str]:
        return self.letters.tobytes().decode("utf-32-le", "surrogatepass").split("\n")[1:-1]

    def select(self, rows: np.ndarray) -> "Strings":
        return Strings(self.letters[np.append(take_rows(self.edges, rows)[0], 0)])

    def split(self, separator: str) -> tuple["Strings", np.ndarray]:
        """The parts between separators, and the offsets of each string's parts."""
        parts = Strings(np.where(self.letters == ord(separator), np.int32(EDGE), self.letters))
        return parts, np.searchsorted(parts.edges, self.edges)

    def hashes(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A key for each span of `letters`. `extended` by more letters, it is the longer span's."""
        keys = np.empty(len(starts), np.int64)
        _hash_spans(self.letters, starts, ends, keys)
        return keys


@kernel
def _hash_spans(
    letters: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray
) -> None:
    for span in range(len(keys)):
        key = 1
        for place in range(starts[span], ends[span]):
            key = ((key ^ (key >> 29)) * _MULTIPLIER + letters[place]) & _POSITIVE
        keys[span] = key


def extended(keys: np.ndarray, values: np.ndarray | int) -> np.ndarray:
    """The keys of sequences, each followed by one more value."""
    return ((keys ^ (keys >> 29)) * _MULTIPLIER + values) & _POSITIVE


Tally = stored("tally")(IntTable)
"""How often each key occurs."""


def tally(keys: np.ndarray, weights: np.ndarray | None = None) -> IntTable:
    if weights is None:
        distinct, counts = np.unique(keys, return_counts=True)
    else:
        distinct, numbers = np.unique(keys, return_inverse=True)
        counts = np.bincount(numbers, weights)
    table = int_table(len(distinct))
    _insert(table, distinct, counts.astype(np.int32))
    return table


def counts_in(table: IntTable, keys: np.ndarray) -> np.ndarray:
    counts = np.empty(len(keys), np.int32)
    _look_up(table, keys, counts, np.empty(len(keys), np.int32))
    return counts


@kernel
def _insert(table: IntTable, keys: np.ndarray, counts: np.ndarray) -> None:
    for n in range(len(keys)):
        slot = find_slot(table.keys, keys[n])
        table.keys[slot], table.values[slot] = keys[n], counts[n]


@kernel
def _look_up(table: IntTable, keys: np.ndarray, counts: np.ndarray, displaced: np.ndarray) -> None:
    """Each key's first slot is read without a branch, so that the cache misses overlap. The few
    keys that find another key there are noted, and looked up in full afterwards."""
    mask, waiting = len(table.keys) - 1, 0
    for n in range(len(keys)):
        slot = mix(keys[n]) & mask
        held = table.keys[slot]
        counts[n] = table.values[slot] * (held == keys[n])
        displaced[waiting] = n
        waiting += (held != keys[n]) & (held != EMPTY)
    for n in displaced[:waiting]:
        counts[n] = max(0, lookup(table, keys[n]))
