"""A run's result in a sentence, and what qualifies it in another."""

from statistics import fmean

from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.rows import Comparison, Result
from smt_morph.report.layout import Direction, Grid, arrow, direction_of, plural, short_names


def finding(grid: Grid) -> tuple[str, str]:
    if comparison := grid.main_comparison:
        systems = [comparison.system, comparison.baseline]
        directions = list(map(direction_of, comparison.differences))
        return _compared(grid, comparison), _qualified(grid, systems, directions)
    finished = [system for system, results in grid.systems.items() if results]
    if not finished:
        return "No system finished.", ""
    if not (shared := grid.shared(finished)):
        return (
            f"The {len(finished)} systems have no finished direction in common, so none is ranked.",
            "",
        )
    metric = METRICS[grid.metric]

    def mean(system: str, directions: list[Direction]) -> float:
        return fmean(grid.systems[system][key].scores[grid.metric] for key in directions)

    best = max(finished, key=lambda system: metric.sign * mean(system, shared))
    scores = " and ".join(
        f"{mean(best, directions):.2f} {metric.name} {where}"
        for where, directions in _places(grid, shared).items()
    )
    rank = f", the best of {len(finished)} systems" if len(finished) > 1 else ""
    if len(finished) > 1 and shared != grid.directions:
        rank += " on what all of them finished"
    return f"The {best} system scores {scores}{rank}.", _qualified(grid, [best], shared)


def _places(grid: Grid, directions: list[Direction]) -> dict[str, list[Direction]]:
    """The directions in their groups, each under the words that name it."""
    places = {}
    for label, group in grid.groups.items():
        if own := [key for key in group.values() if key in directions]:
            several = f"on average over {plural(len(own), 'direction')} {label}".strip()
            places[f"in {arrow(own[0])}" if len(own) == 1 else several] = own
    return places


def _compared(grid: Grid, comparison: Comparison) -> str:
    tested = {direction_of(test): test.metrics[grid.metric] for test in comparison.differences}
    system, baseline, shared = short_names(comparison)
    name = METRICS[grid.metric].name
    clauses: list[str] = []
    for where, directions in _places(grid, list(tested)).items():
        differences = [tested[key] for key in directions]
        gain = round(fmean(found.difference for found in differences), 2)
        standing = (
            f"{abs(gain):.2f} {name} {'above' if gain > 0 else 'below'}" if gain else "level with"
        )
        other = "it" if clauses else f"the {baseline} system"
        clauses.append(f"{standing} {other} {where} ({_significance(differences)})")
    opening = f"With {shared}, the" if shared else "The"
    return f"{opening} {system} system scores {', and '.join(clauses)}."


def _significance(differences: list[Difference]) -> str:
    improved = [found.improved for found in differences if found.significant]
    declared = "" if differences[0].side == "two-sided" else ", by a one-sided test"
    if len(differences) == 1:
        return f"{'' if improved else 'not '}a significant difference{declared}"
    sides = [
        f"{side} in {'all' if amount == len(differences) else amount}"
        for side, amount in (("better", improved.count(True)), ("worse", improved.count(False)))
        if amount
    ]
    return (
        f"significantly {' and '.join(sides)}" if sides else "no difference is significant"
    ) + declared


def _qualified(grid: Grid, systems: list[str], directions: list[Direction]) -> str:
    """The first system's length and untranslated words, against those of the second."""
    results = [[grid.systems[system][key] for key in directions] for system in systems]
    clauses = []
    for wording, measure in (
        ("writes {} times as many letters as the reference", _length),
        ("leaves words untranslated in {} of sentences", _untranslated),
    ):
        own, *others = map(measure, results)
        if own:
            clauses.append(", against ".join([wording.format(own), *filter(None, others)]))
    return f"It {', and '.join(clauses)}." if clauses else ""


def _length(results: list[Result]) -> str:
    ratios = [r.length_ratio for r in results if r.length_ratio is not None]
    return f"{fmean(ratios):.2f}" if len(ratios) == len(results) else ""


def _untranslated(results: list[Result]) -> str:
    counts = [r.untranslated_sentences for r in results if r.untranslated_sentences is not None]
    if len(counts) < len(results):
        return ""
    share = sum(counts) / sum(result.test_sentences for result in results)
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"
