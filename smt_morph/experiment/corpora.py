"""An experiment's corpus: the data of each language pair. A multi-parallel folder has them all."""

import re
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import NamedTuple, Protocol

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.lines import read_text
from smt_morph.support.errors import InputError
from smt_morph.system.data import PairData
from smt_morph.system.text_lines import Given

NOTE = "NOTE.txt"
_FILE_NAME = re.compile(r"(train|dev|test|gold)\.([A-Za-z][\w-]*?)(\.txt)?(\.(gz|bz2|xz))?")

Pair = tuple[str, str]


class PairCorpus(NamedTuple):
    data: PairData
    hashes: dict[str, str]
    gold: dict[str, Path] = {}
    """By language: gold segmentations that come with the corpus."""
    own_name: str = ""
    """Empty if the pair shares its languages' test texts with other pairs."""


class CorpusSource(Protocol):
    path: Path
    pairs: list[Pair]
    """Each in alphabetical order."""

    @property
    def note(self) -> Given[str]:
        """What must be said beside any figures from this corpus."""

    def read(self, pair: Pair) -> PairCorpus: ...


class CorpusFolder:
    """A folder of `{train,dev,test}.LANG`, and perhaps `gold.LANG` and a note."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding = path, encoding
        self._files: dict[tuple[str, str], list[Path]] = defaultdict(list)
        self._hashed: dict[tuple[str, str], InputFile] = {}
        for file in sorted(path.glob("*")):
            if named := _FILE_NAME.fullmatch(file.name):
                self._files[named[1], named[2]].append(file)
        languages = sorted(language for part, language in self._files if part == "train")
        self.pairs = list(combinations(languages, 2))

    @property
    def note(self) -> str:
        path = self.path / NOTE
        return " ".join(read_text(path, self.encoding).split()) if path.is_file() else ""

    def read(self, pair: Pair) -> PairCorpus:
        parts = {
            part: (self._input(part, pair[0]), self._input(part, pair[1]))
            for part in ("train", "dev", "test")
        }
        hashes = {f"{p}.{name}": f.checksum for p in parts for name, f in zip(pair, parts[p])}
        gold = {name: self._input("gold", name).path for name in pair if self._files["gold", name]}
        return PairCorpus(PairData(pair, parts.pop("train"), parts.pop("dev"), parts), hashes, gold)

    def _input(self, part: str, language: str) -> InputFile:
        found = self._files[part, language]
        if not found:
            raise InputError(f"{self.path / part}.{language}: no such file, plain or compressed")
        if len(found) > 1:
            raise InputError(f"{self.path}: has both {found[0].name} and {found[1].name}; keep one")
        if (part, language) not in self._hashed:
            self._hashed[part, language] = InputFile.of(found[0], self.encoding)
        return self._hashed[part, language]
