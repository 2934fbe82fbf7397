"""Finding the pairs that are no translations of each other.

A hidden Markov model runs down the lines. Its state says which source line a target line
translates: its own, one nearby, or none. It emits the log-likelihood ratio of a logistic regression
that tells translations from their neighbours. Expectation maximisation fits both to the corpus, so
a clean corpus learns that faults are rare, and a fault that runs on needs less proof for each line.
"""

import numpy as np

from smt_morph.check.evidence import FIRST_WEIGHTS, PairEvidence
from smt_morph.check.lexical import SHIFTS
from smt_morph.support.jit import kernel

IN_PLACE, NOWHERE = 0, len(SHIFTS)
STATES = len(SHIFTS) + 1
ROUNDS = 6
LINES_TO_FIT = 10_000
RIDGE = 3.0
MOST_EVIDENCE = 7.0
"""No one line says more than this, in nats."""
MOST_PERSISTENCE = 0.4
"""Of having no partner. With more, a long run of good pairs with rare words would look bad."""
FIRST_SUSPICION = 25.0
"""Added to the first round's faults. Fitting sheds false alarms faster than it finds faults."""
SHARE_TO_RELEARN = 0.05
"""With more faults than this, the lexicon is learnt again without them."""


def shift_posteriors(evidence: PairEvidence, judged: np.ndarray, jobs: int | None) -> np.ndarray:
    """[line, state]. A line that is not `judged` gives no evidence, but a shift runs over it."""
    posteriors = _fit(evidence.features(judged, jobs), judged)
    trusted = judged & (posteriors[:, IN_PLACE] > 0.5)
    if 0.5 < trusted.sum() / judged.sum() < 1 - SHARE_TO_RELEARN:
        posteriors = _fit(evidence.features(trusted, jobs), judged)
    return posteriors


def _first_transitions() -> np.ndarray:
    """Imagined counts: faults are rare, and a shift goes on for a while."""
    counts = np.full((STATES, STATES), 0.05)
    counts[IN_PLACE] = 0.02
    np.fill_diagonal(counts, 10.0)
    counts[:, IN_PLACE] = 1.0
    counts[IN_PLACE, [IN_PLACE, NOWHERE]] = 100.0, 1.0
    counts[NOWHERE, [IN_PLACE, NOWHERE]] = 5.0, 5.0
    return counts


def _fit(features: np.ndarray, judged: np.ndarray) -> np.ndarray:
    sample = np.flatnonzero(judged)[:: 1 + judged.sum() // LINES_TO_FIT]
    weights, counts = FIRST_WEIGHTS, np.zeros((STATES, STATES))
    counts[IN_PLACE, NOWHERE] = FIRST_SUSPICION
    emissions, posteriors = np.ones((2, len(features), STATES))
    for iteration in range(ROUNDS):
        if iteration:
            weights = _regress(features[sample], posteriors[sample, :NOWHERE], weights)
        ratios = np.clip(features[judged] @ weights, -MOST_EVIDENCE, MOST_EVIDENCE)
        emissions[judged, :NOWHERE] = np.exp(ratios)
        counts += _first_transitions()
        staying, leaving = counts[NOWHERE, NOWHERE], counts[NOWHERE, :NOWHERE].sum()
        counts[NOWHERE, NOWHERE] = min(staying, leaving * MOST_PERSISTENCE / (1 - MOST_PERSISTENCE))
        transitions, counts = counts / counts.sum(axis=1, keepdims=True), np.zeros_like(counts)
        forward_backward(emissions, transitions, posteriors, counts, np.ones((2, STATES)))
    return posteriors


def _regress(features: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Newton's steps of logistic regression. The classes' odds are kept out of the weights."""
    features, labels = features.reshape(-1, len(weights)).astype(float), labels.ravel()
    odds = np.log((labels.sum() + 1) / ((1 - labels).sum() + 1))
    for _ in range(3):
        chances = 0.5 + 0.5 * np.tanh((features @ weights + odds) / 2)
        slope = np.einsum("nf,n->f", features, labels - chances) - RIDGE * (weights - FIRST_WEIGHTS)
        curvature = np.einsum("nf,ng->fg", features * (chances * (1 - chances))[:, None], features)
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(weights)), slope)
        weights = weights + step / max(1, np.abs(step).max())
    return weights


@kernel
def forward_backward(
    emissions: np.ndarray,
    transitions: np.ndarray,
    posteriors: np.ndarray,
    counts: np.ndarray,
    room: np.ndarray,
) -> None:
    """Set each line's `posteriors`, and add the expected transitions to `counts`.

    The line before the first is in place.
    """
    lines, states = emissions.shape
    for line in range(lines):
        for state in range(states):
            reached = 0.0 if line else transitions[IN_PLACE, state]
            for earlier in range(states if line else 0):
                reached += posteriors[line - 1, earlier] * transitions[earlier, state]
            posteriors[line, state] = reached * emissions[line, state]
        total = posteriors[line].sum()
        for state in range(states):
            posteriors[line, state] /= total
    predicted, smoothed = room[0], room[1]
    for line in range(lines - 2, -1, -1):
        for state in range(states):
            predicted[state] = smoothed[state] = 0.0
            for earlier in range(states):
                predicted[state] += posteriors[line, earlier] * transitions[earlier, state]
        for earlier in range(states):
            for state in range(states):
                both = posteriors[line, earlier] * transitions[earlier, state] / predicted[state]
                counts[earlier, state] += both * posteriors[line + 1, state]
                smoothed[earlier] += both * posteriors[line + 1, state]
        for state in range(states):
            posteriors[line, state] = smoothed[state]
