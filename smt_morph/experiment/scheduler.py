"""Making the stages that the store lacks, side by side, within budgets of threads and memory."""

import heapq
import inspect
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field, replace
from math import ceil
from queue import Empty, SimpleQueue
from typing import Any

from smt_morph.experiment.nodes import Node
from smt_morph.experiment.outcome import Fault, Outcome
from smt_morph.experiment.shards import SPLITS, sharded
from smt_morph.experiment.store import Cost, DamagedStage, Entry, StoreError
from smt_morph.experiment.versions import code_version
from smt_morph.experiment.workers import Capacity, Work, Workers
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, stage, substitute
from smt_morph.support.progress import log

BYTES_A_TOKEN = 250
"""Working memory for each token of a stage's input text. Phrase extraction needs the most."""
TOKENS_A_SHARD = 500
"""The least that is worth sending to another worker."""
MOST_ATTEMPTS = 3
SECONDS_A_TICK = 1.0

UNSHARED: set[Callable[..., Any]] = set()
"""Stage functions that get a machine to themselves, and so always the same number of threads."""


@dataclass(eq=False)
class Job:
    """One key to be built, for all the nodes that turned out to have it."""

    key: str
    nodes: list[Node]
    memory: int
    attempts: int = 0
    machine: str = ""
    threads: int = 0
    future: Future[Entry] | None = field(default=None, repr=False)

    @property
    def label(self) -> str:
        return self.nodes[0].stage.label

    @property
    def function(self) -> Callable[..., Any]:
        return self.nodes[0].stage.function

    def fits(self, left: Capacity, whole: Capacity) -> bool:
        """An idle machine takes any job: the estimate of memory errs on the high side."""
        if left == whole:
            return True
        return left.threads > 0 and left.memory >= self.memory and self.function not in UNSHARED

    def share_of(self, left: Capacity, fair: int) -> int:
        """A job that takes much of the memory gets the threads that no other could then use."""
        if self.function in UNSHARED:
            return left.threads
        if "jobs" not in inspect.signature(self.function).parameters:
            return 1
        return min(left.threads, max(fair, left.threads * self.memory // max(left.memory, 1)))

    def taken_from(self, left: Capacity) -> Capacity:
        return Capacity(left.threads - self.threads, left.memory - self.memory)


class Scheduler:
    def __init__(self, outcome: Outcome, workers: Workers) -> None:
        self.outcome, self.workers = outcome, workers
        self.running: list[Job] = []
        self.built: list[Entry] = []
        self.failed: list[Fault] = []
        self._lacking: dict[Node, int] = {}  # unsettled nodes, and how many inputs each waits for
        self._users: dict[Node, list[Node]] = defaultdict(list)
        self._arrived: list[Node] = []  # their inputs are settled; not yet looked up
        self._jobs: dict[str, Job] = {}
        self._ready: list[tuple[int, Job]] = []  # a heap; depth first, so systems finish early
        self._done: SimpleQueue[Future[Entry]] = SimpleQueue()
        self._pieces: set[Node] = set()
        self._joins: dict[Node, Job] = {}  # the node that joins a cut job's pieces

    def run(self, goals: Iterable[Stage[Any]], tick: Callable[[], None]) -> None:
        """Settle `goals` as finished or failed. `tick` is called often while there is work."""
        self._want(goals)
        while self._lacking:
            while self._arrived:
                self._look_up(self._arrived.pop())
            if self._jobs:
                machines = self.workers.machines()
                self._recall(machines)
                self._start_ready(machines)
                if not self._arrived:
                    tick()
                    with suppress(Empty):
                        self._collect(self._done.get(timeout=SECONDS_A_TICK))

    def _want(self, goals: Iterable[Stage[Any]]) -> None:
        def settled(node: Node) -> bool:
            return node in self.outcome.entries or node in self.outcome.faults

        for node in self.outcome.graph.needed_by(goals):
            if not settled(node) and node not in self._lacking:
                lacking = {needed for needed in node.inputs if not settled(needed)}
                self._lacking[node] = len(lacking)
                for needed in lacking:
                    self._users[needed].append(node)
                if not lacking:
                    self._arrived.append(node)

    def _look_up(self, node: Node) -> None:
        outcome = self.outcome
        if fault := next(filter(None, map(outcome.faults.get, node.inputs)), None):
            self._settle(node, fault)
        elif (key := outcome.key(node)) in self._jobs:
            self._jobs[key].nodes.append(node)
        elif node in self._joins:
            self._enqueue(replace(self._joins[node], nodes=[node]))
        elif entry := outcome.store.find(key):
            self._settle(node, entry)
        else:
            inputs = [outcome.entries[needed] for needed in set(node.inputs)]
            memory = sum(entry.size + BYTES_A_TOKEN * entry.tokens for entry in inputs)
            self._enqueue(Job(key, [node], memory))

    def _enqueue(self, job: Job) -> None:
        self._jobs.setdefault(job.key, job)
        heapq.heappush(self._ready, (job.nodes[0].number, job))

    def _settle(self, node: Node, result: Entry | Fault) -> None:
        if isinstance(result, Fault):
            self.outcome.faults[node] = result
        else:
            self.outcome.entries[node] = result
        del self._lacking[node]
        for user in self._users.pop(node, []):
            self._lacking[user] -= 1
            if not self._lacking[user]:
                self._arrived.append(user)
        if whole := self._joins.pop(node, None):
            self._finish(whole, result)

    def _finish(self, job: Job, result: Entry | Fault) -> None:
        if self._jobs.get(job.key) is job:
            del self._jobs[job.key]
        for node in job.nodes:
            self._settle(node, result)

    def _start_ready(self, machines: dict[str, Capacity]) -> None:
        free = dict(machines)
        for job in self.running:
            free[job.machine] = job.taken_from(free[job.machine])
        all_threads = sum(capacity.threads for capacity in machines.values())
        while self._ready:
            job = self._ready[0][1]
            able = [name for name in machines if job.fits(free[name], machines[name])]
            if not able:
                return
            heapq.heappop(self._ready)
            if self._cut(job, len(able) // (len(self._ready) + 1)):
                continue
            job.machine = max(able, key=free.__getitem__)
            left = free[job.machine]
            rivals = len(self._ready) + len(self.running) + 1
            job.threads = job.share_of(left, fair=ceil(all_threads / rivals))
            free[job.machine] = job.taken_from(left)
            job.future = self.workers.submit(job.machine, self._work(job), self._done.put)
            self.running.append(job)

    def _cut(self, job: Job, idle_machines: int) -> bool:
        """Share a job among machines that have nothing else to do. Its key stays the same."""
        node, graph = job.nodes[0], self.outcome.graph
        split = SPLITS.get(node.stage.function)
        if not split or node in self._pieces or idle_machines < 2:
            return False
        text = self.outcome.entries[graph.node(node.stage.arguments[split.argument])]
        shards = min(idle_machines, text.tokens // TOKENS_A_SHARD)
        if shards < 2:
            return False
        joined = sharded(node.stage, shards)
        self._pieces.update(graph.node(joined).inputs)
        self._joins[graph.node(joined)] = job
        self._want([joined])
        return True

    def _work(self, job: Job) -> Work:
        outcome, node = self.outcome, job.nodes[0]

        def stored(needed: Stage[Any]) -> Stage[Any]:
            entry = outcome.entries[outcome.graph.node(needed)]
            return stage(needed.label, outcome.store.load, entry)

        pieces = node.inputs if node in self._joins else ()
        step = (pieces[0] if pieces else node).stage.function.__name__
        spent = sum(outcome.entries[piece].seconds for piece in pieces)
        return Work(
            outcome.store,
            Cost(job.key, job.label, step, spent, job.threads),
            replace(node.stage, arguments=substitute(node.stage.arguments, stored)),
            code_version(node.stage.function.__module__),
        )

    def _recall(self, machines: dict[str, Capacity]) -> None:
        """Take back the jobs of workers that are gone."""
        for job in [job for job in self.running if job.machine not in machines]:
            self.running.remove(job)
            assert job.future
            job.future.cancel()
            job.attempts += 1
            log.warning("%s: lost its worker, %s", job.label, job.machine)
            if job.attempts < MOST_ATTEMPTS:
                job.memory *= 2
                self._enqueue(job)
            else:
                cause = f"{job.attempts} workers died on it; do they have enough memory?"
                self._finish(job, Fault(job.label, cause))

    def _collect(self, future: Future[Entry]) -> None:
        job = next((job for job in self.running if job.future is future), None)
        if not job:
            return
        self.running.remove(job)
        try:
            entry = future.result()
        except (StoreError, DamagedStage):
            raise
        except Exception as error:
            cause = details = str(error)
            if not isinstance(error, InputError | OSError):
                cause, details = f"{type(error).__name__}: {error}", traceback.format_exc()
            self.failed.append(Fault(job.label, details))
            self._finish(job, Fault(job.label, cause))
        else:
            self.built.append(entry)
            self._finish(job, entry)
