"""Output that appears whole or not at all. We record what we wrote, and remove only that."""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from smt_morph.support.errors import InputError

STANDARD_STREAM = "-"
STANDARD_INPUT, STANDARD_OUTPUT, STANDARD_ERROR = range(3)
SCRATCH_PREFIX = ".unfinished-smt-morph-"
HEADER = "model.json"
"""A model's description, which is also the record of its files."""
RECORD = ".smt-morph.json"
"""The record of any other folder that we write."""


class Written(NamedTuple):
    kind: str
    files: frozenset[str]
    """Paths from the folder, the record's own among them."""


def written(folder: Path) -> Written | None:
    """What we wrote in `folder`, if it has a readable record."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        record = json.loads((folder / RECORD).read_bytes())
        return Written(record["kind"], frozenset([RECORD, *record["files"]]))
    files = {HEADER}

    def note_array(node: dict) -> dict:
        if node.keys() == {"array", "checksum"}:
            files.add(node["array"])
        return node

    with suppress(OSError, ValueError, KeyError, TypeError):
        header = json.loads((folder / HEADER).read_bytes(), object_hook=note_array)
        if header.keys() >= {"format_version", "checksum"}:
            value = header["value"]
            kind = value.get("kind", "value") if isinstance(value, dict) else "value"
            return Written(kind, frozenset(files))
    return None


def check_writable(path: Path) -> None:
    """Refuse an output that cannot be made, before the work that would fill it."""
    parent = next(folder for folder in path.absolute().parents if folder.exists())
    parent = path if _stays_in_place(path) else parent
    try:
        tempfile.TemporaryFile(dir=parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot write in {parent}: {error.strerror}") from None


def check_output(path: str | Path, inputs: Iterable[object] = ()) -> None:
    """Refuse a file that cannot be written, or that is an input ("-" too) or part of a model."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file to write")
    if path.is_file():
        _check_no_input(path, inputs)
        folder = path.resolve().parent
        if (held := written(folder)) and path.resolve().name in held.files:
            raise InputError(f"{path}: is part of {folder} ({held.kind}); choose another name")
    if stream_of(path) is None:
        check_writable(path)


def check_folder(
    folder: str | Path, kind: str | Callable[[str], bool], inputs: Iterable[object] = ()
) -> None:
    """Refuse a folder that cannot be written, is or holds an input, or holds anything but our
    earlier output of this `kind`, which is a name or a test of names."""
    folder = Path(folder)
    if folder.exists() and not folder.is_dir() or str(folder) == STANDARD_STREAM:
        raise InputError(f"{folder}: is a file, but this output is a folder; choose another name")
    if folder.is_dir():
        _check_no_input(folder, inputs)
        held = written(folder)
        if held and not (kind(held.kind) if callable(kind) else kind == held.kind):
            raise InputError(
                f"{folder}: holds another kind of model ({held.kind}); choose another name"
            )
        if name := next((n for n in _foreign(folder) if not n.startswith(SCRATCH_PREFIX)), None):
            raise InputError(
                f"{folder}: holds {name}, no part of a model or other recorded output; "
                "move that, or choose another name"
            )
    check_writable(folder)


@contextmanager
def writing(path: str | Path) -> Iterator[IO[str]]:
    """A UTF-8 file, compressed if its name says so, that appears whole or not at all.

    "-", an open descriptor such as /dev/stderr, a pipe or a device is written to as it is.
    """
    from xopen import xopen

    stream = stream_of(Path(path))
    try:
        if stream == STANDARD_OUTPUT:
            yield sys.stdout
            sys.stdout.flush()
        elif stream is not None:
            owned = isinstance(stream, Path)
            with open(stream, "w", 1, "utf-8", newline="\n", closefd=owned) as file:
                yield file
        else:
            with (
                replacing(path) as draft,
                xopen(draft, "wt", threads=0, encoding="utf-8", newline="\n") as file,
            ):
                yield file
    except UnicodeEncodeError as error:
        raise InputError.unencodable(error) from None


