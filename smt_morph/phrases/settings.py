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
    """The most tokens on each side."""
    smoothing: Literal["none", "kneser-ney"] = "none"
