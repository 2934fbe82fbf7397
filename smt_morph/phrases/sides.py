"""An aligned bitext as two sides on which each token knows its links."""

from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import offsets_of


class LinkedSide(NamedTuple):
    """Positions count from the start of the corpus, not of the sentence."""

    tokens: np.ndarray  # int32
    offsets: np.ndarray  # int64 [sentences + 1]
    first_link: np.ndarray  # int32 [tokens + 1]
    partner: np.ndarray  # int32 [links]: the position on the other side, ascending for each token


def link_positions(bitext: Bitext, alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """The two ends of each link, counted from the start of the corpus."""
    links = np.diff(alignment.offsets)
    source = alignment.source + np.repeat(bitext.source.offsets[:-1].astype(np.int32), links)
    target = alignment.target + np.repeat(bitext.target.offsets[:-1].astype(np.int32), links)
    return source, target


def linked_sides(bitext: Bitext, alignment: Alignment) -> tuple[LinkedSide, LinkedSide]:
    source, target = link_positions(bitext, alignment)
    by_target = np.argsort(target, kind="stable")
    return (
        _side(bitext.source, source, target),
        _side(bitext.target, target, source[by_target]),
    )


def _side(text: Corpus, linked: np.ndarray, partner: np.ndarray) -> LinkedSide:
    first_link = offsets_of(np.bincount(linked, minlength=len(text.tokens))).astype(np.int32)
    return LinkedSide(text.tokens, text.offsets, first_link, partner.astype(np.int32))
