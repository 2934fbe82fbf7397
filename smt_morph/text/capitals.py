"""Changing the case of a word, and the places where a capital says nothing about its word."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import take_rows
from smt_morph.text.scripts import compiled
from smt_morph.text.shapes import MARK, marks_matching, shapes_of

INSIDE, OPENING, SHOUTED = range(3)
"""Where a word stands: also after a colon, dash or quotation mark it may open a sentence."""

_OPENER = compiled(r"[\p{Sentence_Terminal}\p{Quotation_Mark}\p{Pd}:¿¡]+")
_FIRST_LETTER = compiled(r"^([^\w#@<{&%$]*+\p{Lm}*+)(\p{Ll})(?!\p{Lu}|ww\.|.*(?:@.+\.|://))")
_STARTS_UPPER = compiled(r"\P{LC}*[\p{Lu}\p{Lt}]")
_CAPITALISED = compiled(r"\P{LC}*[\p{Lu}\p{Lt}][^\p{Lu}\p{Lt}]*")


class Alphabet(NamedTuple):
    dotless: bool
    """Whether `I` is the capital of `ı`, and `İ` of `i`."""

    def lower(self, word: str) -> str:
        if self.dotless:
            word = word.replace("I", "ı")
        if word.isascii() or word.islower():
            return word.lower()
        return normalize("NFC", word.replace("İ", "i").lower())

    def upper(self, word: str) -> str:
        return normalize("NFC", (word.replace("i", "İ") if self.dotless else word).upper())

    def capitalised(self, word: str) -> str:
        """`word` at the start of a sentence. One like `iPhone`, `3rd` or `#tag` stays as it is."""
        if not (found := _FIRST_LETTER.match(word)):
            return word
        capital = "İ" if self.dotless and found[2] == "i" else found[2].title()
        return normalize("NFC", found[1] + capital + word[found.end() :])


def starts_upper(word: str) -> bool:
    """Whether the first letter that has a case is a capital."""
    return word[:1].isupper() or _STARTS_UPPER.match(word) is not None


def is_capitalised(word: str) -> bool:
    """Whether the first letter is the only capital."""
    return word[:1].isupper() and word[1:].islower() or _CAPITALISED.fullmatch(word) is not None


class Positions(NamedTuple):
    first: np.ndarray
    """For each sentence, its first token that is no mark, or -1."""
    of_token: np.ndarray
    shouted: np.ndarray
    """For each sentence, whether it has several words, all in capitals."""

    @classmethod
    def of(cls, text: Corpus, protected: np.ndarray) -> "Positions":
        shapes = shapes_of(text.vocabulary)
        kinds = shapes.kinds[text.tokens]
        places = np.append(np.flatnonzero(kinds != MARK), len(kinds))
        first = places[np.searchsorted(places, text.offsets[:-1])]
        first = np.where(first < text.offsets[1:], first, -1)
        positions = np.full(len(kinds), INSIDE, np.int8)
        openers = np.flatnonzero(marks_matching(_OPENER, text.vocabulary)[text.tokens])
        after = places[np.searchsorted(places, openers)]
        positions[after[after < len(kinds)]] = positions[first[first >= 0]] = OPENING
        lower = shapes.has_lower[text.tokens] & ~protected
        upper = np.flatnonzero((shapes.has_upper & ~shapes.has_lower)[text.tokens] & ~protected)
        long = upper[shapes.lengths[text.tokens[upper]] > 1]
        uppers, longs, lowers = (
            np.diff(np.searchsorted(chosen, text.offsets))
            for chosen in (upper, long, np.flatnonzero(lower))
        )
        shouted = (uppers > 1) & (longs > 0) & (lowers == 0)
        positions[take_rows(text.offsets, np.flatnonzero(shouted))[0]] = SHOUTED
        return cls(first, positions, shouted)
