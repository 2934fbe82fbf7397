"""The result store: a folder for each stage's key, which appears whole or not at all."""

import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.files import remove_written, replacing
from smt_morph.workflow.locks import lock_file
from smt_morph.workflow.versions import class_modules, code_version, text_digest

RECORD = "stage.json"
VALUE = "value"
PRIVATE = ".smt-morph"
"""Locks, drafts and users. The rest of a store's folder may hold other people's files."""
BYTES_TO_REMEMBER = 8 << 20
"""Beside work on results this small, opening them for every round of tuning would show."""
LARGE_RESULTS_IN_USE = 4
"""Kept open until their last stage: a model decodes a seventh faster from its second round on."""


class StoreError(InputError):
    """A fault that no stage can get past, such as a full disk. It ends the run."""


class DamagedStage(Exception):
    """A stored result cannot be read back. The argument is its key."""


@dataclass(frozen=True)
class Cost:
    key: str
    label: str
    step: str
    """The name of the stage's function."""
    seconds: float
    threads: int


@dataclass(frozen=True)
class Entry(Cost):
    """What is known of a stored result without loading it."""

    identity: str
    size: int
    memory: int
    """What a stage that works on it may need, in bytes."""
    stamp: str


def identity(value: object, content: str) -> str:
    """What later stages' keys hold of a value: its content's hash, and its classes' code."""
    return text_digest(content, *map(code_version, sorted(class_modules(value))))


@dataclass(frozen=True)
class Store:
    folder: Path
    working_memory: Callable[[object], int] = sys.getsizeof
    """The bytes, beyond its own size, that a stage may need to work on a value."""

    @property
    def drafts(self) -> Path:
        return self.folder / PRIVATE / "drafts"

    def find(self, key: str) -> Entry | None:
        """The stage, if it is whole. Its content is checked only if its files were touched."""
        home = self.folder / key
        if not home.exists():
            return None
        try:
            entry = Entry(**json.loads((home / RECORD).read_bytes()))
            stamp = _stamp(home / VALUE)
            if stamp == entry.stamp:
                return entry
            self._read(entry)
        except (FileNotFoundError, ValueError, TypeError, DamagedStage):
            self.discard(key)
            return None
        entry = replace(entry, stamp=stamp)
        with replacing(home / RECORD) as draft:
            draft.write_text(json.dumps(asdict(entry)))
        return entry

    def path(self, entry: Entry) -> Path:
        return self.folder / entry.key / VALUE

    def load(self, entry: Entry, wanted_again: bool = False) -> Any:
        """The stage's result, which may be shared with other callers."""
        if entry.size < BYTES_TO_REMEMBER:
            return _load_recent(self, entry)
        with _in_use_lock:
            value = _in_use.pop(entry, None)
        value = self._read(entry) if value is None else value
        if wanted_again:
            with _in_use_lock:
                _in_use[entry] = value
                if len(_in_use) > LARGE_RESULTS_IN_USE:
                    del _in_use[next(iter(_in_use))]
        return value

    def _read(self, entry: Entry) -> Any:
        try:
            return storage.load(self.path(entry))
        except InputError:
            raise DamagedStage(entry.key) from None

    def build(self, cost: Cost, compute: Callable[[], object]) -> Entry:
        """Store what `compute` gives, unless someone who shares the store gets there first."""
        lock = self.drafts / f"{cost.key}.lock"
        with lock_file(lock):
            if not (entry := self.find(cost.key)):
                started = time.perf_counter()
                entry = self._save(compute(), cost, started)
        # Whoever takes this lock next, by the old file or a new one, finds the stage made.
        lock.unlink(missing_ok=True)
        return entry

    def export(self, entry: Entry, destination: Path) -> None:
        """Make `destination` a model folder with the stage's result, sharing its files."""
        if not (destination.is_dir() and _stamp(destination) == entry.stamp):
            with replacing(destination) as draft:
                shutil.copytree(self.path(entry), draft, copy_function=_share)

    def discard(self, key: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.folder / key)

    def remove(self, key: str) -> None:
        """Remove a sound stage's own files, and leave any others."""
        remove_written(self.folder / key / VALUE)
        (self.folder / key / RECORD).unlink()
        with suppress(OSError):
            (self.folder / key).rmdir()

    def stages(self) -> list[Path]:
        """The folders whose record says that they are stages."""
        found = []
        for record in sorted(self.folder.glob(f"*/{RECORD}")):
            with suppress(OSError, ValueError, KeyError, TypeError):
                if json.loads(record.read_bytes())["key"] == record.parent.name:
                    found.append(record.parent)
        return found

    def _save(self, value: object, cost: Cost, started: float) -> Entry:
        draft = self.drafts / cost.key
        shutil.rmtree(draft, ignore_errors=True)
        try:
            storage.save(value, draft / VALUE)
            content = json.loads((draft / VALUE / storage.HEADER).read_bytes())["checksum"]
            seconds = round(cost.seconds + time.perf_counter() - started, 4)
            size = sum(file.stat().st_size for file in os.scandir(draft / VALUE))
            entry = Entry(
                **asdict(replace(cost, seconds=seconds)),
                identity=identity(value, content),
                size=size,
                memory=size + self.working_memory(value),
                stamp=_stamp(draft / VALUE),
            )
            (draft / RECORD).write_text(json.dumps(asdict(entry)))
            draft.rename(self.folder / cost.key)
        except (OSError, InputError) as error:
            shutil.rmtree(draft, ignore_errors=True)
            cause = getattr(error, "strerror", None) or error
            raise StoreError(
                f"{self.folder}: cannot store '{cost.label}': {cause}; "
                "if the disk is full, make room and run the same command again"
            ) from None
        return entry


_load_recent = lru_cache(maxsize=32)(Store._read)
_in_use: dict[Entry, Any] = {}
_in_use_lock = Lock()


def close_results() -> None:
    """Let go of results that were kept for a stage which then proved to be stored, or failed."""
    with _in_use_lock:
        _in_use.clear()


def _stamp(folder: Path) -> str:
    """A hash of the files' names, sizes and times."""
    files = sorted((file.name, file.stat()) for file in os.scandir(folder))
    return text_digest(*(f"{name} {stat.st_size} {stat.st_mtime_ns}" for name, stat in files))


def _share(source: str, destination: str) -> None:
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy2(source, destination)
