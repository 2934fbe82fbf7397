"""Choosing among a token's candidate analyses: a linear softmax, then the least risky one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.canonical.lexicon import AnalysisLexicon
from smt_morph.canonical.morphemes import MorphemeModel
from smt_morph.canonical.rows import BOUNDARY
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import join_offsets, offsets_of, row_of_items, take_rows
from smt_morph.support.strings import Strings, extended

FLOOR = -14.0
"""The tagger's log-probability of a candidate that it did not propose."""
MORPHEME_COST = 0.45
"""About half of F1: a morpheme adds to the expected F1 if it is right more often than this."""
TAGGER, CONTEXT, MORPHEMES, SHARE = range(4)
"""The first columns of the features. The context's is 0 until it is filled for a token's place."""
PRIOR = {TAGGER: 3.0, CONTEXT: 1.0, MORPHEMES: 1.0, SHARE: 4.0}
"""The weights that fitting is drawn to, so that a tiny development set will do."""


class CandidateAnalyses(NamedTuple):
    """Those of token `n` are rows `offsets[n]` to `offsets[n + 1]`; there is always one."""

    analyses: Strings
    features: np.ndarray
    offsets: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["CandidateAnalyses"]) -> "CandidateAnalyses":
        analyses, features, offsets = zip(*parts)
        return cls(Strings.joined(analyses), np.concatenate(features), join_offsets(offsets))

    def select(self, tokens: np.ndarray) -> "CandidateAnalyses":
        rows, offsets = take_rows(self.offsets, tokens)
        return CandidateAnalyses(self.analyses.select(rows), self.features[rows], offsets)


def gather_candidates(
    tokens: Strings,
    proposed: tuple[np.ndarray, np.ndarray, Strings],
    lexicon: AnalysisLexicon,
    morphemes: Sequence[MorphemeModel],
) -> CandidateAnalyses:
    """Merge the tagger's proposals (token, log-probability, analysis) with the lexicon's."""
    seen_owners, seen_analyses = lexicon.analyses_of(tokens)
    owners = np.concatenate([proposed[0], seen_owners])
    analyses = Strings.joined([proposed[2], seen_analyses])
    _, firsts, numbers = np.unique(extended(analyses.keys, owners), True, True)
    mass = np.bincount(numbers[: len(proposed[1])], np.exp(proposed[1]), len(firsts))
    order = np.lexsort((firsts, owners[firsts]))
    owners, analyses = owners[firsts[order]], analyses.select(firsts[order])
    tagger = np.log(np.maximum(mass[order], np.exp(FLOOR))) / 3
    asked = tokens.select(owners)
    counted, seen = lexicon.describe(asked, analyses)
    probability, *shape = (column for model in morphemes for column in model.describe(analyses))
    copied = analyses.keys == asked.keys
    capital = asked.keys != asked.lower.keys
    columns = [tagger, np.zeros(len(owners)), probability, *counted, *shape, copied]
    columns += [tagger * seen, probability * seen, copied * capital]
    return CandidateAnalyses(analyses, np.stack(columns, 1), offsets_of(np.bincount(owners)))


def log_softmax(scores: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    return scores - np.repeat(np.logaddexp.reduceat(scores, offsets[:-1]), np.diff(offsets))


def fit_weights(candidates: CandidateAnalyses, gold: Strings) -> np.ndarray:
    """Make each token's `gold` analysis likely, where it is a candidate."""
    from scipy.optimize import minimize

    owners = row_of_items(candidates.offsets)
    right = candidates.analyses.keys == gold.keys[owners]
    reachable = np.isin(owners, owners[right])
    features, prior = candidates.features, np.zeros(candidates.features.shape[1])
    prior[list(PRIOR)] = list(PRIOR.values())

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(features @ weights, candidates.offsets)
        drift = weights - prior
        gradient = (np.exp(logs) * reachable - right) @ features + drift
        return drift @ drift / 2 - logs[right].sum(), gradient

    return minimize(loss, prior, jac=True, method="L-BFGS-B").x


def choose(candidates: CandidateAnalyses, weights: np.ndarray) -> Strings:
    """Each token's candidate with the most expected morphemes in common with the truth."""
    probabilities = np.exp(log_softmax(candidates.features @ weights, candidates.offsets))
    morphemes, starts = candidates.analyses.split(BOUNDARY)
    gains = (probabilities - MORPHEME_COST) * np.diff(starts)
    common = np.empty(np.diff(starts).max() + 1, np.int64)
    _add_shared_gains(morphemes.keys, starts, candidates.offsets, probabilities, common, gains)
    firsts = candidates.offsets[:-1]
    best = np.flatnonzero(
        gains == np.repeat(np.maximum.reduceat(gains, firsts), np.diff(candidates.offsets))
    )
    return candidates.analyses.select(best[np.searchsorted(best, firsts)])


@kernel
def _add_shared_gains(
    morphemes: np.ndarray,
    starts: np.ndarray,
    offsets: np.ndarray,
    probabilities: np.ndarray,
    common: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Credit each candidate with what it has in common with each other one, should that be right.

    `common` is one row of the table of longest common subsequences.
    """
    for token in range(len(offsets) - 1):
        for one in range(offsets[token], offsets[token + 1]):
            length = starts[one + 1] - starts[one]
            for other in range(offsets[token], one):
                for j in range(length + 1):
                    common[j] = 0
                for i in range(starts[other], starts[other + 1]):
                    diagonal = 0
                    for j in range(1, length + 1):
                        matched = diagonal + (morphemes[i] == morphemes[starts[one] + j - 1])
                        diagonal = common[j]
                        common[j] = max(matched, common[j], common[j - 1])
                gains[one] += probabilities[other] * common[length]
                gains[other] += probabilities[one] * common[length]
