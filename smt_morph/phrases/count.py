"""From occurrences to distinct phrase pairs, each with its tallies and a typical occurrence."""

from typing import NamedTuple

import numpy as np

from smt_morph.phrases.extract import Occurrences
from smt_morph.phrases.sides import LinkedSide
from smt_morph.phrases.table import NEXT
from smt_morph.support.hashing import IntTable, combine, int_table, intern
from smt_morph.support.jit import kernel, routine
from smt_morph.support.ragged import row_of_items

ORIENTATIONS = 6


class PhrasePairs(NamedTuple):
    """The distinct pairs of one source length, sorted by source phrase, then target phrase."""

    source_length: int
    source_phrase: np.ndarray  # int32: its trie node
    target_phrase: np.ndarray  # int32
    source_start: np.ndarray  # int32: an occurrence with the most frequent inner alignment
    target_start: np.ndarray  # int32
    target_length: np.ndarray  # uint8
    inverse_start: np.ndarray  # int32: `source_start` with ties broken from the source side
    row: np.ndarray  # int32, into `tallies`: most pairs share one of a few
    tallies: np.ndarray  # int32 [rows, ORIENTATIONS]
    by_origin: np.ndarray  # int32 [pairs, origins]: counts; it has no column if there is one text

    def counts(self) -> np.ndarray:
        return row_counts(self.tallies)[self.row]


def row_counts(tallies: np.ndarray) -> np.ndarray:
    return tallies[:, :NEXT].sum(axis=1, dtype=np.int32)


def count_pairs(
    source: LinkedSide,
    target: LinkedSide,
    source_length: int,
    found: Occurrences,
    source_phrase: np.ndarray,
    target_phrase: np.ndarray,
    origin_ends: np.ndarray,
) -> PhrasePairs:
    """Each origin has the source positions up to its item of `origin_ends`."""
    keys = (source_phrase.astype(np.int64) << 32) | target_phrase
    order = np.argsort(keys)
    keys = keys[order]
    bounds = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1], [len(keys) > 0]]))
    keys, sizes = keys[bounds[:-1]], np.diff(bounds)

    most_rows = int(np.count_nonzero(sizes > 1)) + 9
    tallies = np.zeros((most_rows + 1, ORIENTATIONS), np.int32)
    row, direct, inverse = (np.empty(len(keys), np.int32) for _ in range(3))
    rows = _tally(found, order, bounds, int_table(most_rows), tallies, row)
    variants = np.empty((sizes.max(initial=0), 2), np.int64)
    _choose_typical(source, target, source_length, found, order, bounds, variants, direct, inverse)
    return PhrasePairs(
        source_length,
        (keys >> 32).astype(np.int32),
        keys.astype(np.int32),
        found.source_start[direct],
        found.target_start[direct],
        found.target_length[direct],
        found.source_start[inverse],
        row,
        tallies[:rows].copy(),
        _count_by_origin(found.source_start, order, bounds, origin_ends),
    )


def _count_by_origin(
    starts: np.ndarray, order: np.ndarray, bounds: np.ndarray, origin_ends: np.ndarray
) -> np.ndarray:
    counts = np.zeros((len(bounds) - 1, len(origin_ends)), np.int32)
    if counts.size:
        origins = np.searchsorted(origin_ends, starts, side="right")[order]
        np.add.at(counts, (row_of_items(bounds), origins), 1)
    return counts


@kernel
def _tally(
    found: Occurrences,
    order: np.ndarray,
    bounds: np.ndarray,
    seen: IntTable,
    tallies: np.ndarray,
    row: np.ndarray,
) -> int:
    """Give each pair the row of `tallies` that describes it, and return the number of rows."""
    rows = 0
    for pair in range(len(row)):
        for place in range(bounds[pair], bounds[pair + 1]):
            occurrence = order[place]
            tallies[rows, found.orientations[occurrence] // 3] += 1
            tallies[rows, NEXT + found.orientations[occurrence] % 3] += 1
        digest = 0
        for column in range(tallies.shape[1]):
            digest = combine(digest, tallies[rows, column])
        row[pair] = intern(seen, digest, rows)
        if row[pair] == rows:
            rows += 1
        else:
            for column in range(tallies.shape[1]):
                tallies[rows, column] = 0
    return rows


@routine
def _compare_links(
    side: LinkedSide, starts: np.ndarray, other_starts: np.ndarray, length: int, a: int, b: int
) -> int:
    """The order of two occurrences' inner alignments, each a list of every token's partners."""
    for token in range(length):
        link_a, end_a = side.first_link[starts[a] + token], side.first_link[starts[a] + token + 1]
        link_b, end_b = side.first_link[starts[b] + token], side.first_link[starts[b] + token + 1]
        for n in range(min(end_a - link_a, end_b - link_b)):
            partner_a = side.partner[link_a + n] - other_starts[a]
            partner_b = side.partner[link_b + n] - other_starts[b]
            if partner_a != partner_b:
                return partner_a - partner_b
        if end_a - link_a != end_b - link_b:
            return (end_a - link_a) - (end_b - link_b)
    return 0


@kernel
def _choose_typical(
    source: LinkedSide,
    target: LinkedSide,
    source_length: int,
    found: Occurrences,
    order: np.ndarray,
    bounds: np.ndarray,
    variants: np.ndarray,
    direct: np.ndarray,
    inverse: np.ndarray,
) -> None:
    """Find each pair's first occurrence with its most frequent inner alignment.

    Moses breaks a tie for the greater alignment as the predicted side lists it, so the two
    directions may differ. `variants` is room for each alignment's first occurrence and count.
    """
    sources, targets = found.source_start, found.target_start
    for pair in range(len(direct)):
        distinct = 0
        for place in range(bounds[pair], bounds[pair + 1]):
            occurrence, n = order[place], 0
            while n < distinct and _compare_links(
                source, sources, targets, source_length, occurrence, variants[n, 0]
            ):
                n += 1
            if n == distinct:
                variants[n, 0], variants[n, 1] = occurrence, 0
                distinct += 1
            variants[n, 0] = min(variants[n, 0], occurrence)
            variants[n, 1] += 1
        most = 0
        for n in range(distinct):
            occurrence, count = variants[n, 0], variants[n, 1]
            if count > most:
                most = count
                direct[pair] = inverse[pair] = occurrence
            elif count == most:
                length, rival = int(found.target_length[occurrence]), int(direct[pair])
                if _compare_links(target, targets, sources, length, occurrence, rival) > 0:
                    direct[pair] = occurrence
                rival = int(inverse[pair])
                if _compare_links(source, sources, targets, source_length, occurrence, rival) > 0:
                    inverse[pair] = occurrence
