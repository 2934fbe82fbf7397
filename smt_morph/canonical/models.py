"""Trained segmenters: arrays and settings, which load without PyTorch and need it to run."""

from pathlib import Path

from smt_morph.canonical.seq2seq import Seq2SeqModel
from smt_morph.canonical.settings import require_torch
from smt_morph.canonical.tagger import TaggerModel
from smt_morph.support.storage import load

CanonicalModel = TaggerModel | Seq2SeqModel


def load_canonical(folder: str | Path) -> CanonicalModel:
    require_torch()
    return load(folder, CanonicalModel)
