"""Is a difference more than chance? The paired bootstrap, approximate randomisation, Wilcoxon's
test on blocks, and Holm's correction.

A system is a list of runs, one for each tuning seed, and its score is the mean of theirs.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.evaluate.difference import LEVEL, Difference
from smt_morph.evaluate.metrics import METRICS, Score, Statistics
from smt_morph.evaluate.settings import Side
from smt_morph.support.errors import InputError
from smt_morph.support.threads import chunks, thread_map

BLOCKS = 10
RESAMPLES = 1000
DRAWS_A_TASK = 1 << 21
DECIMALS = 9
"""Differences are rounded to this, so that the order of a sum neither makes nor breaks a tie."""

Draw = Callable[[np.random.Generator, int, int], np.ndarray]
"""How often each sentence counts: [resamples, sentences], given those two numbers."""


class _Sums(NamedTuple):
    """A system's statistics for one metric, each [runs, sums, counts]."""

    whole: np.ndarray
    blocks: np.ndarray
    resampled: np.ndarray
    swapped: np.ndarray
    """Over random halves of the sentences."""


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


def with_replacement(random: np.random.Generator, resamples: int, sentences: int) -> np.ndarray:
    times_drawn = np.empty((resamples, sentences))
    for row in times_drawn:
        row[:] = np.bincount(random.integers(sentences, size=sentences), minlength=sentences)
    return times_drawn


def by_coin(random: np.random.Generator, resamples: int, sentences: int) -> np.ndarray:
    return random.integers(2, size=(resamples, sentences), dtype=np.bool_).astype(np.float64)


def resampled_sums(
    rows: np.ndarray, draw: Draw, resamples: int = RESAMPLES, seed: int = 0, jobs: int | None = None
) -> np.ndarray:
    """[resamples, counts]: sums of the `rows` that are drawn."""

    def sums(chunk: tuple[int, int]) -> np.ndarray:
        return draw(np.random.default_rng([seed, chunk[0]]), chunk[1] - chunk[0], len(rows)) @ rows

    return np.vstack(thread_map(sums, chunks(resamples, max(16, DRAWS_A_TASK // len(rows))), jobs))


def paired_tests(
    systems: Sequence[Sequence[Statistics]],
    scores: dict[str, Score],
    seed: int = 0,
    resamples: int = RESAMPLES,
    blocks: int = BLOCKS,
    jobs: int | None = None,
    side: Side = "two-sided",
    lower_is_better: Collection[str] = (),
) -> list[dict[str, Difference]]:
    """Each system after the first against the first, by any scores of statistics that add up.

    One set of resamples serves all systems, seeds and metrics. Lines of zeros are left out.
    """
    parts = [run[key] for runs in systems for key in scores for run in runs]
    rows = np.hstack(parts, dtype=np.float64)
    rows = rows[rows.any(axis=1)]
    sums = np.vstack(
        [
            rows.sum(axis=0),
            np.add.reduceat(rows, block_offsets(len(rows), blocks)[:-1]),
            resampled_sums(rows, with_replacement, resamples, seed, jobs),
            resampled_sums(rows, by_coin, resamples, seed, jobs),
        ]
    )
    columns = iter(np.split(sums, np.cumsum([part.shape[1] for part in parts]), axis=1))

    def next_sums(runs: Sequence[Statistics]) -> _Sums:
        own = np.stack([next(columns) for _ in runs])
        return _Sums(*np.split(own, np.cumsum([1, blocks, resamples]), axis=1))

    baseline, *others = ({key: next_sums(runs) for key in scores} for runs in systems)
    return [
        {
            key: _difference(baseline[key], other[key], score, key not in lower_is_better, side)
            for key, score in scores.items()
        }
        for other in others
    ]


def _difference(old: _Sums, new: _Sums, score: Score, higher: bool, side: Side) -> Difference:
    def change(before: np.ndarray, after: np.ndarray) -> np.ndarray:
        return np.round(score(after).mean(axis=0) - score(before).mean(axis=0), DECIMALS)

    def share(hits: np.ndarray) -> float:
        return (int(hits.sum()) + 1) / (len(hits) + 1)

    whole, in_blocks, resampled = map(change, old[:3], new[:3])
    # Each run of one system trades its half with each run of the other.
    traded = new.swapped[None] - old.swapped[:, None]
    pairs = old.whole[:, None] + traded, new.whole[None] - traded
    by_chance = change(*(sums.reshape(-1, *traded.shape[2:]) for sums in pairs))
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    sign = 1 if higher else -1
    return Difference(
        baseline=score(old.whole).mean(),
        system=score(new.whole).mean(),
        difference=whole[0],
        low=low,
        high=high,
        higher_is_better=higher,
        side=side,
        wilcoxon_p=wilcoxon(sign * in_blocks),
        wilcoxon_p_worse=wilcoxon(-sign * in_blocks),
        bootstrap_p=share(sign * resampled <= 0),
        bootstrap_p_worse=share(sign * resampled >= 0),
        randomization_p=share(sign * by_chance >= sign * whole),
        randomization_p_worse=share(sign * by_chance <= sign * whole),
    )


def metric_tests(
    systems: Sequence[Sequence[Statistics]],
    seed: int = 0,
    resamples: int = RESAMPLES,
    blocks: int = BLOCKS,
    jobs: int | None = None,
    side: Side = "two-sided",
) -> list[dict[str, Difference]]:
    """`paired_tests` by each metric of which all the systems have statistics."""
    shared = [key for key in systems[0][0] if all(key in run for runs in systems for run in runs)]
    scores = {key: METRICS[key].score for key in shared}
    lower = [key for key in shared if not METRICS[key].higher_is_better]
    return paired_tests(systems, scores, seed, resamples, blocks, jobs, side, lower)


def compare_systems(
    baseline: Sequence[Statistics],
    system: Sequence[Statistics],
    seed: int = 0,
    side: Side = "two-sided",
) -> dict[str, Difference]:
    """The differences between two systems, each given as its seeds' statistics."""
    return metric_tests([baseline, system], seed, side=side)[0]


def corrected(family: Sequence[dict[str, Difference]]) -> list[dict[str, Difference]]:
    """The same differences with `holm_p`, for each metric that several of them have."""
    found = [dict(member) for member in family]
    for key in {key for member in found for key in member}:
        members = [member for member in found if key in member]
        for member, p in zip(members, holm([member[key].p_value for member in members])):
            member[key] = member[key].model_copy(update={"holm_p": p if members[1:] else None})
    return found


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction of a family of p-values, in their order."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted.tolist()


def spread(values: Sequence[float]) -> tuple[float, float]:
    """The mean and the sample standard deviation, which is 0 for a single value."""
    return float(np.mean(values)), float(np.std(values, ddof=1)) if len(values) > 1 else 0.0
