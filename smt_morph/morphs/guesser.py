"""Segmenting unseen words, with a hidden Markov model of the labels of the seen ones.

Its states tell a morph that ends a word from one that does not, as labels do, so it prefers labels
that occur in the segmented text. Only a stem can be new, spelt by a bigram model of letters.
"""

from dataclasses import dataclass

import numpy as np

from smt_morph.morphs.cuts import cut_log_odds
from smt_morph.morphs.estimate import move_costs
from smt_morph.morphs.labels import PRE, STM, SUF
from smt_morph.morphs.spellings import INSIDE, Spellings, morph_spans, opens_word, substring_key
from smt_morph.morphs.viterbi import Hmm, Unlisted, best_tags, index_keys
from smt_morph.support.hashing import IntTable
from smt_morph.support.ragged import spans
from smt_morph.support.storage import stored

LAST_STM, LAST_SUF, EDGE = 3, 4, 5
_CATEGORY_OF_STATE = np.array([PRE, STM, SUF, STM, SUF, INSIDE], np.int8)
_ALLOWED = np.zeros((6, 6), np.bool_)
_ALLOWED[np.ix_([EDGE, PRE, STM, SUF], [PRE, STM, LAST_STM])] = True
_ALLOWED[np.ix_([STM, SUF], [SUF, LAST_SUF])] = True
_ALLOWED[[LAST_STM, LAST_SUF], EDGE] = True

TRUST, EAGERNESS = 3.0, 1.25
"""A cut earns TRUST * (its log odds + EAGERNESS) nats."""
NOVELTY = 10.0
"""Nats added to a new stem, which no phrase table will know."""
ALPHABET_SIZE = 254
_MARK, _OTHER = 0, 1


@stored("guesser")
@dataclass(frozen=True, eq=False)
class Guesser:
    keys: np.ndarray
    rows: np.ndarray
    emissions: np.ndarray
    transitions: np.ndarray
    novelty: np.ndarray
    """The cost of a new morph in each state, before its letters."""
    symbols: np.ndarray
    """By code point: a row of `bigrams`."""
    bigrams: np.ndarray
    cut_weights: np.ndarray | None
    """A model of boundaries by the letters around them, which has its say if present."""

    def tag(
        self, words: Spellings, cut_costs: np.ndarray | float = 0.0, jobs: int | None = 1
    ) -> np.ndarray:
        """The best segmentation, where `cut_costs` is added for each morph by its start."""
        cut_costs = np.zeros(len(words.cuts)) + cut_costs
        if self.cut_weights is not None:
            cut_costs -= TRUST * (cut_log_odds(self.cut_weights, words) + EAGERNESS)
        symbols = self.symbols.take(words.letters, mode="clip")
        running = np.cumsum(self.bigrams[np.roll(symbols, 1), symbols])
        unlisted = Unlisted(
            self.novelty,
            self.bigrams[_MARK, symbols] - running,
            running + self.bigrams[symbols, _MARK],
        )
        hmm = Hmm(IntTable(self.keys, self.rows), self.emissions, self.transitions)
        return _CATEGORY_OF_STATE[best_tags(words, hmm, unlisted, cut_costs, jobs)]


def train_guesser(words: Spellings, tags: np.ndarray, cut_weights: np.ndarray | None) -> Guesser:
    """Each word counts once, since unseen words are like rare ones."""
    starts, ends = morph_spans(tags)
    is_last = opens_word(words, ends)
    states = np.where(is_last, np.where(tags[starts] == SUF, LAST_SUF, LAST_STM), tags[starts])
    moves = np.bincount(np.roll(np.where(is_last, EDGE, states), 1) * 6 + states, minlength=36)
    moves = moves.reshape(6, 6)
    moves[[LAST_STM, LAST_SUF], EDGE] = 1

    keys, rows = np.unique(substring_key(words, starts, ends), return_inverse=True)
    counts = np.bincount(rows * EDGE + states, minlength=len(keys) * EDGE).reshape(-1, EDGE)
    totals = counts.sum(axis=0) + 1
    with np.errstate(divide="ignore"):
        emissions = np.log(totals / counts)
    novelty = np.full(EDGE, np.inf)
    stems = [STM, LAST_STM]
    novelty[stems] = np.log(totals / (np.sum(counts == 1, axis=0) + 1))[stems] + NOVELTY

    examples = np.zeros(len(keys), np.int64)
    examples[rows] = np.arange(len(rows))
    examples = examples[counts[:, stems].any(axis=1)]
    symbols, bigrams = _letter_bigrams(words, starts[examples], ends[examples])
    transitions = move_costs(moves, _ALLOWED)
    return Guesser(
        *index_keys(keys), emissions, transitions, novelty, symbols, bigrams, cut_weights
    )


def _letter_bigrams(
    words: Spellings, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    places, offsets = spans(starts, ends - starts)
    letters = words.letters[places]
    frequencies = np.bincount(letters)
    alphabet = np.argsort(-frequencies, kind="stable")[:ALPHABET_SIZE]
    alphabet = alphabet[frequencies[alphabet] > 0]
    symbols = np.full(len(frequencies) + 1, _OTHER, np.uint8)
    symbols[alphabet] = 2 + np.arange(len(alphabet))
    text = np.append(np.insert(symbols[letters], offsets[:-1], _MARK), _MARK)
    size = len(alphabet) + 2
    counts = np.bincount(text[:-1] * size + text[1:], minlength=size * size).reshape(size, size)
    unigram = counts.sum(axis=0) + 1
    smoothed = counts + 10 * unigram / unigram.sum()
    costs = np.log(smoothed.sum(axis=1, keepdims=True) / smoothed)
    # Binary fractions add up exactly, so the other words of a batch cannot tip a tie.
    return symbols, np.round(costs * 1024) / 1024
