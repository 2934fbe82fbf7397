"""A table as LaTeX floats that fit a page of the A4 `article` class, and need only `booktabs`.

A wide table gets a smaller font, then its cells are broken into lines, and last its columns are
set in several bands. A tall one goes on in further floats.
"""

import re
from collections.abc import Iterator
from math import ceil, inf
from typing import NamedTuple
from unicodedata import normalize

from smt_morph.report.document import Cell, Row, Table

# In points. The text block is 345 by 598; the rest allows for error in the estimates.
PAGE_WIDTH, PAGE_HEIGHT = 338, 540
CAPTION_LINE = 12
LABEL_WIDTHS = (inf, 26, 20, 16, 13, 10, 8, 7)
"""In ems: the limits to which text is wrapped, until the table fits."""
BAND_LABEL_WIDTH = 13


class Font(NamedTuple):
    command: str
    em: float
    line: float
    gap: int
    """Half the space between two columns."""


FONTS = (Font("", 10, 12, 6), Font(r"\small", 9.25, 11, 4), Font(r"\footnotesize", 8.5, 9.5, 3))

_WIDTHS = {
    **dict.fromkeys('0123456789aceogsz*$/?–“”"§_{}\\', 0.5),
    **dict.fromkeys("bdhknpquvxy", 0.56),
    **dict.fromkeys(" fjrtI()-", 0.39),
    **dict.fromkeys("il.,:;!'’[]|", 0.28),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZw+−±=<>@&", 0.78),
}
"""Of Computer Modern's glyphs, in ems and rounded up. Any other is taken to be one em."""
BOLD_WIDTH = 1.16

_ESCAPES = {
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
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "Δ": r"$\Delta$",
    "†": r"\dag{}",
}
_KNOWN_TO_PDFTEX = re.compile("[ -~¡¿§×´ÆæØøŒœŁłßı‘’“”–—…]")
_ACCENTS = {normalize("NFD", e)[1]: command for e, command in zip("èéêẽēĕėëåőěç", "`'^~=u.\"rHvc")}
_BREAKS = re.compile(r"(?<=[ |/@])|(?<=[^\W\d][-._,])")

Lines = list[str]


class Column(NamedTuple):
    alignment: str
    cells: list[str]
    """As LaTeX, the header's first."""
    heights: list[int]
    """In lines."""
    width: float
    """In ems."""


def latex(table: Table) -> str:
    font, bands = _layout(table)
    caption = " ".join([f"{table.title}.", *table.notes])
    caption_lines = ceil(_width(caption) * FONTS[0].em / (0.9 * PAGE_WIDTH)) + 1
    pages = list(_pages(table, bands, (PAGE_HEIGHT - CAPTION_LINE * caption_lines) / font.line))
    floats = []
    for number, tabulars in enumerate(pages):
        lines = [r"\begin{table}[htbp]", r"\centering"]
        if font.command:
            lines.append(rf"{font.command}\setlength{{\tabcolsep}}{{{font.gap}pt}}")
        lines.append("\n\\par\\medskip\n".join(tabulars))
        if number:
            lines.append(
                rf"\addtocounter{{table}}{{-1}}\caption[]{{{_escaped(table.title)}, continued.}}"
            )
        else:
            lines.append(rf"\sloppy\caption[{{{_escaped(table.title)}}}]{{{_prose(caption)}}}")
            lines.append(rf"\label{{tab:{table.stem}}}")
        floats.append("\n".join([*lines, r"\end{table}", ""]))
    # LaTeX holds only a few floats that wait for a page.
    return "\\clearpage\n".join(floats)


def _layout(table: Table) -> tuple[Font, list[list[Column]]]:
    """The font, and the columns of each band."""

    def fits(columns: list[Column], font: Font) -> bool:
        return sum(column.width * font.em + 2 * font.gap for column in columns) <= PAGE_WIDTH

    plain = _columns(table, None)
    for font in FONTS[:-1]:
        if fits(plain, font):
            return font, [plain]
    font = FONTS[-1]
    if any(cell.mark for row in table.rows for cell in row.cells):
        font = font._replace(gap=4)  # marks hang in the gap, so that decimal points line up
    for limit in LABEL_WIDTHS:
        if fits(columns := _columns(table, limit), font):
            return font, [columns]
    columns = _columns(table, BAND_LABEL_WIDTH)
    repeated = min(2, table.label_columns) if table.label_columns < len(columns) else 1
    bands = [columns[: repeated + 1]]
    for column in columns[repeated + 1 :]:
        if not fits([*bands[-1], column], font):
            bands.append(columns[:repeated])
        bands[-1].append(column)
    return font, bands


