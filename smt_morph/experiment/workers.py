"""One stage's work, and the threads of this machine that do it by default."""

import os
import resource
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from smt_morph.experiment.store import Cost, Entry, Store, StoreError
from smt_morph.experiment.versions import code_version
from smt_morph.support.graph import Stage
from smt_morph.support.progress import task
from smt_morph.support.threads import job_count


@dataclass(frozen=True)
class Work:
    """All that a worker on any machine needs to make one stage."""

    store: Store
    cost: Cost
    """Its threads, and any time already spent on pieces of it."""
    stage: Stage[Any]
    """Cut off from the graph: each input is a stage that loads a stored result."""
    code: str

    def run(self) -> Entry:
        if not self.store.folder.is_dir():
            raise StoreError(f"{self.store.folder}: a worker cannot see it; use a shared folder")
        if code_version(self.stage.function.__module__) != self.code:
            raise StoreError(
                "a worker has another version of smt-morph or of its libraries; "
                "start the workers again from this installation"
            )

        def load(stored: Stage[Any]) -> Any:
            return stored.function(*stored.arguments)

        with task(self.stage.label):
            return self.store.build(self.cost, lambda: self.stage.call(load, self.cost.threads))


class Capacity(NamedTuple):
    threads: int
    memory: int


class Workers(Protocol):
    def machines(self) -> dict[str, Capacity]:
        """Those that are there now, by name."""

    def submit(self, machine: str, work: Work, when_done: Callable[[Any], None]) -> Future[Entry]:
        """Start `work`. `when_done` is called with the future, from any thread."""

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, jobs: int | None, memory: int | None) -> None:
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        self._capacity = Capacity(job_count(jobs), memory or installed * 3 // 4)
        # Each mapped array holds a file open, and a stage on every core maps dozens.
        with suppress(ValueError):  # macOS reports no hard limit, but has one
            _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        self._pool = ThreadPoolExecutor(self._capacity.threads)

    def machines(self) -> dict[str, Capacity]:
        return {"this machine": self._capacity}

    def submit(self, machine: str, work: Work, when_done: Callable[[Any], None]) -> Future[Entry]:
        future = self._pool.submit(work.run)
        future.add_done_callback(when_done)
        return future

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
