"""Plots of differences with their intervals, and of learning curves."""

from collections.abc import Sequence
from itertools import cycle, product
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from smt_morph.evaluate.significance import LEVEL
from smt_morph.experiment.results import Comparison, Difference
from smt_morph.report import published
from smt_morph.report.layout import arrow, contrast, direction_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

WIDTH = 8.6
ROW_HEIGHT = 0.27
LETTER_WIDTH = 0.07
"""In inches, like the two above."""
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
"""Okabe and Ito's, which stay apart in every kind of colour blindness."""
BETTER, WORSE, NEUTRAL = COLOURS[0], COLOURS[1], "#6b7280"

Curves = dict[str, dict[int, float]]
"""By name, a figure for each number of training pairs."""


class Estimate(NamedTuple):
    value: float
    interval: tuple[float, float]
    p: float
    published: float | None = None


def interval_key(comparisons: Sequence[Comparison]) -> str:
    key = f"Lines are 95% bootstrap intervals; a dot is filled where the bootstrap's p < {LEVEL}."
    quoted = any(_bleu(c, found).published for c in comparisons for found in c.differences)
    return key + " Crosses are the published changes, on the paper's corpus." * quoted


def draw_comparison(comparison: Comparison, figure: "Figure") -> None:
    """A row for each direction, and a panel for each metric."""
    found = comparison.differences
    labels = [arrow(direction_of(difference)) for difference in found]
    panels = {
        "change in BLEU": {n: _bleu(comparison, d) for n, d in enumerate(found)},
        "change in chrF": {
            n: Estimate(d.chrf, d.chrf_interval, d.chrf_bootstrap_p) for n, d in enumerate(found)
        },
    }
    _draw_estimates(figure, panels, labels)


def draw_overview(comparisons: Sequence[Comparison], figure: "Figure") -> None:
    """A row for each comparison, and a panel for each direction."""
    panels: dict[str, dict[int, Estimate]] = {}
    for row, comparison in enumerate(comparisons):
        for found in comparison.differences:
            panels.setdefault(arrow(direction_of(found)), {})[row] = _bleu(comparison, found)
    _draw_estimates(figure, dict(sorted(panels.items())), list(map(contrast, comparisons)))


def draw_curves(panels: dict[str, Curves], figure: "Figure") -> None:
    names = dict.fromkeys(name for curves in panels.values() for name in curves)
    styles = dict(zip(names, zip(cycle(product(("-", "--", ":"), COLOURS)), cycle("osD^v"))))
    handles = {}
    for axes, curves in zip(_panels(figure, list(panels), (WIDTH, 2.5), False), panels.values()):
        for name, curve in curves.items():
            (dashes, colour), marker = styles[name]
            sizes = sorted(curve)
            values = [curve[size] for size in sizes]
            (handles[name],) = axes.plot(
                sizes, values, ls=dashes, color=colour, marker=marker, ms=4
            )
        # Cleaning leaves slightly different sizes in each system, and these share a tick.
        ticks = sorted({float(f"{size:.2g}") for curve in curves.values() for size in curve})
        axes.set_xscale("log")
        axes.set_xticks(ticks, [f"{t / 1000:g}k" if t >= 1000 else f"{t:g}" for t in ticks])
        axes.minorticks_off()
        axes.grid(axis="y")
    figure.supxlabel("training pairs", fontsize="medium")
    columns = max(1, int(WIDTH / (0.7 + LETTER_WIDTH * max(map(len, handles)))))
    figure.set_figheight(figure.get_figheight() + ROW_HEIGHT * (len(handles) // columns))
    figure.legend(
        handles.values(), handles.keys(), loc="outside upper center", ncols=columns, frameon=False
    )


def _bleu(comparison: Comparison, found: Difference) -> Estimate:
    quoted = published.CHANGES.get(comparison.paper_table or 0, {}).get(direction_of(found))
    return Estimate(found.bleu, found.bleu_interval, found.bootstrap_p, quoted)


def _panels(
    figure: "Figure", titles: list[str], size: tuple[float, float], shared: bool
) -> list["Axes"]:
    """Three in a row, each row of this `size`."""
    columns = min(3, len(titles))
    rows = ceil(len(titles) / columns)
    figure.set_size_inches(size[0], rows * size[1] + 0.2)
    panels = list(figure.subplots(rows, columns, squeeze=False, sharex=shared).flat)
    for axes, title in zip(panels, titles):
        axes.set_title(title)
    for axes in panels[len(titles) :]:
        axes.remove()
    return panels[: len(titles)]


def _draw_estimates(
    figure: "Figure", panels: dict[str, dict[int, Estimate]], labels: list[str]
) -> None:
    width = max(WIDTH, 6 + LETTER_WIDTH * max(map(len, labels)))
    size = width, 0.6 + ROW_HEIGHT * len(labels)
    for axes, estimates in zip(_panels(figure, list(panels), size, True), panels.values()):
        rows, found = list(estimates), list(estimates.values())
        colours = [NEUTRAL if e.p >= LEVEL else BETTER if e.value > 0 else WORSE for e in found]
        fills = ["white" if colour == NEUTRAL else colour for colour in colours]
        axes.axvline(0, color="#333333", linewidth=0.8)
        lows, highs = zip(*(e.interval for e in found))
        axes.hlines(rows, lows, highs, colors=colours, linewidth=1.6)
        axes.scatter([e.value for e in found], rows, 28, fills, edgecolors=colours, zorder=3)
        quoted = {row: e.published for row, e in estimates.items() if e.published is not None}
        axes.plot(list(quoted.values()), list(quoted), "x", color=NEUTRAL, markersize=5)
        first = axes.get_subplotspec().is_first_col()  # type: ignore[union-attr]
        axes.set_yticks(range(len(labels) * first), labels * first)
        axes.set_ylim(len(labels) - 0.4, -0.6)
        axes.tick_params(left=False, labelbottom=True)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
