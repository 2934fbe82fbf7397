"""The small stages that join the large ones."""

from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus


def pair_up(source: Corpus, target: Corpus, rows: np.ndarray | None = None) -> Bitext:
    bitext = Bitext(source, target)
    return bitext if rows is None else bitext.select(rows)


def transpose(alignment: Alignment) -> Alignment:
    return alignment.transposed()


def pick(parts: Any, *keys: int | str) -> Any:
    return reduce(getitem, keys, parts)


def attribute(value: Any, name: str) -> Any:
    return getattr(value, name)
