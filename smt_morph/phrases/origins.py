"""Scores that tell which of several training texts a phrase pair comes from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.phrases.count import PhrasePairs
from smt_morph.phrases.scores import Column
from smt_morph.support.storage import stored


@stored("pair-origins")
class PairOrigins(NamedTuple):
    names: list[str]
    ends: np.ndarray
    """Each origin has the sentence pairs up to this one."""
    weights: np.ndarray


def origin_columns(batches: Sequence[PhrasePairs], origins: PairOrigins) -> dict[str, Column]:
    def column(origin: int) -> Column:
        return lambda pairs: np.log1p(pairs.by_origin[:, origin])

    return {f"in {name}": column(origin) for origin, name in enumerate(origins.names)}
