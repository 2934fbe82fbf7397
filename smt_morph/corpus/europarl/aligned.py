"""From the files of sittings, or the lines of pair files, to texts that match line by line."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.europarl.sentences import Proceedings, align_sentences
from smt_morph.corpus.europarl.sittings import (
    Passage,
    find_abbreviations,
    read_paragraphs,
    split_sentences,
)
from smt_morph.corpus.europarl.sources import File
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.corpus.tokenize import tokenize
from smt_morph.support.errors import EncodingError
from smt_morph.support.progress import log, task
from smt_morph.support.ragged import offsets_of, spans
from smt_morph.support.threads import chunks

SITTINGS_A_BATCH = 12
"""Abbreviations and clues are learnt from this many sittings at a time."""

Sitting = tuple[date | None, list[list[File]]]
"""A day, and for each of its parts the file in every language."""


class Aligned(NamedTuple):
    tokens: list[Corpus]
    """For each language, tokenised and lowercased."""
    raw: list[Corpus]
    """The same lines with their own case and spacing, if those were asked for."""
    days: np.ndarray


def from_pairs(sides: list[list[str]], languages: list[str], raw: bool) -> Aligned:
    tokens = [_tokenise(lines, language, False) for lines, language in zip(sides, languages)]
    days = np.full(len(tokens[0]), None, "datetime64[D]")
    return Aligned(tokens, list(map(Corpus.from_lines, sides)) if raw else [], days)


def from_sittings(sittings: list[Sitting], encoding: str, raw: bool, jobs: int | None) -> Aligned:
    files = sittings[0][1][0]
    batches, totals = [], np.zeros(len(files))
    with task("aligning sittings", len(sittings)) as advance:
        for first, last in chunks(len(sittings), SITTINGS_A_BATCH):
            days = np.array([day for day, _ in sittings[first:last]], "datetime64[D]")
            paragraphs = _read(sittings[first:last], encoding)
            sentences = [_split(side, file.language) for side, file in zip(paragraphs, files)]
            sides = list(map(_proceedings, sentences, files))
            totals += [len(side.text.tokens) for side in sides]
            passages = align_sentences(sides, jobs)
            bounds = passages.transpose(1, 2, 0)
            originals = (
                Corpus.from_lines(s.text for day in side for s in day) for side in sentences
            )
            batches.append(
                Aligned(
                    [_joined(side.text, ends) for side, ends in zip(sides, bounds)],
                    list(map(_joined, originals, bounds)) if raw else [],
                    days[np.searchsorted(sides[0].sittings, passages[:, 0, 0], "right") - 1],
                )
            )
            advance(last - first)
    tokens = [Corpus.concatenate(side) for side in zip(*(batch.tokens for batch in batches))]
    kept = zip(files, tokens, totals)
    shares = ", ".join(f"{len(t.tokens) / max(n, 1):.1%} of {f.language}" for f, t, n in kept)
    log.info("%d sittings gave %d lines, with %s", len(sittings), len(tokens[0]), shares)
    return Aligned(
        tokens,
        [Corpus.concatenate(side) for side in zip(*(batch.raw for batch in batches))],
        np.concatenate([batch.days for batch in batches]),
    )


def _read(sittings: list[Sitting], encoding: str) -> list[list[list[Passage]]]:
    """The paragraphs by language and day.

    A part that is not in the encoding is skipped, unless most are not: then the encoding is wrong.
    """
    sides: list[list[list[Passage]]] = [[[] for _ in sittings] for _ in sittings[0][1][0]]
    skipped: list[tuple[File, EncodingError]] = []
    for number, (_, parts) in enumerate(sittings):
        for part in parts:
            versions = []
            for file in part:
                try:
                    lines = read_lines(file.path, encoding, file.label)
                    versions.append(list(read_paragraphs(lines)))
                except EncodingError as error:
                    skipped.append((file, error))
                    break
            else:
                for side, paragraphs in zip(sides, versions):
                    side[number] += paragraphs
    if len(skipped) > max(1, sum(len(parts) for _, parts in sittings) // 2):
        raise skipped[0][1]
    for file, _ in skipped:
        log.warning("%s: not %s text; skipped, with its translations", file.label, encoding)
    return sides


def _split(days: list[list[Passage]], language: str) -> list[list[Passage]]:
    abbreviations = find_abbreviations((p.text for day in days for p in day), language)
    return [[s for p in day for s in split_sentences(p, abbreviations)] for day in days]


def _proceedings(days: list[list[Passage]], file: File) -> Proceedings:
    sentences = [sentence for day in days for sentence in day]
    return Proceedings(
        _tokenise((sentence.text for sentence in sentences), file.language, file.kind == "sample"),
        Corpus.from_sentences(re.findall(r"\w+", sentence.label.lower()) for sentence in sentences),
        np.array([sentence.opens for sentence in sentences], np.int64),
        offsets_of([len(day) for day in days]),
    )


def _joined(text: Corpus, bounds: np.ndarray) -> Corpus:
    """A line for each run of sentences, from `bounds[0]` up to `bounds[1]`."""
    starts, ends = text.offsets[bounds]
    positions, offsets = spans(starts, ends - starts)
    return Corpus(text.vocabulary, text.tokens[positions], offsets)


def _tokenise(lines: Iterable[str], language: str, tokenised: bool) -> Corpus:
    text = Corpus.from_sentences(
        line.split() if tokenised else tokenize(line, language) for line in lines
    )
    return text.respelt([word.lower() for word in text.vocabulary.words])
