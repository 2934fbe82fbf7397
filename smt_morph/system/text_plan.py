"""The stages that every system starts with: segmenting and aligning."""

from dataclasses import dataclass, replace

import numpy as np

from smt_morph.align.aligner import align
from smt_morph.align.links import Alignment
from smt_morph.align.settings import AlignmentSettings
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.segmenter import Segmenter, train_segmenter
from smt_morph.morphs.units import split_words
from smt_morph.phrases.origins import PairOrigins
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import Classes, train_phrases
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan, Side
from smt_morph.system.origins import link_entries, origins_of_pairs
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pair_up, transpose
from smt_morph.system.text_lines import Given

TRAINING_SEED = 0
"""A system's seed reaches only its tuning, so systems that differ by seed share all else."""


@dataclass(frozen=True)
class TextPlan:
    """The stages that every engine starts with."""

    name: str
    source: Side
    target: Side
    clean_rows: Stage[np.ndarray]
    bitext: Stage[Bitext]
    """The cleaned training pairs, in the system's units."""
    dev: Stage[Bitext]
    """The source in the system's units, and the references in words."""
    origins: Stage[PairOrigins | None] | None
    """Those of `bitext`, if it has several."""


def plan_text(data: DataPlan, settings: SystemSettings) -> TextPlan:
    source, target, rows = data.source, data.target, data.rows
    name = f"{settings.units} {source.language}-{target.language}"
    source_units = _plan_units(source, settings, settings.segments_source)
    target_units = _plan_units(target, settings, settings.segments_target)
    origins = None
    if target.origins:
        origins = stage(f"origins {name}", origins_of_pairs, target.origins, rows)
    return TextPlan(
        name,
        source_units,
        target_units,
        rows,
        stage(f"training pairs {name}", pair_up, source_units.train, target_units.train, rows),
        stage(f"development pairs {name}", pair_up, source_units.dev, target.dev),
        origins,
    )


def plan_segmenter(side: Side, settings: SystemSettings) -> Given[Segmenter]:
    learning = side.genuine, settings.morphs, TRAINING_SEED, side.gold
    return side.segmenter or stage(f"segmenter {side.language}", train_segmenter, *learning)


def _plan_units(side: Side, settings: SystemSettings, segmented: bool) -> Side:
    if not segmented:
        return replace(side, segmenter=None)
    segmenter = plan_segmenter(side, settings)
    text, dev = (
        stage(f"segmenting {part}.{side.language}", split_words, words, segmenter)
        for part, words in (("train", side.text), ("dev", side.dev))
    )
    return replace(side, text=text, dev=dev, segmenter=segmenter)


def plan_links(
    text: TextPlan,
    kind: str,
    source: Given[Corpus],
    target: Given[Corpus],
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
    if origins := text.source.origins:
        links = stage(f"linking entries {name}", link_entries, links, origins, text.clean_rows)
    return stage(f"alignment {kind} {'-'.join(languages)}", transpose, links) if flipped else links


def plan_table(
    text: TextPlan,
    links: Stage[Alignment],
    settings: PhraseSettings,
    classes: Given[Classes] | None = None,
) -> Stage[PhraseTable]:
    """The origins' scores follow any of `classes`."""
    extracting = text.bitext, links, settings, classes, text.origins
    return stage(f"phrases {text.name}", train_phrases, *extracting)
