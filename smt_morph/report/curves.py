"""Learning curves, for runs in which systems differ only in how much text they trained on."""

import json
import re
from collections.abc import Callable
from functools import partial
from itertools import starmap
from statistics import fmean, stdev

from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.rows import Result, SeedScore
from smt_morph.report.cells import count, score
from smt_morph.report.document import Plot, Row, Section, Table
from smt_morph.report.layout import Grid, arrow
from smt_morph.report.plots import Curves, Point, draw_curves

SIZE_SETTING = "train_size"

Measure = Callable[[Result, SeedScore], float]

_SIZE_IN_NAME = re.compile(f"@{SIZE_SETTING}=[^@]*")


def curve_section(grid: Grid) -> Section:
    """Systems that lack a direction are left out of the means, but not of their own panels."""
    scored = [k for k in grid.metrics if all(k in result.scores for result in grid.results.results)]
    measures: dict[str, Measure] = {METRICS[key].name: partial(_score, key) for key in scored}
    measures["not fully translated, %"] = _untranslated
    by_direction: dict[str, Curves] = {arrow(direction): {} for direction in grid.directions}
    means: dict[str, Curves] = {title: {} for title in measures}
    rows = []
    for family, systems in _families(grid).items():
        for system in systems:
            for direction, result in grid.systems[system].items():
                curve = by_direction[arrow(direction)].setdefault(family, {})
                curve[result.training_pairs or 0] = _point([result], partial(_score, grid.metric))
            results = list(grid.systems[system].values())
            if len(results) < len(grid.directions):
                continue
            pairs = round(fmean(result.training_pairs or 0 for result in results))
            points = [_point(results, measure) for measure in measures.values()]
            rows.append(Row([family], [count(pairs), *starmap(score, points)]))
            for curves, point in zip(means.values(), points):
                curves.setdefault(family, {})[pairs] = point
    seeded = any(len(result.seeds) > 1 for result in grid.results.results)
    key = " Bars are one standard deviation over tuning seeds." * seeded
    parts: list[Table | Plot] = []
    if rows:
        title = "Quality by training size, as the mean over directions"
        parts.append(Plot("learning-curves", f"{title}.{key}", partial(draw_curves, means)))
        parts.append(Table("learning-curves", title, ["system", "training pairs", *means], rows))
    if len(by_direction) > 1 and any(by_direction.values()):
        title = f"{METRICS[grid.metric].name} by training size in each direction.{key}"
        parts.append(Plot("direction-curves", title, partial(draw_curves, by_direction)))
    return Section("Learning curves", parts)


def _score(metric: str, result: Result, seed: SeedScore) -> float:
    return seed.scores[metric]


def _untranslated(result: Result, seed: SeedScore) -> float:
    return 100 * (seed.untranslated_sentences or 0) / result.test_sentences


def _point(results: list[Result], measure: Measure) -> Point:
    """The mean over directions, and its spread from seed to seed."""
    by_seed = list(map(fmean, zip(*([measure(r, seed) for seed in r.seeds] for r in results))))
    return Point(fmean(by_seed), stdev(by_seed) if len(by_seed) > 1 else None)


def _families(grid: Grid) -> dict[str, list[str]]:
    """Systems that differ only in training size, smallest first, named after the largest."""
    groups: dict[str, dict[float, str]] = {}
    for system, settings in grid.results.systems.items():
        rest = json.dumps(settings | {SIZE_SETTING: None}, sort_keys=True)
        groups.setdefault(rest, {})[settings.get(SIZE_SETTING) or float("inf")] = system
    families: dict[str, list[str]] = {}
    for group in groups.values():
        systems = [group[size] for size in sorted(group)]
        if len(systems) > 1:
            families[_SIZE_IN_NAME.sub("", systems[-1])] = systems
    return families
