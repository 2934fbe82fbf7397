"""What a report says, apart from how it is shown. Every string here is plain text."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from smt_morph.experiment.results import Run

MISSING = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    """The number behind the text, which is what a spreadsheet gets."""
    mark: str = ""
    """Such as `*` for a significant difference. A marked cell is set in bold."""
    spread: float | None = None
    """The standard deviation, where `value` is a mean over seeds."""

    @property
    def spread_text(self) -> str:
        return "" if self.spread is None else f"±{self.spread:.2f}"

    @property
    def whole_text(self) -> str:
        return f"{self.text} {self.spread_text}" if self.spread_text else self.text


def number(value: float | None, form: str = ".2f", mark: str = "") -> Cell:
    """A figure in a `format` style such as "+.2f" or ",.0f"; a dash for None."""
    if value is None:
        return Cell(MISSING)
    return Cell(format(value, form).replace("-", "−"), value, mark)


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name.lower().replace("+", "p"))


@dataclass(frozen=True)
class Row:
    labels: Sequence[str]
    """The first columns, which say what the row is about."""
    cells: Sequence[Cell] = ()
    published: bool = False
    """Whether it quotes a paper, or is another yardstick. Such rows are set apart from our own."""
    starts_group: bool = False

    @property
    def all_cells(self) -> list[Cell]:
        return [*map(Cell, self.labels), *self.cells]


@dataclass(frozen=True)
class Table:
    name: str
    """Unique in its report."""
    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    headline: bool = False
    """Whether it is printed after a run."""
    folded: bool = False
    """Whether the page shows only its title until the reader opens it."""
    number: int | None = None
    """Its number in the paper that the experiment repeats."""

    @property
    def stem(self) -> str:
        """Its files' name and its anchor, such as `chrfpp-tests`."""
        return file_stem(self.name)

    @property
    def heading(self) -> str:
        return f"Table {self.number}. {self.title}" if self.number else self.title

    @property
    def has_figures(self) -> bool:
        """Whether its own rows hold anything but dashes."""
        own = [row for row in self.rows if not row.published]
        return any(not row.cells or any(c.text != MISSING for c in row.cells) for row in own)

    @property
    def label_columns(self) -> int:
        return len(self.rows[0].labels) if self.rows else 0

    def figures(self) -> dict[str, Any]:
        rows = [[*row.labels, *(cell.value for cell in row.cells)] for row in self.rows]
        return {"title": self.heading, "header": self.header, "rows": rows, "notes": self.notes}

    def _repr_html_(self) -> str:
        from smt_morph.report.formats import html

        return html(self)


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    draw: Callable[["Figure", bool], None]
    """Draws on an empty matplotlib figure and sets its size: for a narrow window, or a wide one."""

    @property
    def stem(self) -> str:
        return file_stem(self.name)


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[str | Table | Plot]
    """Paragraphs, tables and plots, in reading order."""


def worth_showing(sections: Iterable[Section]) -> list[Section]:
    """Without the tables that hold only dashes, and the sections that this leaves empty."""
    kept = (
        Section(s.title, [p for p in s.parts if not isinstance(p, Table) or p.has_figures])
        for s in sections
    )
    return [section for section in kept if section.parts]


@dataclass(frozen=True)
class Report:
    title: str
    finding: str
    """The result in a sentence."""
    cautions: Sequence[str] = ()
    """What every reader of the figures must know: made-up text, systems that failed."""
    sections: Sequence[Section] = ()
    inspected: "Run | None" = None
    """The run whose sentences the page lets its reader inspect, before the last section."""
    introduction: str = ""
    qualification: str = ""
    """What must be read with the finding, such as the ratio of lengths."""

    @property
    def result(self) -> str:
        return f"{self.finding} {self.qualification}".strip()

    @property
    def tables(self) -> list[Table]:
        return [part for s in self.sections for part in s.parts if isinstance(part, Table)]

    @property
    def plots(self) -> list[Plot]:
        return [part for s in self.sections for part in s.parts if isinstance(part, Plot)]

    def figures(self) -> dict[str, Any]:
        tables = {table.stem: table.figures() for table in self.tables}
        return {"finding": self.result, "cautions": self.cautions, "tables": tables}
