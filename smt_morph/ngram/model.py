"""A back-off n-gram model as an automaton: states are contexts, and arcs are n-grams.

Each state owns a small hash table of its arcs. Most queries are for n-grams that do not exist, so
beside each slot lies a 16-bit Bloom filter of the tokens that hash there, which turns nearly all
of them away unprobed. The empty context has an arc for every token, found by direct index.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.support.jit import inline
from smt_morph.support.storage import stored

# Words are numbered from 0, so no spelling is special.
UNKNOWN, BEGIN, END, NO_TOKEN = -1, -2, -3, -4
UNIGRAMS = -NO_TOKEN
"""Add this to a token to get the number of its unigram."""
EMPTY_CONTEXT = 0

STATE = np.dtype([("backoff", "f4"), ("shorter", "i4"), ("first_slot", "u4"), ("slots", "u4")])
ARC = np.dtype([("token", "i4"), ("log_probability", "f4"), ("next_state", "i4")])


@stored("ngram-index")
class NgramIndex(NamedTuple):
    states: np.ndarray  # STATE, shorter contexts first
    arcs: np.ndarray  # ARC; a free slot has NO_TOKEN
    filters: np.ndarray  # uint16, one for each slot


@stored("ngram-model")
@dataclass(frozen=True, eq=False)
class NgramModel:
    vocabulary: Vocabulary
    sizes: tuple[int, ...]
    """The number of n-grams of each order."""
    index: NgramIndex

    def __repr__(self) -> str:
        return f"<NgramModel of order {self.order} with {sum(self.sizes):,} n-grams>"

    @property
    def order(self) -> int:
        return len(self.sizes)

    @property
    def start(self) -> int:
        """The state at the beginning of a sentence."""
        return int(self.index.arcs[BEGIN + UNIGRAMS]["next_state"])

    def ids(self, words: Iterable[str]) -> np.ndarray:
        return self.vocabulary.ids(words, UNKNOWN)


@inline
def home_slot(context: np.void, token: int) -> int:
    """Where the search for `token` starts among the slots of a state (Fibonacci hashing)."""
    fraction = (token * 0x9E3779B1) & 0xFFFFFFFF
    return context["first_slot"] + ((fraction * context["slots"]) >> 32)


@inline
def filter_bits(token: int) -> int:
    scrambled = token * 0x2545F4914F6CDD1D
    return (1 << ((scrambled >> 60) & 15)) | (1 << ((scrambled >> 40) & 15))


@inline
def probe(arcs: np.ndarray, context: np.void, slot: int, token: int) -> int:
    """The state's first slot from `slot` on that holds `token`, or else one that does not:
    a free one, if the state has any."""
    end = context["first_slot"] + np.int64(context["slots"])
    for _ in range(context["slots"]):
        if arcs[slot]["token"] == token or arcs[slot]["token"] == NO_TOKEN:
            break
        slot = slot + 1 if slot + 1 < end else context["first_slot"]
    return slot


@inline
def advance(index: NgramIndex, state: int, token: int) -> tuple[float, int]:
    """The natural logarithm of p(token | state), and the longest context that matters after it."""
    backoff, bits = 0.0, filter_bits(token)
    while state != EMPTY_CONTEXT:
        context = index.states[state]
        slot = home_slot(context, token)
        if index.filters[slot] & bits == bits:
            arc = index.arcs[probe(index.arcs, context, slot, token)]
            if arc["token"] == token:
                return backoff + arc["log_probability"], arc["next_state"]
        backoff += context["backoff"]
        state = context["shorter"]
    arc = index.arcs[token + UNIGRAMS]
    return backoff + arc["log_probability"], arc["next_state"]
