"""Spans that pass whole and untranslated: addresses, numbers, markup and placeholders."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from smt_morph.corpus.text import Vocabulary
from smt_morph.support.ragged import offsets_of
from smt_morph.support.storage import stored
from smt_morph.text.scripts import UNSPACED_LETTER, WIDE_MARK, any_of, compiled
from smt_morph.text.shapes import NUMBER, matching, shapes_of

_NAME = rf"[\w--{UNSPACED_LETTER}]"
_IN_URL = rf"""[^\s<>"()“”„«»{WIDE_MARK}{UNSPACED_LETTER}]"""
_PATH = rf"(?:{_IN_URL}|\({_IN_URL}*\))*(?<![\p{{Terminal_Punctuation}}'’…\]}}])"
_HOST = r"(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,}"
_ATTRIBUTE = r"""\s+[\w:.-]+=(?:"[^"]*"|'[^']*'|[^\s<>"']+)(?:\s+[\w-]+(?=[\s>]))?"""
_UNIT = r"(?:[kcmµ]?[mgl]|[kMG]?(?:Wh?|bit|B)|mi|mmol|mol|ha|t)[²³23]?"

_SPANS = (
    rf"(?<!{_NAME})(?:(?i:[a-z][a-z\d+]{{1,15}}://|mailto:)|(?<![.-]){_HOST}(?::\d+)?/){_PATH}",
    rf"(?<![{_NAME}.+-])[{_NAME}.+%-]{{1,64}}@[{_NAME}-]+(?:\.[{_NAME}-]+)+",
    r"(?<!\S)~?(?:/[\w-]+(?:\.[\w-]+)*){2,}",
    rf"</?[A-Za-z\d][\w:.-]*(?:{_ATTRIBUTE})*\s*/?>|<!--.{{0,500}}?-->|&#?[A-Za-z\d]{{2,10}};",
    r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|[$%]?\{[\w.:!,<>^+-]*\}",
    r"(?<![\w%])%(?:\d+\$|\(\w+\))?[-+0]?\d*(?:\.\d+)?[sdif]\b",
    rf"(?<!{_NAME})\d*{_UNIT}/(?:{_UNIT}|[hsd]|min)(?!{_NAME})",
    r"(?<![\w.,:/-])\d{1,3}(?:[ \xa0\u202f\u2009]\d{3})+(?:[.,]\d+)?(?![\w:/-]|[.,]\d)",
)
_SIGNS = [*map(re.escape, "/@#<&{%"), *(rf"{space}(?<=\d.)\d" for space in " \xa0\u202f\u2009")]
"""Every span but the user's has one of these."""
_TOKENS = compiled(
    r"\d+(?:\W\d+)*|www\..+|[a-z\d.-]+\.(?:com|org|net|edu|gov|int|info)(?:\.[a-z]{2})?"
    r"|[a-z\d-]{4,}\.[a-z]{2}"
)


@stored("protected-spans")
@dataclass(frozen=True, eq=False)
class ProtectedSpans:
    patterns: tuple[str, ...] = ()
    """The user's own. They come before the others."""
    letters: str = ""
    """A word that starts with one of these is no tag, and one with a dot in it no address."""

    @cached_property
    def _own(self) -> list[regex.Pattern[str]]:
        return list(map(regex.compile, self.patterns))

    @cached_property
    def _common(self) -> regex.Pattern[str]:
        signs = any_of("".join(sign for sign in "#@" if sign not in self.letters))
        return compiled("|".join([*_SPANS, rf"(?<![{_NAME}&]){signs}\d*[\p{{L}}_]\w*"]))

    def find(self, lines: Sequence[str]) -> dict[int, list[tuple[int, int]]]:
        """By line: the spans that a word splitter might cut, in order. None holds a tab."""
        numbers = range(len(lines)) if self.patterns else lines_with(_SIGNS, lines)
        return {number: spans for number in numbers if (spans := self._find(lines[number]))}

    def _find(self, line: str) -> list[tuple[int, int]]:
        taken, spans = bytearray(len(line)), []
        for pattern in [*self._own, self._common]:
            for found in pattern.finditer(line):
                start, text = found.end() - len(found[0].lstrip()), found[0].strip()
                if text and "\t" not in text and not any(taken[start : start + len(text)]):
                    taken[start : start + len(text)] = b"\1" * len(text)
                    spans.append((start, start + len(text)))
        return sorted(spans)

    def covers(self, tokens: Vocabulary) -> np.ndarray:
        """For each token, whether it is a number, time, date or the name of a host."""
        shapes = shapes_of(tokens)
        among = shapes.kinds == NUMBER if "." in self.letters else ~shapes.plain
        return matching(_TOKENS, tokens, among)


def lines_with(patterns: Iterable[str], lines: Sequence[str]) -> list[int]:
    """The numbers of the lines that match. It is quick for patterns that start with a literal."""
    text = "\n".join(lines)
    places = [found.start() for pattern in patterns for found in re.finditer(pattern, text)]
    starts = offsets_of([len(line) + 1 for line in lines])
    return np.unique(np.searchsorted(starts, places, "right") - 1).tolist()
