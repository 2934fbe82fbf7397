"""The record of the files that a run wrote. It replaces and removes only those."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import xxhash

from smt_morph.corpus.inputs import file_checksum
from smt_morph.support.errors import InputError
from smt_morph.support.files import HEADER, remove_written, replacing
from smt_morph.workflow.store import Entry, Store

LEDGER = "written.jsonl"


class Ledger:
    """Each version of a file is noted before it is written, so a killed run leaves none out."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._checksums: dict[str, set[str]] = defaultdict(set)
        with suppress(FileNotFoundError):
            for line in (folder / LEDGER).read_bytes().splitlines():
                with suppress(ValueError):  # a full disk cuts a line short
                    name, checksum = json.loads(line)
                    self._checksums[name].add(checksum)

    def name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def checksum(self, path: Path) -> str | None:
        """Of a file, or of a model's header, which lists the model's other files."""
        file = path / HEADER if path.is_dir() else path
        return file_checksum(file) if file.is_file() else None

    def checksums(self, paths: Iterable[Path]) -> dict[str, str]:
        return {self.name(path): found for path in paths if (found := self.checksum(path))}

    def is_foreign(self, path: Path) -> bool:
        checksum = self.checksum(path)
        return checksum is not None and checksum not in self._checksums[self.name(path)]

    def check(self, paths: Iterable[Path]) -> None:
        for path in filter(self.is_foreign, paths):
            raise InputError(
                f"{path}: is not as the run wrote it, and would be replaced; move or delete it"
            )

    def note(self, path: Path, checksum: str | None) -> None:
        if checksum and checksum not in self._checksums[name := self.name(path)]:
            self._checksums[name].add(checksum)
            try:
                with (self.folder / LEDGER).open("a") as ledger:
                    ledger.write(f"\n{json.dumps([name, checksum])}")
            except OSError as error:
                raise OSError(error.errno, error.strerror, str(self.folder / LEDGER)) from None

    def write(self, path: Path, text: str) -> None:
        self.check([path])
        self.note(path, xxhash.xxh3_128_hexdigest(text.encode()))
        write_if_changed(path, text)

    def export(self, path: Path, store: Store, entry: Entry) -> None:
        self.check([path])
        self.note(path, self.checksum(store.path(entry)))
        store.export(entry, path)

    def remove(self, path: Path) -> None:
        if not self.is_foreign(path):
            remove_written(path) if path.is_dir() else path.unlink(missing_ok=True)
            with suppress(OSError):  # something else is still there
                os.removedirs(path.parent)


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, by which the report is known to be up to date."""
    content = text.encode()
    if not (path.is_file() and path.read_bytes() == content):
        try:
            with replacing(path) as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
