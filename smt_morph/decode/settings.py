"""Settings of the search."""

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

WINDOW = 62
"""How far past the first untranslated token the search can look: coverage is one machine word."""


@stored("search-settings")
class SearchSettings(Settings):
    beam: int = Field(default=50, ge=1, le=100_000)
    """Hypotheses kept in each stack."""
    distortion_limit: int = Field(default=6, ge=0, le=WINDOW)
    table_limit: int = Field(default=20, ge=1, le=100_000)
    """Translations tried for each source phrase."""
    pop_limit: int = Field(default=12, ge=0, le=100_000)
    """Phrases that may enter a stack, best first, for each place in the beam. 0 is no limit."""
