"""From Europarl as it is published to aligned, tokenised, lowercased sets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from smt_morph.corpus.europarl.definition import (
    DEFAULT_DEFINITIONS,
    SplitDefinition,
    load_definition,
)
from smt_morph.corpus.europarl.pairs import read_pairs
from smt_morph.corpus.europarl.sentences import Proceedings, align_sentences
from smt_morph.corpus.europarl.sittings import find_abbreviations, read_paragraphs, split_sentences
from smt_morph.corpus.europarl.sources import KIND_NAMES, File, Source, find_europarl, unpack
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.text import Corpus
from smt_morph.corpus.tokenize import tokenize
from smt_morph.support.errors import InputError
from smt_morph.support.files import check_writable, replacing
from smt_morph.support.progress import log, task
from smt_morph.support.ragged import offsets_of, spans
from smt_morph.support.storage import stored
from smt_morph.support.threads import chunks

SITTINGS_A_BATCH = 12
"""Abbreviations and clues are learnt from this many sittings at a time."""
NOTE = "NOTE.txt"
_OUTPUT = re.compile(r"(train|dev|test)\.[a-z]{2}\.gz")
_NOTE_START = "Europarl (Koehn 2005)"

Sitting = tuple[date | None, dict[str, list[Path]]]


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
) -> PreparedCorpus:
    """The sets that `definition` takes from the release, NLTK's sample or pair files at `path`."""
    path = Path(path)
    source = require_europarl(path)
    definition = definition or load_definition(DEFAULT_DEFINITIONS[source.kind])
    with TemporaryDirectory(prefix="europarl-") as scratch:
        try:
            files = _gather(source, languages or definition.languages, definition, Path(scratch))
            chosen = _choose_languages(files, languages, definition, path)
            texts, days = _read(files, chosen, definition, encoding, path, jobs)
        except InputError as error:  # name the archive, not its unpacked copy
            raise InputError(str(error).replace(scratch, str(path))) from None
    rows = definition.divide(days, np.array([text.lengths for text in texts]))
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
    if folder.is_file():
        raise InputError(f"{folder}: is a file, but a corpus is a folder; choose another name")
    names = sorted(path.name for path in folder.iterdir()) if folder.exists() else []
    ours = NOTE in names and (folder / NOTE).read_bytes().startswith(_NOTE_START.encode())
    for name in names:
        if not (ours and (name == NOTE or _OUTPUT.fullmatch(name))):
            raise InputError(f"{folder}: holds {name}, which would be lost; choose another name")
    check_writable(folder)


def write_corpus(corpus: PreparedCorpus, folder: Path) -> None:
    """Write `{train,dev,test}.LANG.gz` as `folder`, whole or not at all."""
    check_corpus_folder(folder)
    with replacing(folder) as draft:
        write_lines(draft / NOTE, [corpus.note])
        for name, texts in corpus.sets.items():
            for language, text in texts.items():
                write_lines(draft / f"{name}.{language}.gz", text.lines())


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


def _read(
    files: list[File],
    languages: list[str],
    definition: SplitDefinition,
    encoding: str,
    origin: Path,
    jobs: int | None,
) -> tuple[list[Corpus], np.ndarray]:
    """Each language's aligned text, and the day of each line."""
    if files[0].kind == "pairs":
        definition.check_days([None], origin)
        lines = read_pairs(files, languages, encoding, origin)
        texts = [_tokenise(side, language, False) for side, language in zip(lines, languages)]
        return texts, np.full(len(texts[0]), None, "datetime64[D]")
    sittings = list(_sittings(files, languages))
    if not sittings:
        raise InputError(f"{origin}: no sitting is there in all of {', '.join(languages)}")
    definition.check_days([day for day, _ in sittings], origin)
    sittings = [sitting for sitting in sittings if definition.covers(sitting[0])]
    batches = []
    with task("aligning sittings", len(sittings)) as advance:
        for first, last in chunks(len(sittings), SITTINGS_A_BATCH):
            tokenised = files[0].kind == "sample"
            batches.append(_align(sittings[first:last], languages, tokenised, encoding, jobs))
            advance(last - first)
    parts, days, totals = zip(*batches)
    texts = [Corpus.concatenate(side) for side in zip(*parts)]
    kept = zip(languages, texts, np.sum(totals, axis=0))
    shares = ", ".join(f"{len(t.tokens) / max(n, 1):.1%} of {code}" for code, t, n in kept)
    log.info("%d sittings gave %d lines, with %s", len(sittings), len(texts[0]), shares)
    return texts, np.concatenate(days)


def _sittings(files: list[File], languages: list[str]) -> Iterator[Sitting]:
    """Each day's files that are there in every language, in order of date."""
    versions: dict[tuple[date | None, str], dict[str, Path]] = {}
    for file in files:
        versions.setdefault((file.day, file.name), {}).setdefault(file.language, file.path)
    complete = sorted(key for key, paths in versions.items() if paths.keys() >= set(languages))
    for day, group in groupby(complete, lambda key: key[0]):
        keys = list(group)
        yield day, {language: [versions[key][language] for key in keys] for language in languages}


def _align(
    sittings: list[Sitting], languages: list[str], tokenised: bool, encoding: str, jobs: int | None
) -> tuple[list[Corpus], np.ndarray, list[int]]:
    """The aligned texts, the day of each line, and how many tokens there were to align."""
    sides = [
        _proceedings([paths[language] for _, paths in sittings], language, tokenised, encoding)
        for language in languages
    ]
    passages = align_sentences(sides, jobs)
    texts = []
    for (text, *_), bounds in zip(sides, passages.transpose(1, 2, 0)):
        starts, ends = text.offsets[bounds]
        positions, offsets = spans(starts, ends - starts)
        texts.append(Corpus(text.vocabulary, text.tokens[positions], offsets))
    days = np.array([day for day, _ in sittings], "datetime64[D]")
    numbers = np.searchsorted(sides[0].sittings, passages[:, 0, 0], "right") - 1
    return texts, days[numbers], [len(side.text.tokens) for side in sides]


def _proceedings(
    sittings: list[list[Path]], language: str, tokenised: bool, encoding: str
) -> Proceedings:
    days = [
        [paragraph for path in paths for paragraph in read_paragraphs(read_lines(path, encoding))]
        for paths in sittings
    ]
    abbreviations = find_abbreviations((p.text for day in days for p in day), language)
    days = [[s for p in day for s in split_sentences(p, abbreviations)] for day in days]
    sentences = [sentence for day in days for sentence in day]
    return Proceedings(
        _tokenise((sentence.text for sentence in sentences), language, tokenised),
        Corpus.from_sentences(re.findall(r"\w+", sentence.label.lower()) for sentence in sentences),
        np.array([sentence.opens for sentence in sentences], np.int64),
        offsets_of([len(day) for day in days]),
    )


def _tokenise(lines: Iterable[str], language: str, tokenised: bool) -> Corpus:
    text = Corpus.from_sentences(
        line.split() if tokenised else tokenize(line, language) for line in lines
    )
    return text.respelt([word.lower() for word in text.vocabulary.words])
