"""Real Dask processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from helpers import ROOT
from workflow import toy

from smt_morph.support.errors import InputError
from smt_morph.workflow import cluster
from smt_morph.workflow.cluster import DaskWorkers, SlurmSettings, worker_budget

pytest.importorskip("dask_jobqueue", reason="the cluster extra is not installed")
psutil = pytest.importorskip("psutil")

ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.05)
    raise TimeoutError


@pytest.fixture(autouse=True)
def workers_find_the_toy_stages(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)


@pytest.fixture
def two_workers(tmp_path):
    def start(program, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *ON_LOOPBACK, *options]
        return subprocess.Popen([*command, "--scheduler-file", file], stderr=subprocess.DEVNULL)

    file = tmp_path / "scheduler.json"
    started = [start("scheduler", "--port", "0")]
    started += [
        start("worker", "--no-nanny", "--nthreads", "1", "--memory-limit", "2GB") for _ in range(2)
    ]
    try:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        with closing(DaskWorkers(json.loads(file.read_text())["address"], "")) as workers:
            wait_until(lambda: workers.threads() == 2)
            yield workers
    finally:
        for process in started:
            process.kill()
            process.wait()


def test_workers_share_a_long_stage_and_outlive_one_of_them(bench, two_workers):
    goals = {"lengths": bench.stage(toy.lengths, bench.stage(toy.text, 201))}
    bench.run(goals, two_workers)
    assert bench.values["lengths"].tolist() == [len(s) for s in toy.text(None, 201).lines()]
    assert bench.called() == ["lengths", "lengths"]
    bench.run(goals)
    assert bench.called() == []
    budgets = two_workers._client.run(lambda dask_worker: worker_budget(dask_worker).memory)
    assert [*budgets.values()] == [1_600_000_000] * 2, "Dask pauses a worker at 80%"

    status = bench.run({"sum": bench.stage(toy.deadly, 7), "bad": bench.chain(5, -1)}, two_workers)
    assert bench.values == {"sum": 7}
    assert status.failed == {"bad a-b": "scaled: the factor is negative"}
    assert bench.called().count("deadly") == 2


def test_an_address_where_nothing_answers(bench, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent, pytest.raises(InputError, match="no Dask scheduler answers"):
        silent.bind(("127.0.0.1", 0))
        workers = DaskWorkers(f"tcp://127.0.0.1:{silent.getsockname()[1]}", "")
        bench.run({"sum": bench.chain(5, 2)}, workers)


def stand_in_for_slurm(folder, monkeypatch, sbatch):
    for name, script in {"sbatch": sbatch, "scancel": 'kill "$1" 2>/dev/null; true'}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    slurm = SlurmSettings(workers=1, cores=2, memory="2GB", queue="short")
    return closing(DaskWorkers(slurm, str(folder / "logs")))


def test_slurm_jobs_work_and_listen_only_on_loopback(bench, tmp_path, monkeypatch):
    job, number = tmp_path / "job", tmp_path / "number"
    sbatch = f"""sed 's|^/|exec /|' "$1" > '{job}'; sh '{job}' >/dev/null 2>&1 &
        echo $! > '{number}'; echo Submitted batch job $!"""
    with stand_in_for_slurm(tmp_path, monkeypatch, sbatch) as workers:
        bench.run({"sum": bench.chain(5, 2)}, workers)
        nanny = psutil.Process(int(number.read_text()))
        processes = [nanny, *nanny.children(recursive=True)]
        sockets = [s for p in [psutil.Process(), *processes] for s in p.net_connections()]
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    assert (bench.values, bench.called()) == ({"sum": 20}, ["numbers", "scaled-2", "total"])
    assert "#SBATCH -p short" in job.read_text()


def test_a_job_that_slurm_refuses_is_reported(bench, tmp_path, monkeypatch):
    refusing = stand_in_for_slurm(tmp_path, monkeypatch, "echo invalid partition >&2; exit 1")
    with refusing as workers, pytest.raises(InputError, match="took no job.*invalid partition"):
        bench.run({"sum": bench.chain(5, 2)}, workers)
