"""What has become of a run's stages so far."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from smt_morph.support.graph import Stage
from smt_morph.workflow.nodes import Graph, Node
from smt_morph.workflow.store import Entry, Store

Value = TypeVar("Value")


class Fault(NamedTuple):
    stage: str
    """The label of the stage that failed, which may be an input of the one asked about."""
    cause: str


@dataclass
class Outcome:
    graph: Graph
    store: Store
    entries: dict[Node, Entry] = field(default_factory=dict)
    faults: dict[Node, Fault] = field(default_factory=dict)

    def key(self, node: Node) -> str:
        """Of a node whose inputs are finished."""
        return node.key(self.entries[needed].identity for needed in node.inputs)

    def settled(self, node: Node) -> bool:
        return node in self.entries or node in self.faults

    def entry(self, stage: Stage[Any]) -> Entry:
        return self.entries[self.graph.node(stage)]

    def finished(self, *stages: Stage[Any]) -> bool:
        return all(self.graph.node(stage) in self.entries for stage in stages)

    def failure(self, *stages: Stage[Any]) -> Fault | None:
        return next(filter(None, (self.faults.get(self.graph.node(s)) for s in stages)), None)

    def value(self, stage: Stage[Value]) -> Value:
        return self.store.load(self.entry(stage))
