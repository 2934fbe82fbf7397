"""The stage graph of a run, in which equal stages of different systems are one node."""

import json
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.support.storage import digest
from smt_morph.workflow.store import identity
from smt_morph.workflow.versions import code_version, text_digest


@dataclass(frozen=True, eq=False)
class Node:
    number: int
    """Its place in a depth-first walk from the goals: inputs come before what needs them."""
    stage: Stage[Any]
    inputs: tuple["Node", ...]
    call: str
    """A hash of the function, its code, and the arguments that are not stages."""
    joined: Stage[Any] | None = None
    """The same result from shards. It is stored under this node's key, however it was made."""

    def key(self, input_identities: Iterable[str]) -> str:
        """Where the result is stored. It follows what the inputs hold, not how they were made."""
        return text_digest(self.call, *input_identities)


class Graph:
    def __init__(self, shards: int = 1) -> None:
        self._shards = shards
        self._of_stage: dict[Stage[Any], Node] = {}
        self._distinct: dict[tuple[str, tuple[Node, ...]], Node] = {}
        self._constants: dict[int, str] = {}  # by id(): `_of_stage` keeps the values alive

    def node(self, stage: Stage[Any]) -> Node:
        if stage not in self._of_stage:
            inputs = tuple(map(self.node, stage.inputs()))
            module, name = stage.function.__module__, stage.function.__qualname__
            if "<" in name:
                raise TypeError(f"{stage.label}: {name} is not a module-level function")
            arguments = json.dumps(self._describe(stage.arguments))
            call = text_digest(module, name, code_version(module), arguments)
            cut = self._shards > 1 and hasattr(stage.function, "split") and not _is_shard(stage)
            joined = sharded(stage, self._shards) if cut else None
            fresh = Node(len(self._distinct), stage, inputs, call, joined)
            self._of_stage[stage] = self._distinct.setdefault((call, inputs), fresh)
        return self._of_stage[stage]

    def needed_by(self, stages: Iterable[Stage[Any]]) -> list[Node]:
        """The nodes of `stages` and of all that they need, inputs first."""
        found: set[Node] = set()
        waiting = list(map(self.node, stages))
        while waiting:
            if (node := waiting.pop()) not in found:
                found.add(node)
                waiting += node.inputs
        return sorted(found, key=lambda node: node.number)

    def _describe(self, argument: Any) -> object:
        if isinstance(argument, Stage | Unkeyed):
            return type(argument).__name__
        if hasattr(argument, "stage_key"):
            return argument.stage_key
        if type(argument) in (list, tuple):
            return [type(argument).__name__, *map(self._describe, argument)]
        if isinstance(argument, dict):
            return {key: self._describe(item) for key, item in argument.items()}
        if id(argument) not in self._constants:
            self._constants[id(argument)] = identity(argument, digest(argument))
        return self._constants[id(argument)]


def sharded(whole: Stage[Any], shards: int) -> Stage[Any]:
    """A stage with the result of `whole`, made from `shards` independent pieces."""
    place, join = vars(whole.function)["split"]
    pieces = []
    for shard in range(shards):
        label = f"{whole.label}, part {shard + 1} of {shards}"
        arguments = list(whole.arguments)
        arguments[place] = stage(f"{label}: input", take_shard, arguments[place], shard, shards)
        pieces.append(replace(whole, label=label, arguments=tuple(arguments)))
    return stage(whole.label, _join_shards, Unkeyed(join), pieces, whole.arguments[place])


def take_shard(rows: Any, shard: int, shards: int) -> Any:
    """No shard is empty: one that would be gets the first row, and is dropped in the joining."""
    numbers = np.array_split(np.arange(len(rows)), shards)[shard]
    return rows.select(numbers if len(numbers) else np.arange(1))


def _join_shards(join: Callable[[list[Any]], Any], pieces: list[Any], rows: Sized) -> Any:
    return join(pieces[: len(rows)])


def _is_shard(piece: Stage[Any]) -> bool:
    return any(needed.function is take_shard for needed in piece.inputs())
