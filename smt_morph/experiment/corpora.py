"""An experiment's corpus: the data of each language pair. A multi-parallel folder has them all."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations, islice
from pathlib import Path
from typing import NamedTuple, Protocol

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.lines import read_text
from smt_morph.corpus.pairs import UNKNOWN, read_pairs
from smt_morph.experiment.corpus_files import CorpusFile, find_files, only
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage
from smt_morph.system.pair_data import PairData, PairText
from smt_morph.system.source_settings import Extra, Monolingual

NOTE = "NOTE.txt"
LINES_TO_JUDGE = 2000
UNNAMED_COLUMNS = "source", "target"
_PAIR_NAME = re.compile(r"([A-Za-z]\w*)-([A-Za-z]\w*)")
_CODES = re.compile(r"[a-z]{2,3}-[a-z]{2,3}")
_FURTHER_PAIRS = ("extra", "synthetic", "dictionary")

Pair = tuple[str, str]


class PairCorpus(NamedTuple):
    data: PairData
    hashes: dict[str, str]
    gold: dict[str, Path] = {}
    """By language: gold segmentations that come with the corpus."""
    own_name: str = ""
    """Empty if the pair shares its languages' texts with other pairs."""
    references: dict[tuple[str, str], list[InputFile]] = {}
    """By test set and language: those after the first."""


class CorpusSource(Protocol):
    path: Path
    pairs: list[Pair]
    """Each in alphabetical order."""

    @property
    def note(self) -> str | Stage[str]:
        """What must be said beside any figures from this corpus."""

    def read(self, pair: Pair) -> PairCorpus: ...


