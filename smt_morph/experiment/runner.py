"""Running an experiment: plan it, make the stages that are missing, and publish the results."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from smt_morph.corpus.lines import read_text
from smt_morph.experiment import folder as run_folder
from smt_morph.experiment.attempt import Attempt, all_stages
from smt_morph.experiment.plan import Definition, Plan, Request
from smt_morph.experiment.steps import working_memory
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.files import check_writable
from smt_morph.support.progress import log
from smt_morph.support.settings import Settings, find_definition, parse_toml
from smt_morph.workflow.cluster import DaskWorkers, SlurmSettings
from smt_morph.workflow.nodes import Graph
from smt_morph.workflow.outcome import Outcome
from smt_morph.workflow.store import DamagedStage, Store, StoreError, close_results
from smt_morph.workflow.workers import LocalWorkers, Workers

Experiment = str | Path | Mapping[str, Any]
"""A file, a shipped experiment's name, or a dictionary with a file's keys."""


@dataclass(frozen=True)
class Resources:
    """Where and with what a run works. None of it changes a result."""

    jobs: int | None = None
    memory: int | None = None
    """In bytes."""
    scheduler: str | None = None
    store: str | Path | None = None

    def open_store(self, out: str | Path) -> Store:
        folder = Path(self.store or Path(out, run_folder.DEFAULT_STORE))
        return Store(folder.resolve(), working_memory)


class PlannedStage(NamedTuple):
    label: str
    cached: bool


class _CommonKeys(Settings):
    name: str
    kind: str = "translation"
    slurm: SlurmSettings | None = None


def run_experiment(
    experiment: Experiment,
    request: Request | str | Path,
    resources: Resources | None = None,
    report: Callable[[], None] = lambda: None,
) -> run_folder.Status:
    """Run an experiment into the request's folder. A failed system raises nothing.

    `report` is called at the end, while the folder is still locked.
    """
    request = request if isinstance(request, Request) else Request(request)
    resources, out = resources or Resources(), Path(request.out)
    store = resources.open_store(out)
    run_folder.check_run_folder(out)
    check_writable(store.drafts)
    plan, slurm = load_plan(experiment, request)
    workers: Workers = (
        DaskWorkers(cluster, str(out.absolute() / "logs"))
        if (cluster := resources.scheduler or slurm)
        else LocalWorkers(resources.jobs, resources.memory)
    )
    with run_folder.locked(out):
        # Stages that each set and restored this limit would undo it for one another.
        with closing(workers), threadpool_limits(1):
            status = run_plan(plan, request, store, workers)
        report()
    return status


def run_plan(plan: Plan, request: Request, store: Store, workers: Workers) -> run_folder.Status:
    """Run a plan into its folder, which the caller has locked."""
    mended: set[str] = set()
    while True:
        try:
            return Attempt(plan, request, store, workers).run()
        except DamagedStage as damage:
            (key,) = damage.args
            if key in mended:
                raise StoreError(f"{store.folder / key}: cannot be read back") from None
            log.warning("%s is damaged; making it again", store.folder / key)
            mended.add(key)
            store.discard(key)
        finally:
            close_results()


def preview(
    experiment: Experiment, request: Request, resources: Resources | None = None
) -> list[PlannedStage]:
    """The stages of a run, in order. Of those not cached, some may prove equal to cached ones."""
    plan, _ = load_plan(experiment, request)
    outcome = Outcome(Graph(), (resources or Resources()).open_store(request.out))
    nodes = outcome.graph.needed_by(all_stages(plan))
    for node in nodes:
        if all(needed in outcome.entries for needed in node.inputs):
            if entry := outcome.store.find(outcome.key(node)):
                outcome.entries[node] = entry
    return [PlannedStage(node.stage.label, node in outcome.entries) for node in nodes]


def load_plan(experiment: Experiment, request: Request) -> tuple[Plan, SlurmSettings | None]:
    if isinstance(experiment, Mapping):
        origin = Definition("experiment", Path(), "the experiment")
        values = json.loads(json.dumps(dict(experiment), default=_plain))
    else:
        path = find_definition("pipelines", experiment)
        origin = Definition(path.stem, path.parent, str(path))
        values = parse_toml(read_text(path), path)
    given = {key: values.pop(key) for key in _CommonKeys.model_fields if key in values}
    common = _CommonKeys.parse({"name": origin.name} | given, origin.label)
    plan_experiment = _planner(common.kind, origin.label)
    return plan_experiment(values, origin._replace(name=common.name), request), common.slurm


def _plain(value: Any) -> Any:
    """A value of a dictionary as a file would have it."""
    if isinstance(value, Settings):
        return value.model_dump(mode="json", exclude_unset=True)
    if isinstance(value, os.PathLike | range):
        return list(value) if isinstance(value, range) else os.fspath(value)
    raise InputError(f"the experiment: {value!r:.40} is no path, number, text, list or table")


def _planner(kind: str, label: str) -> Callable[[dict[str, Any], Definition, Request], Plan]:
    """Imported on demand, so that one kind of experiment does not load the other's libraries."""
    if kind == "translation":
        from smt_morph.experiment.translation import TranslationPlan

        return TranslationPlan
    if kind == "canonical":
        from smt_morph.experiment.canonical import CanonicalPlan

        return CanonicalPlan
    hint = suggestion(kind, ["translation", "canonical"])
    raise InputError(f"{label}: kind: no such kind of experiment, {kind!r}; {hint}")
