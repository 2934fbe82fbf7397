"""The arrays that a search fills, allocated once for a batch and reused for each sentence."""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.settings import WINDOW
from smt_morph.support.hashing import EMPTY, IntTable, table_size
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
        ("rival", np.int32),  # in an open stack, an earlier arc into the same hypothesis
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
    ]
)
"""A hypothesis and a span that it may translate next, by any of the span's options."""


class Lattice(NamedTuple):
    """The hypotheses that survived, stack by stack and best first, and the arcs into each."""

    hypotheses: np.ndarray
    states: np.ndarray  # [hypotheses, language models + 1]: last, the context model's history
    arcs: np.ndarray
    stack_offsets: np.ndarray


class Stack(NamedTuple):
    """The stack being built. Each hypothesis's `first_arc` heads a chain of rivals."""

    hypotheses: np.ndarray
    states: np.ndarray
    arcs: np.ndarray
    ranking: np.ndarray  # heap entries: each hypothesis's score with its future
    worst: np.ndarray  # a heap of the beam's best rankings, negated
    recombination: IntTable
    slots: np.ndarray  # where each hypothesis stands in `recombination`


class Sentence(NamedTuple):
    """What is worked out once for a sentence, and room for the edges into one stack."""

    future: np.ndarray
    first_span: np.ndarray  # [length, start]: the first span of that length from there on
    edges: np.ndarray
    queue: np.ndarray  # a heap of the edges


def allocate(
    longest: int, beam: int, models: int, all_arcs: bool
) -> tuple[Lattice, Stack, Sentence]:
    """Room for sentences of up to `longest` tokens. Pages that are never touched cost nothing."""
    kept, tried = longest * beam + 1, 12 * beam + 256
    lattice = Lattice(
        np.empty(kept, HYPOTHESIS),
        np.empty((kept, models + 1), np.int64),
        np.empty(longest * tried if all_arcs else kept, ARC),
        np.empty(longest + 2, np.int64),
    )
    slots = table_size(2 * tried)
    stack = Stack(
        np.empty(tried, HYPOTHESIS),
        np.empty((tried + 1, models + 1), np.int64),
        np.empty(tried, ARC),
        np.empty(tried, HEAP),
        np.empty(beam, HEAP),
        IntTable(np.full(slots, EMPTY, np.int64), np.empty(slots, np.int32)),
        np.empty(tried, np.int64),
    )
    edges = 256 * beam
    sentence = Sentence(
        np.empty((longest + 1, WINDOW + 1), np.float32),
        np.empty((WINDOW + 1, longest + 1), np.int32),
        np.empty(edges, EDGE),
        np.empty(edges, HEAP),
    )
    return lattice, stack, sentence
