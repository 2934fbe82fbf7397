"""What the training words say about each gap of a word: counts of the strings around it.

A training word is described without its own entries, so that it looks like a new word.
"""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from smt_morph.canonical.edits import align, boundaries
from smt_morph.canonical.rows import BOUNDARY
from smt_morph.canonical.tally import counts_in, tally
from smt_morph.support.hashing import IntTable
from smt_morph.support.ragged import row_of_items
from smt_morph.support.storage import stored
from smt_morph.support.strings import EDGE, Strings, extended

WHOLE = 1000
WINDOWS = [
    *[(1, 1), (2, 2), (3, 3), (4, 4), (2, 1), (1, 2), (3, 1), (1, 3), (4, 1), (1, 4), (4, 2)],
    *[(2, 4), (3, 0), (0, 3), (5, 0), (0, 5), (WHOLE, 0), (WHOLE, 1), (WHOLE, 2), (0, WHOLE)],
    *[(1, WHOLE), (2, WHOLE), (3, WHOLE)],
]
"""Letters to the left and right of a gap, with the word's edges as letters."""
SHORT_SEGMENT, LONG_SEGMENT = 7, 12
REWRITES = 12
LEVELS_PER_NAT = 24
_LEVELS = np.round(LEVELS_PER_NAT * np.log1p(np.arange(40_000))).astype(np.uint8)


@stored("count-features")
class Counts(NamedTuple):
    tallies: dict[str, IntTable]
    rewrites: list[tuple[str, str]]
    """The commonest changes at the end of a morpheme: what the word has, and what it stands for."""


class Gaps(NamedTuple):
    """For each position of some lowercased words: the place after it, and its word's edges."""

    words: Strings
    after: np.ndarray
    left: np.ndarray
    right: np.ndarray

    @classmethod
    def of(cls, words: Strings) -> "Gaps":
        after = np.arange(1, words.edges[-1] + 1)
        return cls(words, after, words.edges[words.owners], words.edges[words.owners + 1])

    def window(self, before: int, behind: int) -> np.ndarray:
        starts = np.maximum(self.after - before, self.left)
        ends = np.minimum(self.after + behind, self.right + 1)
        return extended(self.words.hashes(starts, ends), 2 * (self.after - starts))


def count_features(words: Strings, counts: Counts) -> np.ndarray:
    """A row of log counts, in `LEVELS_PER_NAT`, for each position."""
    columns = (
        _total(counts_in(counts.tallies[name], keys) for keys in alternatives)
        for name, alternatives in _questions(Gaps.of(words.lower), counts.rewrites)
    )
    return _rows(columns, words, counts)


def learn_counts(words: Strings, analyses: Strings) -> tuple[Counts, np.ndarray]:
    """The counts of the pairs, and the features of their words."""
    _, distinct = np.unique(extended(words.lower.keys, analyses.lower.keys), return_index=True)
    known, analysed = words.lower.select(distinct), analyses.lower.select(distinct)
    ends = boundaries(analysed, align(known, analysed))
    counts = Counts({}, _rewrites(known, analysed, ends))
    evidence = _evidence(known, analysed, ends)
    askers = words.lower.keys[words.owners]

    def columns() -> Iterator[np.ndarray]:
        for name, alternatives in _questions(Gaps.of(words.lower), counts.rewrites):
            if name not in counts.tallies:
                _, keys, owners = next(evidence)
                counts.tallies[name] = tally(keys)
                own = tally(extended(keys, known.keys[owners]))
            yield _total(
                counts_in(counts.tallies[name], keys) - counts_in(own, extended(keys, askers))
                for keys in alternatives
            )

    return counts, _rows(columns(), words, counts)


def _total(counts: Iterator[np.ndarray]) -> np.ndarray:
    return reduce(np.add, counts)


def _rows(columns: Iterator[np.ndarray], words: Strings, counts: Counts) -> np.ndarray:
    """Filled in place: for half a million words the rows take half a gigabyte."""
    width = len(list(_questions(Gaps.of(Strings.of([])), counts.rewrites)))
    rows = np.empty((words.edges[-1], width), np.uint8)
    for place, column in enumerate(columns):
        rows[:, place] = _LEVELS.take(column, mode="clip")
    return rows


def _evidence(
    words: Strings, analyses: Strings, ends: np.ndarray
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Each tally's name, its keys and the words that they come from, as `_questions` needs them."""
    gaps = Gaps.of(words)
    for window in WINDOWS:
        yield f"window {window}", gaps.window(*window) + ends, words.owners
    starts, stops = _segments(words, ends)
    yield "segment", words.hashes(starts, stops), words.owners[starts]
    morphemes, offsets = analyses.split(BOUNDARY)
    owners = row_of_items(offsets)
    yield "morpheme", morphemes.keys, owners
    yield "word", words.keys, np.arange(len(words))
    starts, stops = morphemes.edges[:-1] + 1, morphemes.edges[1:]
    for cut in (1, 2):
        yield f"morpheme less {cut}", morphemes.hashes(starts, stops - cut), owners
    yield (
        "syncope",
        extended(morphemes.hashes(starts, stops - 2), morphemes.letters[stops - 1]),
        owners,
    )


def _questions(
    gaps: Gaps, rewrites: list[tuple[str, str]]
) -> Iterator[tuple[str, list[np.ndarray]]]:
    """For each feature: its tally, and keys for each position whose counts add up. 0 is none."""
    words, after, left, right = gaps
    for window in WINDOWS:
        keys = gaps.window(*window)
        yield from ((f"window {window}", [keys + ends]) for ends in (0, 1))

    def ending(length: int) -> np.ndarray:
        return words.hashes(np.maximum(after - length, left), after)

    def starting(length: int) -> np.ndarray:
        return words.hashes(after, np.minimum(after + length, right + 1))

    for side in (ending, starting):
        yield from (("segment", [side(length)]) for length in range(1, SHORT_SEGMENT + 1))
        yield "segment", [side(length) for length in range(SHORT_SEGMENT + 1, LONG_SEGMENT + 1)]
    stems = [words.hashes(after, right)]
    for surface, canonical in rewrites:
        keys = words.hashes(left + 1, after - len(surface))
        for letter in canonical:
            keys = extended(keys, ord(letter))
        stems.append(keys * (ending(len(surface)) == Strings.of([surface]).keys))
    yield from ((name, [keys]) for name in ("morpheme", "word") for keys in stems)
    beginnings = words.hashes(left + 1, after)
    yield from ((name, [beginnings]) for name in ("morpheme less 1", "morpheme less 2", "syncope"))


def _segments(words: Strings, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the stretches of letters between boundaries start and stop."""
    is_edge = words.letters == EDGE
    starts = np.flatnonzero((ends | is_edge[:-1]) & ~is_edge[1:]) + 1
    return starts, np.flatnonzero((ends | is_edge[1:]) & ~is_edge[:-1]) + 1


def _rewrites(words: Strings, analyses: Strings, ends: np.ndarray) -> list[tuple[str, str]]:
    starts, stops = _segments(words, ends)
    firsts = stops[np.searchsorted(starts, words.edges[:-1])] - words.edges[:-1] - 1
    found: Counter[tuple[str, str]] = Counter({("", ""): len(words) + 1})
    for word, analysis, length in zip(words.texts(), analyses.texts(), firsts.tolist()):
        surface, canonical = word[:length], analysis.partition(BOUNDARY)[0]
        shared = len(commonprefix([surface, canonical]))
        found[surface[shared:], canonical[shared:]] += 1
    return [rewrite for rewrite, _ in found.most_common(REWRITES)]
