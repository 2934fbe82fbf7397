"""Language models as the search sees them: a state, and a step for each target token.

A model of whole words also runs over morphs. Its state then holds the word so far beside the
n-gram context. While a word is open it is charged the best that it could still become, and that
is refunded when it ends, so that open and finished words compete fairly.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.prefixes import MID_WORD, NO_LETTERS, NO_WORD, Prefixes, find_prefix
from smt_morph.decode.spelling import add_token
from smt_morph.ngram.model import EMPTY_CONTEXT, END, UNKNOWN, NgramIndex, advance
from smt_morph.support.hashing import pack
from smt_morph.support.jit import inline


class Scorer(NamedTuple):
    ngrams: NgramIndex
    start: int
    ids: np.ndarray
    """The model's id of each target token. A model of whole words goes by `spelling` instead."""
    whole_words: bool
    prefixes: Prefixes
    spelling: np.ndarray
    column: int
    """Its first feature: the log-probability. A model of whole words has two more after it."""
    weight: float
    word_weight: float
    nonword_weight: float


class Step(NamedTuple):
    log_probability: float
    words: float
    nonwords: float
    state: int


@inline
def step(scorer: Scorer, state: int, token: int) -> Step:
    if not scorer.whole_words:
        return _step_by_id(scorer, state, scorer.ids[token])
    context, prefix = state & 0xFFFFFFFF, state >> 32
    ends_word = scorer.spelling[token].ends_word
    if prefix == MID_WORD:
        return Step(0.0, 0.0, 0.0, context if ends_word else state)
    records, longer = scorer.prefixes.records, prefix
    if prefix != NO_WORD:
        text = add_token(records[prefix].text, scorer.spelling, token)
        longer = find_prefix(scorer.prefixes, text)
    gain = np.float64(records[longer].promise) - records[prefix].promise
    begun, lost = 1.0 * (prefix == NO_LETTERS), 1.0 * (longer == NO_WORD and prefix != NO_WORD)
    if not ends_word:
        return Step(gain, begun, lost, pack(longer, context))
    ended = _end_word(scorer, context, longer)
    return Step(gain + ended.log_probability, begun, lost + ended.nonwords, ended.state)


@inline
def last_step(scorer: Scorer, state: int) -> Step:
    """The end of the sentence, which also ends any open word."""
    ended = Step(0.0, 0.0, 0.0, state)
    if state >> 32 != NO_LETTERS:
        ended = _end_word(scorer, state & 0xFFFFFFFF, state >> 32)
    end = _step_by_id(scorer, ended.state, END)
    return Step(ended.log_probability + end.log_probability, 0.0, ended.nonwords, end.state)


@inline
def weigh(scorer: Scorer, taken: Step) -> float:
    return (
        scorer.weight * taken.log_probability
        + scorer.word_weight * taken.words
        + scorer.nonword_weight * taken.nonwords
    )


@inline
def isolated_state(scorer: Scorer, first_token: int) -> int:
    """The state in which a phrase starts when what precedes it is not known."""
    mid_word = scorer.whole_words and scorer.spelling[first_token].is_suffix
    return pack(MID_WORD if mid_word else NO_LETTERS, EMPTY_CONTEXT)


@inline
def _step_by_id(scorer: Scorer, context: int, word: int) -> Step:
    log_probability, following = advance(scorer.ngrams, np.int32(context), np.int32(word))  # type: ignore[arg-type]
    return Step(np.float64(log_probability), 0.0, 0.0, np.int64(following))  # type: ignore[arg-type]


@inline
def _end_word(scorer: Scorer, context: int, prefix: int) -> Step:
    record = scorer.prefixes.records[prefix]
    word = _step_by_id(scorer, context, record.word)
    nonword = 1.0 * (record.word == UNKNOWN and prefix != NO_WORD)
    return Step(word.log_probability - record.promise, 0.0, nonword, word.state)
