"""Keeping names whole.

Almost any string can be cut into short known morphs, and a translator then translates them:
`Obama` begins with Swedish `o-`, "un-". A match that chance could give explains nothing.
"""

from collections.abc import Container
from itertools import groupby, takewhile

import numpy as np

from smt_morph.morphs.labels import Morph

TELLING_NATS = 12.0
"""A string with this much information is one of 160,000, and so seldom a morph by chance."""


def telling_length(letters: np.ndarray) -> int:
    """How many of these letters make a telling string: four Latin ones, or two Korean syllables."""
    shares = np.unique(letters, return_counts=True)[1] / len(letters)
    return round(TELLING_NATS / max(1.0, -float(shares @ np.log(shares))))


def with_names_whole(morphs: list[Morph], known: Container[str], telling: int) -> list[Morph]:
    """The guessed `morphs` of an unseen word, less the cuts that nothing speaks for."""
    if len(morphs) == 1 or not any(map(str.isalpha, _spelling(morphs))):
        return [Morph(_spelling(morphs))]
    found = []
    for _, group in groupby(morphs, lambda morph: morph.text == "-"):
        part = list(group)
        if not any(map(str.isalpha, _spelling(part))):
            found.append(part[0] if len(part) == 1 else Morph(_spelling(part)))
            continue
        is_capitalised = part[0].text[0].istitle()
        found += (_name if is_capitalised else _around_new_stems)(part, known, telling)
    return found


def _name(morphs: list[Morph], known: Container[str], telling: int) -> list[Morph]:
    """A capitalised word needs a telling morph at its start, or much of them further on, as in a
    German compound. Otherwise it is a name, from which only a clear ending comes off."""
    told = [len(text) * (len(text) >= telling and text in known) for text, _ in morphs]
    if told[0] or sum(told) >= 2 * telling:
        return _around_new_stems(morphs, known, telling)
    ending = list(takewhile(lambda morph: morph.category == "SUF", reversed(morphs)))[::-1]
    stem = _spelling(morphs[: len(morphs) - len(ending)])
    if len(stem) >= telling and 2 * len(_spelling(ending)) >= telling:
        return [Morph(stem), *ending]
    return [Morph(_spelling(morphs))]


def _around_new_stems(morphs: list[Morph], known: Container[str], telling: int) -> list[Morph]:
    """A new stem takes in what stands before it and the stem after it, unless they are telling."""
    new = next((n for n, morph in enumerate(morphs) if morph.text not in known), None)
    if new is None:
        return morphs
    start = 0 if len(_spelling(morphs[:new])) < telling else new
    end = new + 1
    while end < len(morphs) and morphs[end].category != "SUF" and len(morphs[end].text) < telling:
        end += 1
    return [*morphs[:start], Morph(_spelling(morphs[start:end])), *morphs[end:]]


def _spelling(morphs: list[Morph]) -> str:
    return "".join(morph.text for morph in morphs)
