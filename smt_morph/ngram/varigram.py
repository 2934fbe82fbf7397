"""Choosing a varigram's n-grams by growing and pruning (Siivola, Hirsimäki and Virpioja 2007).

They weigh an n-gram's gain by its count, which flatters those seen once. Here the weight is its
expected count in new text of the same length. Every n-gram keeps its context and its suffix, as
KenLM expects.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.ngram.counts import NgramCounter, Ngrams
from smt_morph.ngram.kneser_ney import (
    KneserNeyEstimate,
    adjusted_counts,
    interpolate,
    smoothing_for,
)
from smt_morph.ngram.listing import ROOT
from smt_morph.support.jit import kernel

WEIGHT_BITS = 32
LOOK_AHEAD = 0.1
"""The gain, in nats an occurrence, that growing credits an n-gram with for its extensions."""
OVERGROWTH = 2
"""How far past the budget growing goes, to leave pruning a choice."""
SURVIVORS = 0.75
"""The share of the n-grams that one round of pruning leaves at least, as gains then go stale."""


class VarigramBudget(NamedTuple):
    size: int
    """The most n-grams, ROOT included."""
    price: float
    """The least gain of an n-gram, in nats."""


def storage_cost(text: Corpus) -> float:
    """Of one n-gram, in nats: its last token and its weight."""
    return float(np.log(len(text.vocabulary)) + WEIGHT_BITS * np.log(2))


def choose_ngrams(text: Corpus, order: int, budget: VarigramBudget) -> tuple[Ngrams, np.ndarray]:
    """The n-grams worth keeping, and smoothing that suits their counts."""
    ngrams, expected, smoothing = _grow(text, order, budget)
    while True:
        gains = np.full(len(expected), np.inf, np.float32)
        estimate = interpolate(ngrams, adjusted_counts(ngrams), smoothing)
        _pruning_gains(ngrams, estimate, expected, gains)
        affordable = min(budget.size, int(np.count_nonzero(gains >= budget.price)))
        size = max(affordable, int(len(gains) * SURVIVORS))
        kept = _best(gains, size)
        ngrams, expected = ngrams.select(kept), expected[kept]
        if size == affordable:
            return ngrams, smoothing[: ngrams.order]


def _grow(
    text: Corpus, order: int, budget: VarigramBudget
) -> tuple[Ngrams, np.ndarray, np.ndarray]:
    counter = NgramCounter(text)
    ngrams = counter.ngrams
    smoothing = smoothing_for(ngrams.counts, ngrams.starts[1:])
    probabilities = interpolate(ngrams, ngrams.counts, smoothing).probabilities
    expected = probabilities * np.float32(ngrams.counts[ROOT])
    rivals = np.full(len(expected), np.inf, np.float32)  # the best gains so far
    while ngrams.order < order and counter.extend():
        ngrams = counter.ngrams
        new = ngrams.of_order(ngrams.order)
        smoothing = np.vstack([smoothing, smoothing_for(ngrams.counts, ngrams.starts[-2:])])
        longer = interpolate(ngrams, ngrams.counts, smoothing, probabilities).probabilities[new]
        recurrences = expected.take(ngrams.contexts[new]) * longer
        log_ratios = np.log(longer / probabilities.take(ngrams.suffixes[new]))
        gains = recurrences * (np.abs(log_ratios) + LOOK_AHEAD)
        price = budget.price / OVERGROWTH
        rivals = np.append(rivals, gains)
        if (excess := len(rivals) - budget.size * OVERGROWTH) > 0:
            rivals = np.partition(rivals, excess)[excess:]
            price = max(price, rivals[0])
        wanted = gains >= price
        counter.keep(wanted)
        probabilities = np.append(probabilities, longer[wanted])
        expected = np.append(expected, recurrences[wanted])
    return counter.ngrams, expected, smoothing


def _best(gains: np.ndarray, size: int) -> np.ndarray:
    """Ties go to the shorter n-gram, so that none loses its context or suffix."""
    lowest = np.partition(gains, -size)[-size]
    kept = gains > lowest
    kept[np.flatnonzero(gains == lowest)[: size - np.count_nonzero(kept)]] = True
    return np.flatnonzero(kept)


@kernel
def _pruning_gains(
    ngrams: Ngrams, estimate: KneserNeyEstimate, expected: np.ndarray, gains: np.ndarray
) -> None:
    """The log-likelihood that new text would lose without each n-gram above the unigrams, or
    without the best one that needs it."""
    for ngram in range(ngrams.starts[2], len(gains)):
        suffix = ngrams.suffixes[ngram]
        probability, lower = estimate.probabilities[ngram], estimate.probabilities[suffix]
        # Pruned, it adds its own share to the back-off weight, and its repeats to its suffix.
        backoff = probability + estimate.backoffs[ngrams.contexts[ngram]] * (1 - lower)
        repeats = ngrams.counts[ngram] - 1
        lower += (1 - lower) * repeats / (estimate.totals[ngrams.contexts[suffix]] + repeats)
        ratio = np.float32(backoff * lower / probability)
        # The loss on this n-gram, less what the context's other continuations gain.
        gains[ngram] = expected[ngram] * max(ratio - 1 - np.log(ratio), 0)
    for ngram in range(len(gains) - 1, ngrams.starts[2] - 1, -1):
        for part in (ngrams.contexts[ngram], ngrams.suffixes[ngram]):
            gains[part] = max(gains[part], gains[ngram])
