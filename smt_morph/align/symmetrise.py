"""Joining the links of both directions, exactly as Moses' `symal` does (Koehn and others 2005)."""

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.align.settings import Symmetrisation
from smt_morph.corpus.lines import check_parallel
from smt_morph.support.jit import inline, kernel, routine
from smt_morph.support.ragged import row_of_items
from smt_morph.support.threads import chunks, thread_map

FORWARD, BACKWARD, KEPT = 1, 2, 3
"""The state of a link: in one direction only, or kept, as those in both are from the start."""

NEIGHBOURS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))
"""Steps in (target, source), in the order that `symal` tries them. The last four are diagonal."""

_RULES = {  # how many neighbours to grow to; how many unlinked ends a link needs in the final step
    "intersection": (0, 3),
    "grow": (4, 3),
    "grow-diag": (8, 3),
    "grow-diag-final-and": (8, 2),
    "grow-diag-final": (8, 1),
    "union": (0, 0),
}
_PAIRS_A_CHUNK = 2000


def symmetrise(
    forward: Alignment,
    backward: Alignment,
    method: Symmetrisation = "grow-diag-final-and",
    jobs: int | None = None,
) -> Alignment:
    """One alignment from two, both given as source-target links.

    `forward` is the one that gives each target token at most one source token.
    """
    check_parallel(("the forward alignment", forward), ("the backward alignment", backward))

    def join(chunk: tuple[int, int]) -> Alignment:
        rows = np.arange(*chunk)
        return _join(forward.select(rows), backward.select(rows), method)

    return Alignment.concatenate(thread_map(join, chunks(len(forward), _PAIRS_A_CHUNK), jobs))


def _join(forward: Alignment, backward: Alignment, method: Symmetrisation) -> Alignment:
    # A margin keeps the neighbours of a link from wrapping round to the next row or pair.
    width = 2 + int(max(forward.source.max(initial=0), backward.source.max(initial=0)))
    height = 2 + int(max(forward.target.max(initial=0), backward.target.max(initial=0)))
    shape = (len(forward), height, width)
    tagged = np.concatenate(
        [
            np.ravel_multi_index((row_of_items(links.offsets), links.target, links.source), shape)
            << 2
            | state
            for links, state in ((forward, FORWARD), (backward, BACKWARD))
        ]
    )
    tagged.sort()
    firsts = np.flatnonzero(np.diff(tagged >> 2, prepend=-1))
    keys, states = tagged[firsts] >> 2, np.bitwise_or.reduceat(tagged & 3, firsts)
    pair_keys = np.arange(len(forward) + 1) * (height * width)
    source, target = keys % width, keys // width % height
    union = (keys, source, target, states, np.searchsorted(keys, pair_keys))
    _choose_links(*union, np.full(width, -1), np.full(height, -1), *_RULES[method])
    kept = np.flatnonzero(states == KEPT)
    return Alignment.of(source[kept], target[kept], np.searchsorted(keys[kept], pair_keys))


@kernel
def _choose_links(
    keys: np.ndarray,
    source: np.ndarray,
    target: np.ndarray,
    states: np.ndarray,
    offsets: np.ndarray,
    source_linked_in: np.ndarray,
    target_linked_in: np.ndarray,
    neighbours: int,
    final_free_ends: int,
) -> None:
    """Mark as kept the chosen links of the union, which is sorted by pair, target and source."""
    ends = (source, target, source_linked_in, target_linked_in)
    width = len(source_linked_in)
    for pair in range(len(offsets) - 1):
        first, last = offsets[pair], offsets[pair + 1]
        for link in range(first, last):
            if states[link] == KEPT:
                _claim(ends, pair, link, 0)
        growing = neighbours > 0
        while growing:
            growing = False
            for link in range(first, last):
                for step in range(neighbours if states[link] == KEPT else 0):
                    down, right = NEIGHBOURS[step]
                    other = _find_near(keys, link, keys[link] + down * width + right)
                    if other >= 0 and _claim(ends, pair, other, 1):
                        states[other] = KEPT
                        growing = True
        for state in (FORWARD, BACKWARD):
            for link in range(first, last):
                if states[link] == state and _claim(ends, pair, link, final_free_ends):
                    states[link] = KEPT


@routine
def _claim(ends: tuple[np.ndarray, ...], pair: int, link: int, free_ends: int) -> bool:
    """If at least `free_ends` of the link's two tokens are unlinked, mark both as linked."""
    source, target, source_linked_in, target_linked_in = ends
    free = (source_linked_in[source[link]] != pair) + (target_linked_in[target[link]] != pair)
    if free >= free_ends:
        source_linked_in[source[link]] = target_linked_in[target[link]] = pair
    return free >= free_ends


@inline
def _find_near(keys: np.ndarray, place: int, key: int) -> int:
    """Where `key` is among the sorted keys, searching outwards from `place`, or -1."""
    while place > 0 and keys[place] > key:
        place -= 1
    while place < len(keys) - 1 and keys[place] < key:
        place += 1
    return place if keys[place] == key else -1
