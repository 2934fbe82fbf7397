"""The arrays that a search fills, allocated once for a batch and reused for each sentence."""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.settings import WINDOW
from smt_morph.support.heap import HEAP

NO_OPTION = -1

HYPOTHESIS = np.dtype(
    [
        ("score", np.float64),
        ("window", np.int64),
        ("gap", np.int32),
        ("start", np.int32),  # of the last phrase
        ("end", np.int32),
        ("option", np.int32),
        ("first_arc", np.int32),
        ("end_arc", np.int32),
    ]
)
ARC = np.dtype(
    [
        ("score", np.float64),  # of the best path that ends with this arc
        ("previous", np.int32),
        ("span", np.int32),
        ("option", np.int32),
        ("recombined", np.int32),  # in an open stack, an earlier arc into the same hypothesis
    ]
)
EDGE = np.dtype(
    [
        ("score", np.float64),  # the hypothesis's, after the jump to the span
        ("future", np.float64),
        ("window", np.int64),
        ("gap", np.int32),
        ("previous", np.int32),
        ("span", np.int32),
        ("orientation", np.int32),
        ("point", np.int64),  # of the reference, in forced decoding
    ]
)
"""A hypothesis and a span that it may translate next, by any of the span's options."""


class SearchGraph(NamedTuple):
    """The hypotheses that survived, stack by stack and best first, and the arcs into each."""

    hypotheses: np.ndarray
    states: np.ndarray  # [hypotheses, stateful features]
    arcs: np.ndarray
    stack_offsets: np.ndarray


class Agenda(NamedTuple):
    """What is worked out once for a sentence, and the edges into one stack."""

    future: np.ndarray
    first_span: np.ndarray  # [length, start]: the first span of that length from there on
    edges: np.ndarray
    queue: np.ndarray  # a heap of the edges


def empty_graph(longest: int, beam: int, arcs: int, start_states: np.ndarray) -> SearchGraph:
    """Only the empty hypothesis. Pages that are never touched cost nothing."""
    graph = SearchGraph(
        np.zeros(longest * beam + 1, HYPOTHESIS),
        np.empty((longest * beam + 1, len(start_states)), np.int64),
        np.empty(longest * arcs, ARC),
        np.arange(longest + 2),
    )
    graph.hypotheses["start"][0], graph.hypotheses["option"][0] = -1, NO_OPTION
    graph.states[0] = start_states
    return graph


def empty_agenda(longest: int, edges: int) -> Agenda:
    return Agenda(
        np.empty((longest + 1, WINDOW + 1), np.float32),
        np.empty((WINDOW + 1, longest + 1), np.int32),
        np.empty(edges, EDGE),
        np.empty(edges, HEAP),
    )
