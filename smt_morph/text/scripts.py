"""Classes of characters, all from Unicode's properties."""

from collections.abc import Sequence

import regex

UNSPACED_LETTER = r"[\p{Ideographic}\p{Hiragana}\p{WB=Katakana}\p{Line_Break=SA}々]"
"""Of scripts that put no spaces between words: Chinese, Japanese, Thai, Khmer, Burmese..."""
LETTER = rf"[[\p{{L}}\p{{WB=ALetter}}]--{UNSPACED_LETTER}]"
EXTENDER = r"[[\p{M}\p{Cf}]--\u200b]"
"""What belongs to the character before it: accents, joiners, soft hyphens, direction marks."""
WIDE_MARK = r"[[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]&&\p{P}]"
APOSTROPHES = "'’ʼ´"
HYPHENS = "-‐‑"


def compiled(pattern: str) -> regex.Pattern[str]:
    """A pattern that may use operations on sets."""
    return regex.compile(pattern, regex.V1)


def any_of(marks: str) -> str:
    """A pattern for one of `marks`, which never matches if there are none."""
    escaped = "".join(rf"\U{ord(mark):08x}" for mark in marks)
    return f"[{escaped}]" if marks else r"[^\s\S]"


_UNSPACED_RUN = compiled(f"{UNSPACED_LETTER}+")


def lacks_spaces(lines: Sequence[str]) -> bool:
    """Whether text is mostly in a script without spaces, and has not been cut into words."""
    text = " ".join(lines)
    runs = _UNSPACED_RUN.findall(text)
    letters = sum(map(len, runs))
    uncut = letters > 8 * len(runs) or len(text) > 10 * len(text.split())
    alone = len(text.split()) < 1.5 * len(lines)
    return 2 * letters > sum(map(str.isalpha, text)) and (uncut or alone)
