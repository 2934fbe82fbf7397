"""The usual shape of a run's tables: a row for each system and a column for each direction."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from smt_morph.experiment.results import Comparison, Directed, Result, Results
from smt_morph.report import published
from smt_morph.report.document import Cell, Row, Table, number
from smt_morph.report.published import Direction, Figures

MOST_DIRECTION_COLUMNS = 12

Format = Callable[[float | None], Cell]


class Line(NamedTuple):
    label: str
    cells: Mapping[Direction, Cell]
    published: bool = False


def arrow(direction: Direction) -> str:
    return "→".join(direction)


def direction_of(record: Directed) -> Direction:
    return record.source, record.target


def short_names(comparison: Comparison) -> tuple[str, str, str]:
    """The system's and baseline's names without the swept values that they share; then those."""
    names = comparison.system.split("@"), comparison.baseline.split("@")
    shared = [part for part in names[0][1:] if "=" in part and part in names[1][1:]]
    system, baseline = ("@".join(part for part in name if part not in shared) for name in names)
    return system, baseline, ", ".join(shared)


def contrast(comparison: Comparison) -> str:
    system, baseline, shared = short_names(comparison)
    return f"{system} − {baseline}" + f" ({shared})" * bool(shared)


def plural(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'s' * (amount != 1)}"


class Grid:
    """A run's results by system and direction."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.directions = results.directions
        self.systems: dict[str, dict[Direction, Result]] = {name: {} for name in results.systems}
        for result in results.results:
            self.systems.setdefault(result.system, {})[direction_of(result)] = result
        self.comparisons = [self._numbered(c) for c in results.comparisons if c.differences]

    def units(self, system: str) -> str:
        return self.results.systems.get(system, {}).get("units", "")

    def _numbered(self, comparison: Comparison) -> Comparison:
        """`morph` against `word` is the paper's table 7, also where the experiment is silent."""
        names = comparison.system, comparison.baseline
        if names == tuple(map(self.units, names)) == ("morph", "word"):
            return comparison.model_copy(update={"paper_table": comparison.paper_table or 7})
        return comparison

    @cached_property
    def main_comparison(self) -> Comparison | None:
        """The one that the report opens with: morphs against words, on the most training text."""

        def rank(comparison: Comparison) -> tuple[bool, bool, bool, bool, int]:
            units, baseline = self.units(comparison.system), self.units(comparison.baseline)
            pairs = (result.training_pairs for result in self.systems[comparison.system].values())
            return (
                (units, baseline) == ("morph-aware", "word"),
                comparison.paper_table == 7,
                units != baseline == "word",
                comparison.system not in self.results.swept,
                max(pairs),
            )

        return max(self.comparisons, key=rank, default=None)

    def lines(self, cell: Callable[[Result], Cell]) -> list[Line]:
        return [
            Line(system, {direction: cell(result) for direction, result in results.items()})
            for system, results in self.systems.items()
        ]

    def quoted(self, label: str, figures: Figures, form: Format) -> list[Line]:
        """The paper's figures as a line, if it has any for these directions."""
        cells = {key: form(figures[key]) for key in self.directions if key in figures}
        return [Line(label, cells, published=True)] if cells else []

    def quoted_units(self, figures: dict[str, Figures], form: Format) -> list[Line]:
        return [
            line
            for unit in figures
            for line in self.quoted(f"{unit}, published", figures[unit], form)
        ]

    @property
    def corpus_notes(self) -> list[str]:
        """What must be said under a table that quotes the paper."""
        if not set(self.directions) & set(published.DIRECTIONS):
            return []
        ours = max((result.training_pairs for result in self.results.results), default=0)
        theirs = published.TRAINING_PAIRS["morph"].values()
        if abs(ours / fmean(theirs) - 1) < 0.1:
            cause = "The corpus is of the same size, but was prepared apart from the paper's"
        else:
            cause = f"The corpus differs: {ours:,} training pairs here"
            cause += f", {min(theirs):,} or more there"
        return [f"Published: Virpioja et al. (2007). {cause}."]

    def table(
        self,
        name: str,
        title: str,
        lines: Sequence[Line],
        notes: Sequence[str] = (),
        mean: Format | None = number,
        corner: str = "system",
        headline: bool = False,
    ) -> Table:
        """A line gets a mean only if it has every direction, so that all means compare."""
        header = [arrow(direction) for direction in self.directions]
        body = [[line.cells.get(key, number(None)) for key in self.directions] for line in lines]
        if mean and len(header) > 1:
            header.append("mean")
            for cells in body:
                values = [cell.value for cell in cells if cell.value is not None]
                cells.append(mean(fmean(values) if len(values) == len(cells) else None))
        if any(line.published for line in lines):
            notes = [*notes, *self.corpus_notes]
        if len(self.directions) > max(MOST_DIRECTION_COLUMNS, len(lines)):
            rows = [Row([label], cells) for label, cells in zip(header, zip(*body))]
            corner, header = "direction", [line.label for line in lines]
        else:
            rows = [Row([line.label], cells, line.published) for line, cells in zip(lines, body)]
        return Table(name, title, [corner, *header], rows, notes, headline)
