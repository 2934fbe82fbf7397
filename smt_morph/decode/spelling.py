"""Target tokens as pieces of words, for kernels that must join them without touching strings.

Text is hashed as a polynomial in its bytes, so the hash of two pieces joined follows from theirs.
"""

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.support.jit import inline, kernel
from smt_morph.support.strings import BASE, composed, prepended

SPELLING = np.dtype(
    [
        ("value", np.int64),
        ("power", np.int64),
        ("starts_word", np.bool_),  # even after a morph that says that its word goes on
        ("ends_word", np.bool_),
        ("is_suffix", np.bool_),
    ],
    align=True,
)
LINE_FEED = ord("\n")


def spell(texts: Vocabulary) -> np.ndarray:
    """A `SPELLING` record for each text, as a whole word."""
    spelling = np.zeros(len(texts), SPELLING)
    spelling["starts_word"] = spelling["ends_word"] = True
    _hash_lines(texts.spelling, spelling)
    return spelling


@inline
def add_token(text: int, spelling: np.ndarray, token: int) -> int:
    return composed(spelling[token].value, spelling[token].power, text)


@kernel
def _hash_lines(text: np.ndarray, spelling: np.ndarray) -> None:
    line, value, power = 0, 0, 1
    for byte in text:
        if byte == LINE_FEED:
            spelling[line].value, spelling[line].power = value, power
            line, value, power = line + 1, 0, 1
        else:
            value, power = prepended(np.int64(byte), value), power * BASE  # type: ignore[arg-type]