@contextmanager
def replacing(path: str | Path, kind: str = "folder") -> Iterator[Path]:
    """A scratch path of the same name, for a file or a folder. On success it becomes `path`.

    A folder gets a record of its `kind` and files, unless it is a model. Of an earlier folder, only
    what its record lists goes.
    """
    path = Path(path)
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    home = path if _stays_in_place(path) else path.parent
    with tempfile.TemporaryDirectory(prefix=SCRATCH_PREFIX, dir=home) as scratch:
        draft, old = Path(scratch, path.name), Path(scratch, f"{path.name}.old")
        yield draft
        if draft.is_dir() and not (draft / HEADER).exists():
            files = [str(file.relative_to(draft)) for file in draft.rglob("*") if not file.is_dir()]
            (draft / RECORD).write_text(json.dumps({"kind": kind, "files": sorted(files)}))
        if not path.is_dir():
            os.replace(draft, path)
        elif not draft.is_dir():
            raise InputError(f"{path}: is a folder; name a file to write")
        elif home == path or any(_foreign(path)):
            _rename_all(_moves_within(path, draft, old))
        else:
            _rename_all([(path, old), (draft, path)])


def remove_written(folder: Path) -> None:
    """Remove what the record of `folder` lists, and the folders that this leaves empty."""
    for name in _own_files(folder):
        (folder / name).unlink()
        for parent in Path(name).parents:
            with suppress(OSError):
                (folder / parent).rmdir()


def _own_files(folder: Path) -> list[str]:
    """The recorded files that are there, the record last."""
    held = written(folder)
    found = (str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file())
    return sorted(held.files.intersection(found) if held else (), key=(HEADER, RECORD).__contains__)


def _foreign(folder: Path) -> Iterator[str]:
    """All that we did not write in `folder`, at any depth."""
    own = _own_files(folder)
    ours = {*own, *(str(parent) for name in own for parent in Path(name).parents)}
    pending = [folder]
    while pending:
        for entry in sorted(pending.pop().iterdir()):
            if (name := str(entry.relative_to(folder))) not in ours:
                yield name
            elif entry.is_dir():
                pending.append(entry)


def _moves_within(folder: Path, draft: Path, old: Path) -> list[tuple[Path, Path]]:
    """The renamings that exchange our files in `folder` for the draft's, and touch no others."""
    earlier, new = _own_files(folder), _own_files(draft)[::-1]
    for name in new:
        if name not in earlier and os.path.lexists(folder / name):
            raise InputError(f"{folder}: holds {name}, which we have no record of; move that")
    # A record goes last and comes first, so that every file is accounted for at each moment.
    return [(folder / n, old / n) for n in earlier] + [(draft / n, folder / n) for n in new]


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    """Make all the moves or, after an error or an interrupt, none."""
    begun = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise


def _stays_in_place(path: Path) -> bool:
    """The shell's folder and a mount point cannot give way to another folder."""
    return path.is_dir() and (path.samefile(".") or path.resolve().is_mount())


def stream_of(path: Path) -> int | Path | None:
    """The open descriptor, pipe or device that `path` names, or None for a file or a folder."""
    if str(path) == STANDARD_STREAM:
        return STANDARD_OUTPUT
    if number := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", str(path)):
        return int(number[1])
    for descriptor in (STANDARD_OUTPUT, STANDARD_ERROR):
        if _same_file(path, descriptor):
            return descriptor
    return path if path.exists() and not (path.is_file() or path.is_dir()) else None


def _check_no_input(output: Path, inputs: Iterable[object]) -> None:
    for given in inputs:
        if not isinstance(given, str | os.PathLike):
            continue
        if str(given) == STANDARD_STREAM:
            name, hit = "standard input", _same_file(output, STANDARD_INPUT)
        else:
            name, path = f"the input {given}", Path(given).resolve()
            hit = _same_file(output, path) or (path.exists() and _same_file(output, path.parent))
        if hit:
            raise InputError(f"{output}: would replace {name}; choose another name")


def _same_file(path: Path, other: Path | int) -> bool:
    try:
        return os.path.samestat(path.stat(), os.stat(other))
    except OSError:
        return False
