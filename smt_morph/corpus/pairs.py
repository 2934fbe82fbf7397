"""Sentence pairs as users have them: two files, a table, a translation memory, or lists."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal

from smt_morph.corpus.cells import TableRow, split_rows, tidy_rows
from smt_morph.corpus.columns import Columns, find_columns
from smt_morph.corpus.labels import coded_language, language_label
from smt_morph.corpus.lines import (
    FileError,
    Lines,
    check_has_text,
    check_parallel,
    display_name,
    is_path,
    read_lines,
)
from smt_morph.corpus.tmx import read_tmx

UNKNOWN = ("", "")
_Kind = Literal["sentences", "dictionary", "glossary"]
_PACKED = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".numbers")
_LANGUAGE_PAIR = re.compile(r"(?:^|[._])([a-z]{2,3})-([a-z]{2,3})(?:[._]|$)")
_ALTERNATIVES = re.compile(r"\s*[;|]\s*|\s+/\s+")
_SYNONYMS = re.compile(r"[^\s,.!?]+(?: [^\s,.!?]+)?(?:, [^\s,.!?]+(?: [^\s,.!?]+)?)+")


@dataclass(frozen=True, repr=False)
class Pairs:
    """Ordinary text, pair by pair. A side may be empty."""

    source: list[str]
    target: list[str]
    origins: list[str]
    lines: list[int]
    """Where each pair stands in its file."""
    name: str
    languages: tuple[str, str] = UNKNOWN

    @classmethod
    def concatenate(cls, parts: Sequence["Pairs"]) -> "Pairs":
        """The pairs of all parts, under the first one's name and languages."""
        columns: dict[str, Any] = {
            column: [item for part in parts for item in getattr(part, column)]
            for column in ("source", "target", "origins", "lines")
        }
        return replace(parts[0], **columns)

    def __len__(self) -> int:
        return len(self.source)

    def __repr__(self) -> str:
        return f"<Pairs: {len(self):,} from {self.name}>"

    def reversed(self) -> "Pairs":
        languages = self.languages[1], self.languages[0]
        return replace(self, source=self.target, target=self.source, languages=languages)

    def select(self, rows: Iterable[int]) -> "Pairs":
        chosen = list(rows)
        columns: list[list[Any]] = [self.source, self.target, self.origins, self.lines]
        source, target, origins, lines = ([column[row] for row in chosen] for column in columns)
        return Pairs(source, target, origins, lines, self.name, self.languages)

    def by_origin(self) -> dict[str, "Pairs"]:
        rows: dict[str, list[int]] = {}
        for row, origin in enumerate(self.origins):
            rows.setdefault(origin, []).append(row)
        return {origin: self.select(chosen) for origin, chosen in rows.items()}


PairSource = str | Path | Pairs | tuple[Lines, Lines] | Iterable[Sequence[str]] | Mapping[str, str]
"""A table or TMX file, a source and a target text, rows of two or three cells, or a dictionary."""


def is_pair_file(path: str | Path) -> bool:
    """Whether the name is that of a file with both languages in it."""
    return _unpacked(path).suffix.lower() in (".tsv", ".csv", ".tmx", *_WORKBOOKS)


def read_pairs(
    given: PairSource, languages: tuple[str, str] = UNKNOWN, encoding: str | None = None
) -> Pairs:
    """All the pairs of `given`. `languages` choose among a header's columns, or those of a TMX."""
    return _read(given, languages, encoding, "sentences")


def read_glossary(
    given: PairSource, languages: tuple[str, str] = UNKNOWN, encoding: str | None = None
) -> Pairs:
    """Terms and their translations, as they are written."""
    pairs = _read(given, languages, encoding, "glossary")
    for term, translation, line in zip(pairs.source, pairs.target, pairs.lines):
        if not (term and translation):
            lack = "translation" if term else "term"
            raise FileError(pairs.name, f"'{term or translation}' has no {lack}", line)
    return pairs


def read_dictionary(
    given: PairSource, languages: tuple[str, str] = UNKNOWN, encoding: str | None = None
) -> Pairs:
    """A pair for each word and each of its translations. A line may be just `word word`."""
    pairs = _read(given, languages, encoding, "dictionary")
    entries = [
        (row, *entry)
        for row, cells in enumerate(zip(pairs.source, pairs.target))
        for entry in product(*map(_alternatives, cells))
    ]
    rows, source, target = map(list, zip(*entries))
    return replace(pairs.select(rows), source=source, target=target)


def _alternatives(cell: str) -> list[str]:
    senses = filter(None, _ALTERNATIVES.split(cell))
    words = (sense.split(", ") if _SYNONYMS.fullmatch(sense) else [sense] for sense in senses)
    return [word for group in words for word in group] or [cell]


