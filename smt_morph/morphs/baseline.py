"""Morfessor Baseline: recursive splitting to the shortest description (Creutz and Lagus 2002).

The cost is that of Morfessor 2.0 (Virpioja and others 2013). Every substring in use is a node with
a count, and is either a morph or cut in two. Nodes are shared, so one decision moves many words.
"""

from itertools import chain, repeat
from math import lgamma, log
from typing import NamedTuple

import numpy as np

from smt_morph.morphs.labels import STM
from smt_morph.morphs.spellings import (
    FORBIDDEN,
    FORCED,
    INSIDE,
    LONGEST_WORD,
    Spellings,
    count_letters,
    morph_spans,
    spelling_costs,
    substring_key,
)
from smt_morph.support.hashing import EMPTY, find_slot, table_size
from smt_morph.support.jit import inline, kernel, routine
from smt_morph.support.progress import task
from smt_morph.support.threads import chunks

_TOKENS, _MORPHS, _SLOTS = range(3)
_SMALL_X_LOG_X = np.arange(1024) * np.log(np.arange(1024).clip(1))


class Schedule(NamedTuple):
    openings: tuple[float, ...]
    """What multiplies the corpus weight in the first epochs. A heavy corpus makes only the surest
    cuts, and a light one shakes the search out of a local optimum."""
    converged: float
    """Training ends when a later epoch gains less than this for each word."""


THOROUGH = Schedule((3.0, 1.0, 0.3, 0.6, 1.0, 2.0, 3.0, 1.5), 0.005)
CAUTIOUS = Schedule((3.0, 2.0, 1.5), 0.1)


class Nodes(NamedTuple):
    """A hash table by substring key. A node whose count is 0 is as good as absent."""

    keys: np.ndarray
    counts: np.ndarray
    cuts: np.ndarray
    """The length of the first part, or 0 for a morph."""
    totals: np.ndarray
    """Morph tokens, morph types and filled slots."""


class BaselineCosts(NamedTuple):
    """What holds for a whole epoch."""

    letters: np.ndarray
    """The cost of spelling all the letters before each place."""
    end_mark: float
    corpus_weight: float
    words: float


def baseline_tags(
    words: Spellings, corpus_weight: float, seed: int, schedule: Schedule = THOROUGH
) -> np.ndarray:
    """The segmentation of `words`, each counted once, with every morph tagged as a stem."""
    tags = np.where(words.cuts[:-1] == FORCED, STM, INSIDE).astype(np.int8)
    starts, ends = morph_spans(tags)
    word_count = len(words.offsets) - 1
    keys, counts = np.unique(substring_key(words, starts, ends), return_counts=True)
    totals = np.array([len(starts), len(keys), 0])
    nodes = _rehashed(Nodes(keys, counts, np.zeros(len(keys), np.int8), totals), 0)
    stacks = np.zeros((2, LONGEST_WORD + 2), np.int64)
    random = np.random.default_rng(seed)
    cost = np.inf
    with task("Morfessor Baseline") as advance:
        for epoch, factor in enumerate(chain(schedule.openings, repeat(1.0))):
            counts, letter_counts = _count_morphs(words, tags)
            previous, cost = cost, _cost(counts, letter_counts, word_count, corpus_weight)
            if (
                epoch > len(schedule.openings)
                and cost >= previous - schedule.converged * word_count
            ):
                break
            letters, end_mark = spelling_costs(letter_counts, len(counts))
            running = np.append(0.0, np.cumsum(letters[words.letters]))
            prices = BaselineCosts(running, end_mark, corpus_weight * factor, float(word_count))
            order = random.permutation(len(starts))
            for first, last in chunks(len(order), 2048):
                batch = starts[order[first:last]], ends[order[first:last]]
                room = 2 * int(np.sum(batch[1] - batch[0]))
                if nodes.totals[_SLOTS] + room > 0.8 * len(nodes.keys):
                    nodes = _rehashed(nodes, room)
                _optimize(nodes, words, prices, *batch, stacks[0], stacks[1])
            tags[:] = INSIDE
            _mark_morphs(nodes, words, starts, ends, tags, stacks[0])
            advance(1)
    return tags


def baseline_cost(words: Spellings, tags: np.ndarray, corpus_weight: float = 1.0) -> float:
    """The description length of a segmentation, in nats."""
    return _cost(*_count_morphs(words, tags), len(words.offsets) - 1, corpus_weight)


def _log_choose(n: float, k: float) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)


