"""Parallel text and its cleaning."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from smt_morph.corpus.lines import Lines, check_parallel, display_name
from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored


@stored("bitext")
@dataclass(frozen=True, eq=False)
class Bitext:
    source: Corpus
    target: Corpus

    def __post_init__(self) -> None:
        check_parallel(("the source", self.source), ("the target", self.target))

    def __len__(self) -> int:
        return len(self.source)

    def select(self, rows: np.ndarray) -> "Bitext":
        return Bitext(self.source.select(rows), self.target.select(rows))

    def reversed(self) -> "Bitext":
        return Bitext(self.target, self.source)


@stored("cleaning-settings")
class CleaningSettings(Settings):
    max_words: int = Field(default=80, ge=1)
    max_ratio: float = Field(default=9.0, ge=1)
    drop_hopeless: bool = True
    """Also drop pairs that are no translations of each other, or in the wrong language."""


def read_bitext(source: Lines, target: Lines, encoding: str = "utf-8") -> Bitext:
    sides = read_corpus(source, encoding), read_corpus(target, encoding)
    names = display_name(source, "the source"), display_name(target, "the target")
    check_parallel(*zip(names, sides))
    return Bitext(*sides)


def clean_pairs(source: Corpus, target: Corpus, settings: CleaningSettings) -> np.ndarray:
    """The numbers of the pairs worth training on. Give it words, so all units share the choice."""
    shorter = np.minimum(source.lengths, target.lengths)
    longer = np.maximum(source.lengths, target.lengths)
    keep = (shorter > 0) & (longer <= settings.max_words) & (longer <= settings.max_ratio * shorter)
    empty = int(np.sum(shorter == 0))
    dropped = f"{empty} with an empty side, {np.sum(~keep) - empty} too long or too uneven"
    if not keep.any():
        raise InputError(f"no sentence pair is left to train on: {dropped}")
    return np.flatnonzero(keep)
