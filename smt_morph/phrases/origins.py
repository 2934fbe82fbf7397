"""Scores that tell which of several training texts a phrase pair comes from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.phrases import scores
from smt_morph.phrases.count import PhrasePairs
from smt_morph.phrases.lexical import log_weights
from smt_morph.phrases.scores import Column, source_phrase, target_phrase
from smt_morph.phrases.sides import LinkedSide
from smt_morph.phrases.table import MOSES_SCORES
from smt_morph.support.storage import stored

FAINT = 0.02
"""What further text counts for in the main text's scores: enough to rank what only it knows."""


@stored("pair-origins")
class PairOrigins(NamedTuple):
    names: list[str]
    ends: np.ndarray
    """Each origin has the sentence pairs up to this one."""
    main: int
    """So many of the first origins are the main training text."""


def origin_columns(
    batches: Sequence[PhrasePairs], source: LinkedSide, target: LinkedSide, origins: PairOrigins
) -> dict[str, Column]:
    """A pair's count in each origin, and the usual four scores as the main text alone would nearly
    give them. With those, tuning can undo whatever further text does to the pooled ones."""

    def count(origin: int) -> Column:
        return lambda pairs: np.log1p(pairs.by_origin[:, origin])

    columns = {f"in {name}": count(origin) for origin, name in enumerate(origins.names)}
    if origins.main == len(origins.names):
        return columns
    weights = np.where(np.arange(len(origins.names)) < origins.main, 1, FAINT)
    of_sentence = np.repeat(weights, np.diff(origins.ends, prepend=0))
    lexical = scores.lexical_weights(
        log_weights(source, target, of_sentence), log_weights(target, source, of_sentence)
    )

    def weighted(pairs: PhrasePairs) -> np.ndarray:
        return pairs.by_origin @ weights

    inverse = scores.kneser_ney(batches, source_phrase, target_phrase, weighted)
    direct = scores.kneser_ney(batches, target_phrase, source_phrase, weighted)
    own = zip(MOSES_SCORES, (inverse, lexical[0], direct, lexical[1]))
    return {f"train's {name}": column for name, column in own} | columns
