"""Language models over the output, and how its tokens are put to them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.decode.prefixes import Prefixes, word_prefixes
from smt_morph.ngram.model import UNKNOWN, NgramModel
from smt_morph.support.storage import stored


@stored("token-classes")
@dataclass(frozen=True, eq=False)
class TokenClasses:
    """Token `n` of `tokens` belongs to the class that is word `classes[n]` of `names`."""

    tokens: Vocabulary
    names: Vocabulary
    classes: np.ndarray
    last_letters: int = 0
    """Any other token belongs to the class that so many of its last letters name, if one does."""


@stored("target-model")
@dataclass(frozen=True, eq=False)
class TargetModel:
    """A language model over the output: over its tokens, their classes, or its joined words."""

    ngrams: NgramModel
    classes: TokenClasses | None = None
    whole_words: bool = False
    weight: float | None = None
    """Its starting weight, if not the typical one."""

    def ids(self, tokens: Sequence[str]) -> np.ndarray:
        if self.classes is None:
            return self.ngrams.ids(tokens)
        known = self.classes.tokens.ids(tokens)
        ids = self._class_ids[known]
        if letters := self.classes.last_letters:
            new = np.flatnonzero(known < 0)
            ids[new] = self.ngrams.ids(tokens[number][-letters:] for number in new.tolist())
        return ids

    @cached_property
    def _class_ids(self) -> np.ndarray:
        assert self.classes
        by_token = self.ngrams.ids(self.classes.names.words)[self.classes.classes]
        return np.append(by_token, np.int32(UNKNOWN))  # the last stands for token -1

    @cached_property
    def prefixes(self) -> Prefixes:
        return word_prefixes(self.ngrams if self.whole_words else None)
