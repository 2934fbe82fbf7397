"""A model as a plain list of n-grams, and the way from the list to the automaton and back."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.ngram.model import (
    ARC,
    EMPTY_CONTEXT,
    NO_TOKEN,
    STATE,
    NgramIndex,
    NgramModel,
    advance,
    filter_bits,
    home_slot,
    probe,
)
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import offsets_of

ROOT = 0
"""The n-gram of no tokens."""


class Listing(NamedTuple):
    """ROOT, the unigrams of all tokens in their order, then the longer n-grams, order by order."""

    contexts: np.ndarray  # int32: the n-gram without its last token
    tokens: np.ndarray  # int32: the last token
    log_probabilities: np.ndarray  # float32, natural; NaN for whatever backing off gives
    backoffs: np.ndarray  # float32, natural logarithms
    starts: np.ndarray  # int64: order n is starts[n]:starts[n + 1]


def build_model(vocabulary: Vocabulary, listing: Listing) -> NgramModel:
    arc_counts = np.zeros(len(listing.tokens), np.int32)
    state_count, slot_count = _count_arcs(listing, arc_counts)
    index = NgramIndex(
        np.zeros(state_count, STATE), np.zeros(slot_count, ARC), np.zeros(slot_count, np.uint16)
    )
    _fill_index(listing, arc_counts, np.zeros_like(arc_counts), index)
    return NgramModel(vocabulary, tuple(np.diff(listing.starts)[1:].tolist()), index)


@kernel
def _count_arcs(listing: Listing, slots: np.ndarray) -> tuple[int, int]:
    """Turn zeros into the number of slots of each n-gram's state: 0 if it needs no state."""
    for ngram in range(listing.starts[2], len(slots)):
        slots[listing.contexts[ngram]] += 2
    slots[ROOT] = listing.starts[2]
    state_count, slot_count = 1, listing.starts[2]
    for ngram in range(1, listing.starts[-2]):
        if slots[ngram] or listing.backoffs[ngram] != 0:
            slots[ngram] = max(slots[ngram] - 1, 1)
            state_count += 1
            slot_count += slots[ngram]
    return state_count, slot_count


@kernel
def _fill_index(
    listing: Listing, slots: np.ndarray, state_of: np.ndarray, index: NgramIndex
) -> None:
    """As in Aho and Corasick's construction, the finished lower orders give each n-gram its
    longest suffix that is a state, so the list need not hold every suffix."""
    for slot in range(len(index.arcs)):
        index.arcs[slot]["token"] = NO_TOKEN
    index.states[EMPTY_CONTEXT]["slots"] = slots[ROOT]
    state_count, slot_count = 1, np.int64(slots[ROOT])
    for ngram in range(1, len(slots)):
        token, log_probability = listing.tokens[ngram], listing.log_probabilities[ngram]
        slot, next_state = ngram, EMPTY_CONTEXT
        if listing.contexts[ngram] != ROOT:
            context = index.states[state_of[listing.contexts[ngram]]]
            backed_off, next_state = advance(index, context["shorter"], token)
            if np.isnan(log_probability):
                log_probability = context["backoff"] + backed_off
            slot = home_slot(context, token)
            index.filters[slot] |= filter_bits(token)
            slot = probe(index.arcs, context, slot, token)
        if slots[ngram]:
            state = index.states[state_count]
            state["backoff"], state["shorter"] = listing.backoffs[ngram], next_state
            state["first_slot"], state["slots"] = slot_count, slots[ngram]
            state_of[ngram] = next_state = state_count
            state_count += 1
            slot_count += slots[ngram]
        arc = index.arcs[slot]
        arc["token"], arc["log_probability"], arc["next_state"] = token, log_probability, next_state


def list_ngrams(model: NgramModel) -> Listing:
    states, arcs, _ = model.index
    used = arcs["token"] != NO_TOKEN
    used[ROOT] = True
    arcs = arcs[used]
    # Longer n-grams may lead to a state too, but the first arc that does is the one that spells it.
    spelling = np.full(len(states), len(arcs), np.int32)
    np.minimum.at(spelling, arcs["next_state"], np.arange(len(arcs), dtype=np.int32))
    backoffs = np.zeros(len(arcs), np.float32)
    backoffs[spelling] = states["backoff"]
    return Listing(
        np.repeat(spelling, states["slots"])[used],
        arcs["token"].copy(),
        arcs["log_probability"].copy(),
        backoffs,
        offsets_of([1, *model.sizes]),
    )
