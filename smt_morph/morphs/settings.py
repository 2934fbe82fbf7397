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
    threshold: float | None = Field(None, gt=0)
    """Categories-MAP's perplexity threshold. By default it follows the number of word types."""
    corpus_weight: float = Field(1.0, gt=0)
    """The weight of the corpus against the lexicon in Baseline: higher gives longer morphs."""
    vocabulary_size: int = Field(8000, ge=1)
    """The most pieces that `bpe` and `unigram` learn."""
