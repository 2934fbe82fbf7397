"""Where each line of one language's training text comes from."""

from dataclasses import dataclass
from itertools import compress, pairwise

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.text import Corpus
from smt_morph.ngram.mixture import mixture_weights
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.origins import PairOrigins
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.storage import stored

TRAIN, EXTRA, DICTIONARY, MONOLINGUAL = "train", "extra", "dictionary", "monolingual"
MACHINE_MADE, TRANSLATED_BY_MACHINE = "machine-made", "translated by machine"
"""The two sides of synthetic pairs."""
SHARES_MODEL = NgramSettings(order=3)


@stored("origins")
@dataclass(frozen=True, eq=False)
class Origins:
    """Origin `n` has the lines from `offsets[n]` to the next. Monolingual ones stand last."""

    names: list[str]
    kinds: list[str]
    offsets: np.ndarray

    @property
    def of_line(self) -> np.ndarray:
        return row_of_items(self.offsets)

    @property
    def paired(self) -> "Origins":
        count = len(self.kinds) - self.kinds.count(MONOLINGUAL)
        return Origins(self.names[:count], self.kinds[:count], self.offsets[: count + 1])

    def lines_of(self, *kinds: str) -> np.ndarray:
        """For each line, whether it is of one of these kinds."""
        return np.isin(self.kinds, kinds)[self.of_line]

    def split(self, text: Corpus) -> list[Corpus]:
        return [text.select(np.arange(*ends)) for ends in pairwise(self.offsets.tolist())]


def paired_lines(text: Corpus, origins: Origins) -> Corpus:
    end = origins.paired.offsets[-1]
    return Corpus(text.vocabulary, text.tokens[: text.offsets[end]], text.offsets[: end + 1])


def genuine_lines(text: Corpus, origins: Origins) -> Corpus:
    """Those that people wrote."""
    return text.select(np.flatnonzero(~origins.lines_of(MACHINE_MADE))).compact()


def origin_shares(text: Corpus, origins: Origins, dev: Corpus) -> np.ndarray:
    """Each origin's weight in the mixture of n-gram models that makes `dev` likeliest.

    What a machine wrote is no evidence of the language, and gets none.
    """
    parts = origins.split(text)
    used = [kind != MACHINE_MADE and len(p.tokens) > 0 for kind, p in zip(origins.kinds, parts)]
    models = [train_ngrams(part, SHARES_MODEL) for part in compress(parts, used)]
    shares = np.zeros(len(parts))
    shares[used] = mixture_weights(models, genuine_lines(text, origins).vocabulary, dev)
    return shares


def origins_of_pairs(origins: Origins, rows: np.ndarray) -> PairOrigins | None:
    paired = origins.paired
    if len(paired.names) == 1:
        return None
    ends = np.searchsorted(rows, paired.offsets[1:])
    return PairOrigins(paired.names, ends, paired.kinds.count(TRAIN))


def link_entries(links: Alignment, origins: Origins, rows: np.ndarray) -> Alignment:
    """A dictionary's entry is a phrase pair as soon as it has one link, so none is left without."""
    bare = origins.lines_of(DICTIONARY)[rows] & (np.diff(links.offsets) == 0)
    source, target = (
        np.insert(end, links.offsets[:-1][bare], 0) for end in (links.source, links.target)
    )
    return Alignment.of(source, target, links.offsets + offsets_of(bare))
