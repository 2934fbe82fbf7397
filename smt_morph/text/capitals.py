"""Changing the case of a word, and the places where a capital says nothing about its word."""

from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.text.scripts import MARK, compiled, matching

INSIDE, OPENING, SHOUTED = range(3)
"""Where a word stands: also after a colon, dash or quotation mark it may open a sentence."""

_OPENER = compiled(r"[\p{Sentence_Terminal}\p{Quotation_Mark}\p{Pd}:¿¡]+")
_FIRST_LETTER = compiled(r"^([^\w#@<{&%$]*+\p{Lm}*+)(\p{Ll})(?!\p{Lu}|ww\.|.*(?:@.+\.|://))")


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
    return not word.islower() and any(
        letter != letter.lower() for letter in [*filter(_has_case, word)][:1]
    )


def is_capitalised(word: str) -> bool:
    """Whether the first letter is the only capital."""
    return starts_upper(word) and sum(letter != letter.lower() for letter in word) == 1


def _has_case(letter: str) -> bool:
    return letter.lower() != letter.upper()


class Positions(NamedTuple):
    first: np.ndarray
    """For each sentence, its first token that is no mark, or -1."""
    of_token: np.ndarray
    shouted: np.ndarray
    """For each sentence, whether it has several words, all in capitals."""

    @classmethod
    def of(cls, text: Corpus, kinds: np.ndarray, protected: np.ndarray) -> "Positions":
        words, rows = text.vocabulary.words, row_of_items(text.offsets)
        places = np.append(np.flatnonzero(kinds != MARK), len(kinds))
        first = places[np.searchsorted(places, text.offsets[:-1])]
        first = np.where(first < text.offsets[1:], first, -1)
        positions = np.full(len(kinds), INSIDE, np.int8)
        openers = np.flatnonzero(matching(_OPENER, words)[text.tokens])
        after = places[np.searchsorted(places, openers)]
        positions[after[after < len(kinds)]] = positions[first[first >= 0]] = OPENING
        upper = np.array([word.isupper() for word in words], np.bool_)
        long = upper & np.array([len(word) > 1 for word in words], np.bool_)
        lower = ~upper & np.array([word.islower() or word.lower() != word for word in words], bool)
        uppers, longs, lowers = (
            np.diff(offsets_of(flags[text.tokens] & ~protected)[text.offsets])
            for flags in (upper, long, lower)
        )
        shouted = (uppers > 1) & (longs > 0) & (lowers == 0)
        positions[shouted[rows]] = SHOUTED
        return cls(first, positions, shouted)