def _count_morphs(words: Spellings, tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The counts of the morphs in the corpus, and of the letters in the lexicon."""
    starts, ends = morph_spans(tags)
    keys = substring_key(words, starts, ends)
    order = np.argsort(keys)
    firsts = np.flatnonzero(np.diff(keys[order], prepend=EMPTY))
    examples = order[firsts]
    return np.diff(firsts, append=len(keys)), count_letters(words, starts[examples], ends[examples])


def _cost(counts: np.ndarray, letter_counts: np.ndarray, words: int, weight: float) -> float:
    morphs, letters = len(counts), letter_counts.sum()
    return (
        weight * _code_length(np.append(counts, words))
        + _log_choose(counts.sum() - 1, morphs - 1)
        + _code_length(np.append(letter_counts, morphs))
        + _log_choose(letters + morphs - 1, int(np.count_nonzero(letter_counts)))
        - lgamma(morphs + 1)
    )


def _code_length(counts: np.ndarray) -> float:
    return float(np.sum(counts * np.log(counts.sum() / counts.clip(1))))


def _rehashed(nodes: Nodes, room: int) -> Nodes:
    """The nodes in use, in a table with room for more."""
    live = np.flatnonzero(nodes.counts)
    size = table_size(len(live) * 5 // 4 + room)
    keys, counts, cuts = np.full(size, EMPTY), np.zeros(size, np.int32), np.zeros(size, np.int8)
    slots = _insert_keys(keys, nodes.keys[live])
    counts[slots], cuts[slots] = nodes.counts[live], nodes.cuts[live]
    nodes.totals[_SLOTS] = len(live)
    return Nodes(keys, counts, cuts, nodes.totals)


@kernel
def _insert_keys(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    slots = np.empty(len(keys), np.int64)
    for place in range(len(keys)):
        slots[place] = find_slot(table, keys[place])
        table[slots[place]] = keys[place]
    return slots


@inline
def _x_log_x(count: int) -> float:
    return _SMALL_X_LOG_X[count] if count < len(_SMALL_X_LOG_X) else count * log(count)


@kernel
def _optimize(
    nodes: Nodes,
    words: Spellings,
    prices: BaselineCosts,
    starts: np.ndarray,
    ends: np.ndarray,
    pending: np.ndarray,
    stack: np.ndarray,
) -> None:
    """Decide anew how each of these substrings is cut, then how its parts are, and so on.

    Trees are walked from left to right, so a stack needs only the ends of the parts to come.
    """
    for piece in range(len(starts)):
        start, depth = starts[piece], 1
        pending[0] = ends[piece]
        while depth:
            end = pending[depth - 1]
            slot = find_slot(nodes.keys, substring_key(words, start, end))
            count = int(nodes.counts[slot])
            _add(nodes, words, start, end, -count, stack)
            cut = _best_cut(nodes, words, prices, start, end, count, stack)
            nodes.cuts[slot] = cut
            _add(nodes, words, start, end, count, stack)
            if cut:
                pending[depth] = start + cut
                depth += 1
            else:
                start = end
                depth -= 1


@inline
def _best_cut(
    nodes: Nodes,
    words: Spellings,
    prices: BaselineCosts,
    start: int,
    end: int,
    count: int,
    stack: np.ndarray,
) -> int:
    """The cheapest way to add `count` of a substring. Totals change little, so their part of the
    cost is taken by its slope: one price for each token and one for each new morph."""
    tokens, morphs = nodes.totals[_TOKENS] + 1.5 * count, nodes.totals[_MORPHS] + 1
    repeats = tokens - morphs + 1
    weight = prices.corpus_weight
    token_price = count * (weight * (log(tokens + prices.words) + 1) + log(tokens / repeats))
    new_price = prices.end_mark + log(repeats / morphs / morphs) - weight * _x_log_x(count)
    best, least = 0, token_price + new_price + prices.letters[end] - prices.letters[start]
    for middle in range(start + 1, end):
        if words.cuts[middle] == FORBIDDEN:
            continue
        cost, left, depth = 0.0, start, 2
        stack[0], stack[1] = end, middle
        while depth and cost <= least:
            right = stack[depth - 1]
            slot = find_slot(nodes.keys, substring_key(words, left, right))
            if nodes.cuts[slot]:
                stack[depth] = left + nodes.cuts[slot]
                depth += 1
                continue
            known = nodes.counts[slot]
            if known:
                cost += token_price - weight * (_x_log_x(known + count) - _x_log_x(known))
            else:
                cost += token_price + new_price + prices.letters[right] - prices.letters[left]
            left = right
            depth -= 1
        if cost <= least:
            best, least = middle - start, cost
    return best


@routine
def _add(
    nodes: Nodes, words: Spellings, start: int, end: int, change: int, stack: np.ndarray
) -> None:
    """Change the count of a substring and of all its parts."""
    stack[0], depth = end, 1
    while depth:
        key = substring_key(words, start, stack[depth - 1])
        slot = find_slot(nodes.keys, key)
        nodes.totals[_SLOTS] += nodes.keys[slot] == EMPTY
        nodes.keys[slot] = key
        before, cut = nodes.counts[slot], nodes.cuts[slot]
        nodes.counts[slot] = before + change
        if before + change == 0:
            nodes.cuts[slot] = 0
        if cut:
            stack[depth] = start + cut
            depth += 1
        else:
            nodes.totals[_TOKENS] += change
            nodes.totals[_MORPHS] += (before == 0) - (before + change == 0)
            depth -= 1
            start = stack[depth]


@kernel
def _mark_morphs(
    nodes: Nodes,
    words: Spellings,
    starts: np.ndarray,
    ends: np.ndarray,
    tags: np.ndarray,
    stack: np.ndarray,
) -> None:
    for piece in range(len(starts)):
        start, depth = starts[piece], 1
        stack[0] = ends[piece]
        while depth:
            tags[start] = STM
            cut = nodes.cuts[find_slot(nodes.keys, substring_key(words, start, stack[depth - 1]))]
            if cut:
                stack[depth] = start + cut
                depth += 1
            else:
                depth -= 1
                start = stack[depth]
