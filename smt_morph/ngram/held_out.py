"""Tuning discounts for the likelihood of held-out text."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from smt_morph.corpus.text import Corpus
from smt_morph.ngram.counts import ABSENT, Ngrams, marked_tokens
from smt_morph.ngram.kneser_ney import PRUNED, adjusted_counts
from smt_morph.ngram.listing import ROOT
from smt_morph.ngram.model import BEGIN, UNIGRAMS, UNKNOWN
from smt_morph.support.ragged import row_of_items, spans

HELD_OUT_SHARE = 0.05
HELD_OUT_TOKENS = 100_000
PASSAGES = 10
BOUNDS = [(0.05, 3.0), (0.05, 0.999), (0.05, 1.999), (0.05, 2.999)]
STIFFNESS = 4.0
"""The cost, in nats, of moving a parameter by 1. It holds orders with little evidence in place."""


class _Evidence(NamedTuple):
    """What one order says about the held-out tokens whose context it has."""

    places: np.ndarray
    counts: np.ndarray  # the adjusted count of each token after its context
    totals: np.ndarray  # the sum of the context's adjusted counts
    spare: np.ndarray  # [places, 4]: times a row of smoothing, what the context backs off with


def hold_out(text: Corpus) -> tuple[Corpus, Corpus]:
    """Most of `text`, and the rest. The rest is a few whole passages, because neighbouring
    sentences are more alike than new text will be."""
    text = text.select(np.flatnonzero(text.lengths))
    share = min(HELD_OUT_SHARE, HELD_OUT_TOKENS / len(text.tokens))
    held = np.arange(len(text)) * PASSAGES % len(text) >= (1 - share) * len(text)
    return text.select(np.flatnonzero(~held)).compact(), text.select(np.flatnonzero(held))


def tune_smoothing(
    text: Corpus, ngrams: Ngrams, smoothing: np.ndarray, held_out: Corpus
) -> np.ndarray:
    """`smoothing` for the `ngrams` of `text`, moved to fit the known tokens of `held_out`."""
    ids = text.vocabulary.ids(held_out.vocabulary.words, UNKNOWN)
    tokens = marked_tokens(Corpus(text.vocabulary, ids[held_out.tokens], held_out.offsets))
    orders = list(_gather_evidence(ngrams, tokens))

    def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
        rows = flat.reshape(smoothing.shape)
        likelihood, slope = _log_likelihood(orders, rows, len(tokens), 1 / (ngrams.starts[2] - 2))
        moved = rows - smoothing
        return STIFFNESS * (moved**2).sum() - likelihood, (2 * STIFFNESS * moved - slope).ravel()

    # The orders differ a thousandfold in evidence, and the search needs them on one scale.
    units = np.array([1 / np.sqrt(STIFFNESS + _weight(order)) for order in orders]).ravel()

    def scaled_cost(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = cost(scaled * units)
        return value, slope * units

    bounds = np.array(BOUNDS * len(smoothing)) / units[:, None]
    best = minimize(
        scaled_cost,
        smoothing.ravel() / units,
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"ftol": 1e-6},
    )
    return (best.x * units).reshape(smoothing.shape)


def _weight(order: _Evidence) -> np.ndarray:
    """About how many tokens' worth of evidence there is for each parameter of an order."""
    return ((order.spare / order.spare.sum(axis=1, keepdims=True)) ** 2).sum(axis=0)


def _gather_evidence(ngrams: Ngrams, tokens: np.ndarray) -> Iterator[_Evidence]:
    adjusted = adjusted_counts(ngrams)
    scored = (tokens != UNKNOWN) & (tokens != BEGIN)
    context_at = np.full(len(tokens), ROOT, np.int32)
    for order in range(1, ngrams.order + 1):
        places = np.flatnonzero(context_at != ABSENT)
        contexts, rows = np.unique(context_at[places], return_inverse=True)
        level = ngrams.contexts[ngrams.of_order(order)]
        first, end = level.searchsorted(contexts), level.searchsorted(contexts, "right")
        members, offsets = spans(first + ngrams.starts[order], end - first)
        member_rows = row_of_items(offsets).astype(np.int64)

        keys = member_rows * ngrams.starts[2] + ngrams.tokens[members] + UNIGRAMS
        wanted = rows * ngrams.starts[2] + tokens[places] + UNIGRAMS
        by_key = np.argsort(keys)
        nearest = np.append(by_key, len(keys))[keys[by_key].searchsorted(wanted)]
        found = np.append(keys, -1)[nearest] == wanted
        ngram_at = np.full(len(tokens), ABSENT, np.int32)
        ngram_at[places[found]] = members[nearest[found]]
        context_at = np.append(np.int32(ABSENT), ngram_at[:-1])

        size = len(contexts)
        kinds = member_rows * 4 + np.minimum(adjusted[members], 3)
        spare = np.bincount(kinds, minlength=4 * size).reshape(size, 4).astype(float)
        unpruned = np.bincount(member_rows, ngrams.counts[members], size)
        spare[:, PRUNED] = ngrams.counts[contexts] - unpruned
        totals = np.bincount(member_rows, adjusted[members], size)
        used = scored[places] & (totals[rows] > 0)
        counts = np.where(found, adjusted[ngram_at[places]], 0)
        yield _Evidence(places[used], counts[used], totals[rows[used]], spare[rows[used]])


def _log_likelihood(
    orders: list[_Evidence], smoothing: np.ndarray, length: int, uniform: float
) -> tuple[float, np.ndarray]:
    """With its gradient, by going up the orders and then back down."""
    probabilities, steps = np.full(length, uniform), []
    for order, row in zip(orders, smoothing):
        kinds, lower = np.minimum(order.counts, 3), probabilities[order.places]
        total = order.totals + order.spare[:, PRUNED] * row[PRUNED]
        taken = np.einsum("pk,k", order.spare, row)  # BLAS would round by its number of threads
        own = order.counts - np.append(0, row[1:])[kinds]
        probabilities[order.places] = higher = (own + taken * lower) / total
        steps.append((order, kinds, total, taken, lower, higher))
    slopes, gradient = 1 / probabilities, []
    for order, kinds, total, taken, lower, higher in reversed(steps):
        slope = slopes[order.places] / total
        direct = np.bincount(kinds, slope, 4).astype(float)
        direct[PRUNED] = (slope * higher * order.spare[:, PRUNED]).sum()
        gradient.append(np.einsum("p,pk", slope * lower, order.spare) - direct)
        slopes[order.places] = slope * taken
    return np.log(probabilities[orders[0].places]).sum(), np.array(gradient[::-1])
