"""Small stages that take a figure from a large result, so that a repeated run need not load it."""

from collections.abc import Sequence, Sized

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.analysis import Assessment
from smt_morph.evaluate.metrics import Statistics
from smt_morph.evaluate.significance import block_offsets
from smt_morph.ngram.model import NgramModel


def check_test_size(text: Corpus) -> None:
    block_offsets(len(text))


def count_pairs(bitext: Sized) -> int:
    return len(bitext)


def count_units(text: Corpus, model: NgramModel | None) -> dict[str, int | None]:
    return {
        "sentences": len(text),
        "types": int(np.count_nonzero(text.counts())),
        "tokens": len(text.tokens),
        "ngrams": sum(model.sizes) if model else None,
    }


def gather_statistics(assessments: Sequence[Assessment]) -> list[Statistics]:
    return [assessment.statistics for assessment in assessments]
