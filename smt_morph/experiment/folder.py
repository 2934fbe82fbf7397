"""Looking after a run folder: its lock, its status, and the stages that it keeps alive."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from smt_morph.experiment.ledger import LEDGER, write_if_changed
from smt_morph.experiment.records import REPORT, RESULTS, Record
from smt_morph.support.errors import InputError
from smt_morph.support.files import SCRATCH_PREFIX, check_writable
from smt_morph.workflow.locks import Busy, lock_file
from smt_morph.workflow.store import PRIVATE, Store
from smt_morph.workflow.versions import text_digest

STATUS = "status.json"
LOCK = ".lock"
DEFAULT_STORE = "stages"
USERS = "runs"
"""The store's links to the runs that use it."""
PUBLISHED = "results translations systems traces statistics test tables plots segmentations".split()
BYTES_WORTH_KEEPING = 20 << 20
"""Stages of a refused run that took long to make, such as a prepared Europarl."""
SECONDS_TO_WAIT_FOR_LOCK = 0.3
"""Longer than `status` holds it."""


class Status(Record):
    experiment: str
    store: str
    """From the run folder."""
    complete: bool = False
    """Whether the last command got to its end."""
    stages: int = 0
    finished_stages: int = 0
    running: list[str] = []
    finished: list[str] = []
    waiting: list[str] = []
    failed: dict[str, str] = {}
    """The last three are of the last command's goals."""
    uses: dict[str, list[str]] = Field(default={}, repr=False)
    """The keys of the stages of each goal that the folder holds."""


class Cleaned(NamedTuple):
    stages: int
    bytes: int


def check_run_folder(folder: Path) -> None:
    """Refuse a place where a run could not be written, or would replace other people's files."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file, but a run is a folder; choose another --out")
    check_writable(folder / RESULTS)
    if not (read_status(folder) or (folder / LEDGER).exists()):
        for name in (RESULTS, REPORT, STATUS, "checkpoints", *PUBLISHED):
            if (folder / name).exists():
                raise InputError(f"{folder}: holds {name} but is not a run; choose another --out")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Sole use of a run folder. If that does not become a run, nothing makes it look like one."""
    made = [path for path in (folder, *folder.parents) if not path.exists()]
    store = folder / DEFAULT_STORE
    new_store = not store.exists()
    with lock_file(folder / LOCK, SECONDS_TO_WAIT_FOR_LOCK):
        try:
            yield
        except InputError:
            if not (folder / STATUS).exists():
                if new_store and _bytes_freed([store]) < BYTES_WORTH_KEEPING:
                    shutil.rmtree(store, ignore_errors=True)
                (folder / LOCK).unlink()
                with suppress(OSError):
                    for path in made:
                        path.rmdir()
            raise


def is_running(folder: Path) -> bool:
    try:
        if (folder / LOCK).exists():
            with lock_file(folder / LOCK, 0):
                pass
    except Busy:
        return True
    return False


def read_status(folder: Path) -> Status | None:
    try:
        return Status.model_validate_json((folder / STATUS).read_bytes())
    except (OSError, ValueError):
        return None


def status_of(folder: Path) -> Status:
    if status := read_status(folder):
        return status
    if is_running(folder):
        return Status(experiment=folder.name, store=DEFAULT_STORE, running=["checking the data"])
    raise InputError(f"{folder}: not a run: it has no readable {STATUS}")


def join_store(folder: Path, store: Store) -> None:
    """Tell the store that the run in `folder` uses it, so that `clean` spares the run's stages."""
    way = os.path.relpath(folder.resolve(), store.folder)
    write_if_changed(store.folder / PRIVATE / USERS / text_digest(way), way)


def remove_scratch(folder: Path) -> None:
    """Remove the half-written files of a command that was killed."""
    places = [f"{name}/{'*/' * depth}" for name in PUBLISHED for depth in range(4)]
    for place in ("", *places):
        for scratch in folder.glob(f"{place}{SCRATCH_PREFIX}*"):
            shutil.rmtree(scratch)


def report_is_current(folder: Path) -> bool:
    """`results.json` names the source code and every stage, so it changes when the report would."""
    report, results = folder / REPORT, folder / RESULTS
    return report.is_file() and report.stat().st_mtime_ns > results.stat().st_mtime_ns


def remove_unused_stages(folder: Path, dry_run: bool = False) -> Cleaned:
    """Remove from the run's store what neither it nor any other run of that store uses."""
    store = Store((folder / status_of(folder).store).resolve())
    unused, runs = store.stages(), {folder.resolve()}
    # Format 1 kept the links outside the store's private folder.
    for link in (p for top in (PRIVATE, "") for p in (store.folder / top / USERS).glob("?" * 32)):
        with suppress(OSError, ValueError):
            runs.add((store.folder / link.read_text()).resolve())
    with ExitStack() as locks:
        for run in sorted(run for run in runs if read_status(run) or is_running(run)):
            locks.enter_context(locked(run))
            status, written = status_of(run), (run / STATUS).stat().st_mtime
            used = {key for keys in status.uses.values() for key in keys}
            if not status.complete:
                # It was stopped, and may have finished stages after it last listed them.
                used.update(path.name for path in unused if path.stat().st_mtime >= written)
            unused = [path for path in unused if path.name not in used]
        cleaned = Cleaned(len(unused), _bytes_freed([*unused, store.drafts]))
        if not dry_run:
            shutil.rmtree(store.drafts, ignore_errors=True)
            for path in unused:
                store.remove(path.name)
    return cleaned


def _bytes_freed(folders: list[Path]) -> int:
    """A file that is linked from elsewhere too stays on the disk."""
    links: dict[int, list[os.stat_result]] = {}
    for file in (file for folder in folders for file in folder.rglob("*") if file.is_file()):
        stat = file.stat()
        links.setdefault(stat.st_ino, []).append(stat)
    return sum(found[0].st_size for found in links.values() if len(found) == found[0].st_nlink)
