"""Plots of differences with their intervals, of learning curves, and of bars side by side."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle, product
from math import ceil, log
from textwrap import fill
from typing import TYPE_CHECKING, Any, NamedTuple

from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.rows import Comparison
from smt_morph.report.document import Plot
from smt_morph.report.layout import Grid, arrow, contrast, direction_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH, NARROW_WIDTH = 8.6, 3.7
ROW_HEIGHT = 0.27
LETTER_WIDTH = 0.07
"""In inches, like the three above."""
LABEL_LETTERS, NARROW_LABEL_LETTERS = 40, 20
CLOSEST_TICKS = 0.16
"""As a share of the axis. Labels that stand closer would touch."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
"""Okabe and Ito's, which stay apart in every kind of colour blindness."""
BETTER, WORSE, NEUTRAL = COLOURS[0], COLOURS[1], "#6b7280"


class Point(NamedTuple):
    mean: float
    spread: float | None


Curves = dict[str, dict[int, Point]]
"""By name, a figure for each number of training pairs."""


class Estimate(NamedTuple):
    found: Difference
    published: float | None

    @property
    def colour(self) -> str:
        return NEUTRAL if not self.found.significant else BETTER if self.found.improved else WORSE


Estimates = dict[str, dict[str, Estimate]]
"""By panel, then by row."""


def comparison_plot(grid: Grid, comparison: Comparison) -> Plot:
    """A row for each direction, and a panel for each metric."""
    panels = {f"change in {METRICS[k].name}": _estimates(grid, comparison, k) for k in grid.metrics}
    return _estimate_plot("main-differences", f"{contrast(comparison)}, by direction.", panels)


def overview_plot(grid: Grid, name: str, comparisons: Sequence[Comparison]) -> Plot:
    """A row for each comparison, and a panel for each direction."""
    panels: Estimates = {arrow(key): {} for key in grid.grouped}
    for comparison in comparisons:
        for direction, estimate in _estimates(grid, comparison, grid.metric).items():
            panels[direction][contrast(comparison)] = estimate
    return _estimate_plot(
        name, f"Change in {METRICS[grid.metric].name} in each comparison.", panels
    )


def _estimates(grid: Grid, comparison: Comparison, metric: str) -> dict[str, Estimate]:
    lines = grid.published_changes(comparison) if metric == grid.metric else []
    quoted = {key: cell.value for line in lines for key, cell in line.cells.items()}
    tested = {direction_of(test): test.metrics.get(metric) for test in comparison.differences}
    return {
        arrow(key): Estimate(found, quoted.get(key))
        for key in grid.grouped
        if (found := tested.get(key))
    }


def _estimate_plot(name: str, title: str, panels: Estimates) -> Plot:
    panels = {panel: estimates for panel, estimates in panels.items() if estimates}
    title += " Lines are 95% bootstrap intervals; a dot is filled where the tables have a star."
    if any(e.published is not None for estimates in panels.values() for e in estimates.values()):
        title += " Crosses are the published changes, on the paper's corpus."
    return Plot(name, title, partial(draw_estimates, panels))


def draw_estimates(panels: Estimates, figure: "Figure", narrow: bool) -> None:
    names = list(dict.fromkeys(name for estimates in panels.values() for name in estimates))
    labels = [fill(name, NARROW_LABEL_LETTERS if narrow else LABEL_LETTERS) for name in names]
    lines = max(label.count("\n") for label in labels) + 1
    height = 0.6 + ROW_HEIGHT * len(labels) * max(1, 0.65 * lines)
    for axes, estimates in zip(
        _panels(figure, list(panels), height, narrow, True), panels.values()
    ):
        rows, found = list(map(names.index, estimates)), [e.found for e in estimates.values()]
        colours = [estimate.colour for estimate in estimates.values()]
        fills = ["white" if colour == NEUTRAL else colour for colour in colours]
        axes.axvline(0, color="#333333", linewidth=0.8)
        axes.hlines(rows, [d.low for d in found], [d.high for d in found], colours, linewidth=1.6)
        axes.scatter([d.difference for d in found], rows, 28, fills, edgecolors=colours, zorder=3)
        quoted = {
            r: e.published for r, e in zip(rows, estimates.values()) if e.published is not None
        }
        axes.plot(list(quoted.values()), list(quoted), "x", color=NEUTRAL, markersize=5)
        first = axes.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        axes.set_yticks(range(len(labels) * first), labels * first)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.tick_params(left=False, labelbottom=True)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")