class CorpusFolder:
    """A folder of files such as `train.LANG` or `train.tsv`, or just one file of pairs."""

    def __init__(self, path: Path, encoding: str, languages: Sequence[str] = ()) -> None:
        """`languages` name a training table's columns, where neither it nor its folder does."""
        self.path, self.encoding, self._files = path, encoding, find_files(path, encoding)
        training = [file for file in self._files if file.part == "train"]
        found = sorted({file.language for file in training if not file.is_table})
        named = _PAIR_NAME.fullmatch(path.resolve().name)
        self._own_pair: Pair | None = (named[1], named[2]) if named else None
        """Of a corpus that is named for one pair: the order of its tables' columns."""
        if training and not found:
            columns = self._table_languages(training[0].path, languages)
            self._own_pair = self._own_pair if {*columns} == {*(self._own_pair or ())} else columns
        elif sorted(self._own_pair or ()) != found:
            self._own_pair = None
        self.pairs = list(combinations(sorted(self._own_pair or found), 2))

    @property
    def note(self) -> str:
        path = self.path / NOTE
        return " ".join(read_text(path, self.encoding).split()) if path.is_file() else ""

    def read(self, pair: Pair) -> PairCorpus:
        pair = self._own_pair or pair
        files = [file for file in self._files if self._belongs(file, pair)]
        parts = {file.part: [f for f in files if f.part == file.part] for file in files}
        train, dev = (self._pairs(parts.get(part, []), pair, part) for part in ("train", "dev"))
        assert train
        tests, extra = {}, []
        for part in dict.fromkeys(["test", *parts]):
            own = parts.get(part, [])
            if part.startswith("test") and (text := self._pairs(own, pair, part)):
                tests[part] = text
            elif part.startswith(_FURTHER_PAIRS) and self._pairs(own, pair, part):
                extra.append(self._extra(own, pair, train))
        monolingual = tuple(
            Monolingual(path=str(file.path), encoding=file.encoding, language=file.language)
            for file in files
            if file.part.startswith("mono") and not file.is_table
        )
        texts = {(p, n): [f for f in parts[p] if f.language == n] for p in parts for n in pair}
        shared = dev and tests and all(isinstance(text, tuple) for text in tests.values())
        folder = "-".join(pair) + "/" if self._own_pair else ""
        return PairCorpus(
            PairData(pair, train, dev, tests, not tests, tuple(extra), monolingual),
            {folder + file.name: file.input.checksum for file in files if file.part != "gold"},
            {n: only(texts["gold", n]).path for n in pair if texts.get(("gold", n))},
            "" if shared and not self._own_pair else "-".join(pair),
            {
                key: [file.input for file in own[1:]]
                for key, own in texts.items()
                if key[0] in tests
            },
        )

    def _table_languages(self, table: Path, languages: Sequence[str]) -> Pair:
        given = (languages[0], languages[1]) if len(languages) == 2 else UNKNOWN
        found = read_pairs(table, given, self.encoding).languages
        if not all(found) and self._own_pair and _CODES.fullmatch(self.path.resolve().name):
            return self._own_pair
        return found if all(found) and found[0] != found[1] else UNNAMED_COLUMNS

    def _belongs(self, file: CorpusFile, pair: Pair) -> bool:
        if not file.is_table:
            return file.language in pair
        if not file.language and len(self.pairs) > 1:
            raise InputError(f"{file.path}: is for which pair? Name it like {file.part}.es-shp.tsv")
        return not file.language or {*file.language.split("-")} == {*pair}

    def _pairs(self, files: list[CorpusFile], pair: Pair, part: str) -> PairText | None:
        """A further part may be for other pairs only; the usual ones are for all."""
        if tables := [file for file in files if file.is_table]:
            return only([*tables, *(file for file in files if file not in tables)]).input
        first, second = ([file for file in files if file.language == name] for name in pair)
        if first and second:
            return only(first).input, only(second).input
        if part in ("train", "dev", "test") and any(file.part == part for file in self._files):
            lacking = pair[bool(first)]
            raise InputError(f"{self.path / part}.{lacking}: no such file, plain or compressed")
        return None

    def _extra(self, files: list[CorpusFile], pair: Pair, train: PairText) -> Extra:
        """A table's columns go by its name or its folder's, or else by their words."""
        table, options = files[0], dict[str, object](encoding=self.encoding)
        if not table.is_table:
            paths = [str(file.path) for name in pair for file in files if file.language == name]
            return Extra.parse(options | {"path": paths, "name": table.part})
        if table.language:
            options["languages"] = table.language.split("-")
        elif not self._own_pair and isinstance(train, tuple) and isinstance(train[0], InputFile):
            rows = read_pairs(table.path, pair, self.encoding)
            known, first, second = map(_words, (train[0].lines(), rows.source, rows.target))
            options["languages"] = pair if len(first & known) >= len(second & known) else pair[::-1]
        return Extra.parse(options | {"path": str(table.path)})


class PairFolders:
    """A folder of folders such as `es-shp`, each with one pair's corpus."""

    def __init__(self, whole: CorpusFolder) -> None:
        self.path, self._whole = whole.path, whole
        self._folders: dict[Pair, CorpusFolder] = {}
        for place in sorted(self.path.glob("*")):
            if (named := _PAIR_NAME.fullmatch(place.name)) and place.is_dir():
                folder, pair = (
                    CorpusFolder(place, whole.encoding),
                    (min(named.groups()), max(named.groups())),
                )
                if folder.pairs == [pair] and self._folders.setdefault(pair, folder) is not folder:
                    names = f"{self._folders[pair].path.name} and {place.name}"
                    raise InputError(f"{self.path}: {names} are of the same pair; keep one")
                if (
                    folder.pairs != [pair]
                    and _CODES.fullmatch(place.name)
                    and any(place.glob("train.*"))
                ):
                    raise InputError(f"{place}: needs train.{named[1]} and train.{named[2]}")
        self.pairs = sorted(self._folders)

    @property
    def note(self) -> str:
        notes = (folder.note for folder in (self._whole, *self._folders.values()))
        return " ".join(dict.fromkeys(filter(None, notes)))

    def read(self, pair: Pair) -> PairCorpus:
        return self._folders[pair].read(pair)


def _words(lines: Iterable[str]) -> set[str]:
    return set(" ".join(islice(lines, LINES_TO_JUDGE)).lower().split())
