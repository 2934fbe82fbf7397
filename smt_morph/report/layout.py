"""The usual shapes of a run's tables, such as a row for each system and a column a direction."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from smt_morph.evaluate.metrics import METRICS, length_ratios
from smt_morph.experiment.results import Run
from smt_morph.experiment.rows import Comparison, Directed, Result
from smt_morph.report.cells import signed
from smt_morph.report.document import Cell, Row, Table, number
from smt_morph.report.published import Paper, text_hash
from smt_morph.support.errors import InputError

MOST_DIRECTION_COLUMNS = 8

Direction = tuple[str, str]
CellFormat = Callable[[float | None], Cell]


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
    """A run's results on one test set, by system and direction."""

    def __init__(self, run: Run, paper: Paper | None = None) -> None:
        self.run, self.results, self.paper = run, run.results, paper or Paper()
        self.directions = self.results.directions
        self.systems: dict[str, dict[Direction, Result]] = {n: {} for n in self.results.systems}
        for result in self.results.results:
            self.systems.setdefault(result.system, {})[direction_of(result)] = result
            if result.length_ratio is None:  # as in runs of format 1
                with suppress(InputError):
                    seeds = run.statistics(result.system, result.source, result.target)
                    result.length_ratio = fmean(length_ratios(seed)["letters"] for seed in seeds)
        self.comparisons = [c for c in self.results.comparisons if c.differences]
        scored = {key for result in self.results.results for key in result.scores}
        self.metric = self.results.metric
        self.metrics = [key for key in dict.fromkeys([self.metric, *METRICS]) if key in scored]
        """Those that the run has, the experiment's own first."""

    def units(self, system: str) -> str:
        return self.results.systems.get(system, {}).get("units", "")

    def names(self, systems: Iterable[str]) -> str:
        """A short name for several systems."""
        systems = list(dict.fromkeys(systems))
        if len(systems) == len(self.systems) > 1:
            return "all systems"
        return (
            ", ".join(systems)
            if len(systems) < 3
            else f"{min(systems, key=len)} and {len(systems) - 1} more"
        )

    def shared(self, systems: Iterable[str]) -> list[Direction]:
        """The directions that all these systems have finished."""
        finished = [self.systems[system] for system in systems]
        return [key for key in self.directions if all(key in found for found in finished)]

    @cached_property
    def groups(self) -> dict[str, dict[str, Direction]]:
        """The directions that share a mean, by their columns' titles.

        Where one language is paired with several, those from it stand apart from those into it.
        """
        hubs = set.intersection(*map(set, self.directions)) if len(self.directions) > 2 else ()
        for hub in hubs:
            outward = {key[1]: key for key in self.directions if key[0] == hub}
            inward = {key[0]: key for key in self.directions if key[1] == hub}
            if outward and inward:
                return {f"from {hub}": outward, f"into {hub}": inward}
        return {"": {arrow(direction): direction for direction in self.directions}}

    @property
    def grouped(self) -> list[Direction]:
        return [direction for group in self.groups.values() for direction in group.values()]

    @cached_property
    def main_comparison(self) -> Comparison | None:
        """The one that the report opens with: morphs against words, on the most training text."""

        def rank(comparison: Comparison) -> tuple[bool, bool, bool, bool, int]:
            names = comparison.system, comparison.baseline
            units, baseline = map(self.units, names)
            return (
                (units, baseline) == ("morph-aware", "word"),
                comparison.paper_table == 7 or names == (units, baseline),
                bool(units) and units != baseline == "word",
                comparison.system not in self.results.swept,
                max(r.training_pairs or 0 for r in self.systems[comparison.system].values()),
            )

        return max(self.comparisons, key=rank, default=None)

    def lines(self, cell: Callable[[Result], Cell]) -> list[Line]:
        return [
            Line(system, {direction: cell(result) for direction, result in results.items()})
            for system, results in self.systems.items()
        ]

    @cached_property
    def quotable(self) -> list[Direction]:
        """The directions that the paper has, on the test set that it names, if it names one."""

        def same_text(direction: Direction) -> bool:
            wanted = self.paper.references.get("-".join(direction))
            scored = any(direction in found for found in self.systems.values())
            return not wanted or (
                scored and wanted == text_hash(self.run.references(*direction)[0])
            )

        return [d for d in self.directions if "-".join(d) in self.paper.columns and same_text(d)]

    def quoted(self, table: str, form: CellFormat) -> list[Line]:
        """The rows of one of the paper's tables."""
        quoted, lines = self.paper.table(table), []
        for label in quoted.rows if self.quotable else ():
            figures = quoted.figures(label)
            cells = {key: form(figures.get("-".join(key))) for key in self.quotable}
            lines.append(Line(f"{label}, published", cells, published=True))
        return lines

    def published_changes(self, comparison: Comparison) -> list[Line]:
        tables = self.paper.tables.items()
        repeated = [key for key, table in tables if table.number == (comparison.paper_table or 0)]
        lines = self.quoted(repeated[0], signed) if repeated and self.metric == "bleu" else []
        return [line._replace(label="published") for line in lines]

    def following_paper(self, table: Table) -> Table:
        """The table with its number in the paper, and what must be said of the paper's rows."""
        quoted, notes = self.paper.table(table.name), list(table.notes)
        other_text = self.paper.references and not self.quotable
        if quoted.rows and not other_text and any(row.published for row in table.rows):
            notes += [f"{self.paper.credit} {self._corpus_note()}".strip(), quoted.note]
        elif self.quotable:
            notes += [quoted.note] * (not quoted.rows)
        name = f"table-{quoted.number}" if quoted.number else table.name
        return replace(table, name=name, notes=list(filter(None, notes)), number=quoted.number)

    def _corpus_note(self) -> str:
        ours = max(result.training_pairs or 0 for result in self.results.results)
        if not (theirs := self.paper.training_pairs):
            return ""
        if abs(ours / theirs - 1) < 0.1:
            return "The corpus is of the same size, but was prepared apart from the paper's."
        return f"The corpus differs: {ours:,} training pairs here, {theirs:,} or more there."

    def table(
        self,
        name: str,
        title: str,
        lines: Sequence[Line],
        notes: Sequence[str] = (),
        mean: CellFormat | None = number,
        corner: str = "system",
        headline: bool = False,
    ) -> Table:
        """A line gets a mean only if it has every direction of its group, so that means compare."""
        columns = list(dict.fromkeys(title for group in self.groups.values() for title in group))
        mean = mean if len(columns) > 1 else None
        rows: list[Row] = []
        for label, group in self.groups.items():
            own = [
                line
                for line in lines
                if not line.published or set(group.values()) & set(line.cells)
            ]
            for line in own:
                cells = [line.cells.get(group.get(key, ("", "")), number(None)) for key in columns]
                values = [cell.value for cell in cells if cell.value is not None]
                if mean:
                    cells.append(mean(fmean(values) if len(values) == len(group) else None))
                labels = [line.label, *filter(None, [label])]
                rows.append(Row(labels, cells, line.published, bool(rows) and line is own[0]))
        header = [corner, *["direction"] * (len(self.groups) > 1), *columns, *["mean"] * bool(mean)]
        table = self.following_paper(Table(name, title, header, rows, notes, headline))
        if len(self.groups) == 1 and len(columns) > max(MOST_DIRECTION_COLUMNS, len(lines)):
            turned = [
                Row([key], cells) for key, *cells in zip(header[1:], *(r.cells for r in rows))
            ]
            return replace(table, header=["direction", *(r.labels[0] for r in rows)], rows=turned)
        return table

    def summaries(
        self,
        name: str,
        title: str,
        columns: Sequence[str],
        cells: Callable[[list[Result]], list[Cell]],
        systems: Sequence[str],
        notes: Sequence[str],
    ) -> list[Table]:
        """A row for each system over the directions that all have; then, folded, each direction."""
        shared = self.shared(systems)
        rows: list[Row] = []
        for label, group in self.groups.items():
            directions = [key for key in group.values() if key in shared]
            for system in systems if directions else ():
                figures = cells([self.systems[system][key] for key in directions])
                labels = [system, *filter(None, [label])]
                rows.append(Row(labels, figures, starts_group=bool(rows) and system == systems[0]))
        header = ["system", *["direction"] * (len(self.groups) > 1), *columns]
        partly = [f"Of the {plural(len(shared), 'direction')} that all these systems finished."]
        tables = [Table(name, title, header, rows, [*notes, *partly * (shared != self.directions)])]
        if len(self.directions) > 1:
            rows = [
                Row([system, arrow(key)], cells([self.systems[system][key]]))
                for key in self.grouped
                for system in systems
                if key in self.systems[system]
            ]
            header, title = ["system", "direction", *columns], f"{title}, in each direction"
            tables.append(Table(f"{name}-directions", title, header, rows, notes, folded=True))
        return tables
