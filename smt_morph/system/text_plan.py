"""The stages that every system starts with: cleaning, segmenting and aligning."""

from dataclasses import dataclass

import numpy as np

from smt_morph.align.aligner import align
from smt_morph.align.links import Alignment
from smt_morph.align.settings import AlignmentSettings
from smt_morph.corpus.parallel import Bitext, clean_pairs
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.gold import Gold
from smt_morph.morphs.segmenter import Segmenter, train_segmenter
from smt_morph.morphs.units import split_words
from smt_morph.support.graph import Stage, stage
from smt_morph.system.preparation import Preparation
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pair_up, transpose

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


def plan_segmenter(side: Side, settings: SystemSettings) -> Segmenter | Stage[Segmenter]:
    learning = side.train, settings.morphs, TRAINING_SEED, side.gold
    return side.segmenter or stage(f"segmenter {side.language}", train_segmenter, *learning)


def _plan_units(side: Side, settings: SystemSettings, segmented: bool) -> UnitText:
    if not segmented:
        return UnitText(side.language, None, side.train, side.dev)
    segmenter = plan_segmenter(side, settings)
    train, dev = (
        stage(f"segmenting {part}.{side.language}", split_words, words, segmenter)
        for part, words in (("train", side.train), ("dev", side.dev))
    )
    return UnitText(side.language, segmenter, train, dev)


def plan_links(
    text: TextPlan,
    kind: str,
    source: Corpus | Stage[Corpus],
    target: Corpus | Stage[Corpus],
    settings: AlignmentSettings,
) -> Stage[Alignment]:
    """An alignment of these texts' cleaned pairs, which both directions share."""
    languages = text.source.language, text.target.language
    name = f"{kind} {'-'.join(sorted(languages))}"
    flipped = languages[0] > languages[1]
    if flipped:
        source, target = target, source
    pairs = stage(f"training pairs {name}", pair_up, source, target, text.clean_rows)
    links = stage(f"alignment {name}", align, pairs, settings, TRAINING_SEED)
    return stage(f"alignment {kind} {'-'.join(languages)}", transpose, links) if flipped else links
