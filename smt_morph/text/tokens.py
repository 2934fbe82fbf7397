"""Lines cut into tokens, with all that is needed to write them out again."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.corpus.words import UNICODE_SPACES, number_words
from smt_morph.support.ragged import offsets_of
from smt_morph.text.protected import ProtectedSpans
from smt_morph.text.scanning import lines_with, spare_spaces

GAPS = ("", " ", "\xa0", "\u202f", "\u2009", "\u3000")
"""What may stand between the tokens of a sentence. Any other white space counts as a space."""
GLUED, SPACED = 0, 1

WHOLE = " "
"""The start of a chunk that must not be split."""

SPLIT_HYPHEN = "@-@"
"""How Moses' tokeniser marks a hyphen that it has taken out of a word."""

BLOCK = 1000
"""Lines that are numbered at once. Their size sets that of the hash table."""

_ODD_SPACES = [*"\t\v\f\r", *UNICODE_SPACES]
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
    chunks = cut_chunks(lines, spans)
    parts = splitter.split(chunks.text)
    gaps = np.full(len(parts.tokens) + 1, GLUED, np.int8)
    gaps[parts.offsets[:-1]] = chunks.gaps
    margins = {int(parts.offsets[chunk]): margin for chunk, margin in chunks.margins.items()}
    vocabulary = parts.vocabulary
    if chunks.protected.any():
        # A token can now be in the vocabulary twice, which costs less than numbering all afresh.
        vocabulary = Vocabulary.of([word.removeprefix(WHOLE) for word in vocabulary.words])
    text = Corpus(vocabulary, parts.tokens, parts.offsets[chunks.text.offsets])
    protected = spans.covers(vocabulary)[text.tokens] if spans else np.zeros(len(gaps) - 1, bool)
    protected[parts.offsets[:-1][chunks.protected]] = True
    return Tokens(text, gaps[:-1], protected, margins, chunks.ends)


def cut_chunks(lines: Sequence[str], protected: ProtectedSpans | None) -> Tokens:
    """Lines cut at white space, and around protected spans."""
    lines, ends = [line.replace("\n", " ") for line in lines], [""] * len(lines)
    spans = protected.find(lines) if protected else {}
    uneven = {*spans, *lines_with(lines, _ODD_SPACES, spare_spaces)}
    # Most lines have single spaces and no span. In the others, a number stands in for each span.
    spaces: dict[int, list[str]] = {}
    stand_ins: dict[str, str] = {}
    for number in sorted(uneven):
        line = _LINE_BREAKS.sub(" ", lines[number])
        chunks, (*spaces[number], end) = _cut_with_spaces(line, spans.get(number, []))
        ends[number] = end if chunks or "\t" in end else ""
        lines[number] = " ".join(
            stand_ins.setdefault(chunk, f"\0{len(stand_ins)}") if chunk[0] == WHOLE else chunk
            for chunk in chunks
        )
    text = split_at_spaces(lines)
    vocabulary, tokens, offsets = text.vocabulary, text.tokens, text.offsets
    spelling = vocabulary.spelling
    whole = spelling[np.flatnonzero(np.roll(spelling, 1) == ord("\n"))] == 0
    if stand_ins:
        spelt = {stand_in: chunk for chunk, stand_in in stand_ins.items()}
        vocabulary = Vocabulary.of(map(spelt.get, vocabulary.words, vocabulary.words))
    gaps, margins = np.full(len(tokens), SPACED, np.int8), {}
    for number, before in spaces.items():
        first = int(offsets[number])
        for place, space in enumerate(before, first):
            if space != " ":
                gaps[place] = GAPS.index(space) if space in GAPS else SPACED
            if "\t" in space or place == first and space:
                margins[place] = space
    return Tokens(Corpus(vocabulary, tokens, offsets), gaps, whole[tokens], margins, ends)


def split_at_spaces(lines: Sequence[str]) -> Corpus:
    """As `Corpus.from_lines`, but with no Python string for each token."""
    blocks = ("\n".join(lines[first : first + BLOCK]) for first in range(0, len(lines), BLOCK))
    spelling, tokens, lengths = number_words(blocks)
    return Corpus(Vocabulary(spelling), tokens, offsets_of(lengths))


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
