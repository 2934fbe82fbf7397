"""Learning curves, for runs in which systems differ only in how much text they trained on."""

import json
import re
from functools import partial
from statistics import fmean

from smt_morph.report.cells import count
from smt_morph.report.document import Plot, Row, Section, Table, number
from smt_morph.report.layout import Grid, arrow
from smt_morph.report.plots import Curves, draw_curves

SIZE_SETTING = "train_size"

_SIZE_IN_NAME = re.compile(f"@{SIZE_SETTING}=[^@]*")


def curve_section(grid: Grid) -> Section:
    """Systems that lack a direction are left out of the means, but not of their own panels."""
    by_direction: dict[str, Curves] = {arrow(direction): {} for direction in grid.directions}
    means: dict[str, Curves] = {"BLEU": {}, "chrF": {}, "not fully translated, %": {}}
    rows = []
    for family, systems in _families(grid).items():
        for system in systems:
            for direction, result in grid.systems[system].items():
                curve = by_direction[arrow(direction)].setdefault(family, {})
                curve[result.training_pairs] = result.bleu
            results = grid.systems[system].values()
            if len(results) < len(grid.directions):
                continue
            pairs = round(fmean(result.training_pairs for result in results))
            figures = [
                fmean(result.bleu for result in results),
                fmean(result.chrf for result in results),
                fmean(100 * r.untranslated_sentences / r.test_sentences for r in results),
            ]
            rows.append(Row([family], [count(pairs), *map(number, figures)]))
            for curves, figure in zip(means.values(), figures):
                curves.setdefault(family, {})[pairs] = figure
    parts: list[Table | Plot] = []
    if rows:
        title = "Quality by training size, as the mean over directions"
        parts.append(Plot("learning-curves", f"{title}.", partial(draw_curves, means)))
        parts.append(Table("learning-curves", title, ["system", "training pairs", *means], rows))
    if len(by_direction) > 1 and any(by_direction.values()):
        title = "BLEU by training size in each direction."
        parts.append(Plot("direction-curves", title, partial(draw_curves, by_direction)))
    return Section("Learning curves", parts)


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
