"""Beam search with a stack for each number of translated tokens.

A stack is built at once from the earlier ones. Its edges are taken best first by an optimistic
bound, so the score needed to enter the beam rises fast, and most options are discarded before any
language model is asked.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.coverage import cover, fill_future, future_score, placement, span_bits
from smt_morph.decode.lattice import NO_OPTION, Agenda, SearchGraph
from smt_morph.decode.records import Options, SourceSentence, place_phrase
from smt_morph.decode.scoring import Weighted, score_phrase
from smt_morph.decode.stack import Fill, Stack, add_arc, close_stack
from smt_morph.phrases.table import DISCONTINUOUS, MONOTONE, NEXT, SWAP
from smt_morph.support.hashing import combine, pack
from smt_morph.support.heap import heapify, pop
from smt_morph.support.jit import inline, routine

EXHAUSTIVE, BEAM_FILLED, POP_LIMIT_REACHED, OUT_OF_ROOM = range(4)
"""How a sentence's search ended. After the last it must be repeated with larger buffers."""


class SearchRules(NamedTuple):
    distortion_limit: int
    distortion_weight: float
    slack: float
    """How much better than out of context the stateful features are assumed to score an option."""
    pop_limited: bool
    """Whether a stack's room for arcs is the pop limit, which prunes as in cube pruning."""
    all_arcs: bool
    """Whether to keep recombined arcs, which only n-best lists need."""


class BeamSearch(NamedTuple):
    options: Options
    features: tuple[Weighted, ...]
    rules: SearchRules
    graph: SearchGraph
    stack: Stack
    agenda: Agenda


@routine
def fill_graph(search: BeamSearch, sentence: SourceSentence) -> int:
    options, _, rules, graph, stack, agenda = search
    spans = options.spans[sentence.first_span : sentence.end_span]
    fill_future(agenda.future, options, spans, sentence.length)
    longest = _index_spans(agenda.first_span, options.spans, sentence)
    outcome = EXHAUSTIVE
    for covered in range(1, sentence.length + 1):
        edges = 0
        for width in range(1, min(longest, covered) + 1):
            earlier = covered - width
            for previous in range(graph.stack_offsets[earlier], graph.stack_offsets[earlier + 1]):
                edges = _add_edges(options, rules, graph, agenda, sentence, previous, width, edges)
        if edges == len(agenda.edges):
            return OUT_OF_ROOM
        heapify(agenda.queue, edges)
        fill = Fill(0, 0, 0, -np.inf)
        while edges and agenda.queue[0].key + rules.slack > fill.threshold:
            number, edges = pop(agenda.queue, edges)
            fill = _try_options(search, sentence, agenda.edges[number], fill)
            if fill.arcs == len(stack.arcs):
                if not rules.pop_limited:
                    return OUT_OF_ROOM
                outcome, edges = POP_LIMIT_REACHED, 0
        if fill.in_beam == len(stack.worst):
            outcome = max(outcome, BEAM_FILLED)
        close_stack(stack, fill.hypotheses, graph, covered, rules.all_arcs)
    return outcome


@inline
def _index_spans(first_span: np.ndarray, spans: np.ndarray, sentence: SourceSentence) -> int:
    span, last = sentence.first_span, sentence.end_span - 1
    longest = spans[last].end - spans[last].start
    for width in range(1, longest + 1):
        for start in range(sentence.length + 1):
            first_span[width, start] = span
            while span <= last and spans[span].start == start and spans[span].end == start + width:
                span += 1
    return longest


@inline
def _add_edges(
    options: Options,
    rules: SearchRules,
    graph: SearchGraph,
    agenda: Agenda,
    sentence: SourceSentence,
    previous: int,
    width: int,
    count: int,
) -> int:
    """Queue the spans of one width that a hypothesis may translate next."""
    hypothesis, spans = graph.hypotheses[previous], options.spans
    gap = hypothesis.gap
    for span in range(agenda.first_span[width, gap], agenda.first_span[width, sentence.length]):
        start, end = spans[span].start, spans[span].end
        # As in Moses, a phrase is allowed only if the jump back to the gap would be too.
        if (start != gap and end - gap > rules.distortion_limit) or count == len(agenda.edges):
            break
        jump, orientation = placement(hypothesis.start, hypothesis.end, start, end)
        if spans[span].wall > gap:
            break
        if hypothesis.window & span_bits(gap, start, end) or jump > rules.distortion_limit:
            continue
        edge = agenda.edges[count]
        edge.previous, edge.span, edge.orientation = previous, span, orientation
        edge.gap, edge.window = cover(gap, hypothesis.window, start, end)
        edge.score, edge.point = hypothesis.score - rules.distortion_weight * jump, 0
        if hypothesis.option != NO_OPTION:
            last = options.records[hypothesis.option]
            edge.score, edge.point = edge.score + last.reordering[NEXT + orientation], last.leaves
        edge.future = future_score(agenda.future, edge.gap, edge.window)
        if edge.gap < sentence.length:  # the jump to the gap is owed (Moore and Quirk 2007)
            edge.future -= rules.distortion_weight * abs(end - edge.gap)
        ceiling = options.records[spans[span].first_option].ceiling[orientation]
        agenda.queue[count].key, agenda.queue[count].item = (
            edge.score + edge.future + ceiling,
            count,
        )
        count += 1
    return count


@inline
def _try_options(search: BeamSearch, sentence: SourceSentence, edge: np.record, fill: Fill) -> Fill:
    """Score the options of an edge that may enter the beam, and add those that do."""
    options, features, rules, graph, stack, _ = search
    span, complete = options.spans[edge.span], edge.gap == sentence.length
    bound, before = edge.score + edge.future + rules.slack, graph.states[edge.previous]
    for choice in range(span.first_option, span.end_option):
        option = options.records[choice]
        if bound + option.ceiling[edge.orientation] <= fill.threshold:
            break
        if option.enters != edge.point or (option.leaves > 0 if complete else option.leaves < 0):
            continue
        reordering = option.reordering[edge.orientation]
        owed = 0.0 if complete else _next_reordering(option.reordering, edge.gap, span.end)
        if bound + option.estimate + reordering + owed <= fill.threshold:
            continue
        phrase = place_phrase(options, sentence, span, choice, complete)
        after = stack.states[fill.hypotheses]
        score = edge.score + option.score + reordering
        score = score_phrase(features, phrase, before, after, None, score)
        ranking = score + edge.future + owed
        if ranking > fill.threshold:
            key = _recombination_key(edge, span, option, after)
            fill = add_arc(stack, fill, key, edge, span, choice, score, ranking)
            if fill.arcs == len(stack.arcs):
                break
    return fill


@inline
def _next_reordering(reordering: np.ndarray, gap: int, end: int) -> float:
    """What an option is likely to score when the next phrase is placed."""
    if gap == end:
        return reordering[NEXT + MONOTONE]
    return max(reordering[NEXT + SWAP], reordering[NEXT + DISCONTINUOUS])


@inline
def _recombination_key(
    edge: np.record, span: np.record, option: np.record, states: np.ndarray
) -> int:
    """A hash of all that later scores depend on."""
    # Only a phrase that leaves a gap behind can be swapped with the next one.
    start = span.start if edge.gap < span.start else -1
    key = (
        combine(combine(edge.window, pack(edge.gap, span.end)), pack(option.leaves, 0) + start)
        ^ option.next_key
    )
    for state in states:
        key = combine(key, state)
    return key
