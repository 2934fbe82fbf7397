"""One language of the training data, in prepared words or in some view of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.morphs.gold import Gold
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.support.graph import Stage, stage
from smt_morph.system.origins import Origins, genuine_lines, paired_lines
from smt_morph.system.text_lines import Given
from smt_morph.text.preparation import Preparation


@dataclass(frozen=True)
class Side:
    language: str
    preparation: Given[Preparation]
    text: Given[Corpus]
    """The pairs of every origin, and then the monolingual text."""
    dev: Given[Corpus]
    segmenter: Given[Segmenter] | None = None
    """A ready segmenter, to use in place of training one."""
    gold: Given[Gold] | None = None
    """Gold segmentations for the segmenter to learn from."""
    origins: Given[Origins] | None = None
    """None where there is only the one training text."""
    shares: Stage[np.ndarray] | None = None
    """Of each origin, in the mixture that suits the development text best."""
    foreign: Stage[np.ndarray] | None = None
    """The lines that are in another language."""

    @cached_property
    def train(self) -> Given[Corpus]:
        """The lines of `text` that have a translation, over the same vocabulary."""
        return self._part("paired", paired_lines)

    @cached_property
    def genuine(self) -> Given[Corpus]:
        """The lines of `text` that no machine wrote."""
        return self._part("genuine", genuine_lines)

    def mapped(self, label: str, function: Callable[..., Corpus], *arguments: Any) -> "Side":
        """This side with its `text` as `function` rewrites it, line for line."""
        return replace(self, text=stage(label, function, self.text, *arguments))

    def _part(self, name: str, function: Callable[[Corpus, Origins], Corpus]) -> Given[Corpus]:
        if self.origins is None:
            return self.text
        return stage(f"{name} lines of {self.language}", function, self.text, self.origins)
