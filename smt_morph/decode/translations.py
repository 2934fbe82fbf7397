"""Translated sentences with the trace of how each was made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import join_offsets, row_of_items
from smt_morph.support.storage import stored


@stored("phrase-trace")
class Trace(NamedTuple):
    """The phrases used, in target order. Sentence `n` has those from `offsets[n]` to the next."""

    offsets: np.ndarray  # int64
    source_start: np.ndarray  # int32, in tokens from the start of the sentence
    source_end: np.ndarray  # int32, exclusive
    target_length: np.ndarray  # int32
    copied: np.ndarray  # bool: an unknown token that was passed through untranslated
    guessed: np.ndarray | None = None  # bool: from a supplement

    def filled(self) -> "Trace":
        """With an array for `guessed`, which an engine that never guesses leaves out."""
        return self._replace(guessed=np.zeros_like(self.copied)) if self.guessed is None else self


def join_traces(parts: Sequence[Trace]) -> Trace:
    offsets, *columns = zip(*(part.filled() for part in parts))
    return Trace(join_offsets(offsets), *map(np.concatenate, columns))


class TracedPhrase(NamedTuple):
    source_start: int
    source_end: int
    source: list[str]
    target: list[str]
    copied: bool


@stored("translations")
@dataclass(frozen=True, eq=False)
class Translations:
    source: Corpus
    """The input in the system's units: words or morph labels."""
    target: Corpus
    """The output in the system's units."""
    words: Corpus
    """The output joined into words."""
    trace: Trace
    scores: np.ndarray
    """Each sentence's model score."""
    source_word: np.ndarray
    """For each token of `source`, the place in its sentence of the word that it is part of."""
    target_word: np.ndarray
    """The same for `target`."""

    @classmethod
    def concatenate(cls, parts: Sequence["Translations"]) -> "Translations":
        return cls(
            Corpus.concatenate([part.source for part in parts]),
            Corpus.concatenate([part.target for part in parts]),
            Corpus.concatenate([part.words for part in parts]),
            join_traces([part.trace for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.source_word for part in parts]),
            np.concatenate([part.target_word for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.source)

    def phrases(self, number: int) -> list[TracedPhrase]:
        source, target = self.source.sentence(number), self.target.sentence(number)
        rows = slice(*self.trace.offsets[number : number + 2])
        phrases, written = [], 0
        for start, end, length, copied in zip(*(part[rows].tolist() for part in self.trace[1:5])):
            produced = target[written : written + length]
            phrases.append(TracedPhrase(start, end, source[start:end], produced, copied))
            written += length
        return phrases

    def guessed(self, number: int) -> list[bool]:
        """For each of a sentence's `phrases`, whether it came from a supplement."""
        guessed, (first, end) = self.trace.guessed, self.trace.offsets[number : number + 2]
        return [False] * (end - first) if guessed is None else guessed[first:end].tolist()

    def untranslated(self) -> np.ndarray:
        """For each sentence, whether any token was left untranslated."""
        sentences = row_of_items(self.trace.offsets)[self.trace.copied]
        return np.bincount(sentences, minlength=len(self)) > 0
