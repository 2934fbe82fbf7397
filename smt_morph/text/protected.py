"""Spans that pass whole and untranslated: addresses, numbers, markup and placeholders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex

from smt_morph.corpus.text import Vocabulary
from smt_morph.support.storage import stored
from smt_morph.text.scanning import lines_with, spaced_digits
from smt_morph.text.scripts import UNSPACED_LETTER, WIDE_MARK, compiled
from smt_morph.text.shapes import NUMBER, matching, shapes_of

_NAME = rf"[\w--{UNSPACED_LETTER}]"
_IN_URL = rf"""[^\s<>"()“”„«»{WIDE_MARK}{UNSPACED_LETTER}]"""
_PATH = rf"(?:{_IN_URL}|\({_IN_URL}*\))*(?<![\p{{Terminal_Punctuation}}'’…\]}}])"
_HOST = r"(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,}"
_ATTRIBUTE = r"""\s+[\w:.-]+=(?:"[^"]*"|'[^']*'|[^\s<>"']+)(?:\s+[\w-]+(?=[\s>]))?"""
_UNIT = r"(?:[kcmµ]?[mgl]|[kMG]?(?:Wh?|bit|B)|mi|mmol|mol|ha|t)[²³23]?"

_PER = rf"(?:{_UNIT}|[hsd]|min)"
_GROUPING = " \xa0\u202f\u2009"

_SPANS = (
    ("<", rf"</?[A-Za-z\d][\w:.-]*(?:{_ATTRIBUTE})*\s*/?>|<!--.{{0,500}}?-->"),
    ("://", rf"(?<!{_NAME})(?i:[a-z][a-z\d+]{{1,15}})://{_PATH}"),
    ("@", rf"(?<![{_NAME}.+-])(?:mailto:)?[{_NAME}.+%-]{{1,64}}@[{_NAME}-]+(?:\.[{_NAME}-]+)+"),
    ("/", rf"(?<![{_NAME}.-])(?:{_HOST}(?::\d+)?/{_PATH}|\d*{_UNIT}/{_PER}(?!{_NAME}))"),
    ("/", r"(?<!\S)~?(?:/[\w-]+(?:\.[\w-]+)*){2,}"),
    ("&", r"&#?[A-Za-z\d]{2,10};"),
    ("{", r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|[$%]?\{[\w.:!,<>^+-]*\}"),
    ("%", r"%(?<![\w%]%)(?:\d+\$|\(\w+\))?[-+0]?\d*(?:\.\d+)?[sdif]\b"),
    *((sign, rf"{sign}(?<![{_NAME}&].)\d*[\p{{L}}_]\w*") for sign in "#@"),
    ("", rf"\d(?<![\w.,:/-].)\d{{0,2}}(?:[{_GROUPING}]\d{{3}})+(?:[.,]\d+)?(?![\w:/-]|[.,]\d)"),
)
"""What a line must hold to have such a span, and the span. An earlier one hides a later one."""
_SIGNS = "/@#<&{%" + _GROUPING[1:]
_TOKENS = compiled(
    r"\p{Sc}?\d+(?:\W\d+)*|www\..+|[a-z\d.-]+\.(?:com|org|net|edu|gov|int|info)(?:\.[a-z]{2})?"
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
    def _patterns(self) -> list[tuple[str, regex.Pattern[str]]]:
        own = [("", regex.compile(pattern)) for pattern in self.patterns]
        tags = tuple(f"{sign}(" for sign in "#@" if sign in self.letters)
        return own + [(sign, compiled(span)) for sign, span in _SPANS if not span.startswith(tags)]

    def find(self, lines: Sequence[str]) -> dict[int, list[tuple[int, int]]]:
        """By line: the spans that a word splitter might cut, in order. None holds a tab."""
        numbers = range(len(lines)) if self.patterns else lines_with(lines, _SIGNS, spaced_digits)
        return {number: spans for number in numbers if (spans := self._find(lines[number]))}

    def _find(self, line: str) -> list[tuple[int, int]]:
        taken, spans = bytearray(len(line)), []
        for sign, pattern in self._patterns:
            for found in pattern.finditer(line) if sign in line else ():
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
