"""Disturb runs on the sample, and compare their files with an undisturbed run's.

    python -m benchmarks.dependability [TRIAL ...]

The full disk is a small tmpfs in a mount namespace of its own, and so needs Linux.
"""

import json
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from smt_morph import Request, Resources, Run, run_experiment
from smt_morph.support.settings import shipped_folder

KILLS = 20
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
SWEEP = """
directions = ["sv-fi"]
baseline = "word"
sweep = {lm.order = [2, 3, 4, 5, 6], phrases.max_length = [3, 4, 5, 7, 10], seed = [0, 1]}
systems = {word = {units = "word"}, morph = {units = "morph"}}
"""


def command(out: Path, *options: str) -> list[str]:
    run = ["run", "demo", "--directions", "sv-fi,fi-sv", "--out", str(out), *options]
    return [sys.executable, "-m", "smt_morph", *run]


def start(arguments: list[str]) -> subprocess.Popen:
    return subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(process: subprocess.Popen, status: int = 0) -> str:
    messages = process.communicate()[1]
    assert process.returncode == status and "Traceback" not in messages, messages
    return messages


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.01)


def stages(out: Path) -> set[Path]:
    return set(out.glob("stages/[0-9a-f]*/stage.json"))


def published(out: Path) -> dict[Path, bytes]:
    paths = (p for name in ("translations", "systems", "traces") for p in (out / name).rglob("*"))
    return {path.relative_to(out): path.read_bytes() for path in paths if path.is_file()}


def two_threads(out: Path, total: int) -> str:
    finish(start(command(out, "--jobs", "2")))
    return "two threads"


def kills(out: Path, total: int) -> str:
    """Most fall among the stages, and the last few while results and the report are written."""
    chance = random.Random(0)
    for moment in sorted(chance.uniform(0, 1.15 * total) for _ in range(KILLS)):
        before, process = stages(out), start(command(out, "--jobs", "2"))
        status = out / "status.json"
        written = status.exists() and status.stat().st_mtime_ns
        wait_until(lambda: status.exists() and status.stat().st_mtime_ns != written)  # noqa: B023
        wait_until(lambda: len(stages(out)) >= min(moment, total))  # noqa: B023
        time.sleep(chance.uniform(0, 0.05 if moment < total else 0.3))
        process.kill()
        finish(process, -9)
        assert before <= stages(out)
    finish(start(command(out, "--jobs", "2")))
    return f"kill -9 {KILLS} times; {len([*out.rglob('.unfinished-*')])} unfinished files left"


def two_at_once(out: Path, total: int) -> str:
    both = [start(command(out, "--jobs", "1")) for _ in range(2)]
    refusal = min((process.communicate()[1] for process in both), key=len)
    assert sorted(process.returncode for process in both) == [0, 2]
    return f"two runs at once; one says {refusal.strip()!r}"


def full_disk(out: Path, total: int) -> str:
    disk = out.with_name("disk")
    disk.mkdir()
    run, place = shlex.join(command(disk / "run", "--jobs", "1")), shlex.quote(str(disk))
    script = f"""
        mount -t tmpfs -o size=16k tmpfs {place} || exit
        size=16
        until {run}; do
            [ $? = 2 ] || exit 1
            size=$((size * 2))
            mount -o remount,size=${{size}}k tmpfs {place}
        done
        cp -a {place}/run {shlex.quote(str(out))}"""
    messages = finish(start(["unshare", "--map-root-user", "--mount", "sh", "-c", script]))
    refusals = [line for line in messages.splitlines() if line.startswith("smt-morph:")]
    return f"a disk that filled {len(refusals)} times; last it said {refusals[-1]!r}"


@contextmanager
def dask_cluster(folder: Path) -> Iterator[tuple[str, list[subprocess.Popen]]]:
    from distributed import Client

    def launch(program: str, *options: str) -> subprocess.Popen:
        module = [sys.executable, "-m", f"distributed.cli.dask_{program}", *ON_LOOPBACK, *options]
        return subprocess.Popen([*module, "--scheduler-file", file], stderr=subprocess.DEVNULL)

    file = folder.with_suffix(".json")
    scheduler = launch("scheduler", "--port", "0")
    workers = [launch("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with Client(scheduler_file=file) as client:
            client.wait_for_workers(2)
        yield json.loads(file.read_text())["address"], workers
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def two_workers(out: Path, total: int) -> str:
    with dask_cluster(out) as (address, _):
        # One system by itself leaves a worker idle, so its decoding is shared out.
        alone = ["--systems", "morph", "--directions", "sv-fi"]
        finish(start(command(out, "--scheduler", address, *alone)))
        finish(start(command(out, "--scheduler", address)))
    labels = [json.loads(record.read_text())["label"] for record in stages(out)]
    return f"two Dask workers, with {sum(label.endswith(' of 2') for label in labels)} shards"


def killed_worker(out: Path, total: int) -> str:
    with dask_cluster(out) as (address, workers):
        process = start(command(out, "--scheduler", address))
        wait_until(
            lambda: (
                len(stages(out)) > total // 3
                and len([*out.glob("stages/.smt-morph/drafts/*.lock")]) == 2
            )
        )
        workers[0].kill()
        finish(process)
    return "a worker killed in the middle of a stage"


def sweep(folder: Path) -> None:
    """This thread plans, finds keys, hands out stages and publishes; another does the stages."""
    experiment, out = folder / "sweep.toml", folder / "sweep"
    experiment.write_text(SWEEP)
    request = Request(out, shipped_folder("europarl") / "sample")
    import smt_morph.experiment.translation  # noqa: F401  (importing is not scheduling)

    own, whole = time.thread_time(), time.process_time()
    run_experiment(experiment, request, Resources(jobs=1))
    own, whole = time.thread_time() - own, time.process_time() - whole
    results = Run(out).results
    assert len(stages(out)) == len(results.stages)
    built = Counter(stage.step for stage in results.stages)
    shared = ("train_segmenter", "align", "train_ngrams", "train_phrases")
    print(f"{len(results.results)} systems, {len(results.stages)} stages, among them", end=" ")
    print(", ".join(f"{built[step]} {step}" for step in shared))
    print(f"scheduling took {own:.1f} of {whole:.1f} CPU seconds, {own / whole:.1%}")


def main(names: list[str]) -> None:
    trials = [two_threads, two_workers, killed_worker, kills, full_disk, two_at_once]
    trials = [trial for trial in trials if not names or trial.__name__ in names]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if trials:
            finish(start(command(folder / "calm", "--jobs", "1")))
            expected, total = published(folder / "calm"), len(stages(folder / "calm"))
        for trial in trials:
            out = folder / trial.__name__
            story = trial(out, total)
            print("same bytes:" if published(out) == expected else "DIFFERENT:", story, flush=True)
            shutil.rmtree(out)
        if not names or "sweep" in names:
            sweep(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
