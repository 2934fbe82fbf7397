"""Dask workers, the user's own or started through Slurm. They share the store's folder."""

import sys
import time
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from pydantic import Field

from smt_morph.support.errors import InputError
from smt_morph.support.progress import log
from smt_morph.support.settings import Settings
from smt_morph.workflow.store import Entry, StoreError
from smt_morph.workflow.workers import Budget, Work

LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_ROLL_CALLS = 0.5
SECONDS_BETWEEN_REMINDERS = 60

_budgets: dict[str, Budget] = {}
"""Of the workers in this process, by address."""


class SlurmSettings(Settings):
    workers: int = Field(ge=1)
    """Slurm jobs, each one worker process."""
    cores: int = Field(ge=1)
    memory: str = Field(pattern=r"^\d+(\.\d+)? ?[MGT]i?B$")
    walltime: str = "24:00:00"
    queue: str | None = None
    account: str | None = None
    interface: str | None = None
    """The network interface to listen on, such as "ib0". Without it, only loopback."""
    directives: list[str] = []
    """Further `#SBATCH` options."""
    prologue: list[str] = []
    """Shell commands that each job runs before its worker."""


class DaskWorkers:
    """Dask places each stage, and tries it again if its worker dies. Slurm's jobs are queued at
    the first stage to be built, so a finished run queues none."""

    def __init__(self, cluster: str | SlurmSettings, logs: str) -> None:
        if not (find_spec("distributed") and find_spec("dask_jobqueue")):
            raise InputError("clusters need Dask: pip install 'smt-morph[cluster]'")
        self._cluster, self._logs = cluster, logs
        self._opened = ExitStack()
        self._threads: list[int] = []
        self._refusals: list[str] = []
        self._asked = self._reminded = -float("inf")

    def machines(self) -> int:
        return len(self._roll_call()) if isinstance(self._cluster, str) else self._cluster.workers

    def threads(self) -> int:
        now = time.monotonic()
        if now - self._asked >= SECONDS_BETWEEN_ROLL_CALLS:
            self._asked, self._threads = now, self._roll_call()
        if not self._threads and self._refusals and len(self._refusals) >= len(self._slurm.plan):
            raise InputError(f"Slurm took no job: {self._refusals[0]}")
        if not self._threads and now - self._reminded >= SECONDS_BETWEEN_REMINDERS:
            self._reminded = now
            if isinstance(self._cluster, SlurmSettings):
                # All of them at first, and later those that ran out of time.
                self._slurm.scale(jobs=self._cluster.workers)
            local = isinstance(self._cluster, SlurmSettings) and not self._cluster.interface
            hint = "; other nodes cannot reach it until slurm.interface is set" if local else ""
            log.warning("waiting for workers to join %s%s", self._address, hint)
        return sum(self._threads)

    def submit(self, work: Work) -> Future[Entry]:
        return self._client.submit(_run_on_worker, work, pure=False)

    def result(self, future: Future[Entry]) -> Entry:
        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker:
            raise InputError("its workers keep dying; do they have enough memory?") from None
        except CancelledError:
            raise self._scheduler_gone() from None

    def close(self) -> None:
        self._opened.close()

    def _roll_call(self) -> list[int]:
        client = self._client
        try:
            return list(client.nthreads().values())
        except (OSError, AttributeError):  # a client that has lost its scheduler sets it to None
            raise self._scheduler_gone() from None

    def _scheduler_gone(self) -> StoreError:
        return StoreError(
            f"{self._address}: the Dask scheduler is gone; the same command goes on from here"
        )

    @cached_property
    def _address(self) -> str:
        return self._cluster if isinstance(self._cluster, str) else self._slurm.scheduler_address

    @cached_property
    def _client(self) -> Any:
        from distributed import Client

        address = self._address
        try:
            client = Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError):
            raise InputError(f"{address}: no Dask scheduler answers there") from None
        return self._opened.enter_context(client)

    @cached_property
    def _slurm(self) -> Any:
        from dask_jobqueue.slurm import SLURMCluster, SLURMJob
        from distributed.deploy.spec import ProcessInterface

        slurm, refusals = self._cluster, self._refusals
        assert isinstance(slurm, SlurmSettings)

        class Job(SLURMJob):
            async def start(self) -> None:
                """Dask would only log a refusal, and leave the run waiting."""
                try:
                    await super().start()
                except (OSError, RuntimeError) as error:
                    refusals.append(" ".join(str(error).split()))
                    await ProcessInterface.start(self)

        no_dashboard = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
        host = {} if slurm.interface else {"host": LOOPBACK}
        cluster = SLURMCluster(
            job_cls=Job,  # type: ignore[arg-type]  # annotated as an instance, used as a class
            cores=slurm.cores,
            processes=1,
            memory=slurm.memory,
            walltime=slurm.walltime,
            queue=slurm.queue,
            account=slurm.account,
            interface=slurm.interface,
            job_name="smt-morph",
            log_directory=self._logs,
            job_extra_directives=slurm.directives,
            job_script_prologue=slurm.prologue,
            scheduler_options=no_dashboard | host,
            worker_extra_args=[
                *("--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"),
                *(("--host", LOOPBACK) if host else ()),
            ],
        )
        return self._opened.enter_context(cluster)


def _run_on_worker(work: Work) -> Entry:
    from distributed import get_worker

    worker = get_worker()
    return work.run(_budgets.setdefault(worker.address, worker_budget(worker)))


def worker_budget(worker: Any) -> Budget:
    """Dask pauses a worker at a share of its memory limit, so only that share can be spent."""
    memory = worker.memory_manager
    usable = (memory.memory_limit or sys.maxsize) * (memory.memory_pause_fraction or 1)
    return Budget(worker.state.nthreads, int(usable))
