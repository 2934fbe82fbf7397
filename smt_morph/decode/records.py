"""Translation options as the search reads them."""

from typing import NamedTuple

import numpy as np

from smt_morph.phrases.table import NEXT
from smt_morph.support.jit import inline

SPAN = np.dtype(
    [("start", np.int32), ("end", np.int32), ("first_option", np.int32), ("end_option", np.int32)]
)
OPTION = np.dtype(
    [
        ("score", np.float64),  # of the features that need no context
        ("next_key", np.int64),  # equal for options that reorder the next phrase alike
        ("estimate", np.float32),  # with the language models out of context
        ("first_token", np.int32),
        ("end_token", np.int32),
        ("row", np.int32),  # in `features`
        ("next_best", np.float32),  # the best that reordering the next phrase can score
        ("reordering", np.float64, 6),
        ("ceiling", np.float32, 3),  # by orientation, the most for this option or a later one
    ],
    align=True,
)
SETTLED = np.dtype([("state", np.int64), ("rest", np.float64)])
"""A language model's state after a token of an option out of context, and its score of the rest.
Once the search reaches the same state in context, the rest needs no look-up."""


class Options(NamedTuple):
    spans: np.ndarray
    """Sorted by sentence, length and start. Spans of the same phrase may share their options."""
    sentence_spans: np.ndarray
    records: np.ndarray
    tokens: np.ndarray
    settled: np.ndarray  # [tokens, language models]
    features: np.ndarray  # [options, features]; the reordering columns hold all six scores


@inline
def set_ceiling(records: np.ndarray, number: int, last_of_span: bool) -> None:
    """The later options of the span must have theirs already."""
    option = records[number]
    for orientation in range(NEXT):
        ceiling = option.estimate + option.reordering[orientation] + option.next_best
        if not last_of_span:
            ceiling = max(ceiling, records[number + 1].ceiling[orientation])
        option.ceiling[orientation] = ceiling
