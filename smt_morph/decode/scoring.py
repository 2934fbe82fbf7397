"""The one step that scores a phrase with the stateful features, for search and n-best lists."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numba.extending import overload

from smt_morph.support.jit import inline

_INLINE: Any = {"_nrt": False, "error_model": "numpy", "forceinline": True}


class PlacedPhrase(NamedTuple):
    """An option where a hypothesis uses it. Source positions count from the start of the batch."""

    first: int
    """Its target is `tokens[first:end]` of the batch's text."""
    end: int
    source_start: int
    source_end: int
    sentence_end: int
    is_last: bool


class Scorer(Protocol):
    """A stateful feature inside kernels: a named tuple of arrays and numbers, with one method."""

    @property
    def start(self) -> int:
        """The state before a sentence. Only hypotheses with equal states are recombined."""

    def score(self, state: int, phrase: PlacedPhrase) -> tuple[tuple[float, ...], int]:
        """What the phrase adds to each of the feature's columns, and the next state. If the class
        has `weighs_itself`, their weighted sum follows as one more value."""


class Weighted(NamedTuple):
    scorer: Scorer
    column: int
    weights: np.ndarray


def score_phrase(
    features: tuple[Weighted, ...],
    phrase: PlacedPhrase,
    before: np.ndarray,
    after: np.ndarray,
    vector: np.ndarray | None,
    total: float,
) -> float:
    """`total` plus the weighted score. States go from `before` to `after`, and the values are added
    to `vector`."""
    raise NotImplementedError("only kernels can call this")


@overload(score_phrase, jit_options=_INLINE, strict=False)
def _score_each(
    features: Any, phrase: Any, before: Any, after: Any, vector: Any, total: Any
) -> Any:
    """The scorers' types differ, so the loop over them is a recursion that the compiler unrolls."""
    if not len(features):
        return lambda features, phrase, before, after, vector, total: np.float64(total)
    kind, number = features[-1][0].instance_class, len(features) - 1
    score, weighs_itself = inline(kind.score), hasattr(kind, "weighs_itself")

    def with_last(
        features: Any, phrase: Any, before: Any, after: Any, vector: Any, total: Any
    ) -> float:
        total, last = (
            score_phrase(features[:-1], phrase, before, after, vector, total),
            features[-1],
        )
        values, after[number] = score(last.scorer, before[number], phrase)
        for column in range(len(last.weights)):
            if not weighs_itself:
                total += last.weights[column] * values[column]
            if vector is not None:
                vector[last.column + column] += values[column]
        return total + values[-1] if weighs_itself else total

    return with_last
