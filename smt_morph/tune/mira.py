"""k-best batch MIRA (Cherry and Foster 2012), with the constants of Moses' `kbmira`.

A sentence's gain is the BLEU of a decaying background of the model's own choices with that sentence
added. A background of hopes would hide the brevity penalty, and tuning would end up too short.
"""

import numpy as np

from smt_morph.decode.model import COPIED
from smt_morph.support.jit import kernel
from smt_morph.tune.candidates import REFERENCE_LENGTH, Candidates, model_score, smooth_log_bleu

EPOCHS = 20
LARGEST_STEP = 0.01
BACKGROUND_DECAY = 0.999


def mira(pool: Candidates, weights: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The running average of the weights, at the epoch where it ranks the pool best."""
    current, total = weights.copy(), np.zeros(len(weights))
    background = np.ones(pool.statistics.shape[1])
    averages = []
    for epoch in range(1, EPOCHS + 1):
        order = random.permutation(len(pool))
        _epoch(pool.offsets, pool.features, pool.statistics, order, background, current, total)
        averages.append(total / (epoch * len(pool)))
    return max(averages, key=pool.bleu_with)


@kernel
def _epoch(
    offsets: np.ndarray,
    features: np.ndarray,
    statistics: np.ndarray,
    order: np.ndarray,
    background: np.ndarray,
    weights: np.ndarray,
    total: np.ndarray,
) -> None:
    sums = np.empty(len(background))
    for sentence in order:
        hope = fear = chosen = offsets[sentence]
        best = -np.inf
        best_hope, best_fear, hope_gain, fear_gain = -np.inf, -np.inf, 0.0, 0.0
        for candidate in range(offsets[sentence], offsets[sentence + 1]):
            for column in range(len(sums)):
                sums[column] = background[column] + statistics[candidate, column]
            gain = np.exp(smooth_log_bleu(sums)) * sums[REFERENCE_LENGTH]
            score = model_score(features, candidate, weights)
            if score > best:
                chosen, best = candidate, score
            if score + gain > best_hope:
                hope, best_hope, hope_gain = candidate, score + gain, gain
            if score - gain > best_fear:
                fear, best_fear, fear_gain = candidate, score - gain, gain
        margin = model_score(features, hope, weights) - model_score(features, fear, weights)
        loss, norm = hope_gain - fear_gain - margin, 0.0
        for column in range(COPIED + 1, len(weights)):
            norm += (features[hope, column] - features[fear, column]) ** 2
        if loss > 0 and norm > 0:
            size = min(LARGEST_STEP, loss / norm)
            for column in range(COPIED + 1, len(weights)):
                weights[column] += size * (features[hope, column] - features[fear, column])
        for column in range(len(background)):
            background[column] = BACKGROUND_DECAY * background[column] + statistics[chosen, column]
        for column in range(len(weights)):
            total[column] += weights[column]
