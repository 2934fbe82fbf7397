"""BLEU and chrF as sufficient statistics: a row of counts a sentence, and scores from their sums.

Counts and scores equal sacreBLEU's. They are computed on arrays here because tuning and the
bootstrap need them by the hundred thousand.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.lines import check_parallel
from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.overlap import SENTENCES_A_TASK, ngram_matches, ngram_totals
from smt_morph.support.threads import chunks, thread_map

BLEU_ORDER = 4
CHRF_ORDER = 6
CHRF_BETA = 2

Statistics = dict[str, np.ndarray]
"""One system's counts for each metric, by the metric's key: [sentences, counts]."""


def bleu_statistics(
    hypotheses: Corpus, references: Corpus, rows: np.ndarray | None = None, jobs: int | None = None
) -> np.ndarray:
    """[hypotheses, 10]: the length, the reference's length, four matches and four totals.

    `rows` gives each hypothesis' reference, for n-best lists; by default the texts are parallel.
    """
    rows = _parallel_rows(hypotheses, references) if rows is None else rows
    matches = ngram_matches(hypotheses, references, rows, BLEU_ORDER, jobs)
    totals = ngram_totals(hypotheses.lengths, BLEU_ORDER)
    columns = hypotheses.lengths, references.lengths[rows], matches, totals
    return np.column_stack(columns).astype(np.int32)


def bleu(sums: np.ndarray) -> np.ndarray:
    """BLEU, 0 to 100, of summed statistics [..., 10], with mteval's exponential smoothing."""
    length, reference_length = sums[..., 0], sums[..., 1]
    matches, totals = sums[..., 2 : 2 + BLEU_ORDER], sums[..., 2 + BLEU_ORDER :]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = np.log(_ratio(smoothed, totals, 1.0)).mean(axis=-1)
    brevity = np.minimum(1 - _ratio(reference_length, length), 0)
    return 100 * np.exp(precision + brevity) * (matches[..., 0] > 0) * (totals[..., -1] > 0)


def chrf_statistics(hypotheses: Corpus, references: Corpus, jobs: int | None = None) -> np.ndarray:
    """[sentences, 18]: for each order, the letter n-grams of hypothesis, reference and both."""
    rows = _parallel_rows(hypotheses, references)
    counts = np.zeros((len(rows), CHRF_ORDER, 3), np.int32)
    texts = [(t, Corpus.from_sentences(t.vocabulary.words)) for t in (hypotheses, references)]

    def count(chunk: tuple[int, int]) -> None:
        """Spelt out a part at a time, since letters take many times the memory of words."""
        part = rows[slice(*chunk)]
        letters, wanted = (text.select(part).rewrite(spellings) for text, spellings in texts)
        expected = ngram_totals(wanted.lengths, CHRF_ORDER)
        produced = ngram_totals(letters.lengths, CHRF_ORDER) * (expected > 0)
        matches = ngram_matches(letters, wanted, np.arange(len(part)), CHRF_ORDER, 1)
        counts[part] = np.stack([produced, expected, matches], axis=-1)

    thread_map(count, chunks(len(rows), SENTENCES_A_TASK), jobs)
    return counts.reshape(len(rows), 3 * CHRF_ORDER)


def chrf(sums: np.ndarray) -> np.ndarray:
    """chrF2, 0 to 100, of summed statistics [..., 18], over the orders that both sides have."""
    produced, expected, matches = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    orders = np.sum((produced > 0) & (expected > 0), axis=-1)
    precision = _ratio(_ratio(matches, produced).sum(axis=-1), orders)
    recall = _ratio(_ratio(matches, expected).sum(axis=-1), orders)
    weight = CHRF_BETA**2
    return 100 * _ratio((1 + weight) * precision * recall, weight * precision + recall)


class Metric(NamedTuple):
    name: str
    score: Callable[[np.ndarray], np.ndarray]


METRICS = {"bleu": Metric("BLEU", bleu), "chrf": Metric("chrF", chrf)}


def sentence_statistics(
    hypotheses: Corpus, references: Corpus, jobs: int | None = None
) -> Statistics:
    """The statistics of both metrics for tokenised text."""
    return {
        "bleu": bleu_statistics(hypotheses, references, jobs=jobs),
        "chrf": chrf_statistics(hypotheses, references, jobs),
    }


def corpus_scores(statistics: Statistics) -> dict[str, float]:
    return {key: float(METRICS[key].score(rows.sum(axis=0))) for key, rows in statistics.items()}


def signatures(tokenize: str = "none", lowercase: bool = False) -> dict[str, str]:
    """The settings with which sacreBLEU gives the same scores, in its own notation."""
    from sacrebleu import BLEU, CHRF

    one_reference = [["a"]]
    metrics = {
        "bleu": BLEU(lowercase, tokenize=tokenize, references=one_reference),
        "chrf": CHRF(CHRF_ORDER, 0, CHRF_BETA, lowercase, references=one_reference),
    }
    return {key: str(metric.get_signature()) for key, metric in metrics.items()}


def _parallel_rows(hypotheses: Corpus, references: Corpus) -> np.ndarray:
    check_parallel(("the reference", references), ("the translation", hypotheses))
    return np.arange(len(references))


def _ratio(above: np.ndarray, below: np.ndarray, undefined: float = 0.0) -> np.ndarray:
    return np.divide(above, below, out=np.full(np.shape(below), undefined), where=below > 0)
