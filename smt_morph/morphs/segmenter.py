"""Training and loading any kind of segmenter."""

from smt_morph.morphs.units import Segmenter

__all__ = ["Segmenter"]
