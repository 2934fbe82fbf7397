"""Tables as LaTeX, Markdown and CSV. Whatever a cell holds, it stays text."""

import csv
import io
import re
from collections.abc import Callable

from smt_morph.report.document import MISSING, Cell, Row, Table

_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        # A row that starts with one of these would be read as an argument of the \\ before it.
        **{special: f"{{{special}}}" for special in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "→": r"$\rightarrow$",
        "−": "$-$",
        "±": r"$\pm$",
        "Δ": r"$\Delta$",
        "†": r"\dag{}",
    }
)
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|&~$#]")
_FORMULA_STARTS = ("=", "+", "-", "@")


def latex(table: Table) -> str:
    """A `table` float that needs the booktabs package."""

    def escaped(text: str) -> str:
        return _one_line(text).translate(_LATEX)

    def line(row: Row) -> str:
        return " & ".join(_styled(row, escaped, r"\textbf{%s}", r"\textit{%s}")) + r" \\"

    columns = "l" * table.label_columns + "r" * (len(table.header) - table.label_columns)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        line(Row(table.header)),
        r"\midrule",
        *map(line, table.rows),
        r"\bottomrule",
        r"\end{tabular}",
        rf"\caption{{{escaped(' '.join([f'{table.title}.', *table.notes]))}}}",
        rf"\label{{tab:{table.name}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def markdown(table: Table) -> str:
    def escaped(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _one_line(text))

    def line(row: Row) -> str:
        return f"| {' | '.join(_styled(row, escaped, '**%s**', '*%s*'))} |"

    rule = "|:--" * table.label_columns + "|--:" * (len(table.header) - table.label_columns) + "|"
    body = "\n".join([line(Row(table.header)), rule, *map(line, table.rows)])
    return "\n\n".join([f"**{escaped(table.title)}**", body, *map(escaped, table.notes)]) + "\n"


def comma_separated(table: Table) -> str:
    """Figures as plain numbers. Text that a spreadsheet would run gets a leading apostrophe."""

    def field(cell: Cell) -> str | float:
        if cell.value is not None:
            return round(cell.value, 6)
        text = "" if cell.text == MISSING else _one_line(cell.text)
        return f"'{text}" if text.startswith(_FORMULA_STARTS) else text

    stream = io.StringIO()
    # Quoted, so that a spreadsheet that splits at semicolons cannot start a cell inside a text.
    writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    for row in [Row(table.header), *table.rows]:
        writer.writerow(map(field, [*map(Cell, row.labels), *row.cells]))
    # Without the byte-order mark Excel reads UTF-8 as the local code page.
    return "\ufeff" + stream.getvalue()


FORMATS = {"tex": ("LaTeX", latex), "md": ("Markdown", markdown), "csv": ("CSV", comma_separated)}
"""By file extension: the format's name and its writer."""


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _styled(row: Row, escaped: Callable[[str], str], bold: str, italic: str) -> list[str]:
    texts = []
    for cell in [*map(Cell, row.labels), *row.cells]:
        text = escaped(cell.text)
        style = bold if cell.mark else italic if row.published and text else "%s"
        texts.append(style % text + escaped(cell.mark))
    return texts
