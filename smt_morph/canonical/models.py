"""Trained segmenters: arrays and settings, which load without PyTorch and need it to run."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np

from smt_morph.canonical.edits import Labels, surface_morphs
from smt_morph.canonical.features import Counts
from smt_morph.canonical.lexicon import Lexicon
from smt_morph.canonical.morphemes import MorphemeModel
from smt_morph.canonical.rows import written
from smt_morph.canonical.settings import Seq2SeqSettings, TaggerSettings, Task
from smt_morph.canonical.symbols import Symbols
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.labels import Morph
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.support.errors import InputError
from smt_morph.support.storage import load, stored


def require_torch() -> None:
    if find_spec("torch") is None:
        raise InputError("this needs PyTorch; install it with: pip install 'smt-morph[neural]'")


@stored("edit-tagger")
@dataclass(frozen=True, eq=False)
class TaggerModel:
    settings: TaggerSettings
    task: Task
    lexicon: Lexicon
    counts: Counts
    alphabet: np.ndarray
    labels: Labels
    weights: dict[str, np.ndarray]
    morphemes: list[MorphemeModel]
    """Of all the training data and, if that has both tasks, of the model's own."""
    context: dict[str, np.ndarray]
    reranker: np.ndarray

    def analyse(self, lines: Sequence[str], jobs: int | None = None) -> list[str]:
        """The morphemes of each word or sentence, as in the second column of a file."""
        text = Corpus.from_lines(lines)
        analyses = self._analyse_tokens(text, jobs)
        return [written(" ".join(analyses[a:b])) for a, b in pairwise(text.offsets.tolist())]

    def segment(self, words: Sequence[str]) -> list[list[Morph]]:
        """Each word cut where its morphemes meet: its surface segmentation."""
        analyses = self._analyse_tokens(Corpus.from_sentences([word] for word in words), None)
        return [list(map(Morph, morphs)) for morphs in surface_morphs(words, analyses)]

    def _analyse_tokens(self, text: Corpus, jobs: int | None) -> list[str]:
        require_torch()
        from smt_morph.canonical.tagger import analyse_text

        return analyse_text(self, text, jobs)


@stored("seq2seq-segmenter")
@dataclass(frozen=True, eq=False)
class Seq2SeqModel:
    settings: Seq2SeqSettings
    task: Task
    language: str
    symbols: Symbols
    weights: dict[str, np.ndarray]
    segmenter: Segmenter | None
    """The Morfessor model whose boundaries enrich the input."""

    def analyse(self, lines: Sequence[str], jobs: int | None = None) -> list[str]:
        """The morphemes of each word or sentence, as in the second column of a file."""
        require_torch()
        from smt_morph.canonical.seq2seq import analyse_lines

        return analyse_lines(self, lines, jobs)


CanonicalModel = TaggerModel | Seq2SeqModel


def load_canonical(folder: str | Path) -> CanonicalModel:
    require_torch()
    return load(folder, CanonicalModel)
