"""Running an experiment: plan it, make the stages that are missing, and publish the results."""

import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from smt_morph.corpus.lines import read_text
from smt_morph.experiment import folder as run_folder
from smt_morph.experiment.plan import Plan, Request
from smt_morph.experiment.results import RESULTS, StageTime
from smt_morph.experiment.steps import working_memory
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.files import check_writable
from smt_morph.support.progress import log, task
from smt_morph.support.settings import Settings, find_definition, parse_toml
from smt_morph.workflow.cluster import DaskWorkers, SlurmSettings
from smt_morph.workflow.nodes import Graph, Node
from smt_morph.workflow.outcome import Fault, Outcome
from smt_morph.workflow.scheduler import Scheduler
from smt_morph.workflow.store import DamagedStage, Store, StoreError
from smt_morph.workflow.versions import run_versions
from smt_morph.workflow.workers import LocalWorkers, Workers

MOST_SHARDS = 10
SECONDS_WORTH_A_LINE = 0.5
SECONDS_BETWEEN_STATUSES = 2.0
SECONDS_BETWEEN_RESULTS = 30.0


@dataclass(frozen=True)
class Resources:
    """Where and with what a run works. None of it changes a result."""

    jobs: int | None = None
    memory: int | None = None
    """In bytes."""
    scheduler: str | None = None
    store: Path | None = None

    def open_store(self, out: Path) -> Store:
        return Store((self.store or out / run_folder.DEFAULT_STORE).resolve(), working_memory)


class PlannedStage(NamedTuple):
    label: str
    cached: bool


class _ClusterSection(Settings):
    slurm: SlurmSettings | None = None


def run_experiment(
    experiment: str | Path,
    request: Request,
    resources: Resources | None = None,
    report: Callable[[], None] = lambda: None,
) -> run_folder.Status:
    """Run an experiment file, or the shipped one of that name. A failed system raises nothing.

    `report` is called at the end, while the folder is still locked.
    """
    resources = resources or Resources()
    store = resources.open_store(request.out)
    run_folder.check_run_folder(request.out)
    check_writable(store.folder / run_folder.USERS)
    with ExitStack() as lock:
        # A plan builds on the folder's results; but a refused experiment makes no folder.
        if begun := request.out.exists():
            lock.enter_context(run_folder.locked(request.out))
        plan, slurm = load_plan(experiment, request)
        workers: Workers = (
            DaskWorkers(cluster, str(request.out.absolute() / "logs"))
            if (cluster := resources.scheduler or slurm)
            else LocalWorkers(resources.jobs, resources.memory)
        )
        if not begun:
            lock.enter_context(run_folder.locked(request.out))
        # Stages that each set and restored this limit would undo it for one another.
        with closing(workers), threadpool_limits(1):
            status = run_plan(Path(experiment).stem, plan, request, store, workers)
        report()
    return status


def run_plan(
    name: str, plan: Plan, request: Request, store: Store, workers: Workers
) -> run_folder.Status:
    """Run a plan into its folder, which the caller has locked."""
    run_folder.remove_scratch(request.out)
    run_folder.join_store(request.out, store)
    mended: set[str] = set()
    while True:
        try:
            return _Attempt(name, plan, request, store, workers).run()
        except DamagedStage as damage:
            (key,) = damage.args
            if key in mended:
                raise StoreError(f"{store.folder / key}: cannot be read back") from None
            log.warning("%s is damaged; making it again", store.folder / key)
            mended.add(key)
            store.discard(key)


def preview(
    experiment: str | Path, request: Request, resources: Resources | None = None
) -> list[PlannedStage]:
    """The stages of a run, in order. Of those not cached, some may prove equal to cached ones."""
    plan, _ = load_plan(experiment, request)
    outcome = Outcome(Graph(), (resources or Resources()).open_store(request.out))
    nodes = outcome.graph.needed_by(_all_stages(plan))
    for node in nodes:
        if all(needed in outcome.entries for needed in node.inputs):
            if entry := outcome.store.find(outcome.key(node)):
                outcome.entries[node] = entry
    return [PlannedStage(node.stage.label, node in outcome.entries) for node in nodes]


def load_plan(experiment: str | Path, request: Request) -> tuple[Plan, SlurmSettings | None]:
    path = find_definition("pipelines", experiment)
    try:
        values = parse_toml(read_text(path), path)
    except InputError as error:
        fault, wrong_advice, _ = str(error).partition("; unless it is a binary file")
        raise InputError(f"{fault}; save it as UTF-8" if wrong_advice else fault) from None
    slurm = _ClusterSection.parse({"slurm": values.pop("slurm", None)}, path).slurm
    kind = values.pop("kind", "translation")
    plan_experiment = _planner(kind, path)
    run_folder.check_kind(request.out, kind)
    return plan_experiment(values, path, request), slurm


def _planner(kind: object, path: Path) -> Callable[[dict[str, Any], Path, Request], Plan]:
    """Imported on demand, so that one kind of experiment does not load the other's libraries."""
    if kind == "translation":
        from smt_morph.experiment import translation

        return translation.plan_experiment
    if kind == "canonical":
        from smt_morph.experiment import canonical

        return canonical.plan_experiment
    hint = suggestion(str(kind), ["translation", "canonical"])
    raise InputError(f"{path}: kind: no such kind of experiment, {kind!r}; {hint}")


