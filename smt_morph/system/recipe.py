"""How a system is trained, as a graph of stages. `train` and experiments both run this graph."""

from dataclasses import dataclass

import numpy as np

from smt_morph.align.aligner import align
from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext, clean_pairs
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model, plain_model
from smt_morph.decode.translations import Translations
from smt_morph.morphs.gold import Gold
from smt_morph.morphs.segmenter import Segmenter, train_segmenter
from smt_morph.morphs.units import split_words
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import train_phrases
from smt_morph.support.graph import Stage, stage
from smt_morph.system.preparation import Preparation
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pair_up, transpose
from smt_morph.system.translator import Translator, translate_corpus
from smt_morph.tune.rounds import plan_tuning

TRAINING_SEED = 0
"""A system's seed reaches only its tuning, so systems that differ by seed share all else."""


@dataclass(frozen=True)
class Side:
    """One language of the training data, in prepared words."""

    language: str
    preparation: Preparation | Stage[Preparation]
    train: Corpus | Stage[Corpus]
    dev: Corpus | Stage[Corpus]
    segmenter: Segmenter | Stage[Segmenter] | None = None
    """A ready segmenter, to use in place of training one."""
    gold: Gold | Stage[Gold] | None = None
    """Gold segmentations for the segmenter to learn from."""


@dataclass(frozen=True)
class UnitText:
    """One side in a system's units."""

    language: str
    segmenter: Segmenter | Stage[Segmenter] | None
    train: Corpus | Stage[Corpus]
    dev: Corpus | Stage[Corpus]


@dataclass(frozen=True)
class TextPlan:
    """The stages that every engine starts with."""

    name: str
    source: UnitText
    target: UnitText
    clean_rows: Stage[np.ndarray]
    bitext: Stage[Bitext]
    """The cleaned training pairs, in the system's units."""
    dev: Stage[Bitext]
    """The source in the system's units, and the references in words."""


@dataclass(frozen=True)
class SystemPlan:
    text: TextPlan
    alignment: Stage[Alignment]
    table: Stage[PhraseTable]
    language_model: Stage[NgramModel]
    model: Stage[Model]
    translator: Stage[Translator]

    def translate(self, words: Corpus | Stage[Corpus]) -> Stage[Translations]:
        return stage(f"translating {self.text.name}", translate_corpus, self.translator, words)


def plan_text(source: Side, target: Side, settings: SystemSettings) -> TextPlan:
    name = f"{settings.units} {source.language}-{target.language}"
    first, second = sorted((source, target), key=lambda side: side.language)
    label = f"cleaning {first.language}-{second.language}"
    rows = stage(label, clean_pairs, first.train, second.train, settings.cleaning)
    source_units = _plan_units(source, settings, settings.segments_source)
    target_units = _plan_units(target, settings, settings.segments_target)
    return TextPlan(
        name,
        source_units,
        target_units,
        rows,
        stage(f"training pairs {name}", pair_up, source_units.train, target_units.train, rows),
        stage(f"development pairs {name}", pair_up, source_units.dev, target.dev),
    )


def plan_system(source: Side, target: Side, settings: SystemSettings, seed: int) -> SystemPlan:
    text = plan_text(source, target, settings)
    name = text.name
    alignment = _plan_alignment(text, settings)
    table = stage(f"phrases {name}", train_phrases, text.bitext, alignment, settings.phrases)
    label = f"language model {settings.units} {target.language}"
    language_model = stage(label, train_ngrams, text.target.train, settings.lm)
    morphs = settings.segments_source, settings.segments_target
    model = stage(f"model {name}", plain_model, table, language_model, *morphs)
    weights = plan_tuning(name, model, text.dev, None, settings.search, settings.tuning, seed)
    parts = source.preparation, target.preparation, text.source.segmenter, text.target.segmenter
    translator = stage(f"system {name}", Translator, *parts, model, weights, settings.search)
    return SystemPlan(text, alignment, table, language_model, model, translator)


def _plan_units(side: Side, settings: SystemSettings, segmented: bool) -> UnitText:
    if not segmented:
        return UnitText(side.language, None, side.train, side.dev)
    learning = side.train, settings.morphs, TRAINING_SEED, side.gold
    segmenter = side.segmenter or stage(f"segmenter {side.language}", train_segmenter, *learning)
    train, dev = (
        stage(f"segmenting {part}.{side.language}", split_words, words, segmenter)
        for part, words in (("train", side.train), ("dev", side.dev))
    )
    return UnitText(side.language, segmenter, train, dev)


def _plan_alignment(text: TextPlan, settings: SystemSettings) -> Stage[Alignment]:
    """Both directions of a language pair share one alignment."""
    first, second = sorted((text.source, text.target), key=lambda side: side.language)
    name = f"{settings.units} {first.language}-{second.language}"
    pairs = text.bitext
    if first is not text.source:
        pairs = stage(f"training pairs {name}", pair_up, first.train, second.train, text.clean_rows)
    links = stage(f"alignment {name}", align, pairs, settings.alignment, TRAINING_SEED)
    return links if first is text.source else stage(f"alignment {text.name}", transpose, links)
