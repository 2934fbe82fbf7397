"""Handing the stages that the store lacks to workers, as their inputs are finished."""

import heapq
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from math import ceil
from queue import Empty, SimpleQueue
from typing import Any

from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, stage, substitute
from smt_morph.support.progress import log
from smt_morph.workflow.nodes import Node
from smt_morph.workflow.outcome import Fault, Outcome
from smt_morph.workflow.store import Cost, DamagedStage, Entry, StoreError
from smt_morph.workflow.versions import code_version
from smt_morph.workflow.workers import Work, Workers

SECONDS_A_TICK = 1.0


class Scheduler:
    def __init__(self, outcome: Outcome, workers: Workers) -> None:
        self.outcome, self.workers = outcome, workers
        self.running: dict[Future[Entry], Cost] = {}
        self.built: list[Entry] = []
        self._lacking: dict[Node, int] = {}  # unsettled nodes, and how many inputs each waits for
        self._users: dict[Node, list[Node]] = defaultdict(list)
        self._unserved: Counter[Node] = Counter()  # how many unsettled nodes need each
        self._arrived: list[Node] = []  # their inputs are settled; not yet looked up
        self._building: dict[str, list[Node]] = {}  # the nodes that turned out to have each key
        self._ready: list[tuple[int, str]] = []  # a heap; depth first, so systems finish early
        self._done: SimpleQueue[Future[Entry]] = SimpleQueue()

    def run(self, goals: Iterable[Stage[Any]], tick: Callable[[], None]) -> None:
        """Settle `goals` as finished or failed. `tick` is called often while there is work."""
        self._want(goals)
        while self._lacking:
            while self._arrived:
                self._look_up(self._arrived.pop())
            if self._building:
                self._start_ready()
                tick()
                with suppress(Empty):
                    self._collect(self._done.get(timeout=SECONDS_A_TICK))

    def _want(self, goals: Iterable[Stage[Any]]) -> None:
        for node in self.outcome.graph.needed_by(goals):
            if not self.outcome.settled(node) and node not in self._lacking:
                self._unserved.update(set(node.inputs))
                self._wait(node, node.inputs)

    def _wait(self, node: Node, inputs: Sequence[Node]) -> None:
        lacking = {needed for needed in inputs if not self.outcome.settled(needed)}
        self._lacking[node] = len(lacking)
        for needed in lacking:
            self._users[needed].append(node)
        if not lacking:
            self._arrived.append(node)

    def _shards(self, node: Node) -> list[Node]:
        needed = map(self.outcome.graph.node, node.joined.inputs() if node.joined else ())
        return [shard for shard in needed if shard not in node.inputs]

    def _look_up(self, node: Node) -> None:
        outcome, shards = self.outcome, self._shards(node)
        if fault := next(filter(None, map(outcome.faults.get, [*node.inputs, *shards])), None):
            self._settle(node, fault)
        elif (key := outcome.key(node)) in self._building:
            self._building[key].append(node)
        elif entry := outcome.store.find(key):
            self._settle(node, entry)
        elif not all(map(outcome.settled, shards)):
            self._want(shard.stage for shard in shards)
            self._wait(node, shards)
        else:
            self._building[key] = [node]
            heapq.heappush(self._ready, (node.number, key))

    def _settle(self, node: Node, result: Entry | Fault) -> None:
        if isinstance(result, Fault):
            self.outcome.faults[node] = result
        else:
            self.outcome.entries[node] = result
        del self._lacking[node]
        self._unserved.subtract(set(node.inputs))
        for user in self._users.pop(node, []):
            self._lacking[user] -= 1
            if not self._lacking[user]:
                self._arrived.append(user)

    def _start_ready(self) -> None:
        threads = self.workers.threads()
        while self._ready and len(self.running) < threads:
            _, key = heapq.heappop(self._ready)
            work = self._work(key, fair_threads=ceil(threads / len(self._building)))
            future = self.workers.submit(work)
            self.running[future] = work.cost
            future.add_done_callback(self._done.put)

    def _work(self, key: str, fair_threads: int) -> Work:
        outcome, node = self.outcome, self._building[key][0]

        def stored(needed: Stage[Any]) -> Stage[Any]:
            again = self._unserved[outcome.graph.node(needed)] > len(self._building[key])
            return stage(needed.label, outcome.store.load, outcome.entry(needed), again)

        call = node.joined or node.stage
        spent = sum(outcome.entries[shard].seconds for shard in self._shards(node))
        return Work(
            outcome.store,
            Cost(key, call.label, node.stage.function.__name__, spent, fair_threads),
            sum(entry.memory for entry in set(map(outcome.entry, call.inputs()))),
            replace(call, arguments=substitute(call.arguments, stored)),
            code_version(call.function.__module__),
        )

    def _collect(self, future: Future[Entry]) -> None:
        cost = self.running.pop(future)
        result: Entry | Fault
        try:
            result = self.workers.result(future)
            self.built.append(result)
        except (StoreError, DamagedStage):
            raise
        except (InputError, OSError) as error:
            result = Fault(cost.label, str(error))
        except MemoryError:
            result = Fault(cost.label, "out of memory; try fewer --jobs")
        except Exception as error:
            log.info("%s", traceback.format_exc())
            result = Fault(cost.label, f"{type(error).__name__}: {error}")
        for node in self._building.pop(cost.key):
            self._settle(node, result)
