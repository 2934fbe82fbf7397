"""Rows of unequal length, kept as one flat array and the offsets where rows start."""

from collections.abc import Sequence

import numpy as np


def offsets_of(lengths: np.ndarray | list[int]) -> np.ndarray:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def join_offsets(parts: Sequence[np.ndarray]) -> np.ndarray:
    """The offsets of all the parts' rows, one part after another."""
    return offsets_of(np.concatenate([np.diff(offsets) for offsets in parts]))


def spans(starts: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions that the spans cover, one span after another, and the spans' new offsets."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths), offsets


def take_rows(offsets: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the items of `rows`, and those rows' new offsets."""
    return spans(offsets[rows], offsets[rows + 1] - offsets[rows])


def row_sums(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """For each row, the sum of its items' values."""
    return np.diff(np.append(0, np.cumsum(values))[offsets])


def row_of_items(offsets: np.ndarray) -> np.ndarray:
    """For each item, the number of its row."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def places_in_rows(offsets: np.ndarray) -> np.ndarray:
    """For each item, its place in its row."""
    return (np.arange(offsets[-1]) - np.repeat(offsets[:-1], np.diff(offsets))).astype(np.int32)