def _columns(table: Table, label_width: float | None) -> list[Column]:
    """With a `label_width`, text is wrapped and a spread stands under its mean."""
    rows = [Row(table.header), *table.rows]
    columns = []
    for place, cells in enumerate(zip(*(row.all_cells for row in rows))):
        alignment = "l" if place < table.label_columns else "r"
        if label_width is None:
            texts = [[cell.whole_text] for cell in cells]
        elif alignment == "l":
            texts = [_wrapped(cell.text, label_width) for cell in cells]
        else:
            texts = [[cell.text, *filter(None, [cell.spread_text])] for cell in cells]
            longest = max(map(_width, _BREAKS.split(cells[0].text)))
            limit = max(min(longest, 8), *(_width(cell.text) for cell in cells[1:]))
            texts[0] = _wrapped(cells[0].text, limit)
        width = max(
            _width(line) * (BOLD_WIDTH if cell.mark else 1)
            for cell, lines in zip(cells, texts)
            for line in lines
        )
        typeset = [_cell(*parts, alignment) for parts in zip(rows, cells, texts)]
        columns.append(Column(alignment, typeset, list(map(len, texts)), width))
    return columns


def _cell(row: Row, cell: Cell, lines: Lines, alignment: str) -> str:
    style = r"\textbf{%s}" if cell.mark else r"\textit{%s}" if row.published else "%s"
    first, *rest = (style % _escaped(line) if line else "" for line in lines)
    text = r"\\".join([first + (rf"\rlap{{$^{{{cell.mark}}}$}}" if cell.mark else ""), *rest])
    return rf"\begin{{tabular}}[t]{{@{{}}{alignment}@{{}}}}{text}\end{{tabular}}" if rest else text


def _pages(table: Table, bands: list[list[Column]], room: float) -> Iterator[list[str]]:
    """The tabulars of each float, which has `room` for so many lines."""
    page: list[str] = []
    used = 0.0
    for band in bands:
        header, *heights = map(max, zip(*(column.heights for column in band)))
        rows: list[int] = []
        used += header + 2
        for row, height in enumerate(heights, 1):
            if used + height > room and (rows or page):
                yield page + [_tabular(table, band, rows)] * bool(rows)
                page, rows, used = [], [], header + 2
            rows.append(row)
            used += height
        page.append(_tabular(table, band, rows))
    yield page


def _tabular(table: Table, band: list[Column], rows: list[int]) -> str:
    header, *body = (" & ".join(c.cells[row] for c in band) + r" \\" for row in [0, *rows])
    for place, row in enumerate(rows):
        if place and table.rows[row - 1].starts_group:
            body[place] = f"\\midrule\n{body[place]}"
    opening = rf"\begin{{tabular}}{{{''.join(column.alignment for column in band)}}}"
    lines = [opening, r"\toprule", header, r"\midrule", *body, r"\bottomrule", r"\end{tabular}"]
    return "\n".join(lines)


def _wrapped(text: str, limit: float) -> Lines:
    """Broken after spaces and punctuation, and anywhere in what is still too long."""
    lines = [""]
    for word in _BREAKS.split(" ".join(text.split())):
        for piece in [word] if _width(word.rstrip()) <= limit else word:
            if lines[-1] and _width((lines[-1] + piece).rstrip()) > limit:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _width(text: str) -> float:
    return sum(_WIDTHS.get(letter) or (1 if _ordinary(letter) else 5) for letter in text)


def _prose(text: str) -> str:
    """A long path or signature may be broken across lines."""
    return " ".join(r"\allowbreak{}".join(map(_escaped, _wrapped(w, 14))) for w in text.split())


def _ordinary(letter: str) -> str | None:
    """The letter as pdfLaTeX can set it without a package, if it can."""
    if letter in _ESCAPES or _KNOWN_TO_PDFTEX.match(letter):
        return _ESCAPES.get(letter, letter)
    parts = normalize("NFD", letter)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return None


def _escaped(text: str) -> str:
    """Other letters are left to LuaLaTeX and XeLaTeX; pdfLaTeX, which would stop, prints codes."""
    escaped = "".join(
        _ordinary(letter) or rf"\ifdefined\Umathcode {letter}\else U+{ord(letter):04X}\fi{{}}"
        for letter in " ".join(text.split())
    )
    return escaped.replace("--", "-{}-")
