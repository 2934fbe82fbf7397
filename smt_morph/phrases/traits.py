"""What a unit scheme may tell training about its tokens."""

from typing import NamedTuple

import numpy as np

from smt_morph.support.storage import stored


@stored("token-traits")
class TokenTraits(NamedTuple):
    """Arrays with an item for each token of one side's vocabulary."""

    ends_word: np.ndarray | None = None
    """Bool. With it, phrase length is counted in words. Without, every token is a word."""
    classes: np.ndarray | None = None
    """Non-negative integers, such as stems. With them come two more lexical weights."""
