"""Interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998), as `lmplz` computes it."""

from itertools import pairwise

import numpy as np

from smt_morph.ngram.counts import Ngrams
from smt_morph.ngram.listing import ROOT, Listing
from smt_morph.ngram.model import BEGIN, UNIGRAMS
from smt_morph.support.jit import kernel

FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
NEVER = -99 * np.log(10)
"""The customary log-probability of BEGIN, which is only ever a context."""


def adjusted_counts(ngrams: Ngrams) -> np.ndarray:
    """Each n-gram's occurrences, where all those inside one longer n-gram count as one."""
    adjusted = ngrams.counts.copy()
    longer = slice(ngrams.starts[2], None)
    np.subtract.at(adjusted, ngrams.suffixes[longer], ngrams.counts[longer] - 1)
    adjusted[BEGIN + UNIGRAMS] = 0
    return adjusted


def estimate_discounts(adjusted: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """For each order, what is taken from counts of 0, 1, 2 and more (their equation 26)."""
    discounts = np.tile(FALLBACK_DISCOUNTS, (len(starts) - 1, 1))
    count = np.arange(1, 4)
    for order, (start, end) in enumerate(pairwise(starts)):
        having = np.array([np.count_nonzero(adjusted[start:end] == c) for c in range(5)])
        if having[count].all():
            y = having[1] / (having[1] + 2 * having[2])
            estimate = count - (count + 1) * y * having[count + 1] / having[count]
            if (estimate > 0).all():
                discounts[order, count] = estimate
    return discounts


def interpolate(ngrams: Ngrams, adjusted: np.ndarray, discounts: np.ndarray) -> Listing:
    probabilities = np.empty(len(adjusted), np.float32)
    backoffs = np.ones(len(adjusted), np.float32)
    _interpolate(ngrams, adjusted, discounts, probabilities, backoffs)
    np.log(probabilities, out=probabilities)
    np.log(backoffs, out=backoffs)
    probabilities[BEGIN + UNIGRAMS] = NEVER
    return Listing(ngrams.contexts, ngrams.tokens, probabilities, backoffs, ngrams.starts)


@kernel
def _interpolate(
    ngrams: Ngrams,
    adjusted: np.ndarray,
    discounts: np.ndarray,
    probabilities: np.ndarray,
    backoffs: np.ndarray,
) -> None:
    probabilities[ROOT] = 1 / (ngrams.starts[2] - 2)  # uniform over all tokens but BEGIN
    for order in range(1, len(ngrams.starts) - 1):
        end = ngrams.starts[order]
        while end < ngrams.starts[order + 1]:
            start, context, total, taken = end, ngrams.contexts[end], 0, 0.0
            while end < ngrams.starts[order + 1] and ngrams.contexts[end] == context:
                total += adjusted[end]
                taken += discounts[order, min(adjusted[end], 3)]
                end += 1
            backoffs[context] = taken / total
            for ngram in range(start, end):
                own = adjusted[ngram] - discounts[order, min(adjusted[ngram], 3)]
                probabilities[ngram] = (own + taken * probabilities[ngrams.suffixes[ngram]]) / total
