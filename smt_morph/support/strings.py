"""Many strings as one array of code points, and the two hashes of strings.

The *span hash* takes a string a letter at a time. The *composable hash* is a polynomial in the
letters, so that of a part, or of two strings joined, follows in constant time from others.
Stored models hold values of both, so neither may change.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import row_of_items, take_rows
from smt_morph.support.storage import stored

EDGE = ord("\n")
EMPTY_SPAN = 1
"""The span hash of no letters."""
BASE = 0x9E3779B97F4A7C15 - (1 << 64)
"""Of the composable hash: letter n, from 1, adds (letter + 1) * BASE ** n, modulo 2 ** 64."""
_LAST_CASED = 0x1F000


@inline
def extended(key: Any, letter: Any) -> Any:
    """The span hash, 63 bits, after one more letter or other value. Both may be arrays."""
    return ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D + letter) & (2**63 - 1)


@inline
def composed(first: int, first_power: int, second: int) -> int:
    """The composable hash of two strings joined. A string's power is BASE ** its length."""
    return first + first_power * second


@inline
def prepended(letter: int, rest: int) -> int:
    """The composable hash of a string with one more letter in front. That of no letters is 0."""
    return (letter + 1 + rest) * BASE


def running_hashes(letters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each place, the composable hash of the letters before it, and the inverse of their power.

    The hash of the letters from `start` to `end` is `(sums[end] - sums[start]) * scales[start]`.
    """
    base, inverse = (np.uint64(pow(BASE, sign, 1 << 64)) for sign in (1, -1))
    sums = np.zeros(len(letters) + 1, np.uint64)
    np.cumsum((letters + 1).astype(np.uint64) * np.full(len(letters), base).cumprod(), out=sums[1:])
    return sums, np.full(len(letters), inverse).cumprod() * base


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(bytearray(text, "utf-32-le", "surrogatepass"), np.int32)


def text_of(letters: np.ndarray) -> str:
    return letters.tobytes().decode("utf-32-le", "surrogatepass")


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
        return cls(code_points("\n".join(["", *texts, ""])))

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
        return text_of(self.letters).split("\n")[1:-1]

    def select(self, rows: np.ndarray) -> "Strings":
        return Strings(self.letters[np.append(take_rows(self.edges, rows)[0], 0)])

    def split(self, separator: str) -> tuple["Strings", np.ndarray]:
        """The parts between separators, and the offsets of each string's parts."""
        parts = Strings(np.where(self.letters == ord(separator), np.int32(EDGE), self.letters))
        return parts, np.searchsorted(parts.edges, self.edges)

    def hashes(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """The span hash of each span of `letters`."""
        keys = np.empty(len(starts), np.int64)
        _hash_spans(self.letters, starts, ends, keys)
        return keys


@kernel
def _hash_spans(
    letters: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray
) -> None:
    for span in range(len(keys)):
        key = EMPTY_SPAN
        for place in range(starts[span], ends[span]):
            key = extended(key, letters[place])
        keys[span] = key
