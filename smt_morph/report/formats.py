"""Tables as LaTeX, Markdown, CSV and HTML. Whatever a cell holds, it stays text."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from smt_morph.report.document import MISSING, Cell, Row, Table
from smt_morph.report.latex import latex
from smt_morph.support.errors import InputError, suggestion

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#]")
_FORMULA_STARTS = ("=", "+", "-", "@")
# Without the byte-order mark Excel reads UTF-8 as the local code page.
_BYTE_ORDER_MARK = "\ufeff"


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _one_line(text))

    def styled(cell: Cell, published: bool) -> str:
        text = escaped(cell.whole_text)
        emphasis = "**" if cell.mark else "*" if published and text else ""
        return emphasis + text + emphasis + escaped(cell.mark)

    def line(row: Row) -> str:
        return f"| {' | '.join(styled(cell, row.published) for cell in row.all_cells)} |"

    rule = "|:--" * table.label_columns + "|--:" * (len(table.header) - table.label_columns) + "|"
    body = "\n".join([line(Row(table.header)), rule, *map(line, table.rows)])
    return "\n\n".join([f"**{escaped(table.heading)}**", body, *map(escaped, table.notes)]) + "\n"


def comma_separated(table: Table) -> str:
    """Figures as plain numbers, with a column for each spread and one for the notes.

    Text that a spreadsheet would run gets a leading apostrophe.
    """

    def field(cell: Cell) -> str | float:
        if cell.value is not None:
            return round(cell.value, 6)
        text = "" if cell.text == MISSING else _one_line(cell.text)
        return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

    columns = []
    for title, *cells in zip(*(row.all_cells for row in [Row(table.header), *table.rows])):
        columns.append([title, *cells])
        if any(cell.spread is not None for cell in cells):
            columns.append([Cell(f"{title.text} sd"), *(Cell("", cell.spread) for cell in cells)])
    if table.notes:
        rest = [Cell("")] * (len(table.rows) - 1)
        columns.append([Cell("notes"), Cell(" ".join(table.notes)), *rest])
    stream = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside a text.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(field, cells) for cells in zip(*columns))
    return _BYTE_ORDER_MARK + stream.getvalue()


def html(table: Table) -> str:
    """A fragment that needs no style sheet, as for a notebook."""
    from smt_morph.report.rendering import render

    return render("notebook.html", parts=[table])


class Format(NamedTuple):
    name: str
    extension: str
    write: Callable[[Table], str]


FORMATS = {
    "latex": Format("LaTeX", "tex", latex),
    "markdown": Format("Markdown", "md", markdown),
    "csv": Format("CSV", "csv", comma_separated),
}
"""Those in which a report's tables are saved."""


def format_tables(tables: Sequence[Table], name: str) -> str:
    """The tables as `latex`, `markdown`, `csv` or `html`, with an empty line between two."""
    writers = {key: form.write for key, form in FORMATS.items()} | {"html": html}
    if name not in writers:
        raise InputError(f"no format is named '{name}'; {suggestion(name, writers)}")
    return "\n".join(map(writers[name], tables)).replace(f"\n{_BYTE_ORDER_MARK}", "\n")


def _one_line(text: str) -> str:
    return " ".join(text.split())
