"""The metrics. Each is a row of counts for a sentence, and a score of any sum of such rows.

Results, tests, tables and tuners loop over `METRICS`, so a metric that is added there has them all.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from smt_morph.evaluate.bleu import LENGTH, REFERENCE_LENGTH, bleu, bleu_signature, bleu_statistics
from smt_morph.evaluate.chrf import (
    WORD_ORDER,
    chrf,
    chrf_plus_statistics,
    chrf_signature,
    chrf_statistics,
)
from smt_morph.evaluate.pairing import Pairing, Scoring, lowercased, ratio
from smt_morph.evaluate.ter import ter, ter_signature, ter_statistics
from smt_morph.support.errors import InputError, suggestion

Score = Callable[[np.ndarray], np.ndarray]
"""From summed statistics [..., counts] to scores [...]."""

Statistics = dict[str, np.ndarray]
"""One system's counts by the metric's key: [lines, counts]. A line with no reference has zeros."""


class Metric(NamedTuple):
    name: str
    statistics: Callable[[Pairing], np.ndarray]
    """[hypotheses, counts]"""
    score: Score
    """On a scale of about 0 to 100, and finite also for sums of zeros."""
    signature: Callable[[Scoring], str]
    higher_is_better: bool = True
    joins_references: bool = False
    """Whether `statistics` takes several references. If not, each sentence's best one counts."""
    minds_length: bool = False
    """Whether output of the wrong length loses by itself. If not, tuning holds the length."""

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    def measure(self, pairing: Pairing) -> np.ndarray:
        present = pairing.reference_lengths > 0
        if self.joins_references:
            counts = self.statistics(pairing)
        elif len(pairing.references) == 1:
            counts = self.statistics(pairing.by_reference[0])
        else:
            each = np.stack([self.statistics(one) for one in pairing.by_reference], axis=1)
            best = np.where(present, self.sign * self.score(each), -np.inf).argmax(axis=1)
            counts = each[np.arange(len(each)), best]
        return counts * present.any(axis=1, keepdims=True)


METRICS = {
    "bleu": Metric(
        "BLEU",
        bleu_statistics,
        bleu,
        bleu_signature,
        joins_references=True,
        minds_length=True,
    ),
    "chrf": Metric("chrF", chrf_statistics, chrf, chrf_signature),
    "chrf++": Metric(
        "chrF++", chrf_plus_statistics, chrf, partial(chrf_signature, word_order=WORD_ORDER)
    ),
    "ter": Metric(
        "TER", ter_statistics, ter, ter_signature, higher_is_better=False, joins_references=True
    ),
}


def metric_key(name: str) -> str:
    if name.lower() not in METRICS:
        raise InputError(f"no metric is named '{name}'; {suggestion(name.lower(), METRICS)}")
    return name.lower()


def count_statistics(pairing: Pairing, keys: Iterable[str]) -> Statistics:
    if pairing.scoring.lowercase:
        pairing = pairing.mapped(lowercased)
    return {key: METRICS[key].measure(pairing) for key in keys}


def corpus_scores(statistics: Statistics) -> dict[str, float]:
    return {key: float(METRICS[key].score(rows.sum(axis=0))) for key, rows in statistics.items()}


def length_ratios(statistics: Statistics) -> dict[str, float]:
    """The output over the reference: in letters as chrF counts them, and in BLEU's words."""
    letters, words = statistics["chrf"].sum(axis=0), statistics["bleu"].sum(axis=0)
    return {
        "letters": float(ratio(letters[0], letters[1])),
        "words": float(ratio(words[LENGTH], words[REFERENCE_LENGTH])),
    }
