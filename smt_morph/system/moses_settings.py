"""Settings of the engine that drives Moses. What a system's other settings fix is not repeated."""

from typing import Literal

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

Aligner = Literal["mgiza", "giza", "fast_align"]
Decoder = Literal["moses2", "moses"]


@stored("moses-settings")
class MosesSettings(Settings):
    aligner: Aligner | None = None
    """By default the first of the three that is installed."""
    aligner_threads: int = Field(default=1, ge=1)
    """With more than one, MGIZA and fast_align may give other links from run to run."""
    decoder: Decoder | None = None
    """By default the first of the two that is installed and can do the job."""
    language_model: Literal["lmplz", "builtin"] | None = None
    """By default `lmplz` for the models that it can estimate."""
    smoothing: Literal["none", "kneser-ney"] = "none"
    """Of phrase probabilities. The built-in engine smooths by default, and standard Moses not."""
    optimizer: Literal["mert", "kbmira"] = "mert"
    restarts: int = Field(default=5, ge=1)
    """MERT's starting points in each round. mert-moses.pl takes 20."""
    rounds: int = Field(default=9, ge=1)
    """How many times the weights are optimised. Those that decode best are kept."""
    nbest: int = Field(default=100, ge=1)
    pop_limit: int = Field(default=1000, ge=1)
    tuning_pop_limit: int = Field(default=200, ge=1)
    folders: tuple[str, ...] = ()
    """Where to look for programs that are not under the Moses root."""
