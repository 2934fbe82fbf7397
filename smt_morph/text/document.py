"""Lines of text as sentences of prepared words, and where a translation's words are from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import places_in_rows, row_of_items, row_sums, spans
from smt_morph.support.storage import stored
from smt_morph.text.joining import joined
from smt_morph.text.shapes import kinds_of
from smt_morph.text.tokens import SPACED, SPLIT_HYPHEN


@stored("glossary-term")
class Term(NamedTuple):
    """Tokens of a document that must be translated in a given way."""

    start: int
    end: int
    words: list[list[str]]
    """Each allowed translation, in prepared words."""
    written: list[list[str]]
    """The same tokens as the user wrote them."""
    gaps: list[list[int]]


@stored("document")
@dataclass(frozen=True, eq=False)
class Document:
    """Tokens are numbered through the whole document."""

    words: Corpus
    """What a system translates: a row for each sentence."""
    written: Corpus
    """The same tokens as the user wrote them."""
    gaps: np.ndarray
    """What stands before each token, as a place in `GAPS`."""
    protected: np.ndarray
    line_offsets: np.ndarray
    """Line `n` has the sentences from `line_offsets[n]` to the next: at least one."""
    margins: list[str]
    """The white space before each sentence."""
    ends: list[str]
    """The white space after each line."""
    terms: list[Term] = field(default_factory=list)
    walls: list[int] = field(default_factory=list)
    """Nothing moves across the point before each of these tokens."""
    tokenized: bool = False
    """Whether it came prepared, so that its translation is not restored either."""

    @classmethod
    def of_words(cls, words: Corpus) -> "Document":
        count, blank = len(words.tokens), [""] * len(words)
        gaps, protected = np.full(count, SPACED, np.int8), np.zeros(count, np.bool_)
        lines = np.arange(len(words) + 1)
        return cls(words, words, gaps, protected, lines, blank, blank, tokenized=True)

    def __repr__(self) -> str:
        return f"<Document of {len(self.ends)} lines, {len(self.words)} sentences>"

    @cached_property
    def kinds(self) -> np.ndarray:
        return kinds_of(self.written.vocabulary)[self.written.tokens]

    def with_terms(self, terms: list[Term]) -> "Document":
        """The document with more terms. No sentence ends inside one."""
        offsets, kept = self.words.offsets, np.ones(len(self.words) + 1, np.bool_)
        for term in terms:
            kept[np.searchsorted(offsets, term.start, "right") : offsets.searchsorted(term.end)] = 0
        return replace(
            self,
            words=replace(self.words, offsets=offsets[kept]),
            written=replace(self.written, offsets=offsets[kept]),
            line_offsets=(np.cumsum(kept) - 1)[self.line_offsets],
            margins=list(compress(self.margins, kept)),
            terms=sorted([*self.terms, *terms]),
        )

    def fixed_points(self) -> np.ndarray:
        """For each token and the end, whether it starts a line or follows a tab."""
        fixed = np.zeros(len(self.gaps) + 1, np.bool_)
        tabbed = [row for row, margin in enumerate(self.margins) if "\t" in margin]
        fixed[self.words.offsets[[*self.line_offsets.tolist(), *tabbed]]] = True
        return fixed

    def by_line(self, sentences: Corpus) -> Corpus:
        """Text with a row for each of this document's sentences, with a row for each line."""
        return Corpus(sentences.vocabulary, sentences.tokens, sentences.offsets[self.line_offsets])

    def as_written(self, rows: np.ndarray) -> list[str]:
        text = self.written.select(rows).compact()
        places, _ = spans(self.written.offsets[rows], text.lengths)
        return joined(text.respelt(spellings(text.vocabulary)), self.gaps[places])


def spellings(tokens: Vocabulary) -> list[str]:
    """The characters that each token stands for."""
    return ["-" if token == SPLIT_HYPHEN else token for token in tokens.words]


def distinct(keys: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    """The distinct ones of `keys`, which are below `limit`, and each key's place among them."""
    if limit > 16 * len(keys):
        return np.unique(keys, return_inverse=True)
    used = np.zeros(limit, np.bool_)
    used[keys] = True
    return np.flatnonzero(used), (np.cumsum(used, dtype=np.int32) - 1)[keys]


def with_tokens(text: Corpus, places: np.ndarray, tokens: Sequence[str], ids: np.ndarray) -> Corpus:
    """`text` with `tokens[ids]` at `places`. A word may then stand twice in the vocabulary."""
    changed = text.tokens.copy()
    changed[places] = len(text.vocabulary) + ids
    return Corpus(Vocabulary.of([*text.vocabulary.words, *tokens]), changed, text.offsets)


class Provenance(NamedTuple):
    """For each word of a translation, where in the source document it is from."""

    source: Document
    place: np.ndarray
    """The source token that stands where the word does in its phrase."""
    same: np.ndarray
    """The token of its phrase that is the same word, or -1."""
    copied: np.ndarray
    """Whether it was passed through as unknown."""

    @classmethod
    def of(
        cls, source: Document, words: Corpus, start: np.ndarray, end: np.ndarray, copied: np.ndarray
    ) -> "Provenance":
        """Each of `words` was made from the source tokens from `start` to `end`."""
        count, size = len(words.tokens), len(source.words.tokens)
        opens = np.append(np.flatnonzero(np.diff(start, prepend=-1)), count)
        in_phrase, length = places_in_rows(opens), np.repeat(np.diff(opens), np.diff(opens))
        place = start + in_phrase * (end - start) // length
        wanted = source.words.vocabulary.ids(words.vocabulary.words)[words.tokens]
        _follow_equal_sentences(source.words, words, wanted, place)
        same = np.where(source.words.tokens[place] == wanted, place, -1)
        # Otherwise the nearest equal token in the phrase, on either side.
        missing = np.flatnonzero((same < 0) & (wanted >= 0))
        sought = np.flatnonzero(np.isin(source.words.tokens, wanted[missing], kind="table"))
        keys = np.sort(source.words.tokens[sought].astype(np.int64) * size + sought)
        base = wanted[missing].astype(np.int64) * size
        after = np.searchsorted(keys, base + place[missing])
        for neighbour in (np.maximum(after - 1, 0), np.minimum(after, len(keys) - 1)):
            found, best = keys[neighbour] - base, same[missing]
            fits = (start[missing] <= found) & (found < end[missing])
            nearer = (best < 0) | (abs(found - place[missing]) <= abs(best - place[missing]))
            same[missing] = np.where(fits & nearer, found, best)
        return cls(source, place, same, copied)


def _follow_equal_sentences(
    source: Corpus, words: Corpus, wanted: np.ndarray, place: np.ndarray
) -> None:
    """In a sentence that came out as it went in, each word is from its own place."""
    rows = row_of_items(words.offsets)
    alike = (source.lengths == words.lengths)[rows]
    own = np.where(alike, source.offsets[rows] + places_in_rows(words.offsets), 0)
    differences = row_sums(~alike | (source.tokens[own] != wanted), words.offsets)
    equal = (differences == 0)[rows]
    place[equal] = own[equal]
