"""Where systems differ, and why they miss the reference."""

from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import NamedTuple

from smt_morph.evaluate.breakdown import Breakdown, Bucket
from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.rows import Result
from smt_morph.report.cells import tenths, whole
from smt_morph.report.document import Cell, Plot, Section, Table
from smt_morph.report.layout import Grid
from smt_morph.report.plots import draw_bars

CAUSES = {
    "same": "reference produced",
    "unreachable": "cannot produce it",
    "model": "scores it lower",
    "search": "lost it in search",
}


class Split(NamedTuple):
    """One way to put the test set into buckets, and the figure that is compared in each."""

    name: str
    title: str
    note: str
    buckets: Callable[[Breakdown], list[Bucket]]
    figure: str

    def means(self, results: list[Result]) -> dict[str, float | None]:
        """Over the directions, each weighted by how much of its text is in the bucket."""
        means: dict[str, float | None] = {}
        for same in zip(*(self.buckets(r.breakdown) for r in results if r.breakdown)):
            scored = [
                (b.scores[self.figure], b.size) for b in same if self.figure in b.scores and b.size
            ]
            means[same[0].label] = fmean(*zip(*scored)) if scored else None
        return means


def gains_section(grid: Grid) -> Section:
    splits = [
        Split(
            "word-accuracy",
            "Word accuracy by frequency in training",
            "The F-measure of output words against the reference's, as in compare-mt, "
            "by how often the word stands in the target's training text.",
            lambda breakdown: breakdown.by_frequency,
            "f",
        ),
        Split(
            "sentence-length",
            f"{METRICS[grid.metric].name} by sentence length",
            "By the number of words in the reference.",
            lambda breakdown: breakdown.by_length,
            grid.metric,
        ),
    ]
    tables = [table for split in splits for table in _split_tables(grid, split)]
    return Section("Who gains?", [*_plots(grid, splits), *tables])


def _split_tables(grid: Grid, split: Split) -> list[Table]:
    measured = {
        system: list(results.values())
        for system, results in grid.systems.items()
        if results and all(r.breakdown and split.buckets(r.breakdown) for r in results.values())
    }
    overall = split.means([result for results in measured.values() for result in results])
    labels = [label for label, mean in overall.items() if mean is not None]

    def cells(results: list[Result]) -> list[Cell]:
        return list(map(tenths, map(split.means(results).get, labels)))

    notes = [split.note, "Directions are weighted by their share of each column."][
        : len(grid.directions)
    ]
    return grid.summaries(split.name, split.title, labels, cells, list(measured), notes) * bool(
        labels
    )


def _plots(grid: Grid, splits: list[Split]) -> list[Plot]:
    """The two systems of the main comparison, or else the first two."""
    finished = [system for system, results in grid.systems.items() if results]
    main = grid.main_comparison
    systems = [main.baseline, main.system] if main else finished[:2]
    panels, shared = {}, grid.shared(systems)
    for label, group in grid.groups.items():
        directions = [key for key in group.values() if key in shared]
        for split in splits:
            means = {s: split.means([grid.systems[s][key] for key in directions]) for s in systems}
            bars = {s: {k: m for k, m in own.items() if m is not None} for s, own in means.items()}
            if all(bars.values()):
                panels[", ".join(filter(None, [split.title, label]))] = bars
    title = f"{' and '.join(systems)}, side by side. The tables below have the figures."
    return [Plot("gains", title, partial(draw_bars, panels))] if panels else []


def cause_section(grid: Grid) -> Section:
    def cells(results: list[Result]) -> list[Cell]:
        sums = [sum(result.causes.get(cause, 0) for result in results) for cause in CAUSES]
        return list(map(whole, [*sums, sum(sums)]))

    systems = [
        s for s, found in grid.systems.items() if found and all(r.causes for r in found.values())
    ]
    note = (
        "A sample of the test sentences, by why the output is not the reference. "
        "Where the model cannot produce it, "
        "phrases are missing or lie too far apart; where it scores it lower, the features or their "
        "weights are at fault; where it was lost in search, a wider beam would help."
    )
    columns, title = [*CAUSES.values(), "sentences"], "Why not the reference"
    return Section(f"{title}?", grid.summaries("causes", title, columns, cells, systems, [note]))
