"""The target tokens of a batch: the table's, and after them those that only this batch has."""

from collections.abc import Sequence

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.decode.model import Model
from smt_morph.morphs.labels import parse_label


class TargetNumbering:
    """A label has a second number if it must start a word in one place and not in another."""

    def __init__(self, model: Model) -> None:
        self._model, self._known = model, model.table.target_vocabulary
        self._new: dict[tuple[str, bool], int] = {}

    def number(self, token: str, starts_word: bool | None = None) -> int:
        known, morphs = self._known.index.get(token), self._model.target_morphs
        if known is not None and (
            not morphs or starts_word in (None, self._model.spelling[known]["starts_word"])
        ):
            return known
        key = token, bool(starts_word) or not morphs
        return self._new.setdefault(key, len(self._known) + len(self._new))

    def number_words(self, tokens: Sequence[str]) -> list[int]:
        """Tokens that spell just what they say, whatever stands before them."""
        starts = [True, *(parse_label(token)[1] for token in tokens[:-1])]
        return list(map(self.number, tokens, starts))

    def new_tokens(self) -> tuple[list[str], np.ndarray]:
        """The tokens that are not the table's, and their spelling."""
        tokens = [token for token, _ in self._new]
        spelling = self._model.spell(Vocabulary.of(tokens))
        spelling["starts_word"] = [starts_word for _, starts_word in self._new]
        return tokens, spelling
