"""Moses' XML markup: `<x translation="a||b">term</x>`, `<wall/>` and `<zone>`."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import unescape
from typing import NamedTuple

import numpy as np

from smt_morph.support.errors import InputError
from smt_morph.support.ragged import offsets_of
from smt_morph.text.document import Document, spellings
from smt_morph.text.glossary import any_of_terms, as_terms
from smt_morph.text.preparation import Preparation

_ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_TAG = re.compile(
    r"""<(/?)([A-Za-z][\w:.-]*)((?:\s+[\w:.-]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(/?)>"""
)
_WALLS = ("wall", "zone")


class Marked(NamedTuple):
    """A line without its markup. Places count the characters that are not white space."""

    text: str
    spans: list[tuple[int, int, list[str]]]
    walls: list[int]


def parse_markup(line: str, number: int) -> Marked:
    """Tags that mean nothing to Moses stay in the text."""
    text, spans, walls, done, place = "", [], [], 0, 0
    opened: tuple[str, int, list[str]] | None = None
    for tag in _TAG.finditer(line):
        closes, name, listed, empty = tag.groups()
        attributes = {key: unescape(a or b) for key, a, b in _ATTRIBUTE.findall(listed)}
        given = attributes.get("translation", attributes.get("english"))
        ends_span = closes and opened and opened[0] == name
        if given is None and not ends_span and name not in _WALLS:
            continue
        between, done = line[done : tag.start()], tag.end()
        text += between.lstrip(" ") if text.endswith(" ") else between
        place += len("".join(between.split()))
        if opened and ends_span and place > opened[1]:
            spans.append((opened[1], place, opened[2]))
            opened = None
        elif opened:
            fault = "holds no text" if ends_span else f"holds <{name}>"
            raise InputError(f"line {number}: <{opened[0]}> {fault}")
        elif given is None:
            walls.append(place)
        elif empty or not all(choice.strip() for choice in given.split("||")):
            raise InputError(f"line {number}: <{name}> needs some text and a translation of it")
        else:
            opened = name, place, given.split("||")
    if opened:
        raise InputError(f"line {number}: <{opened[0]}> is not closed")
    rest = line[done:]
    return Marked(text + (rest.lstrip(" ") if text.endswith(" ") else rest), spans, walls)


def with_markup(
    document: Document, marked: Sequence[Marked], target: Preparation, first_number: int
) -> Document:
    """`document`, which was read from the texts of `marked`, with their terms and walls. A tag
    inside a word takes in the whole word."""
    text = document.by_line(document.written)
    lengths = np.array(
        [len("".join(word.split())) for word in spellings(text.vocabulary)], np.int64
    )
    before, fixed = offsets_of(lengths[text.tokens]), document.fixed_points()
    terms, walls = [], []
    for row, (_, spans, places) in enumerate(marked):
        base, done = before[text.offsets[row]], 0
        walls += np.searchsorted(before, base + np.array(places, np.int64)).tolist()
        for first, last, choices in spans:
            start = int(np.searchsorted(before, base + first, "right")) - 1
            end = min(int(np.searchsorted(before, base + last)), int(text.offsets[row + 1]))
            if start < done or fixed[start + 1 : end].any():
                fault = "shares a word with another" if start < done else "holds a tab"
                raise InputError(f"line {first_number + row}: a forced translation {fault}")
            terms.append(any_of_terms(as_terms(choices, target, document.tokenized), start, end))
            done = end
    return replace(document.with_terms(terms), walls=walls)
