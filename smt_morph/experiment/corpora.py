"""An experiment's corpus, as stages that read it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.lines import check_has_text, check_parallel, read_text
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.system.preparation import Preparation, prepare_text

PARTS = ("train", "dev", "test")
NOTE = "NOTE.txt"
_FILE_NAME = re.compile(r"(train|dev|test|gold)\.([A-Za-z][\w-]*?)(\.txt)?(\.(gz|bz2|xz))?")


class Language(NamedTuple):
    preparation: Stage[Preparation]
    train: Stage[Corpus]
    dev: Stage[Corpus]
    test: Stage[Corpus]


class CorpusSource(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def languages(self) -> list[str]: ...

    @property
    def note(self) -> Stage[str]:
        """What must be said beside any figures from this corpus."""

    def gold(self, language: str) -> Path | None:
        """Gold segmentations that come with the corpus."""

    def read(self, language: str) -> tuple[Language, dict[str, str]]:
        """The stages of one language, and a hash for each of its parts."""

    def checks(self, pairs: Iterable[Sequence[str]]) -> list[Stage[Any]]:
        """Stages that fail unless each pair of languages' texts match line by line."""


@dataclass(frozen=True)
class CorpusFolder:
    """A folder of `{train,dev,test}.LANG`, and perhaps `gold.LANG` and a note."""

    path: Path
    encoding: str
    files: dict[tuple[str, str], list[Path]]
    """By part and language."""
    _hashed: dict[tuple[str, str], InputFile] = field(default_factory=dict)

    @classmethod
    def of(cls, path: Path, encoding: str) -> "CorpusFolder":
        files: dict[tuple[str, str], list[Path]] = {}
        for file in sorted(path.glob("*")):
            if named := _FILE_NAME.fullmatch(file.name):
                files.setdefault((named[1], named[2]), []).append(file)
        return cls(path, encoding, files)

    @property
    def languages(self) -> list[str]:
        return sorted(language for part, language in self.files if part == "train")

    @property
    def note(self) -> Stage[str]:
        path = self.path / NOTE
        text = read_text(path, self.encoding) if path.is_file() else ""
        return stage("the corpus's note", pick, " ".join(text.split()))

    def gold(self, language: str) -> Path | None:
        return self._file("gold", language) if ("gold", language) in self.files else None

    def read(self, language: str) -> tuple[Language, dict[str, str]]:
        files = {part: self._input(part, language) for part in PARTS}
        both = stage(f"reading train.{language}", read_training, files["train"], language)
        preparation = stage(f"preparation of {language}", pick, both, 0)
        dev, test = (
            stage(f"reading {part}.{language}", read_held_out, files[part], preparation)
            for part in PARTS[1:]
        )
        train = stage(f"training text {language}", pick, both, 1)
        hashes = {f"{part}.{language}": file.checksum for part, file in files.items()}
        return Language(preparation, train, dev, test), hashes

    def checks(self, pairs: Iterable[Sequence[str]]) -> list[Stage[Any]]:
        """Small files first, and nothing is tokenised, so that a fault is found at once."""
        checks = []
        for part, pair in product(reversed(PARTS), pairs):
            files = [self._input(part, language) for language in pair]
            counts = [stage(f"counting {file.path.name}", count_lines, file) for file in files]
            paths = Unkeyed([self._file(part, language) for language in pair])
            checks.append(stage(f"checking {part}.{'-'.join(pair)}", check_counts, paths, counts))
        return checks

    def _input(self, part: str, language: str) -> InputFile:
        if (part, language) not in self._hashed:
            self._hashed[part, language] = InputFile.of(self._file(part, language), self.encoding)
        return self._hashed[part, language]

    def _file(self, part: str, language: str) -> Path:
        found = self.files.get((part, language))
        if not found:
            raise InputError(f"{self.path / part}.{language}: no such file, plain or compressed")
        if len(found) > 1:
            raise InputError(f"{self.path}: has both {found[0].name} and {found[1].name}; keep one")
        return found[0]


def read_training(file: InputFile, language: str) -> tuple[Preparation, Corpus]:
    return prepare_text(file.lines(), language)


def read_held_out(file: InputFile, preparation: Preparation) -> Corpus:
    return preparation.prepare_text(file.lines())


def pick(parts: Any, *keys: int | str) -> Any:
    for key in keys:
        parts = parts[key]
    return parts


def count_lines(file: InputFile) -> int:
    filled = [bool(line.strip()) for line in file.lines()]
    check_has_text(file.path, any(filled))
    return len(filled)


def check_counts(paths: Sequence[Path], counts: Sequence[int]) -> None:
    check_parallel(*zip(paths, map(range, counts)))


def first_lines(text: Corpus, lines: int) -> Corpus:
    return text if lines >= len(text) else text.select(np.arange(lines)).compact()
