"""Reports on standard output."""

from dataclasses import replace
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from smt_morph.report.document import Cell, Report, Row, Table


def print_tables(folder: str | Path, everything: bool = False) -> None:
    """Print a run's main tables and its finding, or all its tables."""
    from smt_morph.report.runs import describe_run

    print_document(describe_run(folder), everything)


def print_document(document: Report, everything: bool = False) -> None:
    for caution in document.cautions:
        print_prose(f"{caution}\n", "yellow")
    said: set[str] = set()
    for table in document.tables:
        if everything or table.headline:
            print_table(replace(table, notes=[note for note in table.notes if note not in said]))
            said.update(table.notes)
    print_prose(document.result, "bold")


def print_table(table: Table) -> None:
    """Print `table` at its full width: a narrow terminal never costs a digit."""
    labels = table.label_columns
    grid = [row.all_cells for row in [Row(table.header), *table.rows]]
    # Marks hang to the right of the figures, so that decimal points line up.
    columns = [
        (max(cell_len(cell.whole_text) for cell in column), max(len(cell.mark) for cell in column))
        for column in zip(*grid)
    ]

    def line(cells: list[Cell], style: str = "") -> Text:
        parts = []
        for place, (cell, (width, hang)) in enumerate(zip(cells, columns)):
            padding = " " * (width - cell_len(cell.whole_text))
            text = cell.whole_text + padding if place < labels else padding + cell.whole_text
            parts.append(Text(text + cell.mark.ljust(hang), "bold" if cell.mark else style))
        joined = Text("  ").join(parts)
        joined.rstrip()
        return joined

    rule = "─" * (sum(map(sum, columns)) + 2 * (len(columns) - 1))
    lines = [Text(table.heading, "bold"), line(grid[0]), Text(rule, "dim")]
    for row, cells in zip(table.rows, grid[1:]):
        lines += [Text()] * row.starts_group + [line(cells, "dim" * row.published)]
    console = Console()
    console.print(Text("\n").join(lines), soft_wrap=True)
    for note in table.notes:
        print_prose(note, "dim")
    console.print()


def print_prose(text: str, style: str = "") -> None:
    """Print text, wrapped on a terminal and left as one line in a file."""
    console = Console()
    console.print(Text(text, style), soft_wrap=not console.is_terminal)
