"""Finding Europarl's files in a folder or an archive. They are known by their names."""

import os
import re
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from gzip import BadGzipFile
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from typing import IO, Literal, NamedTuple

from smt_morph.corpus.lines import open_bytes
from smt_morph.support.errors import InputError
from smt_morph.support.progress import task

Kind = Literal["release", "sample", "pairs"]
KIND_NAMES = {
    "release": "the source release",
    "sample": "NLTK's sample",
    "pairs": "aligned pair files",
}

_SITTING = r"(?P<name>ep-(?P<day>\d\d-\d\d-\d\d)(?:-\d+)*)"
_LANGUAGE = r"(?!gz|xz)(?P<language>[a-z]{2})"
_NAMES: dict[Kind, str] = {
    "release": rf"{_LANGUAGE}/{_SITTING}\.txt",
    "sample": rf"{_SITTING}\.{_LANGUAGE}",
    "pairs": rf"[Ee]uroparl[-\w]*\.(?P<name>[a-z]{{2}}-[a-z]{{2}})\.{_LANGUAGE}",
}
_PATTERNS = {kind: re.compile(rf"(^|/){name}(\.gz|\.bz2|\.xz)?$") for kind, name in _NAMES.items()}
ARCHIVES = (".tgz", ".tar", ".tar.gz", ".tar.bz2", ".tar.xz", ".zip")
_TAR_END = bytes(2 * tarfile.BLOCKSIZE)
_DEEPEST_FOLDER = 3
_MEMBERS_TO_SNIFF = 100


class File(NamedTuple):
    kind: Kind
    language: str
    name: str
    """What its translations are called too: the sitting, or the language pair."""
    day: date | None
    path: Path
    label: str
    """What messages call it: its path, or its place in its archive."""


class Source(NamedTuple):
    kind: Kind
    files: list[File]
    archives: list[Path]


def find_europarl(path: Path) -> Source | None:
    """What of Europarl is at `path`, or None. Unpacked files are preferred to archives."""
    present = list(_walk(path)) if path.is_dir() else [path] if path.is_file() else []
    files = list(filter(None, map(_identify, present))) if path.is_dir() else []
    packed = {} if files else {archive: _sniff(archive) for archive in present}
    kinds = sorted({file.kind for file in files} | set(filter(None, packed.values())))
    if len(kinds) > 1:
        found = " and ".join(KIND_NAMES[kind] for kind in kinds)
        raise InputError(f"{path}: holds {found}; name the folder or the archive of one")
    return Source(kinds[0], files, [a for a in packed if packed[a]]) if kinds else None


def unpack(archive: Path, folder: Path, wanted: Callable[[File], bool]) -> list[File]:
    """All of Europarl's files in `archive`. The wanted ones are written into `folder`.

    Their paths are made of the letters and digits that identify them, so none leads outside it.
    """
    files = []
    with task(f"unpacking {archive.name}") as advance:
        for member, stream in _members(archive):
            if file := _identify(Path(member)):
                inside = Path(file.language, file.path.name)
                files.append(
                    file := file._replace(path=folder / inside, label=f"{archive / inside}")
                )
                if wanted(file):
                    file.path.parent.mkdir(parents=True, exist_ok=True)
                    with file.path.open("wb") as copy, _reading(archive):
                        shutil.copyfileobj(stream, copy)
                advance(1)
    return files


def is_whole(archive: Path) -> bool:
    """Whether the archive reads to its end: a zip's directory, or a tar's blocks of zeros."""
    try:
        if archive.suffix == ".zip":
            with _reading(archive), zipfile.ZipFile(archive) as zipped:
                return zipped.testzip() is None
        size, tail = 0, b""
        with task(f"checking {archive.name}"), open_bytes(archive, str(archive)) as stream:
            while block := stream.read(1 << 20):
                size, tail = size + len(block), (tail + block)[-len(_TAR_END) :]
        return tail == _TAR_END and size % tarfile.BLOCKSIZE == 0
    except InputError:
        return False


def _identify(path: Path) -> File | None:
    for kind, pattern in _PATTERNS.items():
        if match := pattern.search(path.as_posix()):
            with suppress(ValueError):  # no such date
                day = (
                    None if kind == "pairs" else datetime.strptime(match["day"], "%y-%m-%d").date()
                )
                return File(kind, match["language"], match["name"], day, path, str(path))
    return None


def _walk(root: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root, followlinks=True):
        deep = len(Path(folder).relative_to(root).parts) >= _DEEPEST_FOLDER
        subfolders[:] = [] if deep else sorted(n for n in subfolders if not n.startswith("."))
        yield from (Path(folder, name) for name in sorted(names))


def _sniff(path: Path) -> Kind | None:
    if not path.name.endswith(ARCHIVES):
        return None
    files = (_identify(Path(name)) for name, _ in islice(_members(path), _MEMBERS_TO_SNIFF))
    return next((file.kind for file in files if file), None)


def _members(archive: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The plain files of an archive, in one pass. Links and devices are passed over."""
    with _reading(archive):
        if archive.suffix == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                for name in zipped.namelist():
                    with zipped.open(name) as stream:
                        yield name, stream
            return
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content


@contextmanager
def _reading(archive: Path) -> Iterator[None]:
    try:
        yield
    except (tarfile.TarError, zipfile.BadZipFile, BadGzipFile, LZMAError, EOFError, zlib.error):
        raise InputError(
            f"{archive}: the archive is damaged or cut short; fetch it again"
        ) from None
