"""Finding and running the programs of a Moses installation."""

import os
import shlex
import shutil
import signal
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.support.errors import InputError
from smt_morph.support.files import SCRATCH_PREFIX
from smt_morph.support.storage import stored

ROOT_FOLDERS = ("bin", "tools", "training-tools", "scripts")
LOG_LINES_SHOWN = 5

Files = dict[str, np.ndarray]
"""The bytes of files, by their paths in a workshop. This is how a stage's result holds them."""

_children: set[subprocess.Popen[bytes]] = set()


@stored("moses-program")
class Program(NamedTuple):
    path: str
    build: str
    """Its size and date, so that a new build makes new results."""


Programs = dict[str, Program]


class Installation:
    """Programs under a Moses root, in further folders, or on PATH, looked for in that order."""

    def __init__(self, root: Path | None, folders: Sequence[str] = ()) -> None:
        self._root = root
        self._folders = [Path(folder).expanduser() for folder in folders]
        for folder in filter(None, [root, *self._folders]):
            if not folder.is_dir():
                raise InputError(f"{folder}: no such folder, so it holds none of Moses' programs")
        if root:
            self._folders[:0] = [root / name for name in ROOT_FOLDERS]

    def find(self, name: str) -> Program | None:
        for folder in *self._folders, None:
            if path := shutil.which(name, path=folder):
                status = os.stat(path)
                return Program(os.path.abspath(path), f"{status.st_size} {status.st_mtime_ns}")
        return None

    def has(self, names: Iterable[str]) -> bool:
        return all(map(self.find, names))

    def require(self, names: Iterable[str]) -> Programs:
        found = {name: self.find(name) for name in names}
        if missing := [name for name, program in found.items() if not program]:
            advice = (
                f" or in {', '.join(ROOT_FOLDERS)} of {self._root}; "
                "link them there, or list their folders in the setting moses.folders"
                if self._root
                else "; name your Moses folder with --moses-root or MOSES_ROOT"
            )
            raise InputError(f"the Moses engine needs {', '.join(missing)}: not on PATH{advice}")
        return {name: program for name, program in found.items() if program}


@dataclass(frozen=True)
class Workshop:
    """A scratch folder in which programs are given plain relative paths, and their log."""

    programs: Programs
    folder: Path
    log: Path

    def run(
        self, name: str, *arguments: object, output: str | None = None, threads: int = 1
    ) -> None:
        """Run a program to its end. Its standard output goes to the file `output`, or the log."""
        command = [self.programs[name].path, *map(str, arguments)]
        # GIZA++ crashes without USER, and Moses' scorers need their input sorted by bytes.
        environment = {"USER": "user", **os.environ, "LC_ALL": "C", "OMP_NUM_THREADS": str(threads)}
        with (
            self.log.open("ab", buffering=0) as log,
            (self.folder / output if output else self.log).open("wb" if output else "ab") as out,
        ):
            log.write(f"$ {shlex.join(command)}{f' > {output}' if output else ''}\n".encode())
            start = log.tell()
            child = subprocess.Popen(
                command,
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=log,
            )
            seconds = _wait(child)
            if child.returncode:
                raise self._failure(command, child.returncode, start)
            log.write(f"\n# {name} took {seconds:.2f} CPU seconds\n".encode())

    def _failure(self, command: list[str], status: int, log_start: int) -> InputError:
        with self.log.open("rb") as log:
            log.seek(log_start)
            last = deque(filter(None, map(bytes.strip, log)), LOG_LINES_SHOWN)
        ending = " / ".join(line[-300:].decode(errors="replace") for line in last)
        outcome = f"failed with status {status}" if status > 0 else f"was ended by signal {-status}"
        return InputError(
            f"{shlex.join(command)} {outcome} in {self.folder}; "
            f"{self.log} ends: {' '.join(ending.split()) or '(nothing)'}"
        )

    def remove(self, *names: str) -> None:
        for name in names:
            (self.folder / name).unlink()

    def take(self, *patterns: str) -> Files:
        paths = sorted(path for pattern in patterns for path in self.folder.glob(pattern))
        return {
            path.relative_to(self.folder).as_posix(): np.fromfile(path, np.uint8) for path in paths
        }

    def put(self, files: Files) -> None:
        for name, content in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            content.tofile(self.folder / name)


@contextmanager
def workshop(programs: Programs, log: Path) -> Iterator[Workshop]:
    """After a failure the folder stays, for rerunning the command, until the next attempt."""
    log = Path(log).absolute()
    folder = log.with_name(f"{SCRATCH_PREFIX}{log.stem}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    log.unlink(missing_ok=True)
    yield Workshop(programs, folder, log)
    shutil.rmtree(folder)


def _wait(child: subprocess.Popen[bytes]) -> float:
    """The CPU seconds that the child took. It does not outlive an interruption."""
    _children.add(child)
    try:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    finally:
        _children.remove(child)
        if child.returncode is None:
            child.kill()
            child.wait()
    return usage.ru_utime + usage.ru_stime


def end_children() -> None:
    """End the programs that any thread is running, before this process exits."""
    for child in list(_children):
        with suppress(ProcessLookupError):
            os.kill(child.pid, signal.SIGKILL)
