"""Sentence alignment of two languages, by dynamic programming (Gale and Church 1993).

A bead joins up to SPAN sentences of each side, or leaves one out. It is scored by its shape, its
lengths, the clues that its sides share, and the chapters, speeches and paragraphs that they open.
Node (i, j) of the search stands after i source and j target sentences.
"""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import offsets_of, row_of_items

SPAN = 4
SHAPES = np.log(
    [
        [0.9, 0.04, 0.004, 0.0005],
        [0.04, 0.003, 0.0005, 1e-4],
        [0.004, 0.0005, 1e-4, 1e-5],
        [0.0005, 1e-4, 1e-5, 1e-6],
    ]
)
"""The log-probability of a bead of 1 to SPAN source (row) and target (column) sentences."""
OMISSIONS = 0.04
"""The probability of leaving a sentence out, where both sides have equally many."""
OPENINGS = np.array([[0, -2, -5, -5], [-2, 1, -3, -3], [-5, -3, 3, 0], [-5, -3, 0, 4]], float)
"""The score of a bead whose sides open a sentence, a paragraph, a speech or a chapter."""
CROSSINGS = np.array([0, -1.5, -8, -8])
"""The score of a bead for each such opening inside it."""
VARIANCE = 2.5
"""Of the difference in length between translations, for each letter."""
IMPOSSIBLE = -1e30

LEAST_MARGIN = 3.0
"""By how much a sure bead's path beats every path without it."""
LEAST_SCORE = -3.0
MOST_DEVIATION = 12.0
BAND_SLACKS = (6, 32, 256)
"""Tried in turn, until the best path keeps clear of the band's edges."""
WIDEST_BAND = 300


class Sentences(NamedTuple):
    """One side of one sitting. `letters`, `misses` and `crossings` are running sums."""

    letters: np.ndarray
    misses: np.ndarray
    crossings: np.ndarray
    opens: np.ndarray
    clues: np.ndarray
    clue_offsets: np.ndarray

    @classmethod
    def of(
        cls, letters: np.ndarray, opens: np.ndarray, clues: sparse.csr_array, misses: np.ndarray
    ) -> "Sentences":
        letters, misses, crossings = (
            np.append(0.0, np.cumsum(x)) for x in (letters, misses, CROSSINGS[opens])
        )
        ids, offsets = clues.indices.astype(np.int64), clues.indptr.astype(np.int64)
        return cls(letters, misses, crossings, opens, ids, offsets)


class Band(NamedTuple):
    """The nodes that are searched: for each i, those from j = low[i], numbered from starts[i]."""

    low: np.ndarray
    starts: np.ndarray


