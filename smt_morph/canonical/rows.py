"""SIGMORPHON 2022 files: `input<TAB>analysis<TAB>category`, as plain tab-separated text.

A file writes " @@" before every morpheme that is not its word's first. Inside the package that
mark is the one character `BOUNDARY`, which no field can hold.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from unicodedata import normalize

import numpy as np

from smt_morph.canonical.settings import Task
from smt_morph.corpus.lines import FileError, Lines, display_name, is_path, read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.gold import read_gold
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log
from smt_morph.support.storage import stored

MARK = " @@"
BOUNDARY = "\t"
FILE_NAME = re.compile(r"(?P<language>[^.]+)\.(?P<task>word|sentence)\.(?P<part>train|dev|test)\b")


@stored("canonical-dataset")
@dataclass(frozen=True, eq=False)
class Dataset:
    task: Task
    language: str
    cells: Corpus
    """Three tokens a row: the input, its analysis as written in a file, and its category or ""."""

    @classmethod
    def of(
        cls, rows: Iterable[tuple[str, ...]], task: Task | None = None, language: str = ""
    ) -> "Dataset":
        """Unless `task` says otherwise, rows are sentences if most inputs hold a space."""
        rows = [(*row, "")[:3] for row in rows]
        spaced = sum(" " in row[0].strip() for row in rows)
        task = task or ("sentence" if 2 * spaced > len(rows) else "word")
        return cls(task, language, Corpus.from_sentences(rows))

    def __len__(self) -> int:
        return len(self.cells)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self):,} {self.task}s>"

    def select(self, rows: np.ndarray) -> "Dataset":
        return replace(self, cells=self.cells.select(rows))

    @cached_property
    def inputs(self) -> list[str]:
        return self._column(0)

    @cached_property
    def analyses(self) -> list[str]:
        return self._column(1)

    @cached_property
    def categories(self) -> list[str]:
        return self._column(2)

    def _column(self, number: int) -> list[str]:
        return list(map(self.cells.vocabulary.words.__getitem__, self.cells.tokens[number::3]))

    def sentences(self) -> Iterator[list[tuple[str, str]]]:
        """Each row's tokens beside their analyses, without the rows where those do not pair up."""
        for text, analysis in zip(self.inputs, self.analyses):
            tokens = text.split()
            analyses = _token_analyses(tokens, analysis)
            if tokens and len(tokens) == len(analyses):
                yield list(zip(tokens, analyses))


def _token_analyses(tokens: list[str], analysis: str) -> list[str]:
    found: list[str] = []
    for piece in analysis.split():
        is_next_token = tokens[len(found) : len(found) + 1] == [piece]
        if found and piece.startswith("@@") and not is_next_token:
            found[-1] += BOUNDARY + piece[2:]
        else:
            found.append(piece)
    return found


def written(analysis: str) -> str:
    """An analysis as files have it."""
    return analysis.replace(BOUNDARY, MARK)


def input_column(line: str) -> str:
    return line.strip().partition("\t")[0].strip()


def output_rows(inputs: Iterable[str], analyses: Iterable[str]) -> list[str]:
    """The lines of a file of guesses. An empty input gives an empty line."""
    return [text and f"{text}\t{analysis}" for text, analysis in zip(inputs, analyses, strict=True)]


def read_dataset(path: Lines, encoding: str = "utf-8", task: Task | None = None) -> Dataset:
    """A name like `ces.word.dev.tsv` gives the language."""
    named = FILE_NAME.match(Path(display_name(path)).name)
    return Dataset.of(tidy(read_rows(path, encoding)), task, named["language"] if named else "")


def tidy(rows: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """The rows with their accents composed, and no spaces around a field."""
    return [tuple(normalize("NFC", field).strip(" ") for field in row) for row in rows]


def read_rows(path: Lines, encoding: str = "utf-8") -> list[tuple[str, ...]]:
    """The fields as they are written, without blank lines and comments."""
    name, rows = display_name(path), []
    for number, line in enumerate(read_lines(path, encoding, compose=False), 1):
        if not line.strip():
            continue
        if "\t" not in line and not line.startswith("# "):
            hint = "a row is the input, a tab, and morphemes such as 'come @@s'"
            raise FileError(name, f"has no analysis; {hint}", number)
        if "\t" in line.partition("\r")[0] and "\t" in line.partition("\r")[2]:
            hint = "save the file with LF or CRLF line endings"
            raise FileError(name, f"holds several rows, ended by CR alone; {hint}", number)
        if "\t" in line:
            rows.append(tuple(line.split("\t")))
    if not rows:
        raise FileError(name, "has no rows")
    return rows


def read_examples(path: Lines, encoding: str = "utf-8", task: Task | None = None) -> Dataset:
    """Rows to learn from. Words whose morphs stand apart without `@@` are Morpho Challenge's."""
    path = path if is_path(path) else list(read_lines(path))
    data = read_dataset(path, encoding, task)
    if data.task == "word" and not any(MARK in analysis for analysis in data.analyses):
        if any(
            " " in analysis and " " not in word
            for word, analysis in zip(data.inputs, data.analyses)
        ):
            segmented = read_gold(path, encoding).analyses.sentences()
            return Dataset.of(
                (("".join(m), MARK.join(m)) for m in segmented), "word", data.language
            )
    paired = sum(1 for _ in data.sentences())
    if 2 * paired < len(data):
        raise InputError(
            f"{display_name(path)}: in most rows the input and the analysis differ in their number "
            "of words; write ' @@' before each morpheme that is not its word's first"
        )
    if paired < len(data):
        log.info(
            "%s: rows left out for having more or fewer words than their analyses: %d",
            display_name(path),
            len(data) - paired,
        )
    return data
