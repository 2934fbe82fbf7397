"""The lines of an ARPA file's sections, `log-probability words [back-off]`, as bytes and back."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.words import NEWLINE, SPACE, TAB, hash_word, is_space
from smt_morph.ngram.listing import Listing
from smt_morph.ngram.model import UNIGRAMS
from smt_morph.support.hashing import IntTable, intern, lookup
from smt_morph.support.jit import inline, kernel, routine

PLUS, MINUS, POINT, ZERO, LETTER_E = b"+-.0e"
LOWERCASE = 32
DECIMALS = 6
NUMBER_WIDTH = 24
MINUS_INFINITY = tuple(b"-inf")
IMPOSSIBLE = -99.0
LN_10 = float(np.log(10))


class ArpaEntries(NamedTuple):
    """The n-grams of one order."""

    words: np.ndarray  # int32 [n-grams, order]: the places of the words in the list of unigrams
    weights: np.ndarray  # float32 [n-grams, 2]: log-probability and back-off, in base 10


@inline
def _skip_blanks(text: np.ndarray, at: int) -> int:
    while is_space(text[at]) and text[at] != NEWLINE:
        at += 1
    return at


@routine
def _read_decimal(text: np.ndarray, at: int) -> tuple[float, int]:
    """The number at `at`, or NaN if there is none, and where it ends."""
    sign = -1.0 if text[at] == MINUS else 1.0
    at += text[at] == MINUS or text[at] == PLUS
    value, scale, digits, pointed = 0.0, 1.0, 0, False
    while ZERO <= text[at] <= ZERO + 9 or (text[at] == POINT and not pointed):
        if text[at] == POINT:
            pointed = True
        else:
            value = value * 10 + (text[at] - ZERO)
            scale *= 10 if pointed else 1
            digits += 1
        at += 1
    return sign * value / scale if digits else np.nan, at


@routine
def _read_weight(text: np.ndarray, at: int) -> tuple[float, int]:
    """The weight in the field at `at`, or NaN, and where the next field starts."""
    matched = 0
    while matched < 4 and text[at + matched] | LOWERCASE == MINUS_INFINITY[matched]:
        matched += 1
    value, at = (IMPOSSIBLE, at + 4) if matched == 4 else _read_decimal(text, at)
    if text[at] | LOWERCASE == LETTER_E:
        exponent, at = _read_decimal(text, at + 1)
        value *= 10.0**exponent
    if not is_space(text[at]) or abs(value) > 1e9:
        value = np.nan
    return value, _skip_blanks(text, at)


@kernel
def parse_lines(text: np.ndarray, numbers: IntTable, entries: ArpaEntries) -> tuple[int, int]:
    """Fill `entries` up to the first faulty line. Returns how many, and the number of good lines.

    Unigrams enter `numbers` under the hash of their word; longer n-grams must find theirs.
    """
    order = entries.words.shape[1]
    at = row = line = 0
    while at < len(text):
        at = _skip_blanks(text, at)
        if text[at] != NEWLINE:
            log_probability, at = _read_weight(text, at)
            for place in range(order):
                digest, end = hash_word(text, at)
                word = intern(numbers, digest, row) if order == 1 else lookup(numbers, digest)
                if end == at or word < 0:
                    return row, line
                entries.words[row, place] = word
                at = _skip_blanks(text, end)
            backoff, at = (0.0, at) if text[at] == NEWLINE else _read_weight(text, at)
            if np.isnan(log_probability + backoff) or text[at] != NEWLINE:
                return row, line
            entries.weights[row, 0], entries.weights[row, 1] = log_probability, backoff
            row += 1
        at += 1
        line += 1
    return row, line


@routine
def _write_weight(natural: float, text: np.ndarray, at: int) -> int:
    scaled = np.int64(abs(natural) / LN_10 * 10**DECIMALS + 0.5)
    text[at] = MINUS
    at += natural < 0
    width = DECIMALS + 2
    while scaled >= 10 ** (width - 1):
        width += 1
    for place in range(width):
        if place == DECIMALS:
            text[at + width - 1 - place] = POINT
        else:
            text[at + width - 1 - place] = ZERO + scaled % 10
            scaled //= 10
    return at + width


@kernel
def format_lines(
    listing: Listing,
    first: int,
    order: int,
    spelling: np.ndarray,
    word_starts: np.ndarray,
    unigrams: np.ndarray,
    text: np.ndarray,
) -> tuple[int, int]:
    """Write n-grams from `first` on until their order ends or `text` is full. Returns the next
    n-gram and the bytes used. `spelling` has each unigram's word and one byte more."""
    at = 0
    for ngram in range(first, listing.starts[order + 1]):
        prefix, length = ngram, 2 * NUMBER_WIDTH
        for place in range(order - 1, -1, -1):
            unigram = unigrams[place] = listing.tokens[prefix] + UNIGRAMS
            length += word_starts[unigram + 1] - word_starts[unigram]
            prefix = listing.contexts[prefix]
        if at + length > len(text):
            return ngram, at
        at = _write_weight(listing.log_probabilities[ngram], text, at)
        for place in range(order):
            text[at] = SPACE if place else TAB
            at += 1
            for byte in range(word_starts[unigrams[place]], word_starts[unigrams[place] + 1] - 1):
                text[at] = spelling[byte]
                at += 1
        if listing.backoffs[ngram] != 0:
            text[at] = TAB
            at = _write_weight(listing.backoffs[ngram], text, at + 1)
        text[at] = NEWLINE
        at += 1
    return listing.starts[order + 1], at
