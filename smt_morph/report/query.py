"""Queries for phrases: words, morphs, labels and patterns, matched on token numbers."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.morphs.labels import CATEGORIES, parse_label
from smt_morph.morphs.units import read_labels
from smt_morph.support.errors import InputError

_WILDCARD = re.compile(r"(?<!\\)\*")

Following = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""From places to the places that come right after them, each with the index of its own."""


def is_label(term: str) -> bool:
    return parse_label(term)[0].text != term


def prepared_terms(terms: list[str], prepare: Callable[[str], list[str]]) -> list[str]:
    """The terms, with those that are ordinary text split and spelt as the system would."""
    special = [is_label(term) or "*" in term or term.endswith("+") for term in terms]
    return [
        word for term, kept in zip(terms, special) for word in ([term] if kept else prepare(term))
    ]


def _caseless(text: str) -> str:
    """Also for Turkish dotted and dotless i, and for the marks written as an apostrophe."""
    folded = text.upper().casefold().replace("i\u0307", "i")
    return folded.replace("’", "'").replace("ʼ", "'").replace("´", "'")


class Query:
    """An automaton over a vocabulary's tokens, whose states only ever rise.

    A term matches one token. Among morphs, it also matches any run within a word that spells it.
    """

    def __init__(self, terms: list[str], vocabulary: Vocabulary, morphs: bool) -> None:
        if not terms:
            raise InputError("the query is empty; give a word, a morph or a pattern")
        self._morphs = morphs
        self._texts, self._ends_word = vocabulary.words, np.ones(len(vocabulary), np.bool_)
        if morphs:
            self._texts, self._categories, self._ends_word = read_labels(vocabulary)
        self._texts = _caseless("\n".join([*self._texts, ""])).split("\n")[:-1]
        self._steps: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)
        self._final = 0
        for term in terms:
            for start, end, accepted in self._read(term):
                self._steps[self._final + start].append((self._final + end, accepted))
            self._final += len(_caseless(term))

    def matches(self, tokens: np.ndarray, following: Following) -> tuple[np.ndarray, np.ndarray]:
        """The first and last place of each match among `tokens`, of a text or of a trie."""
        reached: dict[int, list[np.ndarray]] = defaultdict(list)

        def advance(state: int, firsts: np.ndarray, places: np.ndarray) -> None:
            for end, accepted in self._steps[state]:
                fits = accepted[tokens[places]]
                reached[end].append(np.stack([firsts[fits], places[fits]]))

        opening = np.any([accepted for _, accepted in self._steps[0]], axis=0)
        starts = np.flatnonzero(np.append(opening, False)[tokens])  # a trie's root has token -1
        advance(0, starts, starts)
        while reached and (state := min(reached)) < self._final:
            firsts, lasts = np.hstack(reached.pop(state))
            before, places = following(lasts)
            advance(state, firsts[before], places)
        firsts, lasts = np.hstack([np.zeros((2, 0), np.int64), *reached[self._final]])
        return firsts, lasts

    def _read(self, term: str) -> Iterator[tuple[int, int, np.ndarray]]:
        """Steps from one place in `term` to a later one, each with the tokens that take it."""
        (morph, may_end), end = parse_label(term), len(_caseless(term))
        if self._morphs and morph.text != term:
            fits = self._spelt(morph.text) & (self._categories == CATEGORIES.index(morph.category))
            yield 0, end, fits if may_end else fits & ~self._ends_word
            return
        yield 0, end, self._spelt(term)
        if self._morphs and term.endswith("+"):
            yield 0, end, self._spelt(term[:-1]) & ~self._ends_word
        if self._morphs and "*" not in term.strip("*") and r"\*" not in term:
            yield from self._parts(_caseless(term))

    def _parts(self, term: str) -> Iterator[tuple[int, int, np.ndarray]]:
        """Steps over parts of a word. A star at either end lets the outer morph be longer."""
        word = term.strip("*")
        tokens_of = defaultdict(list)
        for token, text in enumerate(self._texts):
            tokens_of[text].append(token)
        for start, end in combinations(range(len(word) + 1), 2):
            part, last = word[start:end], end == len(word)
            if last and term.endswith("*"):
                tokens = [n for n, text in enumerate(self._texts) if text.startswith(part)]
            elif start == 0 and term.startswith("*"):
                tokens = [n for n, text in enumerate(self._texts) if text.endswith(part)]
            else:
                tokens = tokens_of.get(part, [])
            if tokens and part != word:
                fits = np.zeros(len(self._texts), np.bool_)
                fits[tokens] = True
                yield (start, len(term), fits) if last else (start, end, fits & ~self._ends_word)

    def _spelt(self, pattern: str) -> np.ndarray:
        """The tokens whose text fits. Only `*` is special, as `?` and `[` are ordinary tokens."""
        literals = (part.replace(r"\*", "*") for part in _WILDCARD.split(_caseless(pattern)))
        glob = "*".join(re.sub(r"[*?\[]", r"[\g<0>]", literal) for literal in literals)
        fits = re.compile(fnmatch.translate(glob)).match
        return np.fromiter(map(bool, map(fits, self._texts)), np.bool_, len(self._texts))
