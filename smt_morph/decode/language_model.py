"""Language models as the search sees them: a state, and a step for each target token.

A model of whole words also runs over morphs. Its state then holds the word so far beside the
n-gram context. While a word is open it is charged a look-ahead, the best that it could still
become. That is refunded when it ends, so that open and finished words compete fairly.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from smt_morph.decode.prefixes import MID_WORD, NO_LETTERS, NO_WORD, Prefixes, find_prefix
from smt_morph.decode.scoring import PlacedPhrase
from smt_morph.decode.spelling import add_token
from smt_morph.ngram.model import EMPTY_CONTEXT, END, UNKNOWN, NgramIndex, advance
from smt_morph.support.hashing import pack
from smt_morph.support.jit import inline, kernel

if TYPE_CHECKING:
    from smt_morph.decode.records import BatchText

SETTLED = np.dtype(
    [
        ("state", np.int64),
        ("score", np.float64),
        ("log_probability", np.float64),
        ("words", np.float32),
        ("unknown_words", np.float32),
    ]
)
"""The state after a token of an option out of context, and the values of the rest of the option.
Once the search reaches the same state in context, the rest needs no look-up."""


class TokenAutomaton(NamedTuple):
    """A language model over the target tokens of a batch."""

    ngrams: NgramIndex
    start: int
    ids: np.ndarray
    """The model's id of each token. A model of whole words goes by `spelling` instead."""
    whole_words: bool
    prefixes: Prefixes
    spelling: np.ndarray
    weights: tuple[float, float, float]


class Transition(NamedTuple):
    log_probability: float
    words: float
    unknown_words: float
    state: int


class LanguageModelScorer(NamedTuple):
    automaton: TokenAutomaton
    tokens: np.ndarray
    settled: np.ndarray  # for each of `tokens`
    start: int

    @property
    def weighs_itself(self) -> bool:
        """Rounding ranks equal scores, so stored systems depend on the order of this sum."""
        return True

    def score(self, state: int, phrase: PlacedPhrase) -> tuple[tuple[float, ...], int]:
        total, score = Transition(0.0, 0.0, 0.0, state), 0.0
        for place in range(phrase.first, phrase.end):
            taken, rest = step(self.automaton, total.state, self.tokens[place]), self.settled[place]
            total, score = _then(total, taken), score + weigh(self.automaton, taken)
            if total.state == rest.state:
                last, score = self.settled[phrase.end - 1].state, score + rest.score
                total = _then(total, (rest.log_probability, rest.words, rest.unknown_words, last))
                break
        state = total.state  # kept at the end too: a last stack of one state would never prune
        if phrase.is_last:
            taken = _end_sentence(self.automaton, state)
            total, score = _then(total, taken), score + weigh(self.automaton, taken)
        return (total.log_probability, total.words, total.unknown_words, score), state


def language_model_scorer(number: int, text: "BatchText") -> LanguageModelScorer:
    automaton, settled = text.language_models[number], np.empty(len(text.tokens), SETTLED)
    _settle(automaton, text.tokens, text.offsets, settled, text.estimates)
    return LanguageModelScorer(automaton, text.tokens, settled, automaton.start)


@kernel
def _settle(
    automaton: TokenAutomaton,
    tokens: np.ndarray,
    offsets: np.ndarray,
    settled: np.ndarray,
    estimates: np.ndarray,
) -> None:
    """Score each option out of context, noting the states on the way."""
    for option in range(len(estimates)):
        first, end = offsets[option], offsets[option + 1]
        total, score = Transition(0.0, 0.0, 0.0, isolated_state(automaton, tokens[first])), 0.0
        for place in range(first, end):
            taken, note = step(automaton, total.state, tokens[place]), settled[place]
            total, score = _then(total, taken), score + weigh(automaton, taken)
            note.log_probability, note.words, note.unknown_words, note.state = total
            note.score = score
        for note in settled[first:end]:
            note.log_probability = total.log_probability - note.log_probability
            note.score, note.words = score - note.score, total.words - note.words
            note.unknown_words = total.unknown_words - note.unknown_words
        estimates[option] += score


@inline
def step(automaton: TokenAutomaton, state: int, token: int) -> Transition:
    if not automaton.whole_words:
        return _step_by_id(automaton, state, automaton.ids[token])
    ends_word, ended = automaton.spelling[token].ends_word, Transition(0.0, 0.0, 0.0, state)
    if state >> 32 == MID_WORD:
        return Transition(0.0, 0.0, 0.0, state & 0xFFFFFFFF if ends_word else state)
    if state >> 32 != NO_LETTERS and automaton.spelling[token].starts_word:
        ended = _end_word(automaton, state)
    context, prefix = ended.state & 0xFFFFFFFF, ended.state >> 32
    records, longer = automaton.prefixes.records, prefix
    if prefix != NO_WORD:
        text = add_token(records[prefix].text, automaton.spelling, token)
        longer = find_prefix(automaton.prefixes, text)
    gain = np.float64(records[longer].look_ahead) - records[prefix].look_ahead
    begun, lost = 1.0 * (prefix == NO_LETTERS), 1.0 * (longer == NO_WORD and prefix != NO_WORD)
    taken = _then(ended, Transition(gain, begun, lost, pack(longer, context)))
    return _then(taken, _end_word(automaton, taken.state)) if ends_word else taken


@inline
def weigh(automaton: TokenAutomaton, taken: Transition) -> float:
    weights = automaton.weights
    return weights[0] * taken[0] + weights[1] * taken[1] + weights[2] * taken[2]


@inline
def isolated_state(automaton: TokenAutomaton, first_token: int) -> int:
    """The state in which a phrase starts when what precedes it is not known."""
    first = automaton.spelling[first_token]
    mid_word = automaton.whole_words and first.is_suffix and not first.starts_word
    return pack(MID_WORD if mid_word else NO_LETTERS, EMPTY_CONTEXT)


@inline
def _then(first: Transition, second: tuple[float, float, float, int]) -> Transition:
    return Transition(first[0] + second[0], first[1] + second[1], first[2] + second[2], second[3])


@inline
def _step_by_id(automaton: TokenAutomaton, context: int, word: int) -> Transition:
    log_probability, following = advance(automaton.ngrams, np.int32(context), np.int32(word))  # type: ignore[arg-type]
    return Transition(np.float64(log_probability), 0.0, 0.0, np.int64(following))  # type: ignore[arg-type]


@inline
def _end_word(automaton: TokenAutomaton, state: int) -> Transition:
    record = automaton.prefixes.records[state >> 32]
    word = _step_by_id(automaton, state & 0xFFFFFFFF, record.word)
    unknown = 1.0 * (record.word == UNKNOWN and state >> 32 != NO_WORD)
    return Transition(word.log_probability - record.look_ahead, 0.0, unknown, word.state)


@inline
def _end_sentence(automaton: TokenAutomaton, state: int) -> Transition:
    """It also ends any open word."""
    ended = Transition(0.0, 0.0, 0.0, state)
    if state >> 32 != NO_LETTERS:
        ended = _end_word(automaton, state)
    return _then(ended, _step_by_id(automaton, ended.state, END))
