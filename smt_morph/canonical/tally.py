"""How often each hash occurs."""

import numpy as np

from smt_morph.support.hashing import EMPTY, IntTable, find_slot, int_table, lookup, mix
from smt_morph.support.jit import kernel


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
