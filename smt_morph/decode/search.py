"""Beam search with a stack for each number of translated tokens.

A stack is built at once from the earlier ones. Its edges are taken best first by an optimistic
bound, so the score needed to enter the beam rises fast, and most options are discarded before any
language model is asked.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.context.scorer import FIRST_HISTORY, ContextScorer, score_option
from smt_morph.decode.coverage import cover, fill_future, future_score, orientation_of, span_bits
from smt_morph.decode.lattice import NO_OPTION, Lattice, Sentence, Stack
from smt_morph.decode.records import Options
from smt_morph.decode.scorers import Scorer, last_step, step, weigh
from smt_morph.phrases.table import DISCONTINUOUS, MONOTONE, NEXT, SWAP
from smt_morph.support.hashing import EMPTY, combine, find_slot, pack
from smt_morph.support.heap import heapify, keep_best, pop
from smt_morph.support.jit import inline, routine


class Rules(NamedTuple):
    distortion_limit: int
    distortion_weight: float
    optimism: float
    """How much better than out of context the language models are assumed to score an option."""
    all_arcs: bool
    """Whether to keep recombined arcs, which only n-best lists need."""


@routine
def search(
    options: Options,
    spans: np.ndarray,
    offset: int,
    length: int,
    scorers: tuple[Scorer, ...],
    context: ContextScorer,
    rules: Rules,
    lattice: Lattice,
    stack: Stack,
    sentence: Sentence,
) -> None:
    """Fill `lattice` for the sentence that starts at `offset` in its batch."""
    first = lattice.hypotheses[0]
    first.score, first.gap, first.window, first.option = 0.0, 0, 0, NO_OPTION
    first.start, first.end, first.first_arc, first.end_arc = -1, 0, 0, 0
    for model, scorer in enumerate(scorers):
        lattice.states[0, model] = scorer.start
    lattice.states[0, len(scorers)] = FIRST_HISTORY
    lattice.stack_offsets[0], lattice.stack_offsets[1] = 0, 1
    fill_future(sentence.future, options, spans, length)
    longest = _index_spans(sentence.first_span, spans, length)
    for covered in range(1, length + 1):
        edges = 0
        for width in range(1, min(longest, covered) + 1):
            for previous in range(
                lattice.stack_offsets[covered - width], lattice.stack_offsets[covered - width + 1]
            ):
                edges = _add_edges(
                    options, spans, length, rules, lattice, sentence, previous, width, edges
                )
        size = _expand(
            options, spans, offset, length, scorers, context, rules, lattice, stack, sentence, edges
        )
        _keep_best(stack, size, lattice, covered, rules.all_arcs)


@inline
def _index_spans(first_span: np.ndarray, spans: np.ndarray, length: int) -> int:
    longest, span = spans[-1].end - spans[-1].start, 0
    for width in range(1, longest + 1):
        for start in range(length + 1):
            first_span[width, start] = span
            while (
                span < len(spans)
                and spans[span].start == start
                and spans[span].end == start + width
            ):
                span += 1
    return longest


@inline
def _add_edges(
    options: Options,
    spans: np.ndarray,
    length: int,
    rules: Rules,
    lattice: Lattice,
    sentence: Sentence,
    previous: int,
    width: int,
    count: int,
) -> int:
    """Queue the spans of one width that a hypothesis may translate next."""
    hypothesis = lattice.hypotheses[previous]
    gap = hypothesis.gap
    for span in range(sentence.first_span[width, gap], sentence.first_span[width, length]):
        start, end = spans[span].start, spans[span].end
        # As in Moses, a phrase is allowed only if the jump back to the gap would be too.
        if (start != gap and end - gap > rules.distortion_limit) or count == len(sentence.edges):
            break
        jump = abs(start - hypothesis.end)
        if hypothesis.window & span_bits(gap, start, end) or jump > rules.distortion_limit:
            continue
        edge = sentence.edges[count]
        edge.previous, edge.span = previous, span
        edge.gap, edge.window = cover(gap, hypothesis.window, start, end)
        edge.orientation = orientation_of(hypothesis.start, hypothesis.end, start, end)
        edge.score = hypothesis.score - rules.distortion_weight * jump
        if hypothesis.option != NO_OPTION:
            edge.score += options.records[hypothesis.option].reordering[NEXT + edge.orientation]
        edge.future = future_score(sentence.future, edge.gap, edge.window)
        if edge.gap < length:  # the jump to the gap is owed (Moore and Quirk 2007)
            edge.future -= rules.distortion_weight * abs(end - edge.gap)
        ceiling = options.records[spans[span].first_option].ceiling[edge.orientation]
        sentence.queue[count].key = edge.score + edge.future + ceiling
        sentence.queue[count].item = count
        count += 1
    return count


@inline
def _expand(
    options: Options,
    spans: np.ndarray,
    offset: int,
    length: int,
    scorers: tuple[Scorer, ...],
    context: ContextScorer,
    rules: Rules,
    lattice: Lattice,
    stack: Stack,
    sentence: Sentence,
    edges: int,
) -> int:
    """Try the options of the queued edges, and return the number of hypotheses in the stack."""
    heapify(sentence.queue, edges)
    size, arcs, in_beam, threshold = 0, 0, 0, -np.inf
    while edges and sentence.queue[0].key + rules.optimism > threshold:
        number, edges = pop(sentence.queue, edges)
        edge = sentence.edges[number]
        span, complete = spans[edge.span], edge.gap == length
        hope = edge.score + edge.future + rules.optimism
        # Only a phrase that leaves a gap behind can be swapped with the next one.
        swappable = edge.gap < span.start
        coverage = combine(edge.window, pack(edge.gap, span.end))
        coverage = combine(coverage, span.start if swappable else -1)
        for choice in range(span.first_option, span.end_option):
            option = options.records[choice]
            if hope + option.ceiling[edge.orientation] <= threshold:
                break
            reordering = option.reordering[edge.orientation]
            owed = 0.0 if complete else _next_reordering(option.reordering, edge.gap, span.end)
            if hope + option.estimate + reordering + owed <= threshold:
                continue
            score, key = edge.score + option.score + reordering, coverage ^ option.next_key
            for model, scorer in enumerate(scorers):
                state = lattice.states[edge.previous, model]
                gain, state = _score_in_context(options, choice, model, scorer, state)
                if complete:
                    gain += weigh(scorer, last_step(scorer, state))
                score, key = score + gain, combine(key, state)
                stack.states[size, model] = state
            if len(context.slots):
                start, last = offset + span.start, offset + length - 1
                history = lattice.states[edge.previous, len(scorers)]
                gain, history = score_option(context, option, start, last, history)
                score, key = score + context.weight * gain, combine(key, history)
                stack.states[size, len(scorers)] = history
            ranking = score + edge.future + owed
            if ranking <= threshold:
                continue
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
            arc.rival, hypothesis.first_arc, arcs = hypothesis.first_arc, arcs, arcs + 1
            if arcs == len(stack.arcs):
                return size
    return size


@inline
def _next_reordering(reordering: np.ndarray, gap: int, end: int) -> float:
    """What an option is likely to score when the next phrase is placed."""
    if gap == end:
        return reordering[NEXT + MONOTONE]
    return max(reordering[NEXT + SWAP], reordering[NEXT + DISCONTINUOUS])


@inline
def _score_in_context(
    options: Options, choice: int, model: int, scorer: Scorer, state: int
) -> tuple[float, int]:
    total, end = 0.0, options.records[choice].end_token
    for place in range(options.records[choice].first_token, end):
        taken = step(scorer, state, options.tokens[place])
        total, state = total + weigh(scorer, taken), taken.state
        if state == options.settled[place, model].state:
            return total + options.settled[place, model].rest, options.settled[end - 1, model].state
    return total, state


@inline
def _keep_best(stack: Stack, size: int, lattice: Lattice, covered: int, all_arcs: bool) -> None:
    """Move the beam's hypotheses to the lattice, each with its arcs sorted best first."""
    for hypothesis in range(size):
        stack.recombination.keys[stack.slots[hypothesis]] = EMPTY
    heapify(stack.ranking, size)
    first = lattice.stack_offsets[covered]
    lattice.stack_offsets[covered + 1] = first + min(size, len(stack.worst))
    for kept in range(first, lattice.stack_offsets[covered + 1]):
        best, size = pop(stack.ranking, size)
        for model in range(stack.states.shape[1]):
            lattice.states[kept, model] = stack.states[best, model]
        lattice.hypotheses[kept] = stack.hypotheses[best]
        first_arc = end_arc = lattice.hypotheses[kept - 1].end_arc
        arc = stack.hypotheses[best].first_arc
        while arc >= 0:
            score, place = stack.arcs[arc].score, end_arc
            if all_arcs:
                while place > first_arc and lattice.arcs[place - 1].score <= score:
                    lattice.arcs[place] = lattice.arcs[place - 1]
                    place -= 1
                lattice.arcs[place], end_arc = stack.arcs[arc], end_arc + 1
            elif score == stack.hypotheses[best].score:
                lattice.arcs[first_arc], end_arc = stack.arcs[arc], first_arc + 1
            arc = stack.arcs[arc].rival
        lattice.hypotheses[kept].first_arc, lattice.hypotheses[kept].end_arc = first_arc, end_arc
