"""What tuning maximises: a metric's score, less a penalty for output of the wrong length.

chrF gains from padding and TER from cutting, so a metric that does not mind length by itself has
three more statistics, and loses points as its letters stray from the reference's.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.metrics import METRICS
from smt_morph.evaluate.pairing import Pairing
from smt_morph.support.ragged import row_sums
from smt_morph.support.storage import stored

LETTERS, REFERENCE_LETTERS, REFERENCE_WORDS = -3, -2, -1
LENGTH_SLACK = 0.02
STRAYING = 500.0
"""Points for the square of the log ratio beyond the slack: 0.05 for 1% more, and 1.2 for 5%."""
LENGTH_STEP = 0.05
STEP = 1e-4
"""Of a numerical derivative, as a share of each sum."""


@stored("tuning-objective")
class Objective(NamedTuple):
    metric: str = "bleu"
    length_slack: float = LENGTH_SLACK

    @property
    def is_bleu(self) -> bool:
        """The optimisers have BLEU's own smoothing, as published. Others go by their slopes."""
        return self.metric == "bleu"

    def statistics(
        self, words: Corpus, references: Corpus, rows: np.ndarray, jobs: int | None = None
    ) -> np.ndarray:
        """Of each sentence of `words` against its row of `references`."""
        counts = METRICS[self.metric].measure(Pairing(words, (references,), rows, jobs=jobs))
        if not self.is_bleu:
            wanted = references.lengths[rows]
            lengths = _letters(words) * (wanted > 0), _letters(references)[rows], wanted
            counts = np.column_stack([counts, *lengths])
        return counts.astype(np.float32)

    def metric_score(self, sums: np.ndarray) -> np.ndarray:
        return METRICS[self.metric].score(sums if self.is_bleu else sums[..., :LETTERS])

    def score(self, sums: np.ndarray) -> np.ndarray:
        """Higher is better."""
        metric = METRICS[self.metric]
        if metric.minds_length:
            return metric.sign * self.metric_score(sums)
        strayed = np.maximum(np.abs(np.log(_letter_ratio(sums))) - self.length_slack, 0)
        return metric.sign * self.metric_score(sums) - STRAYING * strayed**2

    def within_reach(self, sums: np.ndarray) -> "Objective":
        """The same, but asking for only one step from the length of `sums` towards the right one.

        Lists hold little variety in length. Asked for more, an optimiser goes on until it picks the
        longest of each, with weights that make the decoder write several times too much.
        """
        if self.is_bleu:
            return self
        strayed = abs(float(np.log(_letter_ratio(sums))))
        return self._replace(length_slack=max(self.length_slack, strayed - LENGTH_STEP))

    def tangent(self, sums: np.ndarray) -> tuple[float, np.ndarray]:
        """The score at `sums`, and its slope in each of them. A sum of 0 stays so, and has none."""
        steps = STEP * sums
        scores = self.score(sums + np.vstack([np.diag(steps), -np.diag(steps), 0 * steps]))
        rises = scores[: len(sums)] - scores[len(sums) : -1]
        return scores[-1], np.divide(rises, 2 * steps, out=np.zeros(len(sums)), where=steps != 0)

    def describe(self, sums: np.ndarray) -> str:
        letters = "" if self.is_bleu else f" ({_letter_ratio(sums):.0%} letters)"
        return f"{self.metric_score(sums):.2f}{letters}"


def _letter_ratio(sums: np.ndarray) -> np.ndarray:
    return (sums[..., LETTERS] + 1) / (sums[..., REFERENCE_LETTERS] + 1)


def _letters(text: Corpus) -> np.ndarray:
    of_word = np.fromiter(map(len, text.vocabulary.words), np.int64)
    return row_sums(of_word[text.tokens], text.offsets)
