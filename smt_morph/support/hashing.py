"""Hashing inside kernels: a mixer, an open-addressing table and a random number generator."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from smt_morph.support.jit import inline, kernel
from smt_morph.support.storage import stored

EMPTY = -1
"""The key of a free slot, and so the one key that a table cannot hold."""


@stored("tally")
class IntTable(NamedTuple):
    """A map from int64 to int32 by linear probing. It does not grow."""

    keys: np.ndarray
    values: np.ndarray


def table_size(entries: int) -> int:
    """The power of two that holds `entries` at most two-thirds full."""
    return 1 << max(2, (entries + entries // 2).bit_length())


def int_table(entries: int) -> IntTable:
    size = table_size(entries)
    return IntTable(np.full(size, EMPTY, np.int64), np.zeros(size, np.int32))


@inline
def pack(high: int, low: int) -> int:
    """Two non-negative int32 values as one key."""
    return (np.int64(high) << 32) | np.int64(low)  # type: ignore[return-value]


@inline
def mix(key: int) -> int:
    """63 well-spread bits that depend on every bit of `key` (the SplitMix64 finaliser)."""
    bits = np.uint64(key)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@inline
def combine(digest: int, value: int) -> int:
    """The hash of a sequence, extended by one value."""
    return mix(digest * 0x2545F4914F6CDD1D + value + 1)


@inline
def find_slot(keys: np.ndarray, key: int) -> int:
    """The slot that holds `key`, or else the free one where it belongs."""
    mask = len(keys) - 1
    slot = mix(key) & mask
    while keys[slot] != key and keys[slot] != EMPTY:
        slot = (slot + 1) & mask
    return slot


@inline
def lookup(table: IntTable, key: int) -> int:
    """The value of `key`, or -1."""
    slot = find_slot(table.keys, key)
    return table.values[slot] if table.keys[slot] == key else -1


@inline
def intern(table: IntTable, key: int, value: int) -> int:
    """The value of `key`, which becomes `value` if the key is new."""
    slot = find_slot(table.keys, key)
    if table.keys[slot] == EMPTY:
        table.keys[slot] = key
        table.values[slot] = value
    return table.values[slot]


def sum_by_key(keys: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """For each item, the sum of `amounts` over the items with its key, which is not negative."""
    sums = np.zeros_like(amounts)
    _sum_by_key(keys, amounts, int_table(len(keys)), np.empty(len(keys), np.int32), sums)
    return sums


@kernel
def _sum_by_key(
    keys: np.ndarray, amounts: np.ndarray, table: IntTable, firsts: np.ndarray, sums: np.ndarray
) -> None:
    for item, key in enumerate(keys):
        firsts[item] = intern(table, key, item)
    for item, first in enumerate(firsts):
        sums[first] += amounts[item]
    for item, first in enumerate(firsts):
        sums[item] = sums[first]


def bag_keys(tokens: np.ndarray) -> Callable[[np.ndarray, np.ndarray | int], np.ndarray]:
    """A function that hashes spans of `tokens`, given by start and length, whatever their order."""
    codes = np.random.default_rng(0).integers(2**63, size=tokens.max(initial=0) + 1)
    before = np.append(0, np.cumsum(codes[tokens]))
    return lambda starts, lengths: (before[starts + lengths] - before[starts]) & (2**63 - 1)


@inline
def uniform(seed: int, draw: int) -> float:
    """Number `draw` of a random stream in [0, 1). It has no state, so threads cannot reorder it."""
    return (combine(mix(seed), draw) >> 10) * 2.0**-53
