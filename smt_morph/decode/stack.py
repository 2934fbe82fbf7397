"""The stack being built: recombination and histogram pruning."""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.lattice import ARC, HYPOTHESIS, SearchGraph
from smt_morph.support.hashing import EMPTY, IntTable, find_slot, int_table
from smt_morph.support.heap import HEAP, heapify, keep_best, pop
from smt_morph.support.jit import inline


class Stack(NamedTuple):
    """Each hypothesis's `first_arc` heads a chain of the arcs into it."""

    hypotheses: np.ndarray
    states: np.ndarray
    arcs: np.ndarray
    ranking: np.ndarray  # heap entries: each hypothesis's score with its future
    worst: np.ndarray  # a heap of the beam's best rankings, negated
    recombination: IntTable
    slots: np.ndarray  # where each hypothesis stands in `recombination`


class Fill(NamedTuple):
    """How much of a stack is in use, and the ranking needed to enter it."""

    hypotheses: int
    arcs: int
    in_beam: int
    threshold: float


def empty_stack(beam: int, arcs: int, features: int) -> Stack:
    return Stack(
        np.empty(arcs, HYPOTHESIS),
        np.empty((arcs, features), np.int64),
        np.empty(arcs, ARC),
        np.empty(arcs, HEAP),
        np.empty(beam, HEAP),
        int_table(2 * arcs),
        np.empty(arcs, np.int64),
    )


@inline
def add_arc(
    stack: Stack,
    fill: Fill,
    key: int,
    edge: np.record,
    span: np.record,
    choice: int,
    score: float,
    ranking: float,
) -> Fill:
    """Add an arc into the hypothesis with this `key`. If that is new, its states are in place."""
    size, arcs, in_beam, threshold = fill
    slot = find_slot(stack.recombination.keys, key)
    if stack.recombination.keys[slot] == EMPTY:
        stack.recombination.keys[slot], stack.recombination.values[slot] = key, size
        new = stack.hypotheses[size]
        new.score, new.gap, new.window, new.first_arc = -np.inf, edge.gap, edge.window, -1
        stack.slots[size], size = slot, size + 1
        in_beam = keep_best(stack.worst, in_beam, ranking, slot)
        if in_beam == len(stack.worst):
            threshold = -stack.worst[0].key
    entered = stack.recombination.values[slot]
    hypothesis, arc = stack.hypotheses[entered], stack.arcs[arcs]
    if score > hypothesis.score:
        hypothesis.score, hypothesis.option = score, choice
        hypothesis.start, hypothesis.end = span.start, span.end
        stack.ranking[entered].key, stack.ranking[entered].item = ranking, entered
    arc.score, arc.previous, arc.span, arc.option = score, edge.previous, edge.span, choice
    arc.recombined, hypothesis.first_arc = hypothesis.first_arc, arcs
    return Fill(size, arcs + 1, in_beam, threshold)


@inline
def close_stack(stack: Stack, size: int, graph: SearchGraph, covered: int, all_arcs: bool) -> None:
    """Move the beam's hypotheses to the graph, each with its arcs sorted best first."""
    for hypothesis in range(size):
        stack.recombination.keys[stack.slots[hypothesis]] = EMPTY
    heapify(stack.ranking, size)
    first = graph.stack_offsets[covered]
    graph.stack_offsets[covered + 1] = first + min(size, len(stack.worst))
    for kept in range(first, graph.stack_offsets[covered + 1]):
        best, size = pop(stack.ranking, size)
        for feature in range(stack.states.shape[1]):
            graph.states[kept, feature] = stack.states[best, feature]
        graph.hypotheses[kept] = stack.hypotheses[best]
        first_arc = end_arc = graph.hypotheses[kept - 1].end_arc
        arc = stack.hypotheses[best].first_arc
        while arc >= 0:
            score, place = stack.arcs[arc].score, end_arc
            if all_arcs:
                while place > first_arc and graph.arcs[place - 1].score <= score:
                    graph.arcs[place] = graph.arcs[place - 1]
                    place -= 1
                graph.arcs[place], end_arc = stack.arcs[arc], end_arc + 1
            elif score == stack.hypotheses[best].score:
                graph.arcs[first_arc], end_arc = stack.arcs[arc], first_arc + 1
            arc = stack.arcs[arc].recombined
        graph.hypotheses[kept].first_arc, graph.hypotheses[kept].end_arc = first_arc, end_arc
