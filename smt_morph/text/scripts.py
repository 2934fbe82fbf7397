"""Classes of characters and kinds of token, all from Unicode's properties."""

from collections.abc import Sequence

import numpy as np
import regex

UNSPACED_LETTER = r"[\p{Ideographic}\p{Hiragana}\p{WB=Katakana}\p{Line_Break=SA}々]"
"""Of scripts that put no spaces between words: Chinese, Japanese, Thai, Khmer, Burmese..."""
LETTER = rf"[[\p{{L}}\p{{WB=ALetter}}]--{UNSPACED_LETTER}]"
EXTENDER = r"[[\p{M}\p{Cf}]--\u200b]"
"""What belongs to the character before it: accents, joiners, soft hyphens, direction marks."""
WIDE_MARK = r"[[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]&&\p{P}]"
APOSTROPHES = "'’ʼ´"
HYPHENS = "-‐‑"

WORD, UNSPACED, NUMBER, MARK = range(4)
"""Kinds of token. A tag of markup is a mark."""

_FIRST_UNSPACED = "\u0e00"


def compiled(pattern: str) -> regex.Pattern[str]:
    """A pattern that may use operations on sets."""
    return regex.compile(pattern, regex.V1)


def any_of(marks: str) -> str:
    """A pattern for one of `marks`, which never matches if there are none."""
    escaped = "".join(rf"\U{ord(mark):08x}" for mark in marks)
    return f"[{escaped}]" if marks else r"[^\s\S]"


_KINDS = (
    (MARK, compiled(r"^<.+>$")),
    (UNSPACED, compiled(f"^{UNSPACED_LETTER}")),
    (WORD, compiled(r"[\p{L}--ʼ]")),
    (NUMBER, compiled(r"\p{N}|^\{.*\}$")),
)
_UNSPACED_RUN = compiled(f"{UNSPACED_LETTER}+")


def is_plain_word(token: str) -> bool:
    """A quick test that passes most words of most languages, and nothing else."""
    return token.isalpha() and (token.isascii() or max(token) < _FIRST_UNSPACED)


def kind_of(token: str) -> int:
    if is_plain_word(token):
        return WORD
    return next((kind for kind, pattern in _KINDS if pattern.search(token)), MARK)


def kinds_of(tokens: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(kind_of, tokens), np.int8, len(tokens))


def matching(pattern: regex.Pattern[str], tokens: Sequence[str]) -> np.ndarray:
    """For each token, whether it is all `pattern`, which must match no word of letters alone."""
    found = (not token.isalpha() and pattern.fullmatch(token) is not None for token in tokens)
    return np.fromiter(found, np.bool_, len(tokens))


def lacks_spaces(lines: Sequence[str]) -> bool:
    """Whether text is mostly in a script without spaces, and has not been cut into words."""
    text = " ".join(lines)
    runs = _UNSPACED_RUN.findall(text)
    letters = sum(map(len, runs))
    uncut = letters > 8 * len(runs) or len(text) > 10 * len(text.split())
    alone = len(text.split()) < 1.5 * len(lines)
    return 2 * letters > sum(map(str.isalpha, text)) and (uncut or alone)
