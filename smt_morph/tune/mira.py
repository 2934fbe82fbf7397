"""k-best batch MIRA (Cherry and Foster 2012), with the constants of Moses' `kbmira`.

A sentence's gain is the score of a decaying background of the model's own choices with that
sentence added, times the background's words. A background of hopes would hide the brevity penalty,
and tuning would end up too short. Metrics other than BLEU go by their tangent at the background.
"""

import numpy as np

from smt_morph.evaluate.bleu import BLEU_ORDER, LENGTH, MATCHES, REFERENCE_LENGTH, TOTALS
from smt_morph.support.jit import inline, kernel
from smt_morph.support.threads import chunks
from smt_morph.tune.candidates import Candidates, model_score
from smt_morph.tune.objective import REFERENCE_WORDS

EPOCHS = 20
LARGEST_STEP = 0.01
BACKGROUND_DECAY = 0.999
SENTENCES_A_TANGENT = 50
"""They are a twentieth of the background, so it hardly moves meanwhile."""


def mira(
    pool: Candidates, weights: np.ndarray, tuned: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """The running average of the weights, at the epoch where it ranks the pool best."""
    current, total, averages = weights.copy(), np.zeros(len(weights)), []
    lists, objective = (pool.offsets, pool.features, pool.statistics), pool.objective
    background, slopes = np.ones(pool.statistics.shape[1]), np.empty(0)
    if not objective.is_bleu:
        background = pool.sums(pool.best(weights)) / len(pool) / (1 - BACKGROUND_DECAY)
    for epoch in range(1, EPOCHS + 1):
        order = random.permutation(len(pool))
        for start, end in chunks(len(pool), SENTENCES_A_TANGENT):
            if not objective.is_bleu:
                slopes = objective.tangent(background)[1] / 100 * background[REFERENCE_WORDS]
            _update(*lists, order[start:end], background, slopes, tuned, current, total)
        averages.append(total / (epoch * len(pool)))
    return max(averages, key=pool.score_with)


@kernel
def _update(
    offsets: np.ndarray,
    features: np.ndarray,
    statistics: np.ndarray,
    order: np.ndarray,
    background: np.ndarray,
    slopes: np.ndarray,
    tuned: np.ndarray,
    weights: np.ndarray,
    total: np.ndarray,
) -> None:
    """Learn from the sentences in `order`. Without `slopes` the gain is BLEU's."""
    sums = np.empty(len(background))
    for sentence in order:
        hope = fear = chosen = offsets[sentence]
        best = -np.inf
        best_hope, best_fear, hope_gain, fear_gain = -np.inf, -np.inf, 0.0, 0.0
        for candidate in range(offsets[sentence], offsets[sentence + 1]):
            if len(slopes):
                gain = model_score(statistics, candidate, slopes)
            else:
                for column in range(len(sums)):
                    sums[column] = background[column] + statistics[candidate, column]
                gain = _smooth_bleu(sums) * sums[REFERENCE_LENGTH]
            score = model_score(features, candidate, weights)
            if score > best:
                chosen, best = candidate, score
            if score + gain > best_hope:
                hope, best_hope, hope_gain = candidate, score + gain, gain
            if score - gain > best_fear:
                fear, best_fear, fear_gain = candidate, score - gain, gain
        margin = model_score(features, hope, weights) - model_score(features, fear, weights)
        loss, norm = hope_gain - fear_gain - margin, 0.0
        for column in tuned:
            norm += (features[hope, column] - features[fear, column]) ** 2
        if loss > 0 and norm > 0:
            size = min(LARGEST_STEP, loss / norm)
            for column in tuned:
                weights[column] += size * (features[hope, column] - features[fear, column])
        for column in range(len(background)):
            background[column] = BACKGROUND_DECAY * background[column] + statistics[chosen, column]
        for column in range(len(weights)):
            total[column] += weights[column]


@inline
def _smooth_bleu(sums: np.ndarray) -> float:
    """From 0 to 1. It can compare also sums that have no matches."""
    precision = 1.0
    for order in range(BLEU_ORDER):
        precision *= (sums[MATCHES + order] + 1e-3) / (sums[TOTALS + order] + 1e-3)
    brevity = min(0.0, 1 - sums[REFERENCE_LENGTH] / (sums[LENGTH] + 1e-3))
    return np.exp(np.log(precision) / BLEU_ORDER + brevity)
