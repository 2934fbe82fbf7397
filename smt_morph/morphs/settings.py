"""The settings of segmenters."""

from typing import Literal

from pydantic import Field

from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored

Method = Literal["categories-map", "baseline", "morfessor", "bpe", "unigram"]


@stored("segmenter-settings")
class SegmenterSettings(Settings):
    method: Method = "categories-map"
    """`baseline` is our Morfessor Baseline, and `morfessor` that of the package of that name."""
    threshold: float | None = Field(default=None, gt=0)
    """Categories-MAP's perplexity threshold. By default gold words choose it, or else it follows
    the number of word types."""
    dampening: Literal["none", "log", "ones"] = "log"
    """How much a word weighs in Categories-MAP: its count, the count's logarithm, or 1."""
    smooth: bool = True
    """Whether Categories-MAP's boundaries are evened out by a model of the letters around them."""
    cohesion: float = Field(default=7.0, ge=0)
    """How strongly smoothing keeps frequent words whole: nats a cut, times the log of the count."""
    learn_from_gold: bool = True
    """Whether gold words, if given, teach their boundaries, or only choose the threshold."""
    corpus_weight: float = Field(default=1.0, gt=0)
    """The weight of the corpus against the lexicon in Baseline: higher gives longer morphs."""
    vocabulary_size: int = Field(default=8000, ge=1)
    """The most pieces that `bpe` and `unigram` learn."""
