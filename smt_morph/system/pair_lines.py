"""Stages that read sentence pairs as they were written, and hold some of them out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from smt_morph.corpus.held_out import hold_out
from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.pairs import Pairs, read_dictionary, read_pairs
from smt_morph.support.graph import Stage, stage
from smt_morph.support.storage import stored
from smt_morph.system.source_settings import Extra
from smt_morph.system.text_lines import Readable, TextLines, as_text

ENTRY_WORDS = 2
"""A file is a dictionary if most of its cells have no more words than this."""
_KIND_IN_NAME = {
    "synthetic": re.compile(r"synthetic|back.?transl", re.IGNORECASE),
    "dictionary": re.compile(r"(?<![a-z])(dict(?![a-z])|dictionar|lexicon|glossar)", re.IGNORECASE),
}


@stored("pair-lines")
@dataclass(frozen=True, eq=False)
class PairLines:
    """`Pairs` as a stage can take and give them."""

    name: str
    first: TextLines
    second: TextLines
    origins: TextLines
    numbers: np.ndarray
    """Each pair's line in its file."""
    kind: str = "text"
    machine_made: str | None = None
    """The language of synthetic pairs that a machine wrote, if not that of the first column."""

    @classmethod
    def of(cls, pairs: Pairs) -> "PairLines":
        first, second, origins = map(TextLines.of, (pairs.source, pairs.target, pairs.origins))
        return cls(Path(pairs.name).name, first, second, origins, np.array(pairs.lines, np.int64))

    def pairs(self) -> Pairs:
        first, second, origins = (list(c.lines()) for c in (self.first, self.second, self.origins))
        return Pairs(first, second, origins, self.numbers.tolist(), self.name)


Written = PairLines | InputFile | Sequence[Readable]
"""Pairs in one file, or in two texts."""


def pairs_of(given: Written, languages: tuple[str, str], dictionary: bool = False) -> Pairs:
    if isinstance(given, PairLines):
        return given.pairs()
    read = read_dictionary if dictionary else read_pairs
    if isinstance(given, InputFile):
        return read(given.path, languages, given.encoding)
    first, second = given
    if isinstance(first, InputFile) and isinstance(second, InputFile):
        if first.encoding == second.encoding:  # then a fault is reported with the files' names
            return read((first.path, second.path), languages, first.encoding)
    return read((list(first.lines()), list(second.lines())), languages)


def split_off(
    given: Written, languages: tuple[str, str], parts: list[str], others: list[Written]
) -> dict[str, PairLines]:
    """Pairs for each of `parts` that stand nowhere else, and the rest as "train"."""
    pairs = pairs_of(given, languages)
    elsewhere = [pairs_of(other, languages) for other in others]
    sets = hold_out(pairs, parts, elsewhere) if parts else {"train": pairs}
    return {part: PairLines.of(chosen) for part, chosen in sets.items()}


def column_of(sets: dict[str, PairLines], part: str, column: int) -> TextLines:
    return sets[part].second if column else sets[part].first


def numbers_of(pairs: PairLines) -> np.ndarray:
    return pairs.numbers


def held_out_lines(sets: dict[str, PairLines]) -> dict[str, np.ndarray]:
    return {part: pairs.numbers for part, pairs in sets.items() if part != "train"}


def plan_extra(extra: Extra, languages: tuple[str, str]) -> Stage[PairLines]:
    first, *second = extra.files
    given: Written
    if second:
        given = [as_text(file.path, file.encoding) for file in extra.files]
    elif Path(first.path).is_file():
        given = InputFile.of(first.path, first.encoding)
    else:  # a pipe can be read only once
        given = PairLines.of(read_pairs(first.path, extra.languages or languages, first.encoding))
    name, options = Path(first.path).name, extra.model_dump(exclude={"files"})
    return stage(f"reading {name}", read_extra, given, name, options, languages)


def read_extra(
    given: Written, file_name: str, options: dict[str, Any], languages: tuple[str, str]
) -> PairLines:
    """`options` are the keys of an `Extra`. Columns that nothing names stay in their order."""
    named = (kind for kind, pattern in _KIND_IN_NAME.items() if pattern.search(file_name))
    kind = options["kind"] or ("synthetic" if options["machine_made"] else next(named, None))
    columns = options["languages"] or languages
    pairs = pairs_of(given, columns, kind == "dictionary")
    sides = pairs.source, pairs.target
    if not kind and all(median(len(c.split()) for c in side) <= ENTRY_WORDS for side in sides):
        kind, pairs = "dictionary", read_dictionary(pairs)
    if options["name"] and len(set(pairs.origins)) == 1:
        pairs = replace(pairs, origins=[options["name"]] * len(pairs))
    machine_made = options["machine_made"] or (columns[0] if options["languages"] else None)
    pairs = pairs if tuple(columns) == tuple(languages) else pairs.reversed()
    name, kind = options["name"] or file_name, kind or "text"
    return replace(PairLines.of(pairs), name=name, kind=kind, machine_made=machine_made)