def sure_beads(
    source: Sentences, target: Sentences, gains: np.ndarray, earlier: np.ndarray
) -> np.ndarray:
    """The beads beyond doubt, as rows of source start and end, target start and end.

    The search keeps near the `earlier` beads if they are many, and otherwise near rare clues.
    """
    many = len(earlier) > min(len(source.opens), len(target.opens)) / 2
    chain = earlier[:, ::2].tolist() if many else _chain_of_clues(source, target, len(gains))
    anchors = np.array([(-1, 0), *chain, (len(source.opens) + 1, len(target.opens))])
    for slack in BAND_SLACKS:
        band = _band(anchors, slack + len(source.opens) // len(anchors))
        scores, beads, margins = _search(source, target, gains, band)
        i0, i1, j0, j1 = beads.T
        low, high = band.low[i1], band.low[i1] + np.diff(band.starts)[i1] - 1
        cramped = (low > 0) & (j1 < low + SPAN) | (high < len(target.opens)) & (j1 > high - SPAN)
        if not cramped.any():
            break
    own_scores = scores[band.starts[i1] + j1 - low, i1 - i0, j1 - j0]
    first = i0 == np.arange(len(beads))
    # A half-translated bead still beats leaving both sides out; its lengths give it away.
    _, deviations = _mismatch(_sum(source.letters, i1, i1 - i0), _sum(target.letters, j1, j1 - j0))
    sure = (margins >= LEAST_MARGIN) & (own_scores >= LEAST_SCORE) & (deviations <= MOST_DEVIATION)
    return beads[first & (j1 > j0) & sure]


def _search(
    source: Sentences, target: Sentences, gains: np.ndarray, band: Band
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scores of all beads, and for each source sentence its best bead and that one's margin."""
    nodes = band.starts[-1]
    scores = np.full((nodes, SPAN + 1, SPAN + 1), IMPOSSIBLE, np.float32)
    marks = np.full(len(gains), -SPAN), np.full(len(gains), -1)
    _score_beads(source, target, gains, band, *marks, np.zeros((2, SPAN + 1)), scores)
    lengths = len(source.opens), len(target.opens)
    scores[:, 1, 0] = scores[:, 0, 1] = np.log(
        OMISSIONS + abs(np.subtract(*lengths)) / sum(lengths)
    )
    beads = np.zeros((len(source.opens), 4), np.int64)
    ahead, behind = np.full(nodes, IMPOSSIBLE), np.full(nodes, IMPOSSIBLE)
    best_two = np.full((len(beads), 2), IMPOSSIBLE)
    _rank_beads(band, scores, behind, ahead, best_two, beads)
    return scores, beads, best_two[:, 0] - best_two[:, 1]


def _chain_of_clues(source: Sentences, target: Sentences, clues: int) -> list[tuple[int, int]]:
    """The longest rising chain of clues that occur once on each side."""
    once = np.ones(clues, bool)
    places = np.zeros((2, clues), np.int64)
    for side, place in zip((source, target), places):
        once &= np.bincount(side.clues, minlength=clues) == 1
        place[side.clues] = row_of_items(side.clue_offsets)
    chain = _rising_chain(sorted(set(zip(*places[:, once].tolist())), key=lambda p: (p[0], -p[1])))
    return chain if len(chain) ** 2 >= len(source.opens) / 25 else []  # a short one may be chance


def _band(anchors: np.ndarray, slack: int) -> Band:
    """The nodes between successive anchors, and `slack` more on each side."""
    anchor_i, anchor_j = anchors.T
    after = np.searchsorted(anchor_i, np.arange(anchor_i[-1]))
    line = np.interp(np.arange(anchor_i[-1] + 1), anchor_i, anchor_j).astype(np.int64)
    # The nearest anchor on each side may be a false one, so the next but one sets the limit.
    low = anchor_j[np.maximum(after - 2, 0)] - slack
    high = anchor_j[np.minimum(after + 1, len(anchors) - 1)] + slack
    reach = WIDEST_BAND + abs(anchor_i[-1] - anchor_j[-1])
    low = np.maximum(low, line[:-1] - reach).clip(0)
    high = np.minimum(high, line[1:] + reach).clip(max=anchor_j[-1])
    low[0] = 0
    return Band(low, offsets_of(high - low + 1))


def _rising_chain(points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence whose second members rise (patience sorting)."""
    tops: list[int] = []
    heights = []
    for _, j in points:
        heights.append(height := bisect_left(tops, j))
        tops[height : height + 1] = [j]
    chain: list[tuple[int, int]] = []
    for point, height in zip(points[::-1], heights[::-1]):
        if height == len(tops) - 1 - len(chain):
            chain.append(point)
    return chain[::-1]


@inline
def _node(band: Band, i: int, j: int) -> int:
    """The number of a node, or -1 outside the band."""
    if i < 0 or not 0 <= j - band.low[i] < band.starts[i + 1] - band.starts[i]:
        return -1
    return band.starts[i] + j - band.low[i]


@kernel
def _score_beads(
    source: Sentences,
    target: Sentences,
    gains: np.ndarray,
    band: Band,
    last_in_source: np.ndarray,
    last_counted: np.ndarray,
    met: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Set scores[node, m, n] for the bead of m source and n target sentences that ends there."""
    usual_letters = source.letters[-1] / len(source.opens)
    for i in range(len(band.low)):
        for k in range(source.clue_offsets[max(i - 1, 0)], source.clue_offsets[i]):
            last_in_source[source.clues[k]] = i
        for node in range(band.starts[i], band.starts[i + 1]):
            j = band.low[i] + node - band.starts[i]
            # met[:, m]: the gain and number of clues that were last seen m source sentences back.
            for m in range(SPAN + 1):
                met[0, m] = met[1, m] = 0
            for n in range(1, min(SPAN, j) + 1):
                for k in range(target.clue_offsets[j - n], target.clue_offsets[j - n + 1]):
                    clue = target.clues[k]
                    m = i + 1 - last_in_source[clue]
                    if m <= SPAN and last_counted[clue] != node:
                        last_counted[clue] = node
                        met[0, m] += gains[clue]
                        met[1, m] += 1
                gain, meetings = 0.0, 0.0
                for m in range(1, min(SPAN, i) + 1):
                    gain, meetings = gain + met[0, m], meetings + met[1, m]
                    letters = _sum(source.letters, i, m), _sum(target.letters, j, n)
                    mean = (letters[0] + letters[1]) / 2
                    variance, deviation = _mismatch(*letters)
                    if deviation > 50:
                        continue
                    # Student's t with 15 degrees of freedom, against the length of any text.
                    fit = (mean + 40) / (np.sqrt(variance) * (1 + deviation / 15) ** 8)
                    score = SHAPES[m - 1, n - 1] + np.log(fit)
                    score += gain - meetings * np.log(0.3 + 0.7 * mean / usual_letters)
                    score += _sum(source.misses, i, m) + _sum(target.misses, j, n)
                    score += _sum(source.crossings, i, m - 1) + _sum(target.crossings, j, n - 1)
                    scores[node, m, n] = score + OPENINGS[source.opens[i - m], target.opens[j - n]]


@inline
def _mismatch(source_letters: Any, target_letters: Any) -> tuple[Any, Any]:
    """The variance of two lengths' difference, and its square in that unit. Numbers or arrays."""
    variance = VARIANCE * ((source_letters + target_letters) / 2 + 10)
    return variance, (source_letters - target_letters) ** 2 / variance


@inline
def _sum(running: np.ndarray, end: Any, length: Any) -> Any:
    return running[end] - running[end - length]


@kernel
def _rank_beads(
    band: Band,
    scores: np.ndarray,
    behind: np.ndarray,
    ahead: np.ndarray,
    best_two: np.ndarray,
    beads: np.ndarray,
) -> None:
    """For each source sentence, find its best bead, and the best paths through its two best."""
    behind[0] = ahead[-1] = 0
    for i in range(len(band.low)):
        for node in range(band.starts[i], band.starts[i + 1]):
            j = band.low[i] + node - band.starts[i]
            for m in range(SPAN + 1):
                for n in range(SPAN + 1):
                    if scores[node, m, n] > IMPOSSIBLE / 2:
                        start = _node(band, i - m, j - n)
                        if start >= 0:
                            behind[node] = max(behind[node], behind[start] + scores[node, m, n])
    for i in range(len(band.low) - 1, -1, -1):
        for node in range(band.starts[i + 1] - 1, band.starts[i] - 1, -1):
            j = band.low[i] + node - band.starts[i]
            for m in range(SPAN + 1):
                for n in range(SPAN + 1):
                    start = _node(band, i - m, j - n) if scores[node, m, n] > IMPOSSIBLE / 2 else -1
                    if start < 0:
                        continue
                    rest = ahead[node] + scores[node, m, n]
                    ahead[start] = max(ahead[start], rest)
                    path = behind[start] + rest
                    for k in range(i - m, i):
                        best_two[k, 1] = max(best_two[k, 1], min(best_two[k, 0], path))
                        if path > best_two[k, 0]:
                            best_two[k, 0] = path
                            beads[k, 0], beads[k, 1], beads[k, 2], beads[k, 3] = i - m, i, j - n, j
