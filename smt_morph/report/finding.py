"""A run's result in one sentence."""

from statistics import fmean

from smt_morph.evaluate.significance import LEVEL
from smt_morph.experiment.results import Comparison, Difference, Result
from smt_morph.report.layout import Grid, arrow, direction_of, plural, short_names
from smt_morph.report.published import Direction


def wilcoxon_p(difference: Difference) -> float:
    """The paper's test: one-sided, in the direction in which the scores differ."""
    return difference.wilcoxon_p_worse if difference.bleu < 0 else difference.wilcoxon_p_better


def finding(grid: Grid) -> str:
    if grid.main_comparison:
        return _compared(grid, grid.main_comparison)
    finished = {system: results for system, results in grid.systems.items() if results}
    if not finished:
        return "No system finished."
    means = {system: fmean(r.bleu for r in finished[system].values()) for system in finished}
    best = max(finished, key=lambda system: (len(finished[system]), means[system]))
    rank = f", the best of {len(finished)} systems" if len(finished) > 1 else ""
    return f"The {best} system scores {means[best]:.2f} BLEU {_where(list(finished[best]))}{rank}."


def _compared(grid: Grid, comparison: Comparison) -> str:
    directions = [direction_of(difference) for difference in comparison.differences]
    new, old = (
        [grid.systems[system][direction] for direction in directions]
        for system in (comparison.system, comparison.baseline)
    )
    gain = round(fmean(difference.bleu for difference in comparison.differences), 2)
    standing = f"{abs(gain):.2f} BLEU {'above' if gain > 0 else 'below'}" if gain else "level with"
    system, baseline, shared = short_names(comparison)
    opening = f"With {shared}, the" if shared else "The"
    sentence = (
        f"{opening} {system} system scores {standing} the {baseline} system "
        f"{_where(directions)} ({_significance(comparison.differences)})"
    )
    if (left := _untranslated(new)) != (left_before := _untranslated(old)):
        sentence += f", and leaves words untranslated in {left} of sentences, against {left_before}"
    return f"{sentence}."


def _untranslated(results: list[Result]) -> str:
    share = sum(r.untranslated_sentences for r in results) / sum(r.test_sentences for r in results)
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


def _where(directions: list[Direction]) -> str:
    if len(directions) == 1:
        return f"in {arrow(directions[0])}"
    return f"on average over {plural(len(directions), 'direction')}"


def _significance(differences: list[Difference]) -> str:
    significant = [found.bleu for found in differences if wilcoxon_p(found) < LEVEL]
    if len(differences) == 1:
        return "a significant difference" if significant else "not a significant difference"
    counts = {"better": sum(g >= 0 for g in significant), "worse": sum(g < 0 for g in significant)}
    sides = [
        f"{side} in {'all' if amount == len(differences) else amount}"
        for side, amount in counts.items()
        if amount
    ]
    return f"significantly {' and '.join(sides)}" if sides else "no difference is significant"
