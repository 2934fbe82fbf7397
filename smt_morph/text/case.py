"""Truecasing: each word in the case that it has inside a sentence, and back."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, Protocol
from unicodedata import combining, normalize

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.storage import stored
from smt_morph.text.capitals import (
    INSIDE,
    OPENING,
    SHOUTED,
    Alphabet,
    Positions,
    is_capitalised,
)
from smt_morph.text.document import Provenance
from smt_morph.text.recasing import SHARED_LETTERS, recase
from smt_morph.text.shapes import shapes_of


class Caser(Protocol):
    @property
    def lowercased(self) -> bool:
        """Whether prepared words have no capitals."""

    def prepared(self, words: list[str], positions: list[int]) -> list[str]:
        """Each of `words`, which stand in these positions, in the case that the system has it."""

    def restore(self, words: Corpus, provenance: Provenance | None, source: "Caser") -> Corpus:
        """The same tokens in the case of ordinary text."""


@stored("truecaser")
@dataclass(frozen=True, eq=False)
class Truecaser:
    forms: Vocabulary = Vocabulary.of([])
    """The forms that the training text has. Of one word's forms, the commonest is first."""
    opening_forms: Vocabulary = Vocabulary.of([])
    """Likewise at the starts of sentences, if the training text keeps its own case there."""
    lowercased: bool = False
    few_capitals: bool = False
    """Whether the text had next to none. Then `forms` leaves out the words that never have one."""
    dotless: bool = False
    capital_share: float | None = None
    """The share of ordinary text's lines that start with a capital, if any such was seen."""

    @classmethod
    def learn(
        cls, text: Corpus, positions: Positions, mode: Literal["truecase", "lowercase", "keep"]
    ) -> "Truecaser":
        words, capitals = text.vocabulary.words, shapes_of(text.vocabulary).has_upper.sum()
        letters = "".join(words)
        alphabet = Alphabet(letters.count("ı") + letters.count("İ") > 0.03 * letters.count("i"))
        if not capitals:
            return cls(lowercased=True, few_capitals=True, dotless=alphabet.dotless)
        inside, opening, shouted = (
            {words[word]: count for word, count in enumerate(counts.tolist()) if count}
            for position in (INSIDE, OPENING, SHOUTED)
            for counts in [np.bincount(text.tokens[positions.of_token == position])]
        )
        forms = _common_forms(inside, alphabet, enough=3)
        opening_forms = _common_forms(opening, alphabet) if mode == "keep" else {}
        for position, counts in ((OPENING, opening), (SHOUTED, shouted)):
            for key, (word, *_) in _common_forms(counts, alphabet).items():
                plain = mode != "keep" and (position == SHOUTED or is_capitalised(word))
                forms.setdefault(key, [key if plain else word])
        few = bool(capitals < 0.01 * len(words))

        def listed(groups: dict[str, list[str]]) -> Vocabulary:
            kept = (group for key, group in groups.items() if not few or group != [key])
            return Vocabulary.of(word for group in kept for word in group)

        lowercased = mode == "lowercase"
        return cls(listed(forms), listed(opening_forms), lowercased, few, alphabet.dotless)

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.dotless)

    def prepared(self, words: list[str], positions: list[int]) -> list[str]:
        if self.lowercased:
            return list(map(self.alphabet.lower, words))
        known = self.forms.index
        return [
            word if position == INSIDE and word in known else self.true_form(word, position)
            for word, position in zip(words, positions)
        ]

    def true_form(self, word: str, position: int) -> str:
        """`word` as the training text would have it, even if prepared words are lowercased."""
        if position == INSIDE or word.islower():
            if word in self.forms.index:
                return word
        elif word in self.opening_forms.index:
            return word
        key = self.alphabet.lower(word)
        if position != INSIDE and key in self._usual_opening:
            return self._usual_opening[key]
        if position == OPENING and not is_capitalised(word) and word in self.forms.index:
            return word
        if key in self._usual:
            return self._usual[key]
        if word.isupper() and len(word) > 3 and word in self._by_capitals:
            return self._by_capitals[word]
        # An unknown first word is taken for a name, unless it starts as some ordinary word does.
        known = len(key) < 3 or key[:SHARED_LETTERS] in self._ordinary_starts
        ordinary = position == OPENING and known
        plain = self.few_capitals or position == SHOUTED or ordinary and is_capitalised(word)
        return key if plain else word

    def usual_form(self, word: str) -> str:
        """A lowercased word as it is most often written."""
        return self._usual.get(word, word)

    def restore(self, words: Corpus, provenance: Provenance | None, source: Caser) -> Corpus:
        theirs = source if isinstance(source, Truecaser) else Truecaser(few_capitals=True)
        return recase(words, provenance, theirs, self)

    @cached_property
    def _usual(self) -> dict[str, str]:
        return _first_by(self.alphabet.lower, self.forms.words)

    @cached_property
    def _ordinary_starts(self) -> set[str]:
        return {word[:SHARED_LETTERS] for word in self.forms.words if word.islower()}

    @cached_property
    def _usual_opening(self) -> dict[str, str]:
        return _first_by(self.alphabet.lower, self.opening_forms.words)

    @cached_property
    def _by_capitals(self) -> dict[str, str]:
        """Words that cannot be told from their capitals: `straße` is `STRASSE`, `οδός` `ΟΔΟΣ`."""

        def bare_capitals(word: str) -> str:
            letters = normalize("NFD", self.alphabet.upper(word))
            return "".join(letter for letter in letters if not combining(letter))

        return _first_by(bare_capitals, (word for word in self.forms.words if not word.isascii()))


def _first_by(key: Callable[[str], str], words: Iterable[str]) -> dict[str, str]:
    return {key(word): word for word in reversed(list(words))}


def _common_forms(
    counts: dict[str, int], alphabet: Alphabet, enough: float = inf
) -> dict[str, list[str]]:
    """By lowercased word: its forms, the commonest first, without those that look like slips:
    under a tenth as common as the first, and not seen `enough` times."""
    groups = defaultdict(list)
    for word in counts:
        groups[alphabet.lower(word)].append(word)
    for key, group in groups.items():
        if len(group) > 1:
            group.sort(key=lambda word: (-counts[word], word != key))
            least = min(enough, counts[group[0]] / 10)
            group[1:] = [word for word in group[1:] if counts[word] >= least]
    return groups
