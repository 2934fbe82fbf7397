"""Untuned weights. They are typical tuned ones, also in scale, so tuning's first step is short."""

from typing import NamedTuple


class Typical(NamedTuple):
    tokens: float
    phrases: float
    distortion: float
    reordering: tuple[float, ...]
    moses_scores: tuple[float, ...]
    language_model: float


PLAIN = Typical(-2.2, 0.6, 1.0, (0.9, 0.4, 0.9, 0.8, 0.3, 0.8), (0.9, 0.6, 1.0, 0.3), 1.3)
BESIDE_CONTEXT = Typical(-2.6, 1.0, 1.7, (1.1, 0.6, 1.4, 1.1, 0.6, 1.3), (0.8, 0.7, 0.7, 0.7), 1.1)
POOLED_SCORES = {"stems(f|e)": 0.4, "stems(e|f)": 0.8, "endings(f|e)": 0.8, "endings(e|f)": -0.2}
CLASS_MODEL = 0.6
CONTEXT = 2.1, 3.2
