"""All that the decoder is given for some sentences."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import NO_CONSTRAINTS, Constraints
from smt_morph.decode.model import Model
from smt_morph.decode.options import OptionBatch, collect_options
from smt_morph.decode.settings import SearchSettings
from smt_morph.phrases.table import PhraseTable


class Problem(NamedTuple):
    model: Model
    weights: np.ndarray
    units: Corpus
    search: SearchSettings
    supplement: PhraseTable | None = None
    constraints: Constraints = NO_CONSTRAINTS

    def options(self, within: Corpus | None = None) -> OptionBatch:
        return collect_options(*self, within)
