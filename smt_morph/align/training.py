"""Expectation maximisation: counting what a round has found, and the model that follows."""

from threading import Lock
from typing import NamedTuple

import numpy as np

from smt_morph.align.candidates import (
    PAIRS_A_CHUNK,
    IndexedText,
    lowest_bit,
    sentence_span,
    window_start,
)
from smt_morph.align.expectation import ONE, UNLINKED, Direction, HmmParameters, Workspace, expect
from smt_morph.align.hmm import JUMPS, NO_JUMP, Jumps
from smt_morph.align.lattice import LinkLattice
from smt_morph.align.settings import AlignmentSettings
from smt_morph.support.jit import kernel, routine
from smt_morph.support.progress import task
from smt_morph.support.threads import chunks, thread_map

FIRST_SHARE = ONE // 8
UNSEEN = 0.001
"""The count that every pair of words starts with. So small a prior favours few translations."""


class Tally(NamedTuple):
    """What one round has counted for the tokens of one side."""

    linked: np.ndarray  # int64 a word, in 1 / ONE
    unlinked: np.ndarray  # int64 a word
    jumps: np.ndarray  # int64 a distance, between the partners of successive tokens

    @classmethod
    def empty(cls, side: IndexedText) -> "Tally":
        words = len(side.word_offsets) - 1
        return cls(*(np.zeros(size, np.int64) for size in (words, words, JUMPS)))


def train_partners(
    source: IndexedText,
    target: IndexedText,
    lattice: LinkLattice,
    prior_counts: np.ndarray,
    settings: AlignmentSettings,
    jobs: int | None,
) -> tuple[np.ndarray, np.ndarray]:
    """For each source token, and for each target token, the place of its partner or UNLINKED."""
    partners = (
        np.full(len(source.tokens), UNLINKED, np.int16),
        np.full(len(target.tokens), UNLINKED, np.int16),
    )
    pair_chunks, lock = chunks(len(source.offsets) - 1, PAIRS_A_CHUNK), Lock()

    def improve(model: HmmParameters | None, counts: np.ndarray) -> HmmParameters:
        counts[:] = prior_counts
        tallies = Tally.empty(source), Tally.empty(target)

        def count(pairs: tuple[int, int]) -> None:
            if model:
                room = Workspace.empty(np.diff(lattice.offsets[pairs[0] : pairs[1] + 1]).max())
                expect(source, target, lattice, *pairs, model, room, partners)
            with lock:
                _tally(source, target, lattice, *pairs, partners, counts, tallies)

        thread_map(count, pair_chunks, jobs)
        return HmmParameters(
            counts,
            _estimate(source, *tallies, settings),
            _estimate(target, *tallies[::-1], settings),
            np.float32(settings.guide_weight),
        )

    lattice.shares[:] = FIRST_SHARE
    tables = np.empty((2, len(prior_counts)), np.int64)
    model = improve(None, tables[1])
    with task("aligning", settings.iterations) as advance:
        for iteration in range(settings.iterations):
            model = improve(model, tables[iteration % 2])
            advance(1)
    return partners


def _estimate(
    side: IndexedText, tally: Tally, other: Tally, settings: AlignmentSettings
) -> Direction:
    occurrences = np.diff(side.word_offsets)
    unlinked = tally.unlinked + 0.1 * occurrences
    odds = settings.null_probability / (1 - settings.null_probability)
    # Jumps are smoothed towards short steps forward, which is also where training starts.
    short = (1.0 + np.abs(np.arange(JUMPS) - NO_JUMP - 1)) ** -1.5
    return Direction(
        (other.linked + ONE).astype(np.float32),
        np.float32(ONE * max(UNSEEN, 1 / max(int(np.count_nonzero(occurrences)), 1))),
        (odds * unlinked / max(unlinked.sum(), 1)).astype(np.float32),
        Jumps.of(tally.jumps + (100 + 0.05 * tally.jumps.sum()) * short / short.sum()),
    )


@kernel
def _tally(
    source: IndexedText,
    target: IndexedText,
    lattice: LinkLattice,
    first: int,
    last: int,
    partners: tuple[np.ndarray, np.ndarray],
    counts: np.ndarray,
    tallies: tuple[Tally, Tally],
) -> None:
    for pair in range(first, last):
        source_start, source_length = sentence_span(source, pair)
        target_start, target_length = sentence_span(target, pair)
        link = lattice.offsets[pair]
        for i in range(source_length):
            word, mask = source.tokens[source_start + i], lattice.masks[source_start + i]
            window = target_start + window_start(i, source_length, target_length)
            while mask:
                share = lattice.shares[link]
                counts[lattice.row_offsets[word] + lattice.columns[link]] += share
                tallies[0].linked[word] += share
                tallies[1].linked[target.tokens[window + lowest_bit(mask)]] += share
                link += 1
                mask &= mask - 1
        _tally_path(source, pair, partners[0], tallies[0])
        _tally_path(target, pair, partners[1], tallies[1])


@routine
def _tally_path(side: IndexedText, sentence: int, partners: np.ndarray, tally: Tally) -> None:
    previous = -1
    for token in range(side.offsets[sentence], side.offsets[sentence + 1]):
        if partners[token] == UNLINKED:
            tally.unlinked[side.tokens[token]] += 1
        else:
            tally.jumps[NO_JUMP + partners[token] - previous] += 1
            previous = partners[token]
