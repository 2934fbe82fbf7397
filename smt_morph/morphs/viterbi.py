"""The cheapest path of each word through a hidden Markov model whose states emit morphs."""

from typing import NamedTuple

import numpy as np

from smt_morph.morphs.spellings import FORBIDDEN, FORCED, INSIDE, Spellings, substring_key
from smt_morph.support.hashing import IntTable, int_table, intern, lookup
from smt_morph.support.jit import kernel
from smt_morph.support.threads import chunks, thread_map

WORDS_A_TASK = 16384


class Hmm(NamedTuple):
    """Costs in nats. The word boundary is the last state of `transitions`."""

    morphs: IntTable
    """From a morph's substring key to its row of `emissions`."""
    emissions: np.ndarray
    transitions: np.ndarray


class Unlisted(NamedTuple):
    """The cost of a substring that is spelt out: by its state, and by where it starts and ends."""

    states: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


def index_keys(keys: np.ndarray) -> IntTable:
    """A table from each key to the first place where it stands."""
    table = int_table(2 * len(keys))
    _intern_all(table, keys)
    return table


def best_tags(
    words: Spellings,
    hmm: Hmm,
    unlisted: Unlisted | None = None,
    cut_costs: np.ndarray | None = None,
    jobs: int | None = 1,
) -> np.ndarray:
    """The best segmentation, tagged with states. `cut_costs` adds to a morph by where it starts."""
    tags = np.full(len(words.letters), INSIDE, np.int8)
    nothing = np.zeros(0)
    spelt = unlisted or Unlisted(nothing, nothing, nothing)
    extra = nothing if cut_costs is None else cut_costs
    shape = (int(np.diff(words.offsets).max(initial=0)) + 1, len(hmm.transitions))

    def decode(rows: tuple[int, int]) -> None:
        chart = np.empty(shape), np.empty(shape, np.int32), np.empty(shape, np.int8)
        _decode(words, *rows, hmm, spelt, extra, *chart, tags)

    thread_map(decode, chunks(len(words.offsets) - 1, WORDS_A_TASK), jobs)
    return tags


@kernel
def _intern_all(table: IntTable, keys: np.ndarray) -> None:
    for place in range(len(keys)):
        intern(table, keys[place], place)


@kernel
def find_keys(table: IntTable, keys: np.ndarray) -> np.ndarray:
    """The value of each key, or -1."""
    values = np.empty(len(keys), np.int32)
    for place in range(len(keys)):
        values[place] = lookup(table, keys[place])
    return values


@kernel
def _decode(
    words: Spellings,
    first_word: int,
    last_word: int,
    hmm: Hmm,
    unlisted: Unlisted,
    cut_costs: np.ndarray,
    costs: np.ndarray,
    origins: np.ndarray,
    previous: np.ndarray,
    tags: np.ndarray,
) -> None:
    """`costs[n, s]` is that of the first `n` letters ending in state `s`, whose morph starts at
    `origins[n, s]`. `previous[n, s]` is the best state to enter `s` from after `n` letters."""
    boundary = len(hmm.transitions) - 1
    entering = np.empty(boundary + 1)
    for word in range(first_word, last_word):
        first = words.offsets[word]
        length = words.offsets[word + 1] - first
        for place in range(length + 1):
            for state in range(boundary + 1):
                costs[place, state] = np.inf
        costs[0, boundary] = 0.0
        for start in range(length + 1):
            if words.cuts[first + start] == FORBIDDEN:
                continue
            for state in range(boundary + 1):
                least, best = np.inf, 0
                for before in range(boundary + 1):
                    cost = costs[start, before] + hmm.transitions[before, state]
                    if cost < least:
                        least, best = cost, before
                entering[state] = least + (cut_costs[first + start] if len(cut_costs) else 0.0)
                previous[start, state] = best
            for end in range(start + 1, length + 1):
                if words.cuts[first + end] == FORBIDDEN:
                    continue
                row = lookup(hmm.morphs, substring_key(words, first + start, first + end))
                if row >= 0 or len(unlisted.states):
                    for state in range(boundary):
                        cost = hmm.emissions[row, state] if row >= 0 else np.inf
                        if len(unlisted.states):
                            letters = (
                                unlisted.starts[first + start] + unlisted.ends[first + end - 1]
                            )
                            cost = min(cost, unlisted.states[state] + letters)
                        if entering[state] + cost < costs[end, state]:
                            costs[end, state] = entering[state] + cost
                            origins[end, state] = start
                if words.cuts[first + end] == FORCED:
                    break
        place, state = length, int(previous[length, boundary])
        while place > 0:
            place = int(origins[place, state])
            tags[first + place] = state
            state = int(previous[place, state])
