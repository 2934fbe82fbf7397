"""The shared task's official figures, as statistics per row that add up."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from smt_morph.canonical.rows import MARK, Dataset, read_rows, tidy
from smt_morph.corpus.lines import Lines, check_parallel, display_name
from smt_morph.evaluate.significance import BLOCKS, Difference, paired_tests
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log

COMMON, GUESSED, GOLD, DISTANCE, ROWS = range(5)


class MorphemeScores(NamedTuple):
    precision: float
    recall: float
    f1: float
    distance: float
    rows: int


def row_statistics(gold: Sequence[str], guesses: Sequence[str]) -> np.ndarray:
    """For each row: morphemes in common, guessed and in the gold, the edit distance, and 1."""
    statistics = np.ones((len(gold), 5), np.int64)
    for row, pair in enumerate(zip(gold, guesses, strict=True)):
        # The official scorer's separator is "|", so one in the text separates too.
        right, guess = (analysis.replace(MARK, "|").replace(" ", "|") for analysis in pair)
        wanted, found = right.split("|"), guess.split("|")
        common = LCSseq.similarity(wanted, found)
        statistics[row, :ROWS] = common, len(found), len(wanted), Levenshtein.distance(right, guess)
    return statistics


def f1(sums: np.ndarray) -> np.ndarray:
    """F1 in percent from summed statistics, which lie along the last axis."""
    return 200 * sums[..., COMMON] / (sums[..., GUESSED] + sums[..., GOLD])


def scores(statistics: np.ndarray) -> MorphemeScores:
    sums = statistics.sum(axis=0)
    common, guessed, gold, distance, rows = sums.tolist()
    return MorphemeScores(
        100 * common / guessed, 100 * common / gold, float(f1(sums)), distance / rows, rows
    )


def scores_by_category(
    statistics: np.ndarray, categories: Sequence[str]
) -> dict[str, MorphemeScores]:
    column = np.array(categories)
    return {name: scores(statistics[column == name]) for name in sorted(set(categories) - {""})}


def compare_f1(
    baseline: Sequence[np.ndarray], system: Sequence[np.ndarray], seed: int = 0
) -> Difference:
    """The paired bootstrap of two systems, each given as the statistics of its seeds."""
    runs = [[{"f1": statistics} for statistics in seeds] for seeds in (baseline, system)]
    return paired_tests(runs, {"f1": f1}, seed, blocks=min(BLOCKS, len(system[0])))[0]["f1"]


def score_files(
    gold: Lines, guesses: Sequence[Lines], encoding: str = "utf-8", seed: int = 0
) -> list[dict[str, Any]]:
    """Each file's scores, those by category, and after the first its difference from that one.

    The official scorer neither composes accents nor strips fields. Where that matters, its figures
    are added under "as_written".
    """
    gold_rows = read_rows(gold, encoding)
    right = Dataset.of(tidy(gold_rows))
    statistics = []
    found: list[dict[str, Any]] = []
    for path in guesses:
        rows = read_rows(path, encoding)
        guess = Dataset.of(tidy(rows))
        check_parallel((gold, right), (path, guess))
        differing = [pair for pair in zip(right.inputs, guess.inputs) if pair[0] != pair[1]]
        if 2 * len(differing) > len(right):
            wanted, given = (text[:40] for text in differing[0])
            raise InputError(
                f"{display_name(path)}: has other inputs than {display_name(gold)}, such as "
                f"'{given}' for '{wanted}'; the rows must be the same, in the same order"
            )
        statistics.append(row_statistics(right.analyses, guess.analyses))
        figures: dict[str, Any] = {"file": display_name(path), **scores(statistics[-1])._asdict()}
        official = scores(row_statistics(*([row[1] for row in side] for side in (gold_rows, rows))))
        if official != scores(statistics[-1]):
            figures["as_written"] = official._asdict()
            log.warning(
                "%s: composing accents or stripping spaces around fields changed its figures; "
                "the official scorer does neither, and gives F1 %.2f and distance %.2f",
                *(display_name(path), official.f1, official.distance),
            )
        parts = scores_by_category(statistics[-1], right.categories)
        figures["categories"] = {name: part._asdict() for name, part in parts.items()}
        if found:
            test = compare_f1(statistics[:1], statistics[-1:], seed)
            figures |= {"f1_difference": test.difference, "f1_interval": [test.low, test.high]}
            figures["bootstrap_p"] = test.p("bootstrap")
        found.append(figures)
    return found
