"""What a sequence-to-sequence model reads and writes: selector tokens, letters and boundaries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smt_morph.canonical.settings import Task
from smt_morph.support.storage import stored

PAD, EDGE, WORD_TASK, FIRST_LANGUAGE = range(4)
"""`EDGE` ends every sequence and starts the decoder. Sentences have no task selector."""

Transduce = Callable[[list[list[int]]], list[str]]
"""A network at work: from the symbols of each source to the text of its output."""


@stored("seq2seq-symbols")
@dataclass(frozen=True, eq=False)
class Symbols:
    """Numbered in this order: the fixed symbols, languages, the unknown letter, and letters."""

    languages: list[str]
    letters: str
    multitask: bool

    @property
    def unknown(self) -> int:
        return FIRST_LANGUAGE + len(self.languages)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {letter: number for number, letter in enumerate(self.letters, self.unknown + 1)}

    def __len__(self) -> int:
        return self.unknown + 1 + len(self.letters)

    def selectors(self, language: str, task: Task) -> list[int]:
        tokens = [FIRST_LANGUAGE + self.languages.index(language)] if self.languages else []
        return tokens + [WORD_TASK] * (self.multitask and task == "word")

    def encode(self, text: str) -> list[int]:
        return [*map(self.numbers.__getitem__, text), EDGE]

    def decode(self, numbers: Iterable[int]) -> str:
        first = self.unknown + 1
        return "".join(self.letters[number - first] for number in numbers if number >= first)


def padded(sequences: Sequence[Sequence[int]]) -> np.ndarray:
    rows = np.full((len(sequences), max(map(len, sequences))), PAD, np.int64)
    for row, sequence in zip(rows, sequences):
        row[: len(sequence)] = sequence
    return rows


def pieces(tokens: Sequence[str], usable: Sequence[bool], letters: int) -> Iterator[slice]:
    """Runs of tokens of at most `letters` letters. A token that is not usable stands alone."""
    start = length = 0
    for place, token in enumerate(tokens):
        joins = usable[place] and usable[start] and length + len(token) <= letters
        if place > start and not joins:
            yield slice(start, place)
            start, length = place, 0
        length += len(token) + 1
    if tokens:
        yield slice(start, len(tokens))
