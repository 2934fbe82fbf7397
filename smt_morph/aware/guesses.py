"""What the models of rare words have in common."""

from typing import NamedTuple

LONGEST_WORD = 40


class Guess(NamedTuple):
    word: str
    translation: str
    """Words with spaces between."""
    score: float
    """On the scale of a log-probability."""
    copied: bool = False
    """Whether some of the word was passed through untranslated."""


def is_spelt(word: str) -> bool:
    """Whether letters alone make the word. A number or a code must never be changed."""
    return word.replace("-", "").isalpha() and len(word) <= LONGEST_WORD
