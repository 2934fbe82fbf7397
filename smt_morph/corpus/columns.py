"""Which columns of a table hold the source, the target and the origin."""

import re
from collections import Counter
from typing import NamedTuple

from smt_morph.corpus.cells import TableRow
from smt_morph.corpus.labels import (
    coded_language,
    language_label,
    named_language,
    same_language,
    unrelated_languages,
    words_of,
)
from smt_morph.corpus.lines import FileError

_ROLE_WORDS = {
    "source": "source src original term word headword",
    "target": "target tgt trg translation translated reference gloss meaning definition",
    "origin": "origin corpus dataset domain provenance",
    "aside": "id index number row line note notes comment comments date pos score status",
    "text": "text sentence segment language lang",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
_NUMBERING = re.compile(r"[^\W\d]{0,8}[-_#]?\d[\d.:/-]*")
_LONGEST_HEADING = 4
_ROWS_ABOVE_HEADER = 10
_ROWS_TO_TELL_LABELS = 8


class Columns(NamedTuple):
    source: int
    target: int
    origin: int | None
    width: int
    languages: tuple[str, str] = ("", "")


class Heading(NamedTuple):
    text: str
    role: str
    language: str

    @classmethod
    def of(cls, text: str) -> "Heading":
        """From a cell such as `target`, `Spanish` or `text_es`."""
        words = words_of(text)
        roles = [_ROLES[word.lower()] for word in words if word.lower() in _ROLES]
        others = [word for word in words if word.lower() not in _ROLES]
        language = coded_language(text) or named_language(text) if not roles else ""
        if roles and others:
            language = coded_language(others[0]) or named_language(others[0])
        roles = [role for role in roles if role != "text"]
        return cls(text, roles[-1] if roles else "" if others else "text", language)

    def names(self, language: str) -> bool:
        return same_language(self.text, language) or same_language(self.language, language)


def find_columns(
    rows: list[TableRow], languages: tuple[str, str], name: str
) -> tuple[Columns, list[TableRow]]:
    """The columns, and the rows without the header and any title above it."""
    titles = 0
    while titles < min(len(rows) - 1, _ROWS_ABOVE_HEADER) and _filled(rows[titles]) < 2:
        titles += 1
    header = rows[titles]
    if _is_header(header, languages):
        body = [row for row in rows[titles + 1 :] if row.cells != header.cells]
        return _by_header(header, body, languages, name), body
    return _by_content(rows, name), rows


def _filled(row: TableRow) -> int:
    return sum(map(bool, row.cells))


def _is_header(row: TableRow, languages: tuple[str, str]) -> bool:
    """Short words are often codes or names of some language, so it takes a name that is well known
    or asked for, or two headings that we know."""
    cells = [cell for cell in row.cells if cell]
    if len(cells) < 2 or any(
        len(words_of(cell)) > _LONGEST_HEADING or re.search(r"[!?¿¡]|\w{4}\.$", cell)
        for cell in cells
    ):
        return False
    headings = list(map(Heading.of, cells))
    if len({heading.language or heading.text.lower() for heading in headings}) == 1:
        return False  # "Spanish" and "español"
    known = 0
    for heading in headings:
        asked = any(map(heading.names, languages))
        if named_language(heading.text) and (asked or len(heading.language) == 2):
            return len(words_of(heading.text)) <= 2
        known += asked or bool(heading.role or coded_language(heading.text) or heading.language)
    coded = [heading.language for heading in headings if not heading.role]
    plausible = len(coded) < len(headings) or any(len(code) == 2 for code in coded)
    asked_for = all(any(heading.names(code) for heading in headings) for code in languages)
    return asked_for or (known >= 2 and plausible)


def _by_header(
    header: TableRow, body: list[TableRow], languages: tuple[str, str], name: str
) -> Columns:
    headings = {place: Heading.of(cell) for place, cell in enumerate(header.cells) if cell}
    listed = ", ".join(heading.text for heading in headings.values())
    free = dict(headings)

    def take(places: list[int]) -> int | None:
        if len(places) > 1:
            twins = " and ".join(f"'{headings[place].text}'" for place in places)
            raise FileError(name, f"cannot choose between the columns {twins}", header.line)
        return (places[0], free.pop(places[0]))[0] if places else None

    def having(*roles: str) -> list[int]:
        return [place for place, heading in free.items() if heading.role in roles]

    def naming(language: str) -> list[int]:
        exact = [p for p, heading in free.items() if heading.text.lower() == language.lower()]
        return exact or [place for place, heading in free.items() if heading.names(language)]

    sides = [take(naming(language)) for language in languages]
    # Beside two languages, "source" says where a pair comes from.
    by_language = sum(bool(headings[place].language) for place in having("", "text"))
    if by_language < sides.count(None) or having("target"):
        roles = zip(sides, ("source", "target"))
        sides = [take(having(role)[:1]) if side is None else side for side, role in roles]
    texts = [place for place in having("", "text") if _holds_text(body, place)]
    if len(texts) > sides.count(None):
        texts = [place for place in texts if not _holds_labels(body, place)]
    if None in sides and len(texts) != sides.count(None):
        cause = (
            f"cannot tell which two of its columns ({listed}) to use; name them with --languages"
        )
        raise FileError(name, cause, header.line)
    source, target = (texts.pop(0) if side is None else side for side in sides)
    found = []
    for place, language in zip((source, target), languages):
        heading = headings[place]
        if unrelated_languages(heading.language, language):
            raise FileError(name, f"has no column for {language}, only {listed}", header.line)
        found.append(heading.language or ("" if heading.role else language_label(heading.text)))
    origin = next(iter(having("origin") + having("source")), None)
    return Columns(source, target, origin, len(header.cells), (found[0], found[1]))


def _by_content(rows: list[TableRow], name: str) -> Columns:
    """Without a header a row is source and target, or origin, source and target."""
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    used = [p for p in range(width) if 2 * len(_cells(rows, p)) >= len(rows)]
    if len(used) < 2:
        used = [place for place in range(width) if _cells(rows, place)]
    if len(used) > 2:
        used = [p for p in used if p in used[-2:] or _holds_text(rows, p) or _holds_labels(rows, p)]
    if len(used) < 2:
        cause = "has one column, but a row is a source and a target, parted by a tab or, in a .csv"
        raise FileError(name, f"{cause} file, by a comma or semicolon", rows[0].line)
    labels = [_holds_labels(rows, place) for place in used]
    few = len(rows) < _ROWS_TO_TELL_LABELS
    if len(used) > 3 or (len(used) == 3 and not (labels[0] or (few and not labels[2]))):
        raise FileError(
            name,
            f"has {len(used)} columns that are not origin, source and target; put a header first "
            "that calls two of them source and target, or by their languages",
            rows[0].line,
        )
    return Columns(used[-2], used[-1], used[0] if len(used) == 3 else None, used[-1] + 1)


def _cells(rows: list[TableRow], place: int) -> list[str]:
    return [row.cells[place] for row in rows if place < len(row.cells) and row.cells[place]]


def _holds_text(rows: list[TableRow], place: int) -> bool:
    return not all(map(_NUMBERING.fullmatch, _cells(rows, place)))


def _holds_labels(rows: list[TableRow], place: int) -> bool:
    cells = _cells(rows, place)
    return 2 * len(set(cells)) <= len(cells)
