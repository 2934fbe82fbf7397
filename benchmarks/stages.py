"""Running the product's stage graphs with a measurement of each stage, and rewiring them."""

import shutil
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from benchmarks.measure import Usage, in_fresh_process, measuring, measuring_programs
from smt_morph.support.graph import Stage, substitute
from smt_morph.support.storage import load, save
from smt_morph.workflow.nodes import Graph, Node

Value = TypeVar("Value")


class Stages:
    """Makes each distinct stage once, in a process of its own, and remembers what that took."""

    def __init__(self, folder: Path, jobs: int | None) -> None:
        self._folder, self._jobs, self._graph = folder, jobs, Graph()
        self._usage: dict[Node, Usage] = {}

    def folder(self, goal: Stage[Any]) -> Path:
        """Where the result of `goal` is saved."""
        node = self._graph.node(goal)
        folder = self._folder / str(node.number)
        if node not in self._usage:
            self._usage[node] = self.time(goal, self._jobs, folder)
        return folder

    def value(self, goal: Stage[Value]) -> Value:
        return load(self.folder(goal))

    def time(self, goal: Stage[Any], jobs: int | None, out: Path | None = None) -> Usage:
        """Make `goal` anew. Loading its inputs and saving its result are not counted."""
        saved = {earlier: self.folder(earlier) for earlier in _separate_inputs(goal)}
        return in_fresh_process(_run, goal, saved, jobs, out)

    def usages(
        self, goal: Stage[Any], beyond: Iterable[Stage[Any]] = ()
    ) -> dict[Stage[Any], Usage]:
        """Of the stages that `goal` needs and those in `beyond` do not."""
        self.folder(goal)
        given = set(self._graph.needed_by(beyond))
        nodes = (node for node in self._graph.needed_by([goal]) if node not in given)
        return {node.stage: self._usage[node] for node in nodes if node in self._usage}

    def usage(self, goal: Stage[Any], beyond: Iterable[Stage[Any]] = ()) -> Usage:
        return sum(self.usages(goal, beyond).values(), Usage())

    def moses_usage(self, goal: Stage[Any], beyond: Iterable[Stage[Any]] = ()) -> Usage:
        """The same, of Moses' programs alone: what our code does for them comes free."""
        parts = self.usages(goal, beyond).items()
        return sum((usage for part, usage in parts if _package(part) == "moses"), Usage())

    def discard(self) -> None:
        shutil.rmtree(self._folder)
        self._usage.clear()


def find_stage(goal: Stage[Any], function: Callable[..., Value]) -> Stage[Value]:
    """The last stage on the way to `goal` that calls `function`."""
    return [n.stage for n in Graph().needed_by([goal]) if n.stage.function is function][-1]


def rewired(goal: Stage[Value], replacements: Mapping[Stage[Any], Stage[Any]]) -> Stage[Value]:
    """`goal`, with other stages in the places of some that it needs."""
    made = dict(replacements)

    def rebuilt(old: Stage[Any]) -> Stage[Any]:
        if old not in made:
            made[old] = Stage(old.label, old.function, substitute(old.arguments, rebuilt))
        return made[old]

    return rebuilt(goal)


def _package(stage: Stage[Any]) -> str:
    return stage.function.__module__.removeprefix("smt_morph.").partition(".")[0]


def _separate_inputs(goal: Stage[Any]) -> set[Stage[Any]]:
    """The many short stages of our tuning share a process, so that kernels are loaded once."""
    seen, waiting, separate = {goal}, [goal], set()
    while waiting:
        for earlier in set(waiting.pop().inputs()) - seen:
            seen.add(earlier)
            if _package(earlier) == _package(goal) == "tune":
                waiting.append(earlier)
            else:
                separate.add(earlier)
    return separate


def _run(
    goal: Stage[Any], saved: Mapping[Stage[Any], Path], jobs: int | None, out: Path | None
) -> Usage:
    values = {earlier: load(folder) for earlier, folder in saved.items()}

    def value_of(needed: Stage[Any]) -> Any:
        if needed not in values:
            values[needed] = needed.call(value_of, jobs)
        return values[needed]

    with measuring_programs() if _package(goal) == "moses" else measuring() as usage:
        value = value_of(goal)
    if out:
        save(value, out)
    return usage
