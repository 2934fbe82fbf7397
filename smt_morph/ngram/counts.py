"""Counting n-grams, one order at a time, in time linear in the text.

The places in the text are kept grouped by the n-gram that ends there. Splitting each group by the
token that follows gives the next order, with no hashing and no comparison sort.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.ngram.listing import ROOT
from smt_morph.ngram.model import BEGIN, END, NO_TOKEN, UNIGRAMS
from smt_morph.support.jit import kernel

ABSENT = -1


class Ngrams(NamedTuple):
    """Numbered as in a `Listing`, with the n-grams of one context next to each other."""

    contexts: np.ndarray  # int32: the n-gram without its last token
    suffixes: np.ndarray  # int32: the n-gram without its first token
    tokens: np.ndarray  # int32: the last token
    counts: np.ndarray  # int32: occurrences in the text
    starts: np.ndarray  # int64: order n is starts[n]:starts[n + 1]

    def of_order(self, order: int) -> slice:
        return slice(self.starts[order], self.starts[order + 1])

    @property
    def order(self) -> int:
        return len(self.starts) - 2

    def select(self, kept: np.ndarray) -> "Ngrams":
        """The n-grams with these rising numbers, which include their contexts and suffixes."""
        numbers = np.empty(len(self.counts), np.int32)
        numbers[kept] = np.arange(len(kept), dtype=np.int32)
        return Ngrams(
            numbers.take(self.contexts[kept]),
            numbers.take(self.suffixes[kept]),
            self.tokens[kept],
            self.counts[kept],
            np.array(sorted(set(kept.searchsorted(self.starts)))),
        )


def marked_tokens(text: Corpus) -> np.ndarray:
    """The tokens of the sentences that are not empty, each between BEGIN and END."""
    seams = np.append(0, text.offsets[1:][text.lengths > 0])
    marks = np.tile(np.array([END, BEGIN], np.int32), len(seams))
    return np.insert(text.tokens, np.repeat(seams, 2), marks)[1:-1]


class NgramCounter:
    """Starts with the unigrams of a text in which every word of the vocabulary occurs."""

    def __init__(self, text: Corpus) -> None:
        self._text = marked_tokens(text)
        self._ngram_at = self._text + UNIGRAMS
        size = len(text.vocabulary) + UNIGRAMS
        counts = np.bincount(self._ngram_at, minlength=size).astype(np.int32)
        self._places = np.empty_like(self._text)
        _group_places(self._ngram_at, np.cumsum(counts) - counts, self._places)
        counts[ROOT] = len(self._text)
        # Room for a 4-gram. Pages that stay unused cost no memory.
        self._columns = np.zeros((4, size + 3 * len(self._text)), np.int32)
        self._columns[2:, :size] = np.arange(size) + NO_TOKEN, counts
        self._starts = [0, 1, size]

    @property
    def ngrams(self) -> Ngrams:
        return self._first(self._starts[-1])

    def _first(self, size: int) -> Ngrams:
        contexts, suffixes, tokens, counts = self._columns[:, :size]
        return Ngrams(contexts, suffixes, tokens, counts, np.array(self._starts))

    def extend(self) -> bool:
        """Add the continuations of the longest n-grams. False if there are none."""
        size, room = self._starts[-1], self._starts[-1] + len(self._places)
        if room > self._columns.shape[1]:
            full, self._columns = self._columns, np.empty((4, 2 * room), np.int32)
            self._columns[:, :size] = full[:, :size]
        places = np.empty_like(self._places)
        scratch = np.zeros((2, self._starts[2]), np.int32)
        size, place_count = _split_groups(
            self._first(room), self._text, self._ngram_at, self._places, places, scratch
        )
        if place_count:
            self._places = places[:place_count]
            self._starts.append(size)
        return place_count > 0

    def keep(self, wanted: np.ndarray) -> None:
        """Drop the longest n-grams that are not `wanted`, and all that would contain them."""
        start, end = self._starts[-2:]
        numbers = np.where(wanted, np.cumsum(wanted, dtype=np.int32) + (start - 1), ABSENT)
        numbers = np.repeat(numbers, self.ngrams.counts[start:])
        self._ngram_at[self._places] = numbers
        self._places = self._places[numbers != ABSENT]
        kept = self._columns[:, start:end].compress(wanted, axis=1)
        self._starts[-1] = start + kept.shape[1]
        self._columns[:, start : self._starts[-1]] = kept


@kernel
def _group_places(unigram_at: np.ndarray, next_free: np.ndarray, places: np.ndarray) -> None:
    for place, unigram in enumerate(unigram_at):
        places[next_free[unigram]] = place
        next_free[unigram] += 1


@kernel
def _split_groups(
    ngrams: Ngrams,
    text: np.ndarray,
    ngram_at: np.ndarray,
    places: np.ndarray,
    new_places: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int]:
    """Append the next order to `ngrams`. Returns the number of all n-grams, and of new places."""
    latest, next_free = scratch[0], scratch[1]  # by token: its newest n-gram, and that one's group
    size, place_count, group_end = ngrams.starts[-1], 0, 0
    for context in range(ngrams.starts[-2], ngrams.starts[-1]):
        group_start, first = group_end, size
        group_end += ngrams.counts[context]
        if ngrams.tokens[context] == END:
            continue
        for member in range(group_start, group_end):
            place = places[member] + 1
            if ngram_at[place] == ABSENT:
                continue
            unigram = text[place] + UNIGRAMS
            if latest[unigram] < first:
                latest[unigram] = size
                ngrams.contexts[size], ngrams.suffixes[size] = context, ngram_at[place]
                ngrams.tokens[size], ngrams.counts[size] = text[place], 0
                size += 1
            ngrams.counts[latest[unigram]] += 1
            ngram_at[place] = latest[unigram]
        for ngram in range(first, size):
            next_free[ngrams.tokens[ngram] + UNIGRAMS] = place_count
            place_count += ngrams.counts[ngram]
        for member in range(group_start, group_end):
            place = places[member] + 1
            if ngram_at[place] != ABSENT:
                unigram = text[place] + UNIGRAMS
                new_places[next_free[unigram]] = place
                next_free[unigram] += 1
    return size, place_count


def count_ngrams(text: Corpus, order: int) -> Ngrams:
    """All n-grams up to `order`, or up to the longest sentence."""
    counter = NgramCounter(text)
    for _ in range(order - 1):
        if not counter.extend():
            break
    return counter.ngrams
