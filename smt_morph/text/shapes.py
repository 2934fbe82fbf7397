"""What kind of token each word of a vocabulary is, and its case, for all words at once."""

from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import regex

from smt_morph.corpus.text import Vocabulary
from smt_morph.text.scripts import LETTER, UNSPACED_LETTER, compiled

WORD, UNSPACED, NUMBER, MARK = range(4)
"""Kinds of token. A tag of markup is a mark, and a placeholder counts as a number."""

_CLASSES = (
    rf"[^[\p{{L}}&&{LETTER}]]|ʼ",
    r"[\p{L}--ʼ]",
    r"\p{N}",
    UNSPACED_LETTER,
    r"\p{Changes_When_Lowercased}",
    r"\p{Ll}",
    r"[<{]",
)
_ODD, _LETTER, _DIGIT, _UNSPACED, _UPPER, _LOWER, _BRACKET = (1 << bit for bit in range(7))
_PATTERNS = list(map(compiled, _CLASSES))


class Shapes(NamedTuple):
    kinds: np.ndarray
    plain: np.ndarray
    """Letters only, of a script that has spaces."""
    plain_but_last: np.ndarray
    has_upper: np.ndarray
    has_lower: np.ndarray
    lengths: np.ndarray
    last: np.ndarray
    """The last character's number."""


_known: WeakKeyDictionary[Vocabulary, Shapes] = WeakKeyDictionary()


def shapes_of(vocabulary: Vocabulary) -> Shapes:
    if vocabulary not in _known:
        _known[vocabulary] = _measure(vocabulary)
    return _known[vocabulary]


def kinds_of(vocabulary: Vocabulary) -> np.ndarray:
    return shapes_of(vocabulary).kinds


def marks_matching(pattern: regex.Pattern[str], vocabulary: Vocabulary) -> np.ndarray:
    """For each word, whether it is a mark that is all `pattern`."""
    return matching(pattern, vocabulary, kinds_of(vocabulary) == MARK)


def matching(pattern: regex.Pattern[str], vocabulary: Vocabulary, among: np.ndarray) -> np.ndarray:
    found = among.copy()
    found[among] = [pattern.fullmatch(word) is not None for word in chosen_words(vocabulary, among)]
    return found


def chosen_words(vocabulary: Vocabulary, chosen: np.ndarray) -> list[str]:
    return list(map(vocabulary.words.__getitem__, np.flatnonzero(chosen).tolist()))


@cache
def _classes_of(character: int) -> int:
    found = (pattern.match(chr(character)) for pattern in _PATTERNS)
    return sum(1 << bit for bit, match in enumerate(found) if match)


def _measure(vocabulary: Vocabulary) -> Shapes:
    text = vocabulary.spelling.tobytes().decode().encode("utf-32-le")
    characters = np.frombuffer(text, np.int32)
    table = np.zeros(characters.max(initial=ord("\n")) + 1, np.uint8)
    table[characters] = 1
    table[table > 0] = list(map(_classes_of, np.flatnonzero(table).tolist()))
    table[ord("\n")] = 0
    classes, ends = table[characters], np.flatnonzero(characters == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    first, held = classes[ends - lengths], np.bitwise_or.reduceat(classes, ends - lengths)
    last, bracketed = characters[ends - 1], (first & _BRACKET > 0) & (lengths > 1)
    tag, placeholder = (bracketed & (last == ord(closing)) for closing in ">}")
    tests = [tag, placeholder, first & _UNSPACED > 0, held & _LETTER > 0, held & _DIGIT > 0]
    kinds = np.select(tests, [MARK, NUMBER, UNSPACED, WORD, NUMBER], MARK).astype(np.int8)
    classes[ends - 1] = 0
    but_last = (np.bitwise_or.reduceat(classes, ends - lengths) & _ODD == 0) & (lengths > 1)
    return Shapes(
        kinds, held & _ODD == 0, but_last, held & _UPPER > 0, held & _LOWER > 0, lengths, last
    )
