"""Settings of word alignment."""

from typing import Literal

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

Symmetrisation = Literal[
    "intersection", "grow", "grow-diag", "grow-diag-final-and", "grow-diag-final", "union"
]


@stored("alignment-settings")
class AlignmentSettings(Settings):
    symmetrisation: Symmetrisation = "grow-diag-final-and"
    iterations: int = Field(default=6, ge=1)
    """Rounds of training the two hidden Markov models."""
    null_probability: float = Field(default=0.2, ge=0.001, le=0.999)
    """The chance that a token translates nothing. More gives fewer links."""
    spelling_weight: float = Field(default=1.0, ge=0, le=1000)
    """How many sightings as a link two tokens get in advance for being spelt alike."""
    guide_weight: float = Field(default=10.0, ge=1, le=1e6)
    """How many times as likely a link is when the guide has it."""
