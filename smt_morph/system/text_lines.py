"""Lines as they were written, in the forms that stages take and give."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeAlias, TypeVar

import numpy as np

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.lines import check_has_text, check_parallel, read_lines
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage
from smt_morph.support.storage import stored

Value = TypeVar("Value")
Given: TypeAlias = Value | Stage[Value]


@stored("text-lines")
@dataclass(frozen=True, eq=False)
class TextLines:
    utf8: np.ndarray
    """With a line feed after each line, as a vocabulary keeps its words."""

    @classmethod
    def of(cls, lines: Iterable[str]) -> "TextLines":
        return cls(Vocabulary.of(lines).spelling)

    def lines(self) -> Iterator[str]:
        return iter(Vocabulary(self.utf8).words)

    def __len__(self) -> int:
        return int(np.count_nonzero(self.utf8 == ord("\n")))

    def select(self, rows: np.ndarray) -> "TextLines":
        return TextLines.of(map(list(self.lines()).__getitem__, rows.tolist()))


Readable = InputFile | TextLines | Corpus
Text: TypeAlias = Given[Readable]


def as_text(lines: str | Path | Iterable[str], encoding: str) -> Readable:
    """What can be read only once, such as a pipe, is read now."""
    if not isinstance(lines, str | Path):
        return TextLines.of(read_lines(lines))
    if Path(lines).is_file():
        return InputFile.of(lines, encoding)
    return TextLines.of(read_lines(lines, encoding))


def all_lines(text: Readable) -> TextLines:
    return TextLines.of(text.lines())


def count_lines(text: Readable, name: str) -> int:
    filled = [bool(line.strip()) for line in text.lines()]
    check_has_text(name, any(filled))
    return len(filled)


def check_counts(names: list[str], counts: list[int]) -> None:
    check_parallel(*zip(names, map(range, counts)))


def first_lines(text: Readable, size: int, name: str) -> TextLines:
    lines = list(islice(text.lines(), size))
    check_size(name, len(lines), size)
    return TextLines.of(lines)


def check_size(name: str, lines: int, size: int | None) -> None:
    if size and size > lines:
        raise InputError(f"train_size is {size:,}, but {name} has {lines:,} lines to train on")
