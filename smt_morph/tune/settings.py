"""Settings of tuning."""

from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field

from smt_morph.evaluate.settings import MetricKey
from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

if TYPE_CHECKING:
    from smt_morph.tune.objective import Objective


@stored("tuning-settings")
class TuningSettings(Settings):
    metric: MetricKey | None = None
    """By default chrF++ for a raw corpus, and BLEU for a tokenised one."""
    method: Literal["mira", "mert", "expected-score", "expected-bleu"] | None = None
    """By default `mira` for BLEU and else `expected-score`, which `expected-bleu` also names."""
    rounds: int = Field(default=5, ge=0)
    """How many times the weights are optimised, each time on all the lists so far."""
    nbest: int = Field(default=100, ge=2, le=10_000)
    beam: int = Field(default=15, ge=1, le=100_000)
    """The beam with which the development set is decoded."""
    length_slack: float = Field(default=0.02, ge=0)
    """The share by which the letters may stray from the reference's at no cost. Not for BLEU."""

    def resolved(self, default_metric: str = "bleu") -> Self:
        """With a metric and a method."""
        metric = self.metric or default_metric
        method = self.method or ("mira" if metric == "bleu" else "expected-score")
        return self.model_copy(update={"metric": metric, "method": method})

    @property
    def objective(self) -> "Objective":
        from smt_morph.tune.objective import Objective  # Numba is slow to import

        return Objective(self.metric or "bleu", self.length_slack)
