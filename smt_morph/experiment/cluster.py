"""Dask workers, the user's own or started through Slurm. They share the store's folder."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from functools import cached_property
from importlib.util import find_spec
from typing import Any

from pydantic import Field

from smt_morph.experiment.store import Entry
from smt_morph.experiment.workers import Capacity, Work
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log
from smt_morph.support.settings import Settings

LOOPBACK = "127.0.0.1"
SECONDS_TO_CONNECT = 10
SECONDS_BETWEEN_ROLL_CALLS = 0.5
SECONDS_BETWEEN_REMINDERS = 60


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
    """Connects at the first stage to be built, so a finished run queues no job."""

    def __init__(self, cluster: str | SlurmSettings, logs: str) -> None:
        if not (find_spec("distributed") and find_spec("dask_jobqueue")):
            raise InputError("clusters need Dask: pip install 'smt-morph[cluster]'")
        self._cluster, self._logs = cluster, logs
        self._opened = ExitStack()
        self._machines: dict[str, Capacity] = {}
        self._refusals: list[str] = []
        self._asked = self._reminded = -float("inf")

    def machines(self) -> dict[str, Capacity]:
        now = time.monotonic()
        if now - self._asked >= SECONDS_BETWEEN_ROLL_CALLS:
            self._asked, self._machines = now, self._roll_call()
        if not self._machines and self._refusals and len(self._refusals) >= len(self._slurm.plan):
            raise InputError(f"Slurm took no job: {self._refusals[0]}")
        if not self._machines and now - self._reminded >= SECONDS_BETWEEN_REMINDERS:
            self._reminded = now
            if isinstance(self._cluster, SlurmSettings):
                # All of them at first, and later those that ran out of time.
                self._slurm.scale(jobs=self._cluster.workers)
            local = isinstance(self._cluster, SlurmSettings) and not self._cluster.interface
            hint = "; other nodes cannot reach it until slurm.interface is set" if local else ""
            log.warning("waiting for workers to join %s%s", self._address, hint)
        return self._machines

    def submit(self, machine: str, work: Work, when_done: Callable[[Any], None]) -> Future[Entry]:
        # Pinned to the worker, so that Dask does not undo the budget by moving it.
        future = self._client.submit(Work.run, work, workers=[machine], pure=False)
        future.add_done_callback(when_done)
        return future

    def close(self) -> None:
        self._opened.close()

    def _roll_call(self) -> dict[str, Capacity]:
        client = self._client
        try:
            workers = client.sync(client.scheduler.identity, n_workers=-1)["workers"]
        except (OSError, AttributeError):  # a client that has lost its scheduler sets it to None
            raise InputError(
                f"{self._address}: the Dask scheduler is gone; the same command goes on from here"
            ) from None
        return {
            address: Capacity(worker["nthreads"], worker["memory_limit"] or 1 << 62)
            for address, worker in workers.items()
        }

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
