"""Morphs and their labels: `sääntely/STM+ toimi/STM+ a/SUF`, where `+` says the word goes on."""

from collections.abc import Sequence
from typing import NamedTuple

CATEGORIES = ("PRE", "STM", "SUF", "NON")
"""Prefix, stem, suffix and non-morpheme. NON occurs in trees only, never in a label."""
PRE, STM, SUF, NON = range(4)

_TAGS = frozenset(f"/{name}" for name in CATEGORIES[:NON])


class Morph(NamedTuple):
    text: str
    category: str = "STM"
    """Methods that know no categories call every morph a stem."""


def word_labels(morphs: Sequence[Morph]) -> list[str]:
    """The labels of one word's morphs."""
    labels = [f"{text}/{category}+" for text, category in morphs]
    labels[-1] = labels[-1][:-1]
    return labels


def parse_label(label: str) -> tuple[Morph, bool]:
    """A label's morph, and whether it ends its word. Any other token is a whole word, a stem.

    Labels are read from the right, so a morph may hold any character.
    """
    body = label.removesuffix("+")
    if len(body) > 4 and body[-4:] in _TAGS:
        return Morph(body[:-4], body[-3:]), body == label
    return Morph(label), True
