"""Settings of phrase extraction and scoring. The defaults give Moses' table."""

from typing import Literal

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

LONGEST_PHRASE = 255
"""Lengths are kept in one byte."""


@stored("phrase-settings")
class PhraseSettings(Settings):
    max_length: int = Field(default=7, ge=1, le=LONGEST_PHRASE)
    """The limit on each side: in words where training is told which tokens end one, else tokens."""
    max_tokens: int = Field(default=16, ge=1, le=LONGEST_PHRASE)
    """A cap on phrases that are measured in words. It is never taken below `max_length`."""
    whole_words_above: int | None = Field(default=None, ge=0)
    """A pair with a side of more tokens than this must consist of whole words on both sides."""
    smoothing: Literal["none", "kneser-ney"] = "none"
    count_indicators: int = Field(default=0, ge=0, le=8)
    """Extra scores that mark the pairs seen once, twice, and so on up to this count."""
    alignment_shares: bool = False
    """Extra scores: the share of a pair's count that each pooled alignment but the first gave."""
