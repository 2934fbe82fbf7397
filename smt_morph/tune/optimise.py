"""Choosing weights for lists of candidates, whatever made them."""

import numpy as np

from smt_morph.tune.candidates import Candidates
from smt_morph.tune.expected_score import maximise_expected_score
from smt_morph.tune.mert import mert
from smt_morph.tune.mira import mira


def optimise(
    pool: Candidates,
    weights: np.ndarray,
    method: str = "expected-score",
    seed: tuple[int, int] = (0, 1),
    prior: np.ndarray | None = None,
    tuned: np.ndarray | None = None,
    unpulled: np.ndarray | None = None,
) -> np.ndarray:
    """One round's step from `weights`. `seed` is the tuning seed and the round, counted from 1.

    Only the columns that the mask `tuned` picks are changed. The expected score pulls those towards
    `prior`, but for the `unpulled`. By default all are tuned, and pulled towards `weights`.
    """
    columns = np.arange(len(weights)) if tuned is None else np.flatnonzero(tuned)
    if method in ("mira", "mert"):
        search = mira if method == "mira" else mert
        return search(pool, weights, columns, np.random.default_rng(seed))
    pulled = np.ones(len(weights), np.bool_) if unpulled is None else ~unpulled
    prior = weights if prior is None else prior
    return maximise_expected_score(pool, weights, columns, prior, pulled, seed[1])


def fit_weights(
    pool: Candidates,
    start: np.ndarray,
    method: str = "expected-score",
    rounds: int = 5,
    seed: int = 0,
    tuned: np.ndarray | None = None,
    unpulled: np.ndarray | None = None,
) -> np.ndarray:
    """The best of `start` and the rounds from it, for lists that do not depend on the weights."""
    tried = [start]
    for number in range(1, rounds + 1):
        tried.append(optimise(pool, tried[-1], method, (seed, number), start, tuned, unpulled))
    return max(tried, key=pool.score_with)
