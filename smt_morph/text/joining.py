"""Tokens and the gaps between them as strings."""

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.jit import inline, kernel
from smt_morph.text.tokens import GAPS

_GAPS = Vocabulary.of(GAPS)
_NEWLINE = ord("\n")


def joined(text: Corpus, gaps: np.ndarray) -> list[str]:
    """Each row as a string, with these gaps before all but its first token."""
    words, spaces = (
        (spelling, np.append(0, np.flatnonzero(spelling == _NEWLINE) + 1))
        for spelling in (text.vocabulary.spelling, _GAPS.spelling)
    )
    room = np.diff(words[1])[text.tokens].sum() + np.diff(spaces[1]).max() * len(gaps) + len(text)
    out, tokens = np.empty(room, np.uint8), text.tokens.astype(np.int32, copy=False)
    length = _join(tokens, gaps, text.offsets, words, spaces, out)
    return out[:length].tobytes().decode().split("\n")[:-1]


@kernel
def _join(
    tokens: np.ndarray,
    gaps: np.ndarray,
    offsets: np.ndarray,
    words: tuple[np.ndarray, np.ndarray],
    spaces: tuple[np.ndarray, np.ndarray],
    out: np.ndarray,
) -> int:
    length = 0
    for row in range(len(offsets) - 1):
        for place in range(offsets[row], offsets[row + 1]):
            if place > offsets[row]:
                length = _append(spaces, gaps[place], out, length)
            length = _append(words, tokens[place], out, length)
        out[length] = _NEWLINE
        length += 1
    return length


@inline
def _append(strings: tuple[np.ndarray, np.ndarray], number: int, out: np.ndarray, at: int) -> int:
    spelling, starts = strings
    for place in range(starts[number], starts[number + 1] - 1):
        out[at] = spelling[place]
        at += 1
    return at