def _read(given: Any, languages: tuple[str, str], encoding: str | None, kind: _Kind) -> Pairs:
    if isinstance(given, Pairs):
        return given
    if is_one_table_twice(given):
        given = given[0]
    if is_path(given):
        pairs = _read_file(given, languages, encoding, kind)
    elif not isinstance(given, Iterable):
        raise FileError("the given pairs", f"should be a path or a list, not {given!r:.40}")
    else:
        items = list(given.items() if isinstance(given, Mapping) else given)
        texts = isinstance(given, tuple) and not all(isinstance(item, tuple) for item in items)
        two_sides = len(items) == 2 and (texts or any(map(is_path, items)))
        pairs = _read_sides(items[0], items[1], encoding) if two_sides else _read_listed(items)
    asked = (language_label(a) or found for a, found in zip(languages, pairs.languages))
    return replace(pairs, languages=(next(asked), next(asked)))


def is_one_table_twice(given: Any) -> bool:
    """An option that takes a source and a target file gets a table so."""
    paths = isinstance(given, tuple | list) and len(given) == 2 and all(map(is_path, given))
    return paths and given[0] == given[1] and is_pair_file(given[0])


def _read_sides(source: Lines, target: Lines, encoding: str | None) -> Pairs:
    names = display_name(source, "the source"), display_name(target, "the target")
    sides = [list(read_lines(text, encoding, name)) for text, name in zip((source, target), names)]
    for name, lines in zip(names, sides):
        check_has_text(name, any(map(str.strip, lines)))
    check_parallel(*zip(names, sides))
    origin, size = _stem(source) if is_path(source) else "text", len(sides[0])
    return Pairs(sides[0], sides[1], [origin] * size, list(range(1, size + 1)), names[0])


def _read_listed(items: list[Any]) -> Pairs:
    name, rows = "the given pairs", []
    for line, item in enumerate(items, 1):
        cells = list(item) if isinstance(item, Iterable) and not is_path(item) else []
        if len(cells) not in (2, 3) or not all(isinstance(cell, str) for cell in cells):
            cause = "should be (source, target) or (origin, source, target), as strings"
            raise FileError(name, f"{cause}, not {item!r:.60}", line)
        try:
            cells = list(read_lines(cell.replace("\n", " ") for cell in cells))
        except FileError as error:
            raise FileError(name, error.cause, line) from None
        rows.append(TableRow(line, ["", *cells][-3:]))
    return _from_rows(tidy_rows(rows), Columns(1, 2, 0, 3), name, "text")


def _read_file(
    path: str | Path, languages: tuple[str, str], encoding: str | None, kind: _Kind
) -> Pairs:
    name, suffix = display_name(path), _unpacked(path).suffix.lower()
    if suffix in _WORKBOOKS:
        raise FileError(name, "is a workbook; save its sheet as 'CSV UTF-8', and give that file")
    if suffix in (".tmx", ".xml"):
        rows, found = read_tmx(path, languages)
        return _from_rows(rows, Columns(0, 1, None, 2, found), name, _stem(path))
    lines = list(read_lines(path, encoding))
    spaced = kind == "dictionary" and suffix != ".csv"
    if spaced and all(len(line.split()) in (0, 2) for line in lines):
        lines = [line if "\t" in line else "\t".join(line.split()) for line in lines]
    only_tabs = suffix != ".csv" and (suffix != ".tsv" or any("\t" in line for line in lines))
    rows = split_rows(lines, name, only_tabs=only_tabs)
    check_has_text(path, bool(rows))
    columns, body = find_columns(rows, languages, name)
    if kind == "glossary" and columns.origin is not None and len(body) == len(rows):
        raise FileError(name, "has 3 columns, not a term and its translation", rows[0].line)
    named = _LANGUAGE_PAIR.search(_unpacked(path).stem)
    if columns.languages == UNKNOWN and named and all(map(coded_language, named.groups())):
        columns = columns._replace(languages=(named[1], named[2]))
    return _from_rows(body, columns, name, _stem(path))


def _from_rows(rows: list[TableRow], columns: Columns, name: str, origin: str) -> Pairs:
    source, target, origins = [], [], []
    for line, cells in rows:
        if len(cells) <= max(columns.source, columns.target) or any(cells[columns.width :]):
            count = f"{len(cells)} cell{'s' * (len(cells) > 1)}, not {columns.width}"
            hint = "; put quotes around a cell that holds the delimiter"
            raise FileError(name, f"has {count}{hint * (len(cells) > columns.width)}", line)
        source.append(cells[columns.source])
        target.append(cells[columns.target])
        place = len(cells) if columns.origin is None else columns.origin
        origins.append("".join(cells[place : place + 1]) or origin)
    if not any(map(all, zip(source, target))):
        raise FileError(name, "has no sentence pair")
    return Pairs(source, target, origins, [row.line for row in rows], name, columns.languages)


def _unpacked(path: str | Path) -> Path:
    return Path(_PACKED.sub("", str(path)))


def _stem(path: str | Path) -> str:
    return _unpacked(path).stem or "text"
