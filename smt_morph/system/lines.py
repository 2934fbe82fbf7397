"""From the translations of a document's sentences to those of its lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import pairwise
from typing import Any

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.nbest import NbestLists
from smt_morph.decode.translations import Trace, Translations
from smt_morph.morphs.labels import parse_label, word_labels
from smt_morph.support.ragged import offsets_of, row_of_items, take_rows
from smt_morph.support.storage import stored
from smt_morph.text.document import Document, Provenance, with_tokens
from smt_morph.text.preparation import Preparation
from smt_morph.text.writing import write_document


@stored("translated-lines")
@dataclass(frozen=True, eq=False)
class TranslatedLines:
    lines: list[str]
    """What `translate` prints."""
    translations: Translations
    """A row for each line."""

    @classmethod
    def concatenate(cls, parts: Sequence["TranslatedLines"]) -> "TranslatedLines":
        lines = [line for part in parts for line in part.lines]
        return cls(lines, Translations.concatenate([part.translations for part in parts]))

    def __repr__(self) -> str:
        return f"<TranslatedLines of {len(self.lines)} lines>"


def written(
    source: Preparation, target: Preparation, document: Document, translations: Translations
) -> TranslatedLines:
    """`translations` has a row for each sentence of `document`."""
    by_line = _by_line(translations, document)
    if document.tokenized:
        return TranslatedLines(list(by_line.words.lines()), by_line)
    provenance, translated = _provenance(document, translations)
    lines = write_document(translations.words, provenance, translated, source, target)
    return TranslatedLines(lines, by_line)


def _provenance(document: Document, translations: Translations) -> tuple[Provenance, np.ndarray]:
    """Where each word of the output is from, and whether each source word was translated."""
    units, trace, words = translations.source, translations.trace, translations.words
    sentence = row_of_items(trace.offsets)
    word_of_unit = document.words.offsets[row_of_items(units.offsets)] + translations.source_word
    first = word_of_unit[units.offsets[sentence] + trace.source_start]
    last = word_of_unit[units.offsets[sentence] + trace.source_end - 1]
    phrase = row_of_items(offsets_of(trace.target_length))
    word = words.offsets[sentence[phrase]] + translations.target_word
    start, end = np.full((2, len(words.tokens)), [[len(document.gaps)], [0]])
    np.minimum.at(start, word, first[phrase])
    np.maximum.at(end, word, last[phrase] + 1)
    copied = np.bincount(word, trace.copied[phrase], len(words.tokens)) > 0
    steps = np.zeros(len(document.gaps) + 1, np.int64)
    np.add.at(steps, first[~trace.copied], 1)
    np.add.at(steps, last[~trace.copied] + 1, -1)
    return Provenance.of(document, words, start, end, copied), np.cumsum(steps)[:-1] > 0


def _by_line(translations: Translations, document: Document) -> Translations:
    lines, source, target = document.line_offsets, translations.source, translations.target
    if len(lines) == len(translations) + 1:
        return translations
    words_before = [_before(text.offsets, lines) for text in (document.words, translations.words)]
    return Translations(
        document.by_line(source),
        document.by_line(target),
        document.by_line(translations.words),
        _joined_trace(translations.trace, lines, _before(source.offsets, lines)),
        np.add.reduceat(translations.scores, lines[:-1]),
        translations.source_word + np.repeat(words_before[0], source.lengths),
        translations.target_word + np.repeat(words_before[1], target.lengths),
    )


def _before(offsets: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """For each sentence, the items that the earlier sentences of its line have."""
    return (offsets[:-1] - offsets[lines[row_of_items(lines)]]).astype(np.int32)


def _joined_trace(trace: Trace, groups: np.ndarray, shifts: np.ndarray) -> Trace:
    shift = np.repeat(shifts, np.diff(trace.offsets))
    start, end = trace.source_start + shift, trace.source_end + shift
    return trace._replace(offsets=trace.offsets[groups], source_start=start, source_end=end)


def chosen(lists: NbestLists, entries: np.ndarray) -> NbestLists:
    """Lists of one translation each: these entries of `lists`."""
    phrases, offsets = take_rows(lists.trace.offsets, entries)
    columns: Sequence[Any] = lists.trace.filled()[1:]
    trace = Trace(offsets, *(column[phrases] for column in columns))
    rows = lists.target.select(entries), lists.scores[entries], lists.features[entries], trace
    return NbestLists(np.arange(len(entries) + 1), *rows)


def lists_by_line(
    lists: NbestLists, document: Document, units: Corpus, nbest: int, morphs: bool
) -> NbestLists:
    """For each line, the best ways to choose a translation for each of its sentences."""
    lines = document.line_offsets
    if len(lines) == len(lists.offsets):
        return lists
    scores, bounds = lists.scores.tolist(), list(pairwise(lists.offsets.tolist()))
    ways = [_best_ways(scores, bounds[a:b], nbest) for a, b in pairwise(lines.tolist())]
    entries = np.array([entry for line in ways for way in line for entry in way], np.int64)
    groups = offsets_of([len(way) for line in ways for way in line])
    parts = chosen(lists, entries)
    target = _with_words_ended(parts.target) if morphs else parts.target
    shifts = _before(units.offsets, lines)[row_of_items(lists.offsets)[entries]]
    return NbestLists(
        offsets_of(list(map(len, ways))),
        Corpus(target.vocabulary, target.tokens, target.offsets[groups]),
        np.add.reduceat(parts.scores, groups[:-1]),
        np.add.reduceat(parts.features, groups[:-1]),
        _joined_trace(parts.trace, groups, shifts),
    )


def _best_ways(scores: list[float], lists: list[tuple[int, int]], nbest: int) -> list[list[int]]:
    """The `nbest` best choices of an entry from each list. The lists' own order comes first."""
    ways: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for first, end in lists:
        # The way of rank i with the entry of rank j has i * j choices that are at least as good.
        longer = (
            (loss + max(scores[first] - scores[entry], 0.0), (*way, entry))
            for rank, (loss, way) in enumerate(ways, 1)
            for entry in range(first, min(end, first + nbest // rank))
        )
        ways = nsmallest(nbest, longer)
    return [list(way) for _, way in ways]


def _with_words_ended(labels: Corpus) -> Corpus:
    """Morph labels in which the last of each sentence ends its word."""
    last = labels.offsets[1:][labels.lengths > 0] - 1
    distinct, numbers = np.unique(labels.tokens[last], return_inverse=True)
    morphs = (parse_label(labels.vocabulary.words[label])[0] for label in distinct.tolist())
    ended = with_tokens(labels, last, [word_labels([morph])[0] for morph in morphs], numbers)
    return ended.respelt(ended.vocabulary.words)
