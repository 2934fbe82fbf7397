"""Looking after a run folder: its lock, its status, and the stages that it keeps alive."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from smt_morph.experiment.results import REPORT, RESULTS, DamagedResults, Record, Run
from smt_morph.support.errors import InputError
from smt_morph.support.files import SCRATCH_PREFIX, check_writable, replacing
from smt_morph.workflow.store import Store
from smt_morph.workflow.versions import text_digest

STATUS = "status.json"
LOCK = ".lock"
DEFAULT_STORE = "stages"
USERS = "runs"
"""The store's folder of links to the runs that use it."""
PUBLISHED = (
    "translations",
    "systems",
    "traces",
    "statistics",
    "test",
    "tables",
    "plots",
    "segmentations",
)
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
    uses: dict[str, list[str]] = {}
    """The keys of the stages of each goal that the folder holds."""

    @property
    def keys(self) -> list[str]:
        return list(dict.fromkeys(key for keys in self.uses.values() for key in keys))


class Cleaned(NamedTuple):
    stages: int
    bytes: int


def check_run_folder(folder: Path) -> None:
    """Refuse a place where a run could not be written, or would replace other people's files."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file, but a run is a folder; choose another --out")
    check_writable(folder / RESULTS)
    if (folder / LOCK).exists() or read_status(folder):
        return
    for name in (RESULTS, REPORT, STATUS, DEFAULT_STORE, "checkpoints", *PUBLISHED):
        if (folder / name).exists():
            raise InputError(f"{folder}: holds {name} but is not a run; choose another --out")


def check_kind(folder: Path, kind: str) -> None:
    """Refuse to replace the results of another kind of experiment, or of a newer release."""
    with suppress(DamagedResults):
        if (folder / RESULTS).exists() and (held := Run(folder).kind) != kind:
            raise InputError(f"{folder}: holds a {held} experiment; choose another --out")


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Sole use of a run folder. The system lets go of the lock however the process ends."""
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=SECONDS_TO_WAIT_FOR_LOCK)
    except Timeout:
        raise InputError(f"{folder}: a run is at work in it; wait for that to end") from None
    try:
        yield
    finally:
        lock.release()


def is_running(folder: Path) -> bool:
    try:
        with FileLock(folder / LOCK, timeout=0):
            return False
    except Timeout:
        return True


def read_status(folder: Path) -> Status | None:
    try:
        return Status.model_validate_json((folder / STATUS).read_bytes())
    except (OSError, ValueError):
        return None


def status_of(folder: Path) -> Status:
    if status := read_status(folder):
        return status
    raise InputError(f"{folder}: not a run: it has no readable {STATUS}")


def write_if_changed(path: Path, text: str) -> None:
    """An unchanged file keeps its time, by which the report is known to be up to date."""
    content = text.encode()
    if not (path.is_file() and path.read_bytes() == content):
        try:
            with replacing(path) as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None


def join_store(folder: Path, store: Store) -> None:
    """Tell the store that the run in `folder` uses it, so that `clean` spares the run's stages."""
    way = os.path.relpath(folder.resolve(), store.folder)
    write_if_changed(store.folder / USERS / text_digest(way), way)


def remove_scratch(folder: Path) -> None:
    """Remove the half-written files of a command that was killed."""
    places = [f"{name}/{'*/' * depth}" for name in PUBLISHED for depth in range(3)]
    for place in ("", *places):
        for scratch in folder.glob(f"{place}{SCRATCH_PREFIX}*"):
            shutil.rmtree(scratch)


def report_is_current(run: Run) -> bool:
    """`results.json` names the source code and every stage, so it changes when the report would."""
    report, results = run.folder / REPORT, run.folder / RESULTS
    return report.is_file() and report.stat().st_mtime_ns > results.stat().st_mtime_ns


def remove_unused_stages(folder: Path, dry_run: bool = False) -> Cleaned:
    """Remove from the run's store what neither it nor any other run of that store uses."""
    store = Store((folder / status_of(folder).store).resolve())
    contents = store.stages()
    links = (store.folder / USERS).glob("[!.]*")
    runs = {folder.resolve(), *((store.folder / way.read_text()).resolve() for way in links)}
    with ExitStack() as locks:
        for run in sorted(filter(read_status, runs)):
            locks.enter_context(locked(run))
            status, written = status_of(run), (run / STATUS).stat().st_mtime
            used = set(status.keys)
            if not status.complete:
                # It was stopped, and may have finished stages after it last listed them.
                used.update(p.name for p in contents if p.is_dir() and p.stat().st_mtime >= written)
            contents = [path for path in contents if path.name not in used]
        folders = [path for path in contents if path.is_dir()]
        cleaned = Cleaned(len(folders), _bytes_freed(folders))
        for path in () if dry_run else contents:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return cleaned


def _bytes_freed(folders: list[Path]) -> int:
    """A file that is linked from elsewhere too stays on the disk."""
    links: dict[int, list[os.stat_result]] = {}
    for file in (file for folder in folders for file in folder.rglob("*") if file.is_file()):
        stat = file.stat()
        links.setdefault(stat.st_ino, []).append(stat)
    return sum(found[0].st_size for found in links.values() if len(found) == found[0].st_nlink)
