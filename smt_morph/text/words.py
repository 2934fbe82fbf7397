"""Words by Unicode's rules (UAX #29), with the further letters that an orthography has."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import offsets_of
from smt_morph.support.storage import stored
from smt_morph.text.scripts import (
    APOSTROPHES,
    EXTENDER,
    HYPHENS,
    LETTER,
    UNSPACED_LETTER,
    any_of,
    compiled,
)
from smt_morph.text.shapes import chosen_words, shapes_of
from smt_morph.text.tokens import WHOLE

JOINERS = f"{APOSTROPHES}{HYPHENS}‘`_·‧״:."
"""Marks that join the letters on their two sides in any language."""

_INVISIBLE = "\xad\u200e\u200f\u2060\ufeff"
# Vowels written before their consonant, and consonants stacked under one, stay with it.
_SYLLABLE = (
    rf"[\p{{WB=Katakana}}][\p{{WB=Katakana}}{EXTENDER}]*|\p{{Logical_Order_Exception}}?"
    rf"(?={UNSPACED_LETTER})\X(?:(?<=\p{{InSC=Invisible_Stacker}}){UNSPACED_LETTER}\p{{M}}*)*"
)


@stored("word-splitter")
@dataclass(frozen=True, eq=False)
class WordSplitter:
    inner: str = ""
    """Marks that are letters inside a word."""
    initial: str = ""
    final: str = ""
    joiners: str = JOINERS
    apostrophe: str = "'"
    """The form in which words have any apostrophe."""
    whole: Vocabulary = Vocabulary.of([])
    """Lowercased tokens that the rules would split: abbreviations, `c++`, words without spaces."""

    @property
    def letters(self) -> str:
        marks = {self.normalised(f"a{mark}")[1:] for mark in self.inner + self.initial + self.final}
        return "".join(sorted(marks - set(HYPHENS)))

    def split(self, chunks: Corpus) -> Corpus:
        """Most chunks are a plain word, perhaps with a stop, and need no pattern."""
        vocabulary, shapes = chunks.vocabulary, shapes_of(chunks.vocabulary)
        stops = [ord(stop) for stop in ".,;:?!)" if stop not in self.final]
        stopped = shapes.plain_but_last & np.isin(shapes.last, stops)
        if self._beginnings:
            words = "\n".join(chosen_words(vocabulary, stopped)).lower().split()
            stopped[stopped] = [word not in self._beginnings for word in words]
        other = ~(shapes.plain | stopped)
        parts = list(map(self.split_chunk, chosen_words(vocabulary, other)))
        lengths = 1 + stopped.astype(np.int64)
        lengths[other] = list(map(len, parts))
        offsets, tokens = offsets_of(lengths), np.empty(lengths.sum(), np.int32)
        plain, starts = chosen_words(vocabulary, shapes.plain), offsets[:-1]
        numbers: dict[str, int] = defaultdict(count(len(plain)).__next__, zip(plain, count()))
        tokens[starts[shapes.plain]] = np.arange(len(plain))
        words = chosen_words(vocabulary, stopped)
        tokens[starts[stopped]] = [numbers[word[:-1]] for word in words]
        tokens[starts[stopped] + 1] = [numbers[word[-1]] for word in words]
        tokens[np.repeat(other, lengths)] = [numbers[token] for part in parts for token in part]
        return Corpus(Vocabulary.of(numbers), tokens, offsets).select(chunks.tokens)

    def split_chunk(self, chunk: str) -> list[str]:
        if chunk[0] == WHOLE:
            return [chunk]
        pieces = self._pieces(chunk)
        return self._merged(pieces) if len(pieces) > 1 and self._beginnings else pieces

    def normalised(self, token: str) -> str:
        if token.isalpha() and "ʼ" not in token or len(token) == 1:
            return token
        if self._beginnings.get(token.lower()):
            return token
        return token.translate(self._normal_forms) or token

    @cached_property
    def _normal_forms(self) -> dict[int, int | None]:
        return str.maketrans(APOSTROPHES, self.apostrophe * len(APOSTROPHES), _INVISIBLE)

    @cached_property
    def _pieces(self) -> Callable[[str], list[str]]:
        run = rf"[{LETTER}\p{{N}}][{LETTER}\p{{N}}{EXTENDER}]*+"
        inner, initial, final = (
            f"(?:{any_of(marks)}{EXTENDER}*+)" for marks in (self.inner, self.initial, self.final)
        )
        stops = "".join(stop for stop in ".:" if stop in self.joiners)
        others = any_of("".join(mark for mark in self.joiners if mark not in stops))
        joints = (
            rf"{inner}++(?:{others}{inner}*+)?|{others}{inner}*+",
            r"(?<=\d)[.,:/–٫٬](?=\d)",
            # A stop before a capital, or a dot beside a digit, only lacks its space.
            rf"(?<=\p{{Lu}}){any_of(stops)}(?=\p{{Lu}}(?!\p{{Ll}}))",
            rf"(?!(?<=\d)\.){any_of(stops)}(?![\p{{Lu}}\d])",
        )
        word = rf"{initial}{{0,3}}{run}(?:(?:{'|'.join(joints)}){run})*+{final}{{0,3}}"
        return compiled(rf"(?:\p{{Sc}}(?=\d))?{word}|{_SYLLABLE}|\.{{2,}}|-{{2,}}|\X").findall

    @cached_property
    def _beginnings(self) -> dict[str, bool]:
        """Each beginning of a token in `whole`, and whether it is all of one."""
        words = self.whole.words
        beginnings = {word[:end]: False for word in words for end in range(1, min(len(word), 50))}
        return beginnings | dict.fromkeys(words, True)

    def _merged(self, pieces: list[str]) -> list[str]:
        """The longest tokens of `whole` first, from the left."""
        tokens, start = [], 0
        while start < len(pieces):
            end, spelt = start + 1, ""
            for place in range(start, len(pieces)):
                spelt += pieces[place].lower()
                if spelt not in self._beginnings:
                    spelt = spelt.translate(self._normal_forms)
                if (complete := self._beginnings.get(spelt)) is None:
                    break
                if complete:
                    end = place + 1
            tokens.append("".join(pieces[start:end]))
            start = end
        return tokens
