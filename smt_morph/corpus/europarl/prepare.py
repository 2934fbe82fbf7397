"""From Europarl as it is published to aligned sets: tokenised and lowercased, or raw."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from smt_morph.corpus.europarl.aligned import Sitting, from_pairs, from_sittings
from smt_morph.corpus.europarl.definition import (
    DEFAULT_DEFINITIONS,
    SplitDefinition,
    load_definition,
)
from smt_morph.corpus.europarl.pairs import join_pairs
from smt_morph.corpus.europarl.sources import KIND_NAMES, File, Source, find_europarl, unpack
from smt_morph.corpus.lines import write_lines
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError
from smt_morph.support.files import RECORD, check_folder, replacing, written
from smt_morph.support.storage import stored

NOTE = "NOTE.txt"
_OUTPUT = re.compile(r"(train|dev|test)\.[a-z]{2}\.gz")
_NOTE_START = "Europarl (Koehn 2005)"


@stored("europarl-sets")
@dataclass(frozen=True, eq=False)
class PreparedCorpus:
    sets: dict[str, dict[str, Corpus]]
    """For "train", "dev" and "test", each language's text. They match line by line."""
    note: str


def prepare_europarl(
    path: str | Path,
    languages: Sequence[str] | None = None,
    definition: SplitDefinition | None = None,
    encoding: str = "utf-8",
    jobs: int | None = None,
    raw: bool = False,
) -> PreparedCorpus:
    """The sets that `definition` takes from the release, NLTK's sample or pair files at `path`.

    With `raw` they are the same lines, but keep their case and spacing.
    """
    path = Path(path)
    source = require_europarl(path)
    definition = definition or load_definition(DEFAULT_DEFINITIONS[source.kind])
    with TemporaryDirectory(prefix="europarl-") as scratch:
        files = _gather(source, languages or definition.languages, definition, Path(scratch))
        chosen = _choose_languages(files, languages, definition, path)
        if source.kind == "pairs":
            definition.check_days([None], path)
            aligned = from_pairs(join_pairs(files, chosen, encoding, path), chosen, raw)
        else:
            sittings = _choose_sittings(files, chosen, definition, path)
            aligned = from_sittings(sittings, encoding, raw, jobs)
    rows = definition.divide(aligned.days, np.array([text.lengths for text in aligned.tokens]))
    texts = aligned.raw or aligned.tokens
    for name in rows:
        if not len(rows[name]):
            raise definition.empty(name, [file.day for file in files], path)
    sets = {
        name: {code: text.select(rows[name]).compact() for code, text in zip(chosen, texts)}
        for name in ("train", "dev", "test")
    }
    return PreparedCorpus(
        sets, f"{_NOTE_START}: {KIND_NAMES[source.kind]}, split by {definition.name}."
    )


def require_europarl(path: Path) -> Source:
    if source := find_europarl(path):
        return source
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    raise InputError(
        f"{path}: not Europarl; expected a folder or archive with LANG/ep-YY-MM-DD.txt (the "
        "release), ep-YY-MM-DD.LANG (NLTK's sample) or europarl-v7.fi-en.fi and the like"
    )


def check_corpus_folder(folder: Path) -> None:
    """Refuse a place where writing would fail, or destroy anything but an earlier preparation."""
    if not _unrecorded_output(folder):
        check_folder(folder, "corpus")


def write_corpus(corpus: PreparedCorpus, folder: str | Path) -> None:
    """Write `{train,dev,test}.LANG.gz` as `folder`, whole or not at all."""
    folder = Path(folder)
    check_corpus_folder(folder)
    if earlier := _unrecorded_output(folder):
        (folder / RECORD).write_text(json.dumps({"kind": "corpus", "files": earlier}))
    with replacing(folder, "corpus") as draft:
        write_lines(draft / NOTE, [corpus.note])
        for name, texts in corpus.sets.items():
            for language, text in texts.items():
                write_lines(draft / f"{name}.{language}.gz", text.lines())


def _unrecorded_output(folder: Path) -> list[str]:
    """The files of `folder`, if a release that kept no records prepared them all."""
    if not (folder / NOTE).is_file() or written(folder):
        return []
    names = sorted(path.name for path in folder.iterdir())
    ours = (folder / NOTE).read_bytes().startswith(_NOTE_START.encode())
    return names if ours and all(n == NOTE or _OUTPUT.fullmatch(n) for n in names) else []


def _gather(
    source: Source, languages: Sequence[str], definition: SplitDefinition, scratch: Path
) -> list[File]:
    def wanted(file: File) -> bool:
        return file.kind == "pairs" or (file.language in languages and definition.covers(file.day))

    unpacked = [file for archive in source.archives for file in unpack(archive, scratch, wanted)]
    return [file for file in source.files + unpacked if file.kind == source.kind]


def _choose_languages(
    files: list[File], asked: Sequence[str] | None, definition: SplitDefinition, origin: Path
) -> list[str]:
    found = sorted({file.language for file in files})
    one_pair = files[0].kind == "pairs" and len(found) == 2
    chosen = sorted(set(asked or (found if one_pair else definition.languages)))
    if missing := [language for language in chosen if language not in found]:
        raise InputError(
            f"{origin}: has no text in {', '.join(missing)}; "
            f"choose --languages from {', '.join(found)}"
        )
    if len(chosen) < 2:
        raise InputError(f"{origin}: name at least two --languages from {', '.join(found)}")
    return chosen


def _choose_sittings(
    files: list[File], languages: list[str], definition: SplitDefinition, origin: Path
) -> list[Sitting]:
    """Each wanted day's parts that are there in every language, in order of date."""
    versions: dict[tuple[date | None, str], dict[str, File]] = {}
    for file in files:
        versions.setdefault((file.day, file.name), {}).setdefault(file.language, file)
    complete = sorted(key for key, found in versions.items() if found.keys() >= set(languages))
    if not complete:
        raise InputError(f"{origin}: no sitting is there in all of {', '.join(languages)}")
    definition.check_days([day for day, _ in complete], origin)
    return [
        (day, [[versions[key][language] for language in languages] for key in keys])
        for day, keys in groupby(complete, lambda key: key[0])
        if definition.covers(day)
    ]
