"""The files and lists that `train` is given, as the data of a pair."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from smt_morph.corpus.lines import Lines, is_path
from smt_morph.corpus.pairs import (
    UNKNOWN,
    PairSource,
    is_one_table_twice,
    read_dictionary,
    read_pairs,
)
from smt_morph.system.origins import DICTIONARY, EXTRA
from smt_morph.system.pair_data import MonolingualText, PairData, PairText, column_for
from smt_morph.system.pair_lines import PairLines
from smt_morph.system.source_settings import Extra
from smt_morph.system.text_lines import as_text
from smt_morph.text.languages import UNNAMED_LANGUAGE, language_of


class GivenText:
    def __init__(
        self, source: Any, target: Lines | None, languages: tuple[str, str] | None, encoding: str
    ) -> None:
        self.encoding, self.columns = encoding, languages or UNKNOWN
        self.train: PairText
        if target is None or is_one_table_twice((source, target)):
            pairs = read_pairs(source, self.columns, encoding)
            self.train, self.columns = PairLines.of(pairs), pairs.languages
            found = [language or UNNAMED_LANGUAGE for language in pairs.languages]
        else:
            self.train = as_text(source, encoding), as_text(target, encoding)
            found = [language_of(t) if is_path(t) else UNNAMED_LANGUAGE for t in (source, target)]
            found = list(languages or found)
        self.languages = found[0], found[1]

    def data(
        self,
        dev: PairSource | None,
        extra: Iterable[PairSource | Extra],
        monolingual: Iterable[Lines],
    ) -> PairData:
        extra = [extra] if is_path(extra) or isinstance(extra, Mapping) else extra
        texts: list[Any] = [monolingual] if is_path(monolingual) else list(monolingual)
        if _is_text(texts):
            texts = [texts]
        return PairData(
            self.languages,
            self.train,
            None if dev is None else self._dev(dev),
            extra=tuple(map(self._extra, extra)),
            monolingual=tuple(map(self._monolingual, texts)),
        )

    def _dev(self, dev: Any) -> PairText:
        if _is_two_files(dev) and not is_one_table_twice(dev):
            return as_text(dev[0], self.encoding), as_text(dev[1], self.encoding)
        return PairLines.of(read_pairs(dev, self.columns, self.encoding))

    def _extra(self, given: Any) -> Extra | PairLines:
        if isinstance(given, Extra):
            return given
        if is_path(given) or _is_two_files(given):
            return Extra.parse({"path": given, "encoding": self.encoding}, "extra")
        entries = isinstance(given, Mapping)
        pairs = (read_dictionary if entries else read_pairs)(given, self.columns, self.encoding)
        name = DICTIONARY if entries else EXTRA
        origins = [name if origin == "text" else origin for origin in pairs.origins]
        lines = PairLines.of(replace(pairs, origins=origins, name=name))
        return replace(lines, kind=DICTIONARY) if entries else lines

    def _monolingual(self, text: Lines) -> MonolingualText:
        if not is_path(text):
            return MonolingualText("monolingual", 1, as_text(text, self.encoding))
        column = column_for(str(text), None, self.languages, 1)
        return MonolingualText(Path(text).name, int(column != 0), as_text(text, self.encoding))


def _is_two_files(given: Any) -> bool:
    return isinstance(given, tuple | list) and len(given) == 2 and all(map(is_path, given))


def _is_text(items: list[Any]) -> bool:
    """Whether these are the lines of one text, and not a list of files."""
    strings = all(isinstance(item, str) for item in items)
    return (
        strings and any(" " in item for item in items) and not any(map(os.path.exists, items[:20]))
    )