def _all_stages(plan: Plan) -> list[Any]:
    return [*plan.checks, *(stage for stages in plan.goals.values() for stage in stages)]


class _Attempt:
    """One pass over a plan. It ends early if a stored stage proves damaged."""

    def __init__(
        self, name: str, plan: Plan, request: Request, store: Store, workers: Workers
    ) -> None:
        self.plan, self.request = plan, request
        self.outcome = Outcome(
            Graph(min(MOST_SHARDS, workers.machines() // len(plan.goals))), store
        )
        self.scheduler = Scheduler(self.outcome, workers)
        self.nodes = self.outcome.graph.needed_by(_all_stages(plan))
        self.needs: dict[str, list[Node]] = {
            goal: self.outcome.graph.needed_by(stages)
            for goal, stages in {"": plan.checks, **plan.goals}.items()
        }
        earlier = run_folder.read_status(request.out)
        self.earlier_uses = earlier.uses if earlier else {}
        way = os.path.relpath(store.folder, request.out.resolve())
        self.status = run_folder.Status(experiment=name, store=way, stages=len(self.nodes))
        self.versions = run_versions()
        self.logged = self.shown = 0
        self.faults_shown: set[Fault] = set()
        self.status_written = self.results_written = time.monotonic()

    def run(self) -> run_folder.Status:
        self._write_status()
        with task(self.status.experiment, len(self.nodes)) as self.advance:
            self.scheduler.run(self.plan.checks, self._refuse_faults)
            self._refuse_faults()
            self.scheduler.run(_all_stages(self.plan), self._tick)
            self._show_progress()
            self._show_failures()
        self._publish(complete=True)
        built = len(self.scheduler.built)
        log.info("%d stages, of which %d were built now", len(self.nodes), built)
        return self.status

    def _refuse_faults(self) -> None:
        self._show_progress()
        for fault in self.outcome.faults.values():
            raise InputError(fault.cause)

    def _tick(self) -> None:
        self._show_progress()
        self._show_failures()
        if time.monotonic() - self.results_written >= SECONDS_BETWEEN_RESULTS:
            self._publish(complete=False)
        elif time.monotonic() - self.status_written >= SECONDS_BETWEEN_STATUSES:
            self._write_status()

    def _show_progress(self) -> None:
        settled = min(len(self.outcome.entries) + len(self.outcome.faults), len(self.nodes))
        for entry in self.scheduler.built[self.logged :]:
            if entry.seconds >= SECONDS_WORTH_A_LINE:
                log.info("[%d/%d] %s: %.1f s", settled, len(self.nodes), entry.label, entry.seconds)
        self.advance(settled - self.shown)
        self.logged, self.shown = len(self.scheduler.built), settled

    def _show_failures(self) -> None:
        for fault in set(self.outcome.faults.values()) - self.faults_shown:
            log.info("%s: failed: %s", *fault)
            self.faults_shown.add(fault)

    def _publish(self, complete: bool) -> None:
        record = self.plan.publish(self.outcome)
        record.versions = self.versions
        known = {entry.key: entry for entry in self.outcome.entries.values()}
        self._update_status(complete)
        entries = (known.get(key) or self.outcome.store.find(key) for key in self.status.keys)
        stages = [StageTime(**asdict(entry)) for entry in entries if entry]
        record.stages = sorted(stages, key=lambda stage: (stage.label, stage.key))
        run_folder.write_if_changed(self.request.out / RESULTS, record.model_dump_json(indent=1))
        self._write_status(complete)
        self.results_written = time.monotonic()

    def _write_status(self, complete: bool = False) -> None:
        self._update_status(complete)
        path = self.request.out / run_folder.STATUS
        run_folder.write_if_changed(path, self.status.model_dump_json())
        self.status_written = time.monotonic()

    def _update_status(self, complete: bool) -> None:
        status, outcome, goals = self.status, self.outcome, self.plan.goals
        status.complete = complete
        status.finished_stages = sum(node in outcome.entries for node in self.nodes)
        status.running = [job.label for job in self.scheduler.running.values()]
        status.finished = [goal for goal, stages in goals.items() if outcome.finished(*stages)]
        faults = {goal: outcome.failure(*stages) for goal, stages in goals.items()}
        status.failed = {goal: f"{f.stage}: {f.cause}" for goal, f in faults.items() if f}
        settled = {*status.finished, *status.failed}
        status.waiting = [goal for goal in goals if goal not in settled]
        # Earlier stages are let go only once it is known that they are not needed.
        status.uses = dict(self.earlier_uses) if self.request.narrowed or not complete else {}
        for goal, nodes in self.needs.items():
            keys = [outcome.entries[node].key for node in nodes if node in outcome.entries]
            if len(keys) < len(nodes):
                keys = list(dict.fromkeys([*keys, *self.earlier_uses.get(goal, [])]))
            status.uses[goal] = keys
