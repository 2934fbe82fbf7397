"""Who gains: words by their training frequency and sentences by length, in compare-mt's buckets
(Neubig and others 2019)."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import numpy as np
from pydantic import BaseModel, ConfigDict

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.metrics import Statistics, corpus_scores
from smt_morph.evaluate.pairing import ratio
from smt_morph.support.ragged import row_of_items
from smt_morph.support.storage import stored

FREQUENCIES = 1, 2, 3, 4, 5, 10, 100, 1000
LENGTHS = 10, 20, 30, 40, 50, 60
"""Where the buckets after the first start."""


class Bucket(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    label: str
    size: int
    """The reference's words, or its sentences."""
    scores: dict[str, float]
    """Empty where the size is 0."""


@stored("breakdown")
class Breakdown(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    by_frequency: list[Bucket]
    """With `precision`, `recall` and `f` in per cent. Empty if the training text is not known."""
    by_length: list[Bucket]
    """With each metric's score."""


def words_by_frequency(output: Corpus, reference: Corpus, training: Corpus) -> list[Bucket]:
    """A word matches as often as both its sentence and that one's reference have it."""
    both = Corpus.concatenate([output, reference])
    numbers = training.vocabulary.ids(both.vocabulary.words)
    bucket_of_word = np.digitize(np.append(training.counts(), 0)[numbers], FREQUENCIES)
    side, sentence = np.divmod(row_of_items(both.offsets).astype(np.int64), len(output))
    uses, use = np.unique(sentence * len(numbers) + both.tokens, return_inverse=True)
    scored = reference.lengths[sentence] > 0
    produced, wanted = (np.bincount(use, scored & (side == own)) for own in (0, 1))
    produced, wanted, matched = (
        np.bincount(bucket_of_word[uses % len(numbers)], counts, len(FREQUENCIES) + 1)
        for counts in (produced, wanted, np.minimum(produced, wanted))
    )
    scores = {
        "precision": 100 * ratio(matched, produced),
        "recall": 100 * ratio(matched, wanted),
        "f": 100 * ratio(2 * matched, produced + wanted),
    }
    return [
        Bucket(label=label, size=size, scores={k: v[n] for k, v in scores.items() if size})
        for n, (label, size) in enumerate(zip(_labels(FREQUENCIES), wanted))
    ]


def scores_by_length(statistics: Statistics, lengths: np.ndarray) -> list[Bucket]:
    """`lengths` are those of the references."""
    bucket_of_line = np.where(lengths > 0, np.digitize(lengths, LENGTHS), -1)
    buckets = []
    for number, label in enumerate(_labels(LENGTHS)):
        inside = bucket_of_line == number
        chosen = {key: rows[inside] for key, rows in statistics.items() if inside.any()}
        buckets.append(Bucket(label=label, size=inside.sum(), scores=corpus_scores(chosen)))
    return buckets


def mean_breakdown(seeds: Sequence[Breakdown]) -> Breakdown:
    def mean(*buckets: Bucket) -> Bucket:
        scores = {key: fmean(b.scores[key] for b in buckets) for key in buckets[0].scores}
        return buckets[0].model_copy(update={"scores": scores})

    return Breakdown(
        by_frequency=list(map(mean, *(seed.by_frequency for seed in seeds))),
        by_length=list(map(mean, *(seed.by_length for seed in seeds))),
    )


def _labels(starts: Sequence[int]) -> list[str]:
    inner = [str(low) if high == low + 1 else f"[{low},{high})" for low, high in pairwise(starts)]
    return [f"<{starts[0]}", *inner, f">={starts[-1]}"]
