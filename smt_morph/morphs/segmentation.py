"""A segmenter that lists the words that it was trained on, and guesses at the others."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.guesser import Guesser, train_guesser
from smt_morph.morphs.labels import CATEGORIES, Morph
from smt_morph.morphs.names import telling_length, with_names_whole
from smt_morph.morphs.spellings import (
    Spellings,
    morph_spans,
    morphs_of,
    spell,
    substrings,
)
from smt_morph.morphs.units import Segmenter
from smt_morph.support.storage import stored
from smt_morph.support.strings import code_points


@stored("segmentation")
@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Segmenter):
    words: Vocabulary
    counts: np.ndarray
    morphs: Corpus
    """Sentence `n` holds the morphs of word `n`."""
    categories: np.ndarray
    """One for each token of `morphs`."""
    categorised: bool
    """Whether the method knows categories. Those that do also keep numbers whole."""
    guesser: Guesser
    plain_guesses: bool = field(default=False, kw_only=True)
    """As format 1 guessed: names get no care, and no cut falls between two marks."""

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        return fields | {"plain_guesses": True}

    def __repr__(self) -> str:
        morphs = len(self.morphs.vocabulary)
        return f"<{type(self).__name__} of {len(self.words):,} words into {morphs:,} morphs>"

    def _segment(self, words: list[str]) -> list[list[Morph]]:
        numbers = self.words.ids(words)
        unseen = [words[place] for place in np.flatnonzero(numbers < 0).tolist()]
        guesses = iter(self._guess(unseen) if unseen else ())
        starts, ends = (
            self.morphs.offsets[numbers].tolist(),
            self.morphs.offsets[numbers + 1].tolist(),
        )
        listed = self._listed
        return [
            listed[start:end] if number >= 0 else next(guesses)
            for number, start, end in zip(numbers.tolist(), starts, ends)
        ]

    def _guess(self, words: list[str]) -> list[list[Morph]]:
        spellings = spell(words, self.categorised, marks_as_letters=not self.plain_guesses)
        guesses = morphs_of(spellings, self.guesser.tag(spellings))
        if self.plain_guesses:
            return guesses
        known = self.morphs.vocabulary.index
        return [with_names_whole(morphs, known, self._telling) for morphs in guesses]

    @cached_property
    def _telling(self) -> int:
        return telling_length(code_points("".join(self.morphs.vocabulary.words)))

    @cached_property
    def _listed(self) -> list[Morph]:
        """All words' morphs in a row, with one object for equal ones."""
        texts = self.morphs.vocabulary.words
        distinct, numbers = np.unique(self.morphs.tokens * 4 + self.categories, return_inverse=True)
        morphs = [Morph(texts[code // 4], CATEGORIES[code % 4]) for code in distinct.tolist()]
        return list(map(morphs.__getitem__, numbers.tolist()))


def list_segmentation(
    words: Vocabulary,
    counts: np.ndarray,
    spellings: Spellings,
    tags: np.ndarray,
    categorised: bool,
    cut_weights: np.ndarray | None = None,
) -> Segmentation:
    starts, ends = morph_spans(tags)
    texts, tokens = Vocabulary.numbering(substrings(spellings, starts, ends))
    morphs = Corpus(texts, tokens, np.searchsorted(starts, spellings.offsets))
    guesser = train_guesser(spellings, tags, cut_weights)
    return Segmentation(words, counts, morphs, tags[starts], categorised, guesser)
