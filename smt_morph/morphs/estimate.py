"""The probabilities of Categories-MAP, estimated from a tagged segmentation."""

from typing import NamedTuple

import numpy as np

from smt_morph.morphs.labels import NON, PRE, STM, SUF
from smt_morph.morphs.lexicon import BOUNDARY, Lexicon, MorphTokens

SHORTEST_NEIGHBOUR = 4
LEAST_NON = 0.001

ALLOWED = np.ones((5, 5), np.bool_)
ALLOWED[[BOUNDARY, PRE, PRE, BOUNDARY], [SUF, SUF, BOUNDARY, BOUNDARY]] = False

EDGE, IGNORED = -1, -2
"""Neighbours that are no entries: the word boundary, and a morph too short to count."""


class Estimates(NamedTuple):
    counts: np.ndarray
    """Of each entry: its uses in the corpus, and as a part of other entries."""
    usage: np.ndarray
    """[entries, 4]: P(category | morph) by length and neighbours alone."""
    categories: np.ndarray
    """The same, as far as the entry's parts allow."""
    shares: np.ndarray
    """log P(category), the denominator of Bayes' rule."""
    transitions: np.ndarray
    """[5, 5] costs."""

    def affinities(self, categories: np.ndarray) -> np.ndarray:
        """The cost of emitting a morph in each category, beyond the cost of its frequency."""
        return self.shares - np.log(np.maximum(categories, 1e-30))

    def emissions(self) -> np.ndarray:
        return self.affinities(self.categories) + np.log(self.counts.sum() / self.counts)[:, None]


def estimate(
    tokens: MorphTokens, lexicon: Lexicon, threshold: float, tagged: bool = True
) -> Estimates:
    size = len(lexicon.starts)
    counts = np.bincount(tokens.entries, tokens.weights, size)
    counts += np.bincount(lexicon.parts.ravel() + 1, minlength=size + 1)[1:]
    entries, left, right = _contexts(tokens, lexicon)
    usage = usage_in_contexts(lexicon.ends - lexicon.starts, entries, left, right, threshold)
    categories = _restricted(usage, lexicon)
    mass = counts @ categories + 1e-9
    if tagged:
        moves = tokens.before(tokens.tags, BOUNDARY) * 5 + tokens.tags
        table = np.bincount(moves, tokens.weights, 25).reshape(5, 5)
        table[:4, BOUNDARY] = table.sum(axis=0)[:4] - table.sum(axis=1)[:4]
    else:
        table = np.tile(np.append(mass, tokens.weights[tokens.opens_word].sum()), (5, 1))
    return Estimates(
        counts, usage, categories, np.log(mass / mass.sum()), move_costs(table, ALLOWED)
    )


def move_costs(counts: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """Transition costs by relative frequency. An allowed move stays possible though unseen."""
    counts = (counts + 0.1) * allowed
    with np.errstate(divide="ignore"):
        return np.log(counts.sum(axis=1, keepdims=True) + 1e-9) - np.log(counts)


def usage_in_contexts(
    lengths: np.ndarray, morphs: np.ndarray, left: np.ndarray, right: np.ndarray, threshold: float
) -> np.ndarray:
    """P(category | morph), given each use of a morph with its neighbours."""
    # Only word-initial uses speak for a prefix, or any linking letter would pass for one.
    right = np.where(left == EDGE, right, IGNORED)
    left, right = (perplexities(morphs, side, len(lengths)) for side in (left, right))
    return usage_categories(lengths, left, right, threshold)


def usage_categories(
    lengths: np.ndarray, left: np.ndarray | float, right: np.ndarray | float, threshold: float
) -> np.ndarray:
    """P(category | morph) from a morph's length and its left and right perplexity."""
    likeness = np.empty((4, len(lengths)))
    likeness[PRE] = _logistic(10 * (right / threshold - 1))
    likeness[STM] = _logistic(2 * (lengths - 3))
    likeness[SUF] = _logistic(10 * (left / threshold - 1))
    likeness[NON] = np.maximum(np.prod(1 - likeness[:NON], axis=0), LEAST_NON)
    squares = likeness[:NON] ** 2
    likeness[:NON] = squares * ((1 - likeness[NON]) / squares.sum(axis=0))
    return np.ascontiguousarray(likeness.T)


def as_neighbours(lexicon: Lexicon) -> np.ndarray:
    """What each entry counts as when it stands beside another."""
    long_enough = lexicon.ends - lexicon.starts >= SHORTEST_NEIGHBOUR
    return np.where(long_enough, np.arange(len(long_enough), dtype=np.int32), IGNORED)


def perplexities(groups: np.ndarray, neighbours: np.ndarray, size: int) -> np.ndarray:
    """For each group, exp(entropy) of its neighbours."""
    pairs = np.sort(((groups.astype(np.int64) << 32) | (neighbours - EDGE))[neighbours != IGNORED])
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    counts, groups = np.diff(firsts, append=len(pairs)), pairs[firsts] >> 32
    totals = np.maximum(np.bincount(groups, counts, size), 1)
    return totals / np.exp(np.bincount(groups, counts * np.log(counts), size) / totals)


def _logistic(x: np.ndarray | float) -> np.ndarray:
    return 1 / (1 + np.exp(-x))


def _contexts(tokens: MorphTokens, lexicon: Lexicon) -> list[np.ndarray]:
    """Every use of an entry in a word type, at any depth, with its left and right neighbour."""
    seen_as, is_pair = as_neighbours(lexicon), lexicon.is_pair
    beside = seen_as[tokens.entries]
    levels: list[tuple[np.ndarray, ...]]
    levels = [(tokens.entries, tokens.before(beside, EDGE), tokens.after(beside, EDGE))]
    while len(pairs := np.flatnonzero(is_pair[levels[-1][0]])):
        entries, left, right = (column[pairs] for column in levels[-1])
        first, second = lexicon.parts.take(entries, axis=0).T
        halves = (first, second), (left, seen_as[first]), (seen_as[second], right)
        levels.append(tuple(map(np.concatenate, halves)))
    return [np.concatenate(column) for column in zip(*levels)]


def _restricted(usage: np.ndarray, lexicon: Lexicon) -> np.ndarray:
    """Two like affixes make such an affix, and no other two morphemes make one."""
    categories = usage.copy()
    first, second = lexicon.part_tags.T
    affixes = (first == second) & ((first == PRE) | (first == SUF))
    stems = np.flatnonzero((first != NON) & (second != NON) & ~affixes)
    categories[stems] = 0
    categories[stems, NON] = usage[stems, NON]
    categories[stems, STM] = 1 - usage[stems, NON]
    lengths = lexicon.ends - lexicon.starts
    for length in np.unique(lengths[affixes]):  # parts come before their wholes
        entries = np.flatnonzero(affixes & (lengths == length))
        tag = first[entries]
        weakest = categories[lexicon.parts[entries].T, tag].min(axis=0)
        categories[entries] = 0
        categories[entries, tag], categories[entries, NON] = weakest, 1 - weakest
    return categories
