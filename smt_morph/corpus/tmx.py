"""Translation memories in TMX 1.1 to 1.4."""

from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import normalize
from xml.parsers import expat

from smt_morph.corpus.cells import TableRow, tidy_rows
from smt_morph.corpus.labels import language_label, same_language
from smt_morph.corpus.lines import FileError, display_name, open_bytes
from smt_morph.support.progress import log

_NATIVE_CODES = {"bpt", "ept", "it", "ph", "ut"}
"""Elements that hold the markup of the original document, and no text."""


@dataclass
class _Memory:
    """What the parser has met so far."""

    parser: expat.XMLParserType
    source_tag: str = ""
    units: list[tuple[int, dict[str, list[str]]]] = field(default_factory=list)
    """Each unit's line, and the pieces of its text by language tag."""
    pieces: list[str] = field(default_factory=list)
    inside: list[str] = field(default_factory=list)

    def start(self, element: str, attributes: dict[str, str]) -> None:
        self.inside.append(element := element.rpartition(":")[2])
        if element == "header":
            self.source_tag = attributes.get("srclang", "").lower().replace("_", "-")
        elif element == "tu":
            self.units.append((self.parser.CurrentLineNumber, {}))
        elif element == "tuv" and self.units:
            tag = attributes.get("xml:lang") or attributes.get("lang", "")
            self.pieces = []
            self.units[-1][1].setdefault(tag.lower().replace("_", "-"), self.pieces)

    def end(self, _: str) -> None:
        self.inside.pop()

    def text(self, piece: str) -> None:
        if "seg" in self.inside and _NATIVE_CODES.isdisjoint(self.inside):
            self.pieces.append(piece)


def read_tmx(
    path: str | Path, languages: tuple[str, str]
) -> tuple[list[TableRow], tuple[str, str]]:
    """A row of source and target for each unit that has both, and their languages."""
    name = display_name(path)
    memory = _parse(path, name)
    tags = list(dict.fromkeys(tag for _, unit in memory.units for tag in unit))
    sides = _choose(tags, memory.source_tag, languages, name)
    rows = []
    for line, unit in memory.units:
        texts = [next((unit[tag] for tag in side if tag in unit), None) for side in sides]
        if None not in texts:
            rows.append(TableRow(line, [normalize("NFC", "".join(text or ())) for text in texts]))
    found = _language(sides[0][0]), _language(sides[1][0])
    if lacking := len(memory.units) - len(rows):
        log.info("%s: left out %d units that lack %s or %s", name, lacking, *found)
    return tidy_rows(rows), found


def _parse(path: str | Path, name: str) -> _Memory:
    parser = expat.ParserCreate()
    memory = _Memory(parser)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = memory.start, memory.end
    parser.CharacterDataHandler = memory.text
    with open_bytes(path, name) as stream:
        try:
            parser.ParseFile(stream)
        except expat.ExpatError as error:
            cause = f"not well-formed XML: {expat.ErrorString(error.code)}"
            raise FileError(name, cause, error.lineno) from None
        except (ValueError, LookupError):
            raise FileError(name, "its encoding cannot be read; save it as UTF-8", 1) from None
    if not memory.units:
        raise FileError(name, "has no translation units (<tu>); is it a TMX file?")
    return memory


def _language(tag: str) -> str:
    return language_label(tag.partition("-")[0])


def _choose(
    tags: list[str], source_tag: str, languages: tuple[str, str], name: str
) -> list[list[str]]:
    """For each side, the tags that count as its language: `es` takes `es-MX` and `es-ES`."""

    def matching(language: str) -> list[str]:
        if "-" in language and language.lower() in tags:
            return [language.lower()]
        return [tag for tag in tags if same_language(_language(tag), _language(language))]

    for language in filter(None, languages):
        if not matching(language):
            raise FileError(name, f"has no text in {language}, only in {', '.join(tags)}")
    sides = [matching(language) if language else [] for language in languages]
    groups = [[tag] for tag in tags] if len(tags) == 2 else [matching(_language(t)) for t in tags]
    rest = [g for n, g in enumerate(groups) if g and g not in groups[:n]]
    rest = [group for group in rest if group[0] not in sides[0] + sides[1]]
    rest.sort(key=lambda group: not any(source_tag in (tag, _language(tag)) for tag in group))
    if [] in sides and len(rest) != sides.count([]):
        raise FileError(name, f"has text in {', '.join(tags)}; name two with --languages")
    return [side or rest.pop(0) for side in sides]
