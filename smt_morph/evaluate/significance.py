"""Is a difference more than chance? Wilcoxon on blocks, the paired bootstrap, Holm's correction.

A system is a list of runs, one for each tuning seed, and its score is the mean of theirs.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.evaluate.metrics import METRICS, Statistics
from smt_morph.support.errors import InputError
from smt_morph.support.storage import stored
from smt_morph.support.threads import chunks, thread_map

BLOCKS = 10
RESAMPLES = 1000
LEVEL = 0.05
DRAWS_A_TASK = 1 << 21
DECIMALS = 9
"""Differences are rounded to this, so that the order of a sum neither makes nor breaks a tie."""

Score = Callable[[np.ndarray], np.ndarray]
"""From summed statistics [..., counts] to scores [...]."""


@stored("difference")
class Difference(NamedTuple):
    """A system against a baseline on one metric. All p-values are one-sided."""

    baseline: float
    system: float
    difference: float
    low: float
    """With `high`, the difference's 95% percentile interval under the paired bootstrap."""
    high: float
    wilcoxon_p: float
    """Small if the system is better than the baseline."""
    wilcoxon_p_worse: float
    bootstrap_p: float
    bootstrap_p_worse: float

    def p(self, test: str) -> float:
        """The p of "wilcoxon" or "bootstrap" in the direction in which the scores differ."""
        return getattr(self, f"{test}_p_worse" if self.difference < 0 else f"{test}_p")


def block_offsets(sentences: int, blocks: int = BLOCKS) -> np.ndarray:
    """Where consecutive blocks start and end. Their sizes differ by one at most, longer first."""
    if sentences < blocks:
        raise InputError(
            f"the test set has {sentences} lines, too few for the Wilcoxon test's {blocks} blocks"
        )
    size, longer = divmod(sentences, blocks)
    numbers = np.arange(blocks + 1)
    return numbers * size + np.minimum(numbers, longer)


def describe_blocks(sentences: int, blocks: int = BLOCKS) -> str:
    sizes = np.unique(np.diff(block_offsets(sentences, blocks)))
    return f"{blocks} blocks of {' or '.join(f'{size:,}' for size in sizes)} sentences"


def wilcoxon(differences: Sequence[float] | np.ndarray) -> float:
    """The exact right-tailed p of the signed-rank test. Zeros are dropped; ties share a rank."""
    signed = np.round(differences, DECIMALS)
    signed = signed[signed != 0]
    _, group, tied = np.unique(np.abs(signed), return_inverse=True, return_counts=True)
    doubled_ranks = (2 * np.cumsum(tied) - tied + 1)[group]
    chance_of_sum = np.zeros(doubled_ranks.sum() + 1)
    chance_of_sum[0] = 1
    for rank in doubled_ranks:
        chance_of_sum = (chance_of_sum + np.roll(chance_of_sum, rank)) / 2
    return min(1.0, float(chance_of_sum[doubled_ranks[signed > 0].sum() :].sum()))


def resampled_sums(
    statistics: np.ndarray, resamples: int = RESAMPLES, seed: int = 0, jobs: int | None = None
) -> np.ndarray:
    """Sums [resamples, ...] of rows of `statistics` [sentences, ...] drawn with replacement."""
    sentences = len(statistics)
    columns = statistics.reshape(sentences, -1).astype(np.float64)

    def sums(chunk: tuple[int, int]) -> np.ndarray:
        random = np.random.default_rng([seed, chunk[0]])
        times_drawn = np.empty((chunk[1] - chunk[0], sentences))
        for row in times_drawn:
            row[:] = np.bincount(random.integers(sentences, size=sentences), minlength=sentences)
        return times_drawn @ columns

    parts = thread_map(sums, chunks(resamples, max(16, DRAWS_A_TASK // sentences)), jobs)
    return np.concatenate(parts).reshape(resamples, *statistics.shape[1:])


def paired_tests(
    systems: Sequence[Sequence[Statistics]],
    scores: dict[str, Score],
    seed: int = 0,
    resamples: int = RESAMPLES,
    blocks: int = BLOCKS,
    jobs: int | None = None,
) -> list[dict[str, Difference]]:
    """Each system after the first against the first, by any scores of statistics that add up.

    One set of resamples serves all systems, seeds and metrics.
    """
    parts = [run[key] for runs in systems for run in runs for key in scores]
    rows = np.hstack(parts)
    in_blocks = np.add.reduceat(rows, block_offsets(len(rows), blocks)[:-1], dtype=np.float64)
    resampled = resampled_sums(rows, resamples, seed, jobs)
    sums = np.vstack([in_blocks.sum(axis=0), in_blocks, resampled])
    columns = iter(np.split(sums, np.cumsum([part.shape[1] for part in parts]), axis=1))
    baseline, *others = (
        np.mean([[score(next(columns)) for score in scores.values()] for _ in runs], axis=0)
        for runs in systems
    )
    return [
        {key: _difference(old, new, blocks) for key, old, new in zip(scores, baseline, other)}
        for other in others
    ]


def _difference(baseline: np.ndarray, system: np.ndarray, blocks: int) -> Difference:
    """From two systems' scores on the whole test set, then on each block, then on each resample."""
    whole, in_blocks, resampled = np.split(np.round(system - baseline, DECIMALS), [1, 1 + blocks])
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return Difference(
        baseline=float(baseline[0]),
        system=float(system[0]),
        difference=float(whole[0]),
        low=low,
        high=high,
        wilcoxon_p=wilcoxon(in_blocks),
        wilcoxon_p_worse=wilcoxon(-in_blocks),
        bootstrap_p=(int(np.sum(resampled <= 0)) + 1) / (len(resampled) + 1),
        bootstrap_p_worse=(int(np.sum(resampled >= 0)) + 1) / (len(resampled) + 1),
    )


TRANSLATION_SCORES: dict[str, Score] = {key: metric.score for key, metric in METRICS.items()}


def compare_systems(
    baseline: Sequence[Statistics], system: Sequence[Statistics], seed: int = 0
) -> dict[str, Difference]:
    """The differences in BLEU and chrF between two systems, each given as its seeds' statistics."""
    return paired_tests([baseline, system], TRANSLATION_SCORES, seed)[0]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction of a family of p-values, in their order."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected.tolist()


def spread(values: Sequence[float]) -> tuple[float, float]:
    """The mean and the sample standard deviation, which is 0 for a single value."""
    return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
