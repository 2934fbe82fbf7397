"""Minimum error rate training (Och 2003): exact line searches on the corpus's score.

A search looks no further than `REACH` from where it stands. Far from the weights that made the
lists, a high score on them says little about what the decoder would find.
"""

import numpy as np

from smt_morph.support.jit import kernel
from smt_morph.tune.candidates import Candidates, model_score

SWEEPS = 3
REACH = 0.1
"""As a share of the weights' length."""


def mert(
    pool: Candidates, weights: np.ndarray, tuned: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """Search along each column of `tuned` and as many random directions, several times over."""
    reach, size = REACH * np.linalg.norm(weights[tuned]), len(tuned)
    for _ in range(SWEEPS):
        for way in random.permutation(np.vstack([np.eye(size), random.normal(size=(size, size))])):
            direction = np.zeros(len(weights))
            direction[tuned] = reach * way / np.linalg.norm(way)
            weights = weights + best_step(pool, weights, direction) * direction
    return weights


def best_step(pool: Candidates, weights: np.ndarray, direction: np.ndarray) -> float:
    """The step from -1 to 1 along `direction` that gives the highest score; 0 if that does."""
    first, steps, changes = _envelopes(pool.offsets, pool.features, weights, direction)
    order = np.argsort(steps, kind="stable")
    differences = pool.statistics[changes[order, 1]] - pool.statistics[changes[order, 0]]
    scores = pool.objective.score(np.cumsum(np.vstack([pool.sums(first), differences]), axis=0))
    edges = np.concatenate([[-1.0], steps[order], [1.0]])
    scores[np.diff(edges) < 1e-9] = -np.inf
    best = int(np.argmax(scores))
    if scores[best] <= scores[np.searchsorted(edges, 0.0, side="right") - 1]:
        return 0.0
    return float(edges[best] + edges[best + 1]) / 2


@kernel
def _envelopes(
    offsets: np.ndarray, features: np.ndarray, weights: np.ndarray, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each sentence's winner at step -1; the steps where a winner changes; from which, to which."""
    first = np.empty(len(offsets) - 1, np.int64)
    steps, changes = np.empty(len(features)), np.empty((len(features), 2), np.int64)
    heights, slopes, count = np.empty(len(features)), np.empty(len(features)), 0
    for sentence in range(len(first)):
        candidates, winner = range(offsets[sentence], offsets[sentence + 1]), offsets[sentence]
        for line in candidates:
            heights[line] = model_score(features, line, weights)
            slopes[line] = model_score(features, line, direction)
            if heights[line] - slopes[line] > heights[winner] - slopes[winner]:
                winner = line
        first[sentence], reached = winner, -1.0
        while True:
            successor, earliest = winner, 1.0
            for line in candidates:
                if slopes[line] > slopes[winner]:
                    crossing = (heights[winner] - heights[line]) / (slopes[line] - slopes[winner])
                    if crossing < earliest:
                        successor, earliest = line, crossing
            if successor == winner:
                break
            steps[count] = reached = max(reached, earliest)
            changes[count, 0], changes[count, 1] = winner, successor
            winner, count = successor, count + 1
    return first, steps[:count], changes[:count]
