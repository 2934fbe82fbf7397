"""Finding the few lines that need a closer look, without a Python call for each line."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from smt_morph.support.ragged import offsets_of

Test = Callable[[np.ndarray], np.ndarray]
"""Marks places in a text, given as a byte for each character: Latin-1, or else `?`."""


def lines_with(
    lines: Sequence[str], characters: Iterable[str], test: Test | None = None
) -> list[int]:
    """The numbers of the lines that hold one of `characters`, or a place that `test` marks."""
    text = "\n".join(lines)
    present = (re.escape(character) for character in characters if character in text)
    places = [found.start() for pattern in present for found in re.finditer(pattern, text)]
    if test:
        codes = np.frombuffer(text.encode("latin-1", "replace"), np.uint8)
        places += np.flatnonzero(test(codes)).tolist()
    if not places:
        return []
    starts = offsets_of(list(map(len, lines))) + np.arange(len(lines) + 1)
    return np.unique(np.searchsorted(starts, places, "right") - 1).tolist()


def spaced_digits(codes: np.ndarray) -> np.ndarray:
    digit = codes - np.uint8(ord("0")) < 10
    return digit[:-2] & (codes[1:-1] == ord(" ")) & digit[2:]


def spare_spaces(codes: np.ndarray) -> np.ndarray:
    """The spaces that have no word on one side."""
    blank = np.pad(codes <= ord(" "), 1, constant_values=True)
    return (codes == ord(" ")) & (blank[:-2] | blank[2:])
