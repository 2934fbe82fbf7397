"""The stages of a system's language models: of its own target text, of other text, or ready."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.targets import TargetModel
from smt_morph.morphs.units import read_labels, split_words
from smt_morph.ngram.files import load_ngrams
from smt_morph.ngram.mixture import mix
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.support.ragged import offsets_of
from smt_morph.system.data import prepare_words
from smt_morph.system.origins import Origins
from smt_morph.system.pair_data import column_for
from smt_morph.system.settings import SystemSettings
from smt_morph.system.side import Side
from smt_morph.system.source_settings import LanguageModel
from smt_morph.system.text_lines import Given, as_text
from smt_morph.system.user_files import content_hash

Estimator = Callable[[str, Given[Corpus], NgramSettings], Stage[NgramModel]]
"""From a label, one text and settings to the stage that trains its model."""


class LanguageModels(NamedTuple):
    first: Stage[NgramModel]
    all: Stage[list[TargetModel]]


def estimate(label: str, text: Given[Corpus], settings: NgramSettings) -> Stage[NgramModel]:
    return stage(label, train_ngrams, text, settings)


def plan_language_models(
    side: Side, settings: SystemSettings, estimator: Estimator = estimate
) -> LanguageModels:
    """The models of `settings.lm` for a target `side` that is in the system's units."""
    entries = [entry for entry in settings.language_models if _is_for(entry, side.language)]
    label = f"language model {settings.units} {side.language}"
    models = [_plan_entry(label, e, side, estimator) for e in entries or [LanguageModel()]]
    label = f"listing the {label}"
    return LanguageModels(models[0], stage(label, _target_models, models, settings.segments_target))


def plan_ngrams(
    label: str, side: Side, settings: NgramSettings, estimator: Estimator = estimate
) -> Stage[NgramModel]:
    """One model of a side's text, or of any view of it, in which each origin has its share."""
    text = side.text
    if side.foreign:
        text = stage(f"text for the {label}", _emptied, text, side.foreign)
    if side.origins is None:
        return estimator(label, text, settings)
    return stage(label, train_mixture, text, side.origins, side.shares, settings)


def _emptied(text: Corpus, rows: np.ndarray) -> Corpus:
    if not len(rows):
        return text
    kept = ~np.isin(np.arange(len(text)), rows)
    tokens = text.tokens[np.repeat(kept, text.lengths)]
    return Corpus(text.vocabulary, tokens, offsets_of(text.lengths * kept))


def train_mixture(
    text: Corpus, origins: Origins, shares: np.ndarray, settings: NgramSettings
) -> NgramModel:
    shares = shares * (np.diff(text.offsets[origins.offsets]) > 0)
    parts = [part for part, share in zip(origins.split(text), shares) if share]
    whole = Corpus.concatenate(parts).compact()
    # A varigram's budget is for one model, and a mixture lists every n-gram.
    if len(parts) == 1 or settings.is_varigram:
        return train_ngrams(whole, settings)
    return mix(
        [train_ngrams(part, settings) for part in parts], shares[shares > 0] / shares.sum(), whole
    )


def _is_for(entry: LanguageModel, language: str) -> bool:
    paths = [file.path for file in entry.files] or [""]
    return column_for(paths[0], entry.language, (language, language), 0) is not None


def _plan_entry(
    label: str, entry: LanguageModel, side: Side, estimator: Estimator
) -> Stage[NgramModel]:
    if not entry.files:
        return plan_ngrams(label, side, entry.ngrams, estimator)
    name = Path(entry.files[0].path).name
    if ready := entry.arpa:
        reading = Unkeyed(Path(ready.path).absolute()), ready.encoding, content_hash(ready.path)
        return stage(f"reading {name}", _read_model, *reading)
    parts = [
        stage(
            f"preparing {name}", prepare_words, side.preparation, as_text(f.path, f.encoding), None
        )
        for f in entry.text
    ]
    text = stage(f"text of {name}", _joined, parts)
    if side.segmenter:
        text = stage(f"segmenting {name}", split_words, text, side.segmenter)
    return estimator(f"{label} of {name}", text, entry.ngrams)


def _read_model(path: Path, encoding: str, content: str) -> NgramModel:
    """`content`, the file's hash, is there for the stage's key."""
    return load_ngrams(path, encoding)


def _joined(parts: list[Corpus]) -> Corpus:
    return Corpus.concatenate(parts)


def holds_labels(vocabulary: Vocabulary) -> bool:
    return all(map(str.__ne__, read_labels(vocabulary)[0], vocabulary.words))


def _target_models(models: list[NgramModel], morphs: bool) -> list[TargetModel]:
    """In a morph system, a ready model of words follows the morphs as they are joined."""
    own = [model for model in models if not morphs or holds_labels(model.vocabulary)]
    if not own:
        raise InputError('lm: a morph system needs a model of morphs too; write ["4gram", FILE]')
    joined = [TargetModel(model, whole_words=True) for model in models if model not in own]
    return [*map(TargetModel, own), *joined]
