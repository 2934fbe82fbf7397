"""The best paths through a search graph that spell different sentences.

An A* search runs from the end to the start, and the graph's own scores are a perfect heuristic.
A path is dropped as soon as a better one has reached the same hypothesis with the same words after
it, so the many derivations of one sentence cost almost nothing.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.lattice import SearchGraph
from smt_morph.decode.records import Options
from smt_morph.support.hashing import EMPTY, combine, find_slot, table_size
from smt_morph.support.heap import HEAP, pop, push
from smt_morph.support.jit import inline, routine
from smt_morph.support.strings import BASE, composed, prepended

SPACE = ord(" ")

TAIL = np.dtype(
    [
        ("text", np.int64),  # the hash of the words after the arc
        ("power", np.int64),
        ("starts_word", np.int64),  # whether their first token does, whatever stands before it
        ("hypothesis", np.int32),
        ("arc", np.int32),
        ("rest", np.int64),  # the tail that follows, or -1
    ]
)
"""A path from an arc to the end of the sentence."""
Words = tuple[int, int, int]
"""The first three fields of a tail."""


class Tails(NamedTuple):
    records: np.ndarray
    queue: np.ndarray
    seen: np.ndarray
    seen_slots: np.ndarray


class Paths(NamedTuple):
    """Path `n` has the steps from `offsets[n]` to the next, and `sentence_offsets` groups paths."""

    sentence_offsets: np.ndarray
    scores: np.ndarray
    offsets: np.ndarray
    span: np.ndarray
    option: np.ndarray
    outcomes: np.ndarray  # how each sentence's search ended


def empty_tails(room: int) -> Tails:
    seen = np.full(table_size(room), EMPTY, np.int64)
    return Tails(np.empty(room, TAIL), np.empty(room, HEAP), seen, np.empty(room, np.int64))


def empty_paths(lengths: np.ndarray, wanted: int) -> Paths:
    count, steps = len(lengths) * wanted, int(lengths.sum()) * wanted
    return Paths(
        np.zeros(len(lengths) + 1, np.int64),
        np.empty(count),
        np.zeros(count + 1, np.int64),
        np.empty(steps, np.int32),
        np.empty(steps, np.int32),
        np.zeros(len(lengths), np.int8),
    )


@routine
def add_best_paths(
    graph: SearchGraph,
    options: Options,
    spelling: np.ndarray,
    wanted: int,
    tails: Tails,
    paths: Paths,
    sentence: int,
) -> bool:
    """Give a sentence up to `wanted` paths. False if `tails` has too little room."""
    length = options.sentence_offsets[sentence + 1] - options.sentence_offsets[sentence]
    count, made, queued, seen = paths.sentence_offsets[sentence], 0, 0, 0
    for complete in range(graph.stack_offsets[length], graph.stack_offsets[length + 1]):
        _set_tail(tails, made, complete, graph.hypotheses[complete].first_arc, -1, (0, 1, 0))
        queued = push(tails.queue, queued, graph.hypotheses[complete].score, made)
        made += 1
    enough = count + wanted
    while queued and count < enough and made + 2 * length <= len(tails.records):
        score = tails.queue[0].key
        number, queued = pop(tails.queue, queued)
        while True:
            tail = tails.records[number]
            arc, words = graph.arcs[tail.arc], (tail.text, tail.power, tail.starts_word)
            if tail.arc + 1 < graph.hypotheses[tail.hypothesis].end_arc:
                _set_tail(tails, made, tail.hypothesis, tail.arc + 1, tail.rest, words)
                loss = arc.score - graph.arcs[tail.arc + 1].score
                queued, made = push(tails.queue, queued, score - loss, made), made + 1
            words = _prepend(options, arc.option, spelling, words)
            key = combine(words[0], 2 * arc.previous + words[2] if arc.previous else 0)
            slot = find_slot(tails.seen, key)
            if tails.seen[slot] == key:
                break
            tails.seen[slot], tails.seen_slots[seen], seen = key, slot, seen + 1
            if arc.previous == 0:
                _write_path(graph, tails, number, score, paths, count)
                count += 1
                break
            best_arc = graph.hypotheses[arc.previous].first_arc
            _set_tail(tails, made, arc.previous, best_arc, number, words)
            number, made = made, made + 1
    for slot in tails.seen_slots[:seen]:
        tails.seen[slot] = EMPTY
    paths.sentence_offsets[sentence + 1] = count
    return count == enough or not queued


@inline
def _set_tail(
    tails: Tails, number: int, hypothesis: int, arc: int, rest: int, words: Words
) -> None:
    tail = tails.records[number]
    tail.hypothesis, tail.arc, tail.rest = hypothesis, arc, rest
    tail.text, tail.power, tail.starts_word = words


@inline
def _prepend(options: Options, choice: int, spelling: np.ndarray, words: Words) -> Words:
    option, (text, power, starts_word) = options.records[choice], words
    for place in range(option.end_token - 1, option.first_token - 1, -1):
        token = spelling[options.tokens[place]]
        if (token.ends_word or starts_word) and text:
            text, power = composed(text, power, prepended(SPACE, 0)), power * BASE
        text, power = composed(text, power, token.value), power * token.power
        starts_word = int(token.starts_word)
    return text, power, starts_word


@inline
def _write_path(
    graph: SearchGraph, tails: Tails, tail: int, score: float, paths: Paths, number: int
) -> None:
    place = paths.offsets[number]
    while tail >= 0:
        arc = graph.arcs[tails.records[tail].arc]
        paths.span[place], paths.option[place] = arc.span, arc.option
        tail, place = tails.records[tail].rest, place + 1
    paths.scores[number], paths.offsets[number + 1] = score, place
