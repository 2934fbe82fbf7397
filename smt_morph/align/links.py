"""Links between the tokens of sentence pairs."""

from dataclasses import dataclass

import numpy as np

from smt_morph.support.storage import stored


@stored("alignment")
@dataclass(frozen=True, eq=False)
class Alignment:
    """Pair `n` has the links from `offsets[n]` to the next, sorted by source, then target."""

    source: np.ndarray  # int32, in tokens from the start of the sentence
    target: np.ndarray  # int32
    offsets: np.ndarray  # int64

    def __len__(self) -> int:
        return len(self.offsets) - 1
