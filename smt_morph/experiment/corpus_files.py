"""The files of a corpus folder, by what their names say of them."""

import re
from functools import cached_property
from pathlib import Path

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.pairs import is_pair_file
from smt_morph.support.errors import InputError

_PART = r"(?P<part>train|dev|gold|(?:test|extra|synthetic|dictionary|mono)[\w-]*)"
_PACKED = r"(\.(gz|bz2|xz))?"
_TEXT = re.compile(
    rf"{_PART}\.(?P<language>[A-Za-z][\w-]*?)(?P<reference>\.ref\w*)?(\.txt)?{_PACKED}"
)
_TABLE = re.compile(rf"{_PART}(\.(?P<language>\w+-\w+))?\.\w+{_PACKED}")


class CorpusFile:
    """A text such as `test.fi` or `test.fi.ref2`, or a table such as `extra.fi-sv.tsv`."""

    def __init__(self, path: Path, encoding: str, named: dict[str, str | None]) -> None:
        self.path, self.encoding, self.is_table = path, encoding, is_pair_file(path)
        self.part, self.language, self.reference = (
            named.get(key) or "" for key in ("part", "language", "reference")
        )

    @property
    def name(self) -> str:
        """The same however the file is compressed."""
        return f"{self.part}.{self.language or 'pairs'}{self.reference}"

    @cached_property
    def input(self) -> InputFile:
        return InputFile.of(self.path, self.encoding)


def find_files(place: Path, encoding: str) -> list[CorpusFile]:
    """Those of a folder, or a single table as training text. First references come first."""
    if place.is_file():
        return [CorpusFile(place, encoding, {"part": "train"})] if is_pair_file(place) else []
    found = []
    for path in sorted(place.iterdir()):
        named = (_TABLE if is_pair_file(path) else _TEXT).fullmatch(path.name)
        if named and not path.is_dir():
            found.append(CorpusFile(path, encoding, named.groupdict()))
    return sorted(found, key=lambda file: (file.part, len(file.reference), file.reference))


def only(files: list[CorpusFile]) -> CorpusFile:
    """The first of a text's references, or a table. Two forms of one file are refused."""
    first = files[0]
    for other in files[1:]:
        if other.reference == first.reference:
            names = f"{first.path.name} and {other.path.name}"
            raise InputError(f"{first.path.parent}: has both {names}; keep one")
    return first
