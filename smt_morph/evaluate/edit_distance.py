"""Edit distances between sentences, for TER.

TER's distance is that of the cheapest path within a band about the matrix's diagonal. Row `i` of
a band holds the distances of the first `i` words from those prefixes of the reference.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.support.jit import inline, routine

BAND = 25
"""Cells on either side of the diagonal."""
OUTSIDE = 1 << 30
WORD_BITS = 64


class Errors(NamedTuple):
    """The cheapest path's verdict on each word."""

    in_hypothesis: np.ndarray
    in_reference: np.ndarray
    partner: np.ndarray
    """For a word of the reference, the last word of the hypothesis that the path has used."""


@inline
def band_for(words: int, reference_words: int) -> int:
    """Half the band's width. It is more where the diagonal is so flat that rows would not meet."""
    half_slope = reference_words / max(words, 1) / 2
    return int(np.ceil(half_slope + BAND)) if half_slope > BAND else BAND


@routine
def banded_distance(words: np.ndarray, reference: np.ndarray, band: np.ndarray) -> int:
    size, start_above = len(reference), 0
    for row in range(1, len(words) + 1):
        start = _band_start(band, row, size)
        first, left = max(start, 0), OUTSIDE
        diagonal = _cell(band, row - 1, start_above, first - 1)
        for column in range(first, min(start + band.shape[1], size + 1)):
            above = _cell(band, row - 1, start_above, column)
            differs = column == 0 or words[row - 1] != reference[column - 1]
            left = band[row, column - start] = min(diagonal + differs, above + 1, left + 1)
            diagonal = above
        start_above = start
    return _cell(band, len(words), start_above, size)


@routine
def find_errors(words: np.ndarray, reference: np.ndarray, band: np.ndarray, errors: Errors) -> None:
    """Follow the path back through a filled band, preferring a pair of words, then a deletion."""
    row, column = len(words), len(reference)
    while row or column:
        cost = _cell(band, row, _band_start(band, row, len(reference)), column)
        above = _band_start(band, row - 1, len(reference))
        differs = row == 0 or column == 0 or words[row - 1] != reference[column - 1]
        paired = _cell(band, row - 1, above, column - 1) + differs == cost
        deleted = not paired and _cell(band, row - 1, above, column) + 1 == cost
        if not deleted:
            column -= 1
            errors.in_reference[column], errors.partner[column] = differs or not paired, row - 1
        if paired or deleted:
            row -= 1
            errors.in_hypothesis[row] = differs or not paired


@inline
def _band_start(band: np.ndarray, row: int, reference_words: int) -> int:
    return int(row * (reference_words / max(len(band) - 1, 1))) - band.shape[1] // 2


@inline
def _cell(band: np.ndarray, row: int, start: int, column: int) -> int:
    if row < 0 or column < 0:
        return OUTSIDE
    if row == 0:
        return column
    return band[row, column - start] if start <= column < start + band.shape[1] else OUTSIDE


@inline
def bit_parallel_distance(words: np.ndarray, places: np.ndarray, reference_words: int) -> int:
    """The distance without a band (Myers 1999), from a reference of at most `WORD_BITS` words.

    `places` has the bits of each word's places in it. A column of the matrix is kept as the bits
    of the cells where it rises and where it falls.
    """
    one = np.uint64(1)
    last, distance = one << np.uint64(reference_words - 1), reference_words
    rises, falls = ~np.uint64(0), np.uint64(0)
    for word in words:
        equal = places[word]
        level = (((equal & rises) + rises) ^ rises) | equal | falls
        gains, losses = falls | ~(level | rises), rises & level
        distance += int(gains & last != 0) - int(losses & last != 0)
        gains = gains << one | one
        rises, falls = losses << one | ~(level | gains), gains & level
    return distance
