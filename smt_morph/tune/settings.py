"""Settings of tuning."""

from typing import Literal

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored


@stored("tuning-settings")
class TuningSettings(Settings):
    method: Literal["mira", "mert", "expected-bleu"] = "mira"
    rounds: int = Field(default=5, ge=0)
    """How many times the weights are optimised, each time on all the lists so far."""
    nbest: int = Field(default=100, ge=2, le=10_000)
    beam: int = Field(default=15, ge=1, le=100_000)
    """The beam with which the development set is decoded."""
