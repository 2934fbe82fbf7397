"""One stage's work, a machine's budget for it, and the threads that do it by default."""

import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Condition, Lock
from typing import Any, Protocol

from smt_morph.support.graph import Stage
from smt_morph.support.progress import task
from smt_morph.support.threads import job_count
from smt_morph.workflow.store import Cost, Entry, Store, StoreError
from smt_morph.workflow.versions import code_version


class Budget:
    """The threads and memory that the stages on one machine share."""

    def __init__(self, threads: int, memory: int) -> None:
        self.threads, self.memory = threads, memory
        self._free_threads, self._free_memory = threads, memory
        self._queue, self._freed = Lock(), Condition()

    @contextmanager
    def share(self, stage: Stage[Any], fair_threads: int, memory: int) -> Iterator[int]:
        """Wait for room, and give the stage's threads. An idle machine takes any stage, because
        the estimate of memory errs on the high side."""
        alone = hasattr(stage.function, "unshared")

        def fits() -> bool:
            beside_others = not alone and self._free_threads > 0 and self._free_memory >= memory
            return beside_others or self._free_threads == self.threads

        with self._queue, self._freed:
            self._freed.wait_for(fits)
            # A stage that takes much of the memory gets the threads that no other could then use.
            by_memory = self._free_threads * memory // max(self._free_memory, 1)
            wanted = self.threads if alone else max(fair_threads, by_memory) * stage.threaded
            threads = min(self._free_threads, wanted or 1)
            self._free_threads -= threads
            self._free_memory -= memory
        try:
            yield threads
        finally:
            with self._freed:
                self._free_threads += threads
                self._free_memory += memory
                self._freed.notify()


@dataclass(frozen=True)
class Work:
    """All that a worker on any machine needs to make one stage."""

    store: Store
    cost: Cost
    """Its fair share of threads, and any time already spent on its shards."""
    memory: int
    stage: Stage[Any]
    """Cut off from the graph: each input is a stage that loads a stored result."""
    code: str

    def run(self, budget: Budget) -> Entry:
        if not self.store.folder.is_dir():
            raise StoreError(f"{self.store.folder}: a worker cannot see it; use a shared folder")
        if code_version(self.stage.function.__module__) != self.code:
            raise StoreError(
                "a worker has another version of smt-morph or of its libraries; "
                "start the workers again from this installation"
            )

        def load(stored: Stage[Any]) -> Any:
            return stored.function(*stored.arguments)

        stage = self.stage
        with budget.share(stage, self.cost.threads, self.memory) as threads, task(stage.label):
            cost = replace(self.cost, threads=threads)
            return self.store.build(cost, lambda: stage.call(load, threads))


class Workers(Protocol):
    def machines(self) -> int:
        """How many to plan for."""

    def threads(self) -> int:
        """Of all the machines that are there now."""

    def submit(self, work: Work) -> Future[Entry]: ...

    def result(self, future: Future[Entry]) -> Entry: ...

    def close(self) -> None: ...


class LocalWorkers:
    def __init__(self, jobs: int | None, memory: int | None) -> None:
        installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        self._budget = Budget(job_count(jobs), memory or installed * 3 // 4)
        self._pool = ThreadPoolExecutor(self._budget.threads)

    def machines(self) -> int:
        return 1

    def threads(self) -> int:
        return self._budget.threads

    def submit(self, work: Work) -> Future[Entry]:
        return self._pool.submit(work.run, self._budget)

    def result(self, future: Future[Entry]) -> Entry:
        return future.result()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
