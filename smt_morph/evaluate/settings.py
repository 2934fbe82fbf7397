"""The types with which settings name a metric and the side of a test."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from smt_morph.support.errors import InputError


def _known_metric(name: str) -> str:
    from smt_morph.evaluate.metrics import metric_key  # Numba is slow to import

    try:
        return metric_key(name)
    except InputError as error:
        raise ValueError(str(error)) from None


MetricKey = Annotated[str, AfterValidator(_known_metric)]

Side = Literal["two-sided", "better", "worse"]
"""What a test looks for: any difference, or only a system that is better or only a worse one."""
