"""The stage graph of a run, in which equal stages of different systems are one node."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from smt_morph.corpus.inputs import InputFile
from smt_morph.experiment.store import identity
from smt_morph.experiment.versions import code_version, text_digest
from smt_morph.support.graph import Stage, Unkeyed
from smt_morph.support.storage import digest


@dataclass(frozen=True, eq=False)
class Node:
    number: int
    """Its place in a depth-first walk from the goals: inputs come before what needs them."""
    stage: Stage[Any]
    inputs: tuple["Node", ...]
    call: str
    """A hash of the function, its code, and the arguments that are not stages."""

    def key(self, input_identities: Iterable[str]) -> str:
        """Where the result is stored. It follows what the inputs hold, not how they were made."""
        return text_digest(self.call, *input_identities)


class Graph:
    def __init__(self) -> None:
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
            fresh = Node(len(self._distinct), stage, inputs, call)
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
        if isinstance(argument, InputFile):
            return ["file", argument.checksum, argument.encoding]
        if type(argument) in (list, tuple):
            return [type(argument).__name__, *map(self._describe, argument)]
        if isinstance(argument, dict):
            return {key: self._describe(item) for key, item in argument.items()}
        if id(argument) not in self._constants:
            self._constants[id(argument)] = identity(argument, digest(argument))
        return self._constants[id(argument)]
