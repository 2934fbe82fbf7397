"""From a pair's text as it was written to the words that an engine trains on."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from smt_morph.corpus.parallel import Bitext, clean_pairs
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.gold import read_gold
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.support.graph import Stage, stage
from smt_morph.system.origins import TRAIN, Origins, origin_shares
from smt_morph.system.pair_data import PairData, Parallel, Reading, plan_reading
from smt_morph.system.settings import SystemSettings
from smt_morph.system.side import Side
from smt_morph.system.steps import pair_up, pick
from smt_morph.system.text_lines import Readable
from smt_morph.text.learning import learn_preparation
from smt_morph.text.preparation import Preparation, prepare_text
from smt_morph.text.spelling import SpellingSettings, respell

__all__ = ["DataPlan", "PairData", "Side", "plan_data", "prepare_words"]

Rules = dict[str, list[str]]
"""Spelling rules by origin."""


@dataclass(frozen=True)
class DataPlan:
    source: Side
    target: Side
    rows: Stage[np.ndarray]
    """The pairs that are worth training on."""
    raw: bool = False
    """Whether the corpus is ordinary text."""
    tests: dict[str, Parallel] = field(default_factory=dict)
    """As they were written, source first."""
    held_out: Stage[dict[str, np.ndarray]] | None = None
    """By set, the numbers of the lines of `train` that it took."""
    checks: list[Stage[Any]] = field(default_factory=list)
    """Quick stages that fail on bad input."""
    spelling: dict[str, Stage[Rules]] = field(default_factory=dict)
    """By language."""

    @property
    def default_metric(self) -> str:
        return "chrf++" if self.raw else "bleu"

    @classmethod
    def of(cls, source: Side, target: Side, settings: SystemSettings, **rest: Any) -> "DataPlan":
        first, second = sorted((source, target), key=lambda side: side.language)
        label = f"cleaning {first.language}-{second.language}"
        rows = stage(label, clean_pairs, first.train, second.train, settings.cleaning)
        return cls(_with_shares(source), _with_shares(target), rows, **rest)


def plan_data(data: PairData, source: str, settings: SystemSettings) -> DataPlan:
    target = int(source == data.languages[0])
    reading, way = plan_reading(data, target, settings), slice(None, None, 2 * target - 1)
    sides = [_plan_side(data, reading, column, settings) for column in (0, 1)][way]
    spelling = {}
    if settings.spelling.learn or settings.spelling.rules:
        respelt = [_plan_spelling(*both, settings.spelling) for both in (sides, sides[::-1])]
        sides, spelling = [side for side, _ in respelt], {s.language: r for s, r in respelt}
    return DataPlan.of(
        sides[0],
        sides[1],
        settings,
        raw=data.is_raw,
        tests={name: texts[way] for name, texts in reading.tests.items()},
        held_out=reading.held_out,
        checks=reading.checks,
        spelling=spelling,
    )


def _plan_side(data: PairData, reading: Reading, column: int, settings: SystemSettings) -> Side:
    language, tokenized = data.languages[column], None if data.raw is None else not data.raw
    origins, dev = reading.origins[column], reading.dev[column]
    learning = reading.texts[column], origins, dev, language, tokenized
    both = stage(f"preparing train.{language}", _prepare_training, *learning)
    preparation = stage(f"preparation of {language}", pick, both, 0)
    segmenter, gold = settings.segmenters.get(language), settings.annotations.get(language)
    return Side(
        language,
        preparation,
        stage(f"training text {language}", pick, both, 1),
        stage(f"preparing dev.{language}", prepare_words, preparation, dev, tokenized),
        data.segmenters[column] or (segmenter.read(load_segmenter) if segmenter else None),
        gold.read(read_gold) if gold else None,
        origins,
    )


def _prepare_training(
    texts: list[Readable],
    origins: Origins | None,
    dev: Readable,
    language: str,
    tokenized: bool | None,
) -> tuple[Preparation, Corpus]:
    lines = [text.lines() for text in texts]
    preparation = learn_preparation(lines, language, dev=dev.lines(), tokenized=tokenized)
    prepared = [prepare_words(preparation, text, tokenized) for text in texts]
    return preparation, Corpus.concatenate(prepared)


def prepare_words(preparation: Preparation, text: Readable, tokenized: bool | None) -> Corpus:
    return prepare_text(preparation, text.lines(), tokenized)


def _plan_spelling(
    side: Side, other: Side, settings: SpellingSettings
) -> tuple[Side, Stage[Rules]]:
    language = side.language
    evidence = [
        stage(f"{part} pairs {language}-{other.language}", pair_up, *texts)
        for part, texts in (("all", (side.train, other.train)), ("dev", (side.dev, other.dev)))
    ]
    learning = side.text, side.origins, *evidence, settings, language
    both = stage(f"spelling of {language}", _respell, *learning)
    text = stage(f"respelt text {language}", pick, both, 0)
    return replace(side, text=text), stage(f"spelling rules {language}", pick, both, 1)


def _respell(
    text: Corpus,
    origins: Origins | None,
    pairs: Bitext,
    dev: Bitext,
    settings: SpellingSettings,
    language: str,
) -> tuple[Corpus, Rules]:
    texts = [part.compact() for part in origins.split(text)] if origins else [text]
    respelt = respell(texts, pairs, dev, settings, language)
    named = zip(origins.names if origins else [TRAIN], respelt.rules)
    rules = {name: list(map(str, found)) for name, found in named if found}
    return Corpus.concatenate(respelt.texts) if rules else text, rules


def _with_shares(side: Side) -> Side:
    if side.origins is None:
        return side
    fitting = side.text, side.origins, side.dev
    return replace(side, shares=stage(f"weighing origins {side.language}", origin_shares, *fitting))
