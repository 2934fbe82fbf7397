"""What a unit scheme may tell training about one side."""

from typing import NamedTuple

import numpy as np


class TokenTraits(NamedTuple):
    ends_word: np.ndarray | None = None
    """Bool, for each token of the vocabulary. With it, phrase length is counted in words."""
    log_weights: tuple[np.ndarray, ...] = ()
    """Lexical weights of the scheme's own, for each position of the text, once over for each
    alignment. The first replaces Moses', and each other one adds two scores."""
