"""A system against its baseline, and the one rule for calling the difference significant."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, computed_field

from smt_morph.evaluate.settings import Side
from smt_morph.support.storage import stored

LEVEL = 0.05


@stored("difference")
class Difference(BaseModel):
    """On one metric. Each test has two one-sided p-values, which are None if it was not made."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    baseline: float
    system: float
    difference: float
    """The system minus the baseline."""
    low: float
    """With `high`, the difference's 95% percentile interval under the paired bootstrap."""
    high: float
    higher_is_better: bool = True
    side: Side = "two-sided"
    """As declared before the test."""
    wilcoxon_p: float | None = None
    """Small if the system is better than the baseline."""
    wilcoxon_p_worse: float | None = None
    bootstrap_p: float | None = None
    bootstrap_p_worse: float | None = None
    randomization_p: float | None = None
    randomization_p_worse: float | None = None
    holm_p: float | None = None
    """`p_value`, corrected over a family of several tests."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def p_value(self) -> float:
        """The bootstrap agrees with the interval, but is too bold where few sentences differ.
        Randomisation is exact at any size."""
        return max(filter(None, map(self.p, ("bootstrap", "randomization"))), default=1.0)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL

    @property
    def stars(self) -> str:
        return "*" * (self.significant + (self.holm_p is not None and self.holm_p < LEVEL))

    @property
    def improved(self) -> bool:
        return self.difference > 0 if self.higher_is_better else self.difference < 0

    def p(self, test: str, side: Side | Literal["observed"] | None = None) -> float | None:
        """The p of "wilcoxon", "bootstrap" or "randomization", by default on the declared side.

        The observed side is that of the change, as in Virpioja et al. (2007). It is no valid test:
        it finds twice too many differences between equal systems.
        """
        better, worse = getattr(self, f"{test}_p"), getattr(self, f"{test}_p_worse")
        side = side or self.side
        if side == "two-sided":
            known = [p for p in (better, worse) if p is not None]
            return min(1.0, 2 * min(known)) if known else None
        if side == "observed":
            return better if self.improved or not self.difference else worse
        return better if side == "better" else worse

    def __repr__(self) -> str:
        interval = f"[{self.low:+.2f}, {self.high:+.2f}]"
        return f"<Difference {self.difference:+.2f}{self.stars} {interval}, p = {self.p_value:.3f}>"


def describe_rule(side: Side = "two-sided") -> str:
    sides = (
        side if side == "two-sided" else f"one-sided (declared beforehand: the system is {side})"
    )
    return f"* p < {LEVEL}, {sides}, by both the paired bootstrap and approximate randomisation."
