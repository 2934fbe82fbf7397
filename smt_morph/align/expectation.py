"""One round of both directions' models over some sentence pairs.

The two are trained to agree (Liang, Taskar and Klein 2006): they share one table of counts, to
which a link adds the product of its two posteriors. A link is judged by the counts of all other
links, its own share left out, so a rare word cannot vouch for its own translation.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.align.candidates import IndexedText, lowest_bit, sentence_span, window_start
from smt_morph.align.hmm import Jumps, Trellis, forward_backward
from smt_morph.align.lattice import LinkLattice
from smt_morph.support.jit import kernel, routine

ONE = 1 << 15
"""Counts are whole multiples of 1 / ONE, so their sums do not depend on the order of threads."""
UNLINKED = -1
HOPELESS = 1e-4
"""A link whose two posteriors sum to less is dropped for good."""


class Direction(NamedTuple):
    """The model that emits the tokens of one side."""

    totals: np.ndarray  # float32 a word of the other side: the sum of its counts, smoothed
    unseen: np.float32  # the count that every pair of words starts with
    nulls: np.ndarray  # float32 a word: its emission from null, times the odds of null
    jumps: Jumps


class HmmParameters(NamedTuple):
    counts: np.ndarray  # int64 an entry of the table
    source: Direction
    target: Direction
    guide_weight: np.float32


class Workspace(NamedTuple):
    """Room for one pair."""

    by_source: Trellis
    by_target: Trellis
    twins: np.ndarray  # int64 a link of `by_source`: its place in `by_target`

    @classmethod
    def empty(cls, links: int) -> "Workspace":
        return cls(Trellis.empty(links), Trellis.empty(links), np.zeros(links, np.int64))


@kernel
def expect(
    source: IndexedText,
    target: IndexedText,
    lattice: LinkLattice,
    first: int,
    last: int,
    model: HmmParameters,
    room: Workspace,
    partners: tuple[np.ndarray, np.ndarray],
) -> None:
    """Set the shares of these pairs' links, and the partners of their tokens."""
    for pair in range(first, last):
        source_start, sources = sentence_span(source, pair)
        target_start, targets = sentence_span(target, pair)
        source_span = slice(source_start, source_start + sources)
        target_span = slice(target_start, target_start + targets)
        words = source.tokens[source_span], target.tokens[target_span]
        masks, base = lattice.masks[source_span], lattice.offsets[pair]
        _list_links(masks, targets, room)
        _look_up(words, lattice, lattice.guided[source_span], base, model, room)
        forward_backward(room.by_source, sources, targets, model.source.jumps)
        forward_backward(room.by_target, targets, sources, model.target.jumps)
        _keep_shares(room, targets, masks, lattice.columns[base:], lattice.shares[base:])
        _choose_partners(room.by_source, partners[0][source_span])
        _choose_partners(room.by_target, partners[1][target_span])


@routine
def _list_links(masks: np.ndarray, targets: int, room: Workspace) -> None:
    """List the links in order of source, and by a counting sort in order of target."""
    by_source, by_target, twins = room
    for j in range(targets + 2):
        by_target.starts[j] = 0
    links = 0
    for i in range(len(masks)):
        mask, window = masks[i], window_start(i, len(masks), targets)
        while mask:
            j = by_source.states[links] = window + lowest_bit(mask)
            by_target.starts[j + 2] += 1
            links += 1
            mask &= mask - 1
        by_source.starts[i + 1] = links
    for j in range(targets):
        by_target.starts[j + 2] += by_target.starts[j + 1]
    for i in range(len(masks)):
        for link in range(by_source.starts[i], by_source.starts[i + 1]):
            j = by_source.states[link]
            twins[link] = by_target.starts[j + 1]
            by_target.states[twins[link]] = i
            by_target.starts[j + 1] += 1


@routine
def _look_up(
    words: tuple[np.ndarray, np.ndarray],
    lattice: LinkLattice,
    guided: np.ndarray,
    base: int,
    model: HmmParameters,
    room: Workspace,
) -> None:
    """Set the emissions of both directions."""
    by_source, by_target, twins = room
    source_words, target_words = words
    for j, word in enumerate(target_words):
        by_target.nulls[j] = model.target.nulls[word]
    for i, word in enumerate(source_words):
        by_source.nulls[i] = model.source.nulls[word]
        row, total = lattice.row_offsets[word], model.target.totals[word]
        window = window_start(i, len(source_words), len(target_words))
        for link in range(by_source.starts[i], by_source.starts[i + 1]):
            j, own = by_source.states[link], lattice.shares[base + link]
            count = np.float32(model.counts[row + lattice.columns[base + link]] - own)
            weight = model.guide_weight if guided[i] >> (j - window) & 1 else np.float32(1)
            others = model.source.totals[target_words[j]] - own, total - own
            by_source.emissions[link] = weight * (count + model.source.unseen) / others[0]
            by_target.emissions[twins[link]] = weight * (count + model.target.unseen) / others[1]


@routine
def _keep_shares(
    room: Workspace, targets: int, masks: np.ndarray, columns: np.ndarray, shares: np.ndarray
) -> None:
    """Write each link's share to the lattice, closing the gaps that hopeless links leave."""
    by_source, by_target, twins = room
    kept = 0
    for i in range(len(masks)):
        mask, window = 0, window_start(i, len(masks), targets)
        for link in range(by_source.starts[i], by_source.starts[i + 1]):
            one, other = by_source.posteriors[link], by_target.posteriors[twins[link]]
            columns[kept], shares[kept] = columns[link], one * other * np.float32(ONE)
            alive = int(one + other > HOPELESS)
            mask |= alive << (by_source.states[link] - window)
            kept += alive
        masks[i] = mask


@routine
def _choose_partners(trellis: Trellis, partners: np.ndarray) -> None:
    """Give each token its likeliest state, unless null is likelier."""
    for step in range(len(partners)):
        best, partner, null = np.float32(0), UNLINKED, np.float32(1)
        for link in range(trellis.starts[step], trellis.starts[step + 1]):
            null -= trellis.posteriors[link]
            if trellis.posteriors[link] > best:
                best, partner = trellis.posteriors[link], trellis.states[link]
        partners[step] = partner if best > null else UNLINKED
