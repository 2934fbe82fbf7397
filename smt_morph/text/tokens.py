"""Lines cut into tokens, with all that is needed to write them out again."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.text.protected import ProtectedSpans

GAPS = ("", " ", "\xa0", "\u202f", "\u2009", "\u3000")
"""What may stand between the tokens of a sentence. Any other white space counts as a space."""
GLUED, SPACED = 0, 1

WHOLE = " "
"""The start of a chunk that must not be split."""

SPLIT_HYPHEN = "@-@"
"""How Moses' tokeniser marks a hyphen that it has taken out of a word."""

_CHUNK = re.compile(r"\S+")
_LINE_BREAKS = re.compile(r"[^\S \t\xa0\u2000-\u200a\u202f\u3000]")


class Splitter(Protocol):
    @property
    def letters(self) -> str:
        """The marks that it takes for letters."""

    def split(self, chunks: Corpus) -> Corpus:
        """A row of tokens for each chunk of the lines. Together they spell the chunk."""

    def normalised(self, token: str) -> str:
        """The one spelling of a token that can be typed in several ways."""


class Tokens(NamedTuple):
    text: Corpus
    """A row for each line."""
    gaps: np.ndarray
    """What stands before each token, as a place in `GAPS`."""
    protected: np.ndarray
    margins: dict[int, str]
    """By token: the indentation or tabs before it."""
    ends: list[str]
    """By line: the white space after its last token."""


def cut_lines(lines: Sequence[str], splitter: Splitter, spans: ProtectedSpans | None) -> Tokens:
    chunks = cut_chunks(lines, spans.find if spans else lambda line: [])
    parts = splitter.split(chunks.text)
    gaps = np.full(len(parts.tokens) + 1, GLUED, np.int8)
    np.maximum.at(gaps, parts.offsets[:-1], chunks.gaps)
    margins = {int(parts.offsets[chunk]): margin for chunk, margin in chunks.margins.items()}
    text = Corpus(parts.vocabulary, parts.tokens, parts.offsets[chunks.text.offsets])
    words = text.vocabulary.words
    protected = spans.covers(words)[text.tokens] if spans else np.zeros(len(text.tokens), np.bool_)
    if chunks.protected.any():
        protected[parts.offsets[:-1][chunks.protected]] = True
        text = text.respelt([word.removeprefix(WHOLE) for word in words])
    return Tokens(text, gaps[:-1], protected, margins, chunks.ends)


def cut_chunks(lines: Sequence[str], find: Callable[[str], list[tuple[int, int]]]) -> Tokens:
    """Lines cut at white space, and around the spans that `find` gives."""
    uneven: dict[int, list[str]] = {}
    ends = [""] * len(lines)

    def chunks_of(number: int, line: str) -> list[str]:
        chunks, spans = line.split(), find(line)
        if spans or " ".join(chunks) != line:
            chunks, (*uneven[number], end) = _cut_with_spaces(_LINE_BREAKS.sub(" ", line), spans)
            ends[number] = end if chunks or "\t" in end else ""
        return chunks

    text = Corpus.from_sentences(map(chunks_of, range(len(lines)), lines))
    gaps, margins = np.full(len(text.tokens), SPACED, np.int8), {}
    for number, spaces in uneven.items():
        first = int(text.offsets[number])
        for place, space in enumerate(spaces, first):
            if space != " ":
                gaps[place] = GAPS.index(space) if space in GAPS else SPACED
            if "\t" in space or place == first:
                margins[place] = space
    whole = np.array([chunk[0] == WHOLE for chunk in text.vocabulary.words], np.bool_)
    return Tokens(text, gaps, whole[text.tokens], margins, ends)


def _cut_with_spaces(line: str, spans: list[tuple[int, int]]) -> tuple[list[str], list[str]]:
    """The chunks, and the white space before each and after the last."""
    chunks, spaces, done = [], [], 0
    for start, end in [*spans, (len(line), len(line))]:
        for chunk in _CHUNK.finditer(line, done, start):
            chunks.append(chunk[0])
            spaces.append(line[done : chunk.start()])
            done = chunk.end()
        chunks.append(WHOLE + line[start:end])
        spaces.append(line[done:start])
        done = end
    return chunks[:-1], spaces
