"""Tuning by gradient: maximise the score of the expected statistics (Rosti and others 2010).

Each sentence's translations are weighed by the softmax of their model scores. The objective is
smooth, so unlike MERT it cannot leap to weights that the lists say nothing about.
"""

from dataclasses import replace

import numpy as np

from smt_morph.evaluate.bleu import BLEU_ORDER, LENGTH, MATCHES, REFERENCE_LENGTH, TOTALS
from smt_morph.support.jit import kernel
from smt_morph.tune.candidates import Candidates, model_score

PULL_TO_PRIOR = 2.0
FIRST_CAUTION, CAUTION_DECAY = 25.0, 0.35
"""The price of leaving the last weights. It falls as the rounds add lists to rely on."""
ITERATIONS = 25
POINTS = 0.5
"""The points of another metric that weigh as much against those prices as 1 in BLEU's logarithm."""
BREVITY_SHARPNESS = 200.0
"""The brevity penalty's corner is rounded over about the inverse of this in length ratio."""
NEGLIGIBLE = -12.0
"""Translations this far below a sentence's best, in log-probability, are given no share."""


def maximise_expected_score(
    pool: Candidates,
    weights: np.ndarray,
    tuned: np.ndarray,
    prior: np.ndarray,
    pulled: np.ndarray,
    round_number: int,
) -> np.ndarray:
    """Better values for the columns `tuned`: near `weights`, and near `prior` where `pulled`."""
    from scipy.optimize import minimize  # slow to import

    caution = FIRST_CAUTION * CAUTION_DECAY ** (round_number - 1)
    pool = replace(pool, objective=pool.objective.within_reach(pool.sums(pool.best(weights))))

    def with_values(values: np.ndarray) -> np.ndarray:
        changed = weights.copy()
        changed[tuned] = values
        return changed

    def loss(values: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = expected_score(pool, with_values(values))
        strayed, moved = (values - prior[tuned]) * pulled[tuned], values - weights[tuned]
        penalty = (PULL_TO_PRIOR * strayed @ strayed + caution * moved @ moved) / 2
        slope = PULL_TO_PRIOR * strayed + caution * moved
        return penalty - len(pool) * value, slope - len(pool) * gradient[tuned]

    limit = {"maxiter": ITERATIONS}
    return with_values(minimize(loss, weights[tuned], jac=True, method="L-BFGS-B", options=limit).x)


def expected_score(pool: Candidates, weights: np.ndarray) -> tuple[float, np.ndarray]:
    """The objective and its gradient."""
    shares, sums = np.empty(len(pool.features)), np.full(pool.statistics.shape[1], 0.01)
    _expect(pool.offsets, pool.features, pool.statistics, weights, shares, sums)
    if pool.objective.is_bleu:
        value, slopes = _log_bleu(sums)
    else:
        points, slopes = pool.objective.tangent(sums)
        value, slopes = points / POINTS, slopes / POINTS
    return value, _covariance(pool.offsets, pool.features, pool.statistics, shares, slopes)


def _log_bleu(sums: np.ndarray) -> tuple[float, np.ndarray]:
    """With its slope in each sum."""
    matches, totals = sums[MATCHES:TOTALS], sums[TOTALS:]
    shortfall = BREVITY_SHARPNESS * (sums[REFERENCE_LENGTH] / sums[LENGTH] - 1)
    penalty = np.logaddexp(0, shortfall)
    slopes = np.zeros(len(sums))
    slopes[MATCHES:TOTALS], slopes[TOTALS:] = 1 / (BLEU_ORDER * matches), -1 / (BLEU_ORDER * totals)
    slopes[LENGTH] = np.exp(shortfall - penalty) * sums[REFERENCE_LENGTH] / sums[LENGTH] ** 2
    return np.log(matches / totals).mean() - penalty / BREVITY_SHARPNESS, slopes


@kernel
def _expect(
    offsets: np.ndarray,
    features: np.ndarray,
    statistics: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    sums: np.ndarray,
) -> None:
    for sentence in range(len(offsets) - 1):
        candidates, highest, total = range(offsets[sentence], offsets[sentence + 1]), -np.inf, 0.0
        for candidate in candidates:
            shares[candidate] = model_score(features, candidate, weights)
            highest = max(highest, shares[candidate])
        for candidate in candidates:
            behind = shares[candidate] - highest
            shares[candidate] = np.exp(behind) if behind > NEGLIGIBLE else 0.0
            total += shares[candidate]
        for candidate in candidates:
            if shares[candidate]:
                share = shares[candidate] = shares[candidate] / total
                for column in range(len(sums)):
                    sums[column] += share * statistics[candidate, column]


@kernel
def _covariance(
    offsets: np.ndarray,
    features: np.ndarray,
    statistics: np.ndarray,
    shares: np.ndarray,
    slopes: np.ndarray,
) -> np.ndarray:
    """The gradient: how each feature varies with a translation's gain, summed over sentences."""
    gradient, gains = np.zeros(features.shape[1]), np.empty(len(shares))
    for sentence in range(len(offsets) - 1):
        candidates, mean_gain = range(offsets[sentence], offsets[sentence + 1]), 0.0
        for candidate in candidates:
            if shares[candidate]:
                gains[candidate] = model_score(statistics, candidate, slopes)
                mean_gain += shares[candidate] * gains[candidate]
        for candidate in candidates:
            if shares[candidate]:
                pull = shares[candidate] * (gains[candidate] - mean_gain)
                for column in range(len(gradient)):
                    gradient[column] += pull * features[candidate, column]
    return gradient