def draw_curves(panels: dict[str, Curves], figure: "Figure", narrow: bool) -> None:
    names = dict.fromkeys(name for curves in panels.values() for name in curves)
    styles = dict(zip(names, zip(cycle(product(("-", "--", ":"), COLOURS)), cycle("osD^v"))))
    handles = {}
    for axes, curves in zip(_panels(figure, list(panels), 2.4, narrow), panels.values()):
        for name, curve in curves.items():
            (dashes, colour), marker = styles[name]
            sizes = sorted(curve)
            means, spreads = zip(*(curve[size] for size in sizes))
            (handles[name],) = axes.plot(sizes, means, ls=dashes, color=colour, marker=marker, ms=4)
            if any(spreads):
                axes.errorbar(
                    sizes, means, [s or 0 for s in spreads], fmt="none", ecolor=colour, capsize=2.5
                )
        ticks = spaced_ticks([size for curve in curves.values() for size in curve])
        axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{t / 1000:g}k" if t >= 1000 else f"{t:g}" for t in ticks])
        axes.minorticks_off()
        axes.grid(axis="y")
    figure.supxlabel("training pairs", fontsize="medium")
    _legend(figure, handles)


def spaced_ticks(sizes: Sequence[int]) -> list[float]:
    """The sizes to two digits, from the largest, without those too near the last on a log axis."""
    ticks: list[float] = []
    for tick in sorted({float(f"{size:.2g}") for size in sizes}, reverse=True):
        if not ticks or log(ticks[-1] / tick) >= CLOSEST_TICKS * log(max(sizes) / min(sizes)):
            ticks.append(tick)
    return ticks[::-1]


def draw_bars(
    panels: Mapping[str, Mapping[str, Mapping[str, float]]], figure: "Figure", narrow: bool
) -> None:
    """`panels` has, by panel and then by system, a figure for each bucket."""
    handles = {}
    for axes, systems in zip(_panels(figure, list(panels), 2.7, narrow), panels.values()):
        buckets = list(next(iter(systems.values())))
        width = 0.8 / len(systems)
        for place, ((name, figures), colour) in enumerate(
            zip(systems.items(), (NEUTRAL, *COLOURS))
        ):
            lefts = [n - 0.4 + place * width for n in range(len(buckets))]
            heights = [figures.get(bucket, 0) for bucket in buckets]
            handles[name] = axes.bar(lefts, heights, width, align="edge", color=colour)
        axes.set_xticks(
            range(len(buckets)), buckets, rotation=35, ha="right", rotation_mode="anchor"
        )
        axes.grid(axis="y")
    _legend(figure, handles)


def _legend(figure: "Figure", handles: Mapping[str, Any]) -> None:
    names = [fill(name, LABEL_LETTERS) for name in handles]
    widest = max(len(line) for name in names for line in name.splitlines())
    columns = max(1, int(figure.get_figwidth() / (0.7 + LETTER_WIDTH * widest)))
    figure.set_figheight(figure.get_figheight() + ROW_HEIGHT * ceil(len(names) / columns))
    figure.legend(handles.values(), names, loc="outside upper center", ncols=columns, frameon=False)


def _panels(
    figure: "Figure", titles: list[str], height: float, narrow: bool, shared: bool = False
) -> list["Axes"]:
    """In rows of this `height`: three abreast, two if there are four, and one if `narrow`."""
    columns = 1 if narrow else 2 if len(titles) == 4 else min(3, len(titles))
    rows = ceil(len(titles) / columns)
    figure.set_size_inches(NARROW_WIDTH if narrow else WIDTH, rows * height + 0.2)
    panels = list(figure.subplots(rows, columns, squeeze=False, sharex=shared).flat)
    for axes, title in zip(panels, titles):
        axes.set_title(title)
    for axes in panels[len(titles) :]:
        axes.remove()
    return panels[: len(titles)]
