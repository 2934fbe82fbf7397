"""Every occurrence of a phrase pair that is consistent with the alignment (Koehn et al. 2003)."""

from typing import NamedTuple

import numpy as np

from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.sides import LinkedSide
from smt_morph.phrases.table import DISCONTINUOUS, MONOTONE, SWAP
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import offsets_of
from smt_morph.support.threads import chunks, thread_map

SENTENCES_A_TASK = 4096


class Occurrences(NamedTuple):
    """Those of one source length, in corpus order."""

    source_start: np.ndarray  # int32
    target_start: np.ndarray  # int32
    target_length: np.ndarray  # uint8
    orientations: np.ndarray  # uint8: 3 * that to the previous phrase + that to the next


def extract(
    source: LinkedSide, target: LinkedSide, settings: PhraseSettings, jobs: int | None
) -> list[Occurrences]:
    """Item `n` holds the occurrences whose source phrase has `n + 1` tokens."""
    tasks = chunks(len(source.offsets) - 1, SENTENCES_A_TASK)

    def run(cursors: np.ndarray, found: Occurrences) -> None:
        thread_map(
            lambda n: _extract(source, target, settings.max_length, *tasks[n], cursors[n], found),
            range(len(tasks)),
            jobs,
        )

    # A first pass only counts, so that the second writes each occurrence straight to its place.
    counts = np.zeros((len(tasks), settings.max_length), np.int64)
    run(counts, _room_for(0))
    places = offsets_of(counts.T.ravel())
    found = _room_for(places[-1])
    run(places[:-1].reshape(counts.T.shape).T.copy(), found)
    bounds = offsets_of(np.trim_zeros(counts.sum(axis=0), "b"))
    # Copies, so that each length's memory is freed as soon as it has been counted.
    return [
        Occurrences(*(field[start:end].copy() for field in found))
        for start, end in zip(bounds, bounds[1:])
    ]


def _room_for(size: int) -> Occurrences:
    return Occurrences(*(np.empty(size, kind) for kind in (np.int32, np.int32, np.uint8, np.uint8)))


@inline
def _links(side: LinkedSide, first: int, last: int) -> int:
    return side.first_link[last + 1] - side.first_link[first]


@inline
def _linked(source: LinkedSide, position: int, partner: int) -> bool:
    if 0 <= position < len(source.tokens):
        for link in range(source.first_link[position], source.first_link[position + 1]):
            if source.partner[link] == partner:
                return True
    return False


@inline
def _orientation(source: LinkedSide, in_order: int, swapped: int, neighbour: int) -> int:
    """By which of the source phrase's two neighbours the target phrase's neighbour is linked to."""
    monotone = _linked(source, in_order, neighbour)
    if monotone == _linked(source, swapped, neighbour):
        return DISCONTINUOUS
    return MONOTONE if monotone else SWAP


@kernel
def _extract(
    source: LinkedSide,
    target: LinkedSide,
    longest: int,
    first_sentence: int,
    end_sentence: int,
    cursors: np.ndarray,
    found: Occurrences,
) -> None:
    """Advance the cursor of each occurrence's source length, writing there if `found` has room."""
    for sentence in range(first_sentence, end_sentence):
        source_begin, source_end = source.offsets[sentence], source.offsets[sentence + 1]
        target_begin, target_end = target.offsets[sentence], target.offsets[sentence + 1]
        for first in range(source_begin, source_end):
            low, high = target_end, -1
            for last in range(first, min(first + longest, source_end)):
                if _links(source, last, last):
                    low = min(low, source.partner[source.first_link[last]])
                    high = max(high, source.partner[source.first_link[last + 1] - 1])
                # The target span holds all the source span's links, so equal counts mean no others.
                if high < 0 or _links(source, first, last) != _links(target, low, high):
                    continue
                links = _links(target, low, high)
                for left in range(low, max(target_begin - 1, high - longest), -1):
                    if _links(target, left, high) > links:
                        break
                    for right in range(high, min(left + longest, target_end)):
                        if _links(target, left, right) > links:
                            break
                        place = cursors[last - first]
                        cursors[last - first] += 1
                        if place >= len(found.source_start):
                            continue
                        before = after = MONOTONE
                        if first > source_begin or left > target_begin:
                            before = _orientation(source, first - 1, last + 1, left - 1)
                        if last + 1 < source_end or right + 1 < target_end:
                            after = _orientation(source, last + 1, first - 1, right + 1)
                        found.source_start[place] = first
                        found.target_start[place] = left
                        found.target_length[place] = right - left + 1
                        found.orientations[place] = 3 * before + after
