"""How well the words of one line explain those of another, by a lexicon that never saw either.

The lexicon is the aligner's first model (`align.candidates`): Model 1 with Poisson fertilities, in
which each word is trained alone, in one dense row. Here a word is trained once for each fold of the
lines, on the other folds. So a wrong pair cannot vouch for itself, and scores as strangers do.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.align.candidates import IndexedText, sentence_span, word_chunks
from smt_morph.support.jit import inline, kernel, routine
from smt_morph.support.threads import thread_map

SHIFTS = (0, -1, 1, -2, 2)
"""Each line is scored against its partner, and against the lines this far from that."""
LINES_A_BLOCK = 16
"""Neighbouring lines share a fold, so that the lexicon has seen none of a line's rivals."""
ROUNDS = 3
MOST_SIGHTINGS = 600
"""A common word is learnt from about this many of its occurrences."""
RATE_SMOOTHING = 8.0
DIAGONAL_SHARPNESS = 10.0
NAMESAKE_RATE = 0.3
"""How often a word is expected to stand in the translation too, as names and numbers do."""
UNEXPLAINED = 0.2
"""The share of a well-known word's occurrences that nothing in the other line accounts for."""
HALF_KNOWN = 2.0
"""After this many sightings, a word's rates count for half."""
_TINY = np.float32(1e-20)


class LexiconRow(NamedTuple):
    """One word's row of the lexicon. Each array has a place for every word of the other side."""

    rarity: np.ndarray  # float32: one over the smoothed count
    rates: np.ndarray  # float32: how often an occurrence of it brings the word forth
    counts: np.ndarray  # float32, zero between rounds
    met: np.ndarray  # int32: the words with a rate


def explained(
    own: IndexedText, other: IndexedText, trusted: np.ndarray, jobs: int | None
) -> np.ndarray:
    """[line of `own`, shift]: the log-likelihood ratio, against chance, of its words given the
    line of `other` at that shift. The sides share a vocabulary; only `trusted` pairs are learnt."""
    rarity = (1 / (np.diff(other.word_offsets) + RATE_SMOOTHING)).astype(np.float32)
    scores = np.zeros((len(SHIFTS), len(own.tokens) + 1), np.float32)

    def score(words: tuple[int, int]) -> None:
        met = np.empty(len(rarity) + 1, np.int32)
        row = LexiconRow(rarity, np.zeros_like(rarity), np.zeros_like(rarity), met)
        _score_words(own, other, *words, trusted, row, scores[:, 1:])

    thread_map(score, word_chunks(own), jobs)
    return np.stack([np.diff(np.cumsum(each, dtype=float)[own.offsets]) for each in scores], 1)


@kernel
def _score_words(
    own: IndexedText,
    other: IndexedText,
    first_word: int,
    last_word: int,
    trusted: np.ndarray,
    row: LexiconRow,
    scores: np.ndarray,
) -> None:
    for word in range(first_word, last_word):
        first, last = own.word_offsets[word], own.word_offsets[word + 1]
        # A rare word cannot spare half of its lines, and a common one cannot afford many folds.
        folds = 16 if last - first <= 16 else 4 if last - first <= 100 else 2
        present = 0
        for occurrence in range(first, last):
            present |= 1 << _fold(own, occurrence, folds)
        for fold in range(folds):
            if present >> fold & 1:
                words_met, sightings = _train(own, other, word, fold, folds, trusted, row)
                for occurrence in range(first, last):
                    if _fold(own, occurrence, folds) == fold:
                        _score(own, other, word, occurrence, sightings, row, scores)
                for k in range(words_met):
                    row.rates[row.met[k]] = 0


@routine
def _train(
    own: IndexedText,
    other: IndexedText,
    word: int,
    fold: int,
    folds: int,
    trusted: np.ndarray,
    row: LexiconRow,
) -> tuple[int, int]:
    """Set the word's rates from outside `fold`. Gives the numbers of words met and of sightings."""
    rarity, rates, counts, met = row
    first, last = own.word_offsets[word], own.word_offsets[word + 1]
    words_met = sightings = 0
    for iteration in range(ROUNDS):
        words_met = sightings = 0
        flat = np.float32(iteration == 0)
        for occurrence in range(first, last, 1 + (last - first) // MOST_SIGHTINGS):
            line, _, place = _locate(own, occurrence)
            if _fold(own, occurrence, folds) == fold or not trusted[line]:
                continue
            sightings += 1
            start, length = sentence_span(other, line)
            total = _TINY
            for i in range(length):
                total += (rates[other.tokens[start + i]] + flat) * _nearness(i, length, place)
            for i in range(length):
                partner = other.tokens[start + i]
                met[words_met] = partner
                words_met += counts[partner] == 0
                share = (rates[partner] + flat) * _nearness(i, length, place) / total
                counts[partner] += share + _TINY
        for k in range(words_met):
            rates[met[k]], counts[met[k]] = counts[met[k]] * rarity[met[k]], 0
    return words_met, sightings


@routine
def _score(
    own: IndexedText,
    other: IndexedText,
    word: int,
    occurrence: int,
    sightings: int,
    row: LexiconRow,
    scores: np.ndarray,
) -> None:
    line, token, place = _locate(own, occurrence)
    unexplained = UNEXPLAINED + (1 - UNEXPLAINED) * HALF_KNOWN / (HALF_KNOWN + sightings)
    over_chance = len(other.tokens) * (1 - unexplained) / max(sightings, 1)
    count = own.word_offsets[word + 1] - own.word_offsets[word]
    as_namesake = len(other.tokens) * NAMESAKE_RATE / max(count, 1 / row.rarity[word])
    for column, shift in enumerate(SHIFTS):
        start, length = sentence_span(other, (line + shift) % (len(own.offsets) - 1))
        rate, weights, namesake = np.float32(0), _TINY, False
        for i in range(length):
            nearness = _nearness(i, length, place)
            rate += row.rates[other.tokens[start + i]] * nearness
            weights += nearness
            namesake |= other.tokens[start + i] == word
        ratio = max(rate / weights * over_chance, as_namesake / length if namesake else 0.0)
        scores[column, token] = np.log(unexplained + ratio)


@inline
def _fold(own: IndexedText, occurrence: int, folds: int) -> int:
    return (own.occurrences[occurrence] >> 32) // LINES_A_BLOCK & (folds - 1)


@inline
def _locate(own: IndexedText, occurrence: int) -> tuple[int, int, np.float32]:
    """An occurrence's line, its token, and its place in the line from 0 to 1."""
    line, place = own.occurrences[occurrence] >> 32, own.occurrences[occurrence] & 0xFFFFFFFF
    start, length = sentence_span(own, line)
    return line, start + place, np.float32((place + 0.5) / length)


@inline
def _nearness(i: int, length: int, place: np.float32) -> np.float32:
    distance = (np.float32(i) + np.float32(0.5)) / np.float32(length) - place
    return np.float32(1) / (np.float32(1) + np.float32(DIAGONAL_SHARPNESS) * distance * distance)
