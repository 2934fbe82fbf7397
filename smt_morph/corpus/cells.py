"""The rows of a table saved as text. The text shows its delimiter and whether quotes are syntax."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from smt_morph.corpus.lines import MAX_LINE_LENGTH, FileError

TAB, BARS = "\t", " ||| "
DELIMITER_NAMES = {TAB: "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
ROWS_TO_JUDGE = 2000

_DECLARED = re.compile(r'"?sep=(.)"?', re.IGNORECASE)
_TAB_CELL = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^"\t\n]*+))(?:[\t\n]|\Z)')
_BREAK = re.compile(r"\s*[\t\n\r]\s*")


class TableRow(NamedTuple):
    line: int
    cells: list[str]


def tidy_rows(rows: Iterable[TableRow]) -> list[TableRow]:
    """The rows that hold anything, with each cell trimmed and on one line."""
    tidied = (
        TableRow(line, [_BREAK.sub(" ", cell).strip() for cell in cells]) for line, cells in rows
    )
    return [row for row in tidied if any(row.cells)]


def split_rows(lines: list[str], name: str, only_tabs: bool) -> list[TableRow]:
    """The table in `lines`. With `only_tabs`, a comma or semicolon is never a delimiter."""
    if len(lines) == 1:
        lines = lines[0].split("\r")  # Excel's "CSV (Macintosh)"
    if lines and (declared := _DECLARED.fullmatch(lines[0].strip(" "))):
        lines, delimiter = ["", *lines[1:]], declared[1]
    elif _in_most(BARS, lines) and not _in_most(TAB, lines):
        return tidy_rows(_plain_rows(lines, BARS))
    else:
        delimiter = TAB if only_tabs else _delimiter(lines, name)
    if delimiter == TAB and not _quotes_are_syntax(lines):
        return tidy_rows(_plain_rows(lines, TAB))
    return tidy_rows(_quoted_rows(lines, delimiter, name))


def _in_most(delimiter: str, lines: Sequence[str]) -> bool:
    filled = [delimiter in line for line in lines[:ROWS_TO_JUDGE] if line.strip()]
    return 2 * sum(filled) > len(filled)


def _delimiter(lines: list[str], name: str) -> str:
    """The delimiter that gives the most rows the same number of cells, two or more."""
    regular = {
        mark: _share_of_commonest(_quoted_rows(lines, mark, name)) for mark in DELIMITER_NAMES
    }
    regular[TAB] = max(regular[TAB], _share_of_commonest(_plain_rows(lines, TAB)))
    best, second = sorted(regular, key=regular.__getitem__, reverse=True)[:2]
    if regular[best] == regular[second] > 0 and best != TAB:
        raise FileError(
            name,
            f"its columns may be parted by {DELIMITER_NAMES[best]} or by "
            f"{DELIMITER_NAMES[second]}; put a header first, or a line such as sep={best}",
        )
    return best if regular[best] else ","


def _share_of_commonest(rows: Iterator[TableRow]) -> float:
    widths: Counter[int] = Counter()
    try:
        for _, cells in islice(rows, ROWS_TO_JUDGE):
            widths[len(cells)] += any(map(str.strip, cells))
    except FileError:
        widths[1] += 1
    return max((n for width, n in widths.items() if width > 1), default=0) / max(widths.total(), 1)


def _quotes_are_syntax(lines: list[str]) -> bool:
    """Whether a spreadsheet quoted these tab-separated cells, or the quotes are the text's own.

    It did if every quote fits its syntax, and it had a reason for the cells that it quoted.
    """
    text = "\n".join(lines)
    if '"' not in text:
        return False
    quoted, plain, place = [], [], 0
    while place < len(text):
        if not (cell := _TAB_CELL.match(text, place)):
            return False
        place = cell.end()
        if cell[1] is not None:
            quoted.append(cell[1])
        elif any(map(str.isalpha, cell[2])):
            plain.append(cell[2])
    if any("\n" in cell for cell in quoted):
        # A quotation that opens in one whole row and closes in a later one also fits the syntax.
        return len({line.count(TAB) for line in lines if line.strip()}) > 1
    if not plain or any('"' in cell or TAB in cell for cell in quoted):
        return True
    return all("," in cell for cell in quoted) and not any("," in cell for cell in plain)  # Excel


def _plain_rows(lines: list[str], delimiter: str) -> Iterator[TableRow]:
    return (TableRow(number, line.split(delimiter)) for number, line in enumerate(lines, 1))


def _quoted_rows(lines: list[str], delimiter: str, name: str) -> Iterator[TableRow]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    ended = (line.replace("\r", " ").rstrip(" ") + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield TableRow(start, cells)
            start = reader.line_num + 1
    except csv.Error:
        cause = 'a cell opens with a quote but does not end with one; inside it, write " as ""'
        raise FileError(name, cause, start) from None
