"""A joint model (Devlin et al. 2014) that corrects a table of word translations.

Each target token has an anchor, the source token that it translates. The network reads the source
tokens around the anchor and the target tokens before, each as the sum of its factors' vectors. Its
output is how much likelier, as a logarithm, that context makes the token than the anchor alone.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.context.factors import Factors
from smt_morph.support.storage import stored

# Constants, so that the compiler unrolls every loop over a vector. They are part of the format.
EMBEDDING, HIDDEN = 32, 128
REACH = 2
"""Source tokens on each side of the anchor."""
WINDOW = 2 * REACH + 1
HISTORY = 3
INPUTS = WINDOW + HISTORY
BIAS = 0
"""The hidden unit that is always 1."""


@stored("context-network")
class Network(NamedTuple):
    source: np.ndarray  # float32 [source factors, EMBEDDING]
    target: np.ndarray  # float32 [target factors, EMBEDDING]
    hidden: np.ndarray  # float32 [INPUTS * EMBEDDING, HIDDEN]
    output: np.ndarray  # float32 [target factors, HIDDEN]


@stored("context-model")
@dataclass(frozen=True, eq=False)
class ContextModel:
    source: Factors
    target: Factors
    network: Network
    anchors: np.ndarray
    """For each position of the training text's target, its anchor's position in the source."""
    log_priors: np.ndarray
    """For each such position, the log-probability of its token given the anchor alone."""
