"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998), as `lmplz` computes it.

N-grams may have been pruned. Their counts then go to their context's back-off weight, and stay in
the lower order in full, as in Siivola, Hirsimäki and Virpioja's revised Kneser pruning (2007).
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.ngram.counts import Ngrams
from smt_morph.ngram.listing import Listing
from smt_morph.ngram.model import BEGIN, UNIGRAMS
from smt_morph.support.jit import kernel

FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)
NEVER = -99 * np.log(10)
"""The customary log-probability of BEGIN, which is only ever a context."""

PRUNED = 0
"""Smoothing is a table with a row for each order from 1. Columns 1, 2 and 3 are the discounts of
counts of 1, 2 and more. This column is the weight of pruned counts, which is 1 until tuned."""


class KneserNeyEstimate(NamedTuple):
    """float32, by n-gram."""

    probabilities: np.ndarray
    backoffs: np.ndarray
    totals: np.ndarray  # the counts that follow the n-gram as a context


def modified_discounts(having: Sequence[int]) -> tuple[float, ...]:
    """The discounts of counts of 1, 2 and more, from how many items have counts of 1 to 4 (their
    equation 26), or fixed ones where too little or too repetitive data makes that fail."""
    if not all(having[:3]):
        return FALLBACK_DISCOUNTS
    y = having[0] / (having[0] + 2 * having[1])
    discounts = tuple(c - (c + 1) * y * having[c] / having[c - 1] for c in (1, 2, 3))
    return discounts if min(discounts) > 0 else FALLBACK_DISCOUNTS


def smoothing_for(counts: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A row for each order that `starts` delimits."""
    rows = []
    for start, end in pairwise(starts):
        having = [int(np.count_nonzero(counts[start:end] == count)) for count in (1, 2, 3, 4)]
        rows.append((1.0, *modified_discounts(having)))
    return np.array(rows)


def adjusted_counts(ngrams: Ngrams) -> np.ndarray:
    """Each n-gram's occurrences, where all those inside one longer n-gram count as one."""
    adjusted = ngrams.counts.copy()
    longer = slice(ngrams.starts[2], None)
    np.subtract.at(adjusted, ngrams.suffixes[longer], ngrams.counts[longer] - 1)
    adjusted[BEGIN + UNIGRAMS] = 0
    return adjusted


def interpolate(
    ngrams: Ngrams, counts: np.ndarray, smoothing: np.ndarray, known: np.ndarray | None = None
) -> KneserNeyEstimate:
    """Smooth `counts`. The probabilities of whole lower orders may be `known` already."""
    if known is None:
        known = np.array([1 / (ngrams.starts[2] - 2)])  # uniform over all tokens but BEGIN
    estimate = KneserNeyEstimate(*np.zeros((3, len(counts)), np.float32))
    estimate.probabilities[: len(known)] = known
    estimate.backoffs.fill(1)
    _interpolate(ngrams, counts, smoothing, int(ngrams.starts.searchsorted(len(known))), estimate)
    return estimate


def smoothed_listing(ngrams: Ngrams, smoothing: np.ndarray | None = None) -> Listing:
    adjusted = adjusted_counts(ngrams)
    if smoothing is None:
        smoothing = smoothing_for(adjusted, ngrams.starts[1:])
    probabilities, backoffs, _ = interpolate(ngrams, adjusted, smoothing)
    np.log(probabilities, out=probabilities)
    np.log(backoffs, out=backoffs)
    probabilities[BEGIN + UNIGRAMS] = NEVER
    return Listing(ngrams.contexts, ngrams.tokens, probabilities, backoffs, ngrams.starts)


@kernel
def _interpolate(
    ngrams: Ngrams,
    counts: np.ndarray,
    smoothing: np.ndarray,
    first_order: int,
    estimate: KneserNeyEstimate,
) -> None:
    probabilities = estimate.probabilities
    for order in range(first_order, len(ngrams.starts) - 1):
        row, end = smoothing[order - 1], ngrams.starts[order]
        while end < ngrams.starts[order + 1]:
            start, context = end, ngrams.contexts[end]
            total, taken, pruned = 0.0, 0.0, ngrams.counts[context]
            while end < ngrams.starts[order + 1] and ngrams.contexts[end] == context:
                total += counts[end]
                taken += row[min(counts[end], 3)] if counts[end] else 0.0
                pruned -= ngrams.counts[end]
                end += 1
            total += row[PRUNED] * pruned
            taken += row[PRUNED] * pruned
            estimate.backoffs[context], estimate.totals[context] = taken / total, total
            for ngram in range(start, end):
                own = counts[ngram] - row[min(counts[ngram], 3)] if counts[ngram] else 0.0
                probabilities[ngram] = (own + taken * probabilities[ngrams.suffixes[ngram]]) / total
