"""Which source tokens are translated, and what the rest are expected to score.

Coverage is the first gap and a window of bits: bit `n` stands for token `gap + n`. The distortion
limit keeps everything translated past the gap inside the window, so sentences can be any length.
"""

import numpy as np

from smt_morph.decode.records import Options
from smt_morph.decode.settings import WINDOW
from smt_morph.phrases.table import DISCONTINUOUS, MONOTONE, SWAP
from smt_morph.support.bits import trailing_zeros
from smt_morph.support.jit import inline, routine

TO_END = 0
"""The column of a future table for all the tokens from a start on. Other columns are lengths."""


@inline
def span_bits(gap: int, start: int, end: int) -> int:
    return ((1 << (end - start)) - 1) << (start - gap)


@inline
def cover(gap: int, window: int, start: int, end: int) -> tuple[int, int]:
    window |= span_bits(gap, start, end)
    filled = trailing_zeros(~window)
    return gap + filled, window >> filled


@inline
def placement(previous_start: int, previous_end: int, start: int, end: int) -> tuple[int, int]:
    """The jump from one phrase to the next, and its orientation."""
    if start == previous_end:
        return 0, MONOTONE
    return abs(start - previous_end), SWAP if end == previous_start else DISCONTINUOUS


@inline
def future_score(future: np.ndarray, gap: int, window: int) -> float:
    total = 0.0
    while window:
        untranslated = trailing_zeros(window)
        total += future[gap, untranslated]
        passed = untranslated + trailing_zeros(~(window >> untranslated))
        gap, window = gap + passed, window >> passed
    return total + future[gap, TO_END]


@routine
def fill_future(future: np.ndarray, options: Options, spans: np.ndarray, length: int) -> None:
    """The best score, out of context, of each run of tokens that can be left untranslated."""
    for start in range(length + 1):
        for width in range(WINDOW + 1):
            future[start, width] = -np.inf
    for span in spans:
        best = options.records[span.first_option].ceiling[MONOTONE]
        width = span.end - span.start
        future[span.start, width] = max(future[span.start, width], best)
    longest = spans[-1].end - spans[-1].start
    future[length, TO_END] = 0.0
    for start in range(length - 1, -1, -1):
        left = length - start
        # From the widest down, so that the narrower columns still hold single phrases.
        for width in range(min(longest, left), 0, -1):
            to_end = future[start, width] + future[start + width, TO_END]
            future[start, TO_END] = max(future[start, TO_END], to_end)
        for width in range(min(WINDOW, left), 1, -1):
            for first in range(1, min(longest + 1, width)):
                split = future[start, first] + future[start + first, width - first]
                future[start, width] = max(future[start, width], split)
