"""One pass over a plan, with its progress and status. It ends early at a damaged stage."""

import os
import time
from pathlib import Path
from typing import Any

from smt_morph.experiment import folder as run_folder
from smt_morph.experiment.ledger import write_if_changed
from smt_morph.experiment.plan import Plan, Request
from smt_morph.experiment.publication import Publisher
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage
from smt_morph.support.progress import log, task
from smt_morph.workflow.nodes import Graph
from smt_morph.workflow.outcome import Fault, Outcome
from smt_morph.workflow.scheduler import Scheduler
from smt_morph.workflow.store import Store
from smt_morph.workflow.workers import Workers

MOST_SHARDS = 10
SECONDS_WORTH_A_LINE = 0.5
SECONDS_BETWEEN_STATUSES = 2.0
SECONDS_BETWEEN_RESULTS = 30.0


def all_stages(plan: Plan) -> list[Stage[Any]]:
    return [*plan.checks, *(stage for goal in plan.goals.values() for stage in goal.stages)]


class Attempt:
    def __init__(self, plan: Plan, request: Request, store: Store, workers: Workers) -> None:
        self.plan, self.out, self.prune = plan, Path(request.out), request.prune
        self.publisher = Publisher(self.out, plan)
        # Machines beyond one for each goal would stand idle while those tune.
        graph = Graph(shards=min(MOST_SHARDS, workers.machines() // len(plan.goals)))
        self.outcome = Outcome(graph, store)
        self.scheduler = Scheduler(self.outcome, workers)
        self.nodes = graph.needed_by(all_stages(plan))
        self.goals = {str(slot): goal.stages for slot, goal in plan.goals.items()}
        self.needs = {
            name: graph.needed_by(stages)
            for name, stages in {"": plan.checks, **self.goals}.items()
        }
        earlier = run_folder.read_status(self.out)
        self.earlier_uses = earlier.uses if earlier else {}
        self.logged = self.shown = 0
        self.faults_shown: set[Fault] = set()
        self.status_written = self.results_written = time.monotonic()

    def run(self) -> run_folder.Status:
        plan, outcome = self.plan, self.outcome
        run_folder.join_store(self.out, outcome.store)
        with task(plan.heading.experiment, len(self.nodes)) as self.advance:
            self.scheduler.run(plan.checks, self._refuse_faults)
            self._refuse_faults()
            goals = plan.goals.values()
            self.scheduler.run((gate for g in goals for gate in g.gates), self._show_progress)
            passed = [goal for goal in goals if outcome.finished(*goal.gates)]
            if not (passed or self.earlier_uses):
                self._refuse_faults()
            plan.begin(outcome)
            self._write_status()
            run_folder.remove_scratch(self.out)
            self.publisher.begin()
            self.scheduler.run((stage for goal in passed for stage in goal.stages), self._tick)
            self._show_progress()
            self._show_failures()
        if self.prune:
            self.publisher.prune()
        self.publisher.publish(outcome, complete=True)
        status = self._write_status(complete=True)
        log.info("%d stages, of which %d were built now", status.stages, len(self.scheduler.built))
        return status

    def _refuse_faults(self) -> None:
        self._show_progress()
        for fault in self.outcome.faults.values():
            raise InputError(fault.cause)

    def _tick(self) -> None:
        """Called only while stages are being made, so a finished run rewrites nothing."""
        self._show_progress()
        self._show_failures()
        now = time.monotonic()
        if now - self.results_written >= SECONDS_BETWEEN_RESULTS or self.publisher.untouched:
            self.publisher.publish(self.outcome, complete=False)
            self.results_written = time.monotonic()
        if now - self.status_written >= SECONDS_BETWEEN_STATUSES:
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

    def _write_status(self, complete: bool = False) -> run_folder.Status:
        outcome, goals = self.outcome, self.goals
        faults = {name: outcome.failure(*stages) for name, stages in goals.items()}
        finished = [name for name, stages in goals.items() if outcome.finished(*stages)]
        status = run_folder.Status(
            experiment=self.plan.heading.experiment,
            store=os.path.relpath(outcome.store.folder, self.out.resolve()),
            complete=complete,
            stages=len(self.nodes),
            finished_stages=sum(node in outcome.entries for node in self.nodes),
            running=[cost.label for cost in self.scheduler.running.values()],
            finished=finished,
            waiting=[name for name in goals if not faults[name] and name not in finished],
            failed={name: f"{f.stage}: {f.cause}" for name, f in faults.items() if f},
            uses=self._uses(complete),
        )
        write_if_changed(self.out / run_folder.STATUS, status.model_dump_json())
        self.status_written = time.monotonic()
        return status

    def _uses(self, complete: bool) -> dict[str, list[str]]:
        """Earlier stages are let go only once it is known that they are not needed."""
        entries, held = self.outcome.entries, {*map(str, [*self.plan.slots, *self.publisher.files])}
        uses = {n: keys for n, keys in self.earlier_uses.items() if n in held or not complete}
        for name, nodes in self.needs.items():
            keys = [entries[node].key for node in nodes if node in entries]
            earlier = uses.get(name, []) if len(keys) < len(nodes) else []
            uses[name] = list(dict.fromkeys([*keys, *earlier]))
        return uses
