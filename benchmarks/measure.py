"""CPU time, wall time and peak memory, each taken in a fresh process.

A new process starts with its parent's peak memory on record. So the processes come from a small
fork server, and this module imports nothing large.
"""

import multiprocessing
import resource
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from smt_morph.support.errors import InputError

Result = TypeVar("Result")
MIB = 1 << 20


@dataclass
class Usage:
    cpu_seconds: float = 0.0
    wall_seconds: float = 0.0
    peak_mib: float = 0.0

    def __add__(self, later: "Usage") -> "Usage":
        return Usage(
            self.cpu_seconds + later.cpu_seconds,
            self.wall_seconds + later.wall_seconds,
            max(self.peak_mib, later.peak_mib),
        )


def in_fresh_process(function: Callable[..., Result], *arguments: Any) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


@contextmanager
def measuring(who: int = resource.RUSAGE_SELF) -> Iterator[Usage]:
    """What this process, or else its children, use. The figures are filled in at the end."""
    usage, before, started = Usage(), resource.getrusage(who), time.perf_counter()
    yield usage
    usage.wall_seconds = time.perf_counter() - started
    after = resource.getrusage(who)
    usage.cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    usage.peak_mib = after.ru_maxrss * 1024 / MIB


@contextmanager
def measuring_programs() -> Iterator[Usage]:
    """What the programs that this process drives use, without its own work on their files."""
    import psutil

    peak, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.05):
            with suppress(psutil.NoSuchProcess):
                peak = max([peak, *(c.memory_info().rss for c in psutil.Process().children())])

    threading.Thread(target=watch, daemon=True).start()
    own = time.thread_time()
    with measuring(resource.RUSAGE_CHILDREN) as usage:
        yield usage
    finished.set()
    usage.wall_seconds = max(usage.wall_seconds - (time.thread_time() - own), 0.0)
    usage.peak_mib = peak / MIB


def run_command(
    command: list[str], stdin: Path, stdout: Path, environment: Mapping[str, str]
) -> Usage:
    log = stdout.with_name("stderr")
    with (
        stdin.open("rb") as source,
        stdout.open("wb") as out,
        log.open("wb") as errors,
        measuring(resource.RUSAGE_CHILDREN) as usage,
    ):
        done = subprocess.run(command, stdin=source, stdout=out, stderr=errors, env=environment)
    if done.returncode:
        ending = " ".join(log.read_text(errors="replace").split())[-500:]
        raise InputError(f"{shlex.join(command)} failed with status {done.returncode}: {ending}")
    return usage
