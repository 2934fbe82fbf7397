"""A language pair's data, and the stages that check, prepare and clean it."""

from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.parallel import clean_pairs
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.gold import Gold, read_gold
from smt_morph.morphs.segmenter import Segmenter, load_segmenter
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.system.preparation import Preparation, prepare_text
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pick
from smt_morph.system.text_lines import Given, Readable, Text, check_counts, count_lines

Parallel = tuple[Text, Text]


@dataclass(frozen=True)
class PairData:
    """It serves both directions. Texts are in the order of `languages`."""

    languages: tuple[str, str]
    train: Parallel
    dev: Parallel
    tests: dict[str, Parallel] = field(default_factory=dict)
    raw: bool | None = None
    segmenters: tuple[Segmenter | None, Segmenter | None] = (None, None)
    """Ready ones, before any that the settings name."""


@dataclass(frozen=True)
class Side:
    """One language of the training data, in prepared words or in a system's units."""

    language: str
    preparation: Given[Preparation]
    train: Given[Corpus]
    dev: Given[Corpus]
    segmenter: Given[Segmenter] | None = None
    """A ready segmenter, to use in place of training one."""
    gold: Given[Gold] | None = None
    """Gold segmentations for the segmenter to learn from."""


@dataclass(frozen=True)
class DataPlan:
    source: Side
    target: Side
    rows: Stage[np.ndarray]
    """The pairs that are worth training on."""
    tests: dict[str, Parallel] = field(default_factory=dict)
    checks: list[Stage[Any]] = field(default_factory=list)
    """Quick stages that fail on bad input."""

    @classmethod
    def of(cls, source: Side, target: Side, settings: SystemSettings, **rest: Any) -> "DataPlan":
        first, second = sorted((source, target), key=lambda side: side.language)
        label = f"cleaning {first.language}-{second.language}"
        rows = stage(label, clean_pairs, first.train, second.train, settings.cleaning)
        return cls(source, target, rows, **rest)


def plan_data(data: PairData, source: str, settings: SystemSettings) -> DataPlan:
    way = slice(None, None, 1 if source == data.languages[0] else -1)
    sides = [_plan_side(data, column, settings) for column in (0, 1)][way]
    parts = {**data.tests, "dev": data.dev, "train": data.train}
    checks = [_plan_count(part, data.languages, texts) for part, texts in parts.items()]
    tests = {name: texts[way] for name, texts in data.tests.items()}
    return DataPlan.of(sides[0], sides[1], settings, tests=tests, checks=checks)


def _plan_count(part: str, languages: tuple[str, str], texts: Parallel) -> Stage[None]:
    """Nothing is tokenised, so that a fault is found at once."""
    names = [
        str(text.path) if isinstance(text, InputFile) else f"{part}.{language}"
        for text, language in zip(texts, languages)
    ]
    counts = [
        stage(f"counting {part}.{language}", count_lines, text, Unkeyed(name))
        for text, language, name in zip(texts, languages, names)
    ]
    return stage(f"checking {part}.{'-'.join(languages)}", check_counts, Unkeyed(names), counts)


def _plan_side(data: PairData, column: int, settings: SystemSettings) -> Side:
    language, tokenized = data.languages[column], None if data.raw is None else not data.raw
    reading = data.train[column], settings.train_size, language, tokenized
    both = stage(f"reading train.{language}", _prepare_training, *reading)
    preparation = stage(f"preparation of {language}", pick, both, 0)
    segmenter, gold = settings.segmenters.get(language), settings.annotations.get(language)
    return Side(
        language,
        preparation,
        stage(f"training text {language}", pick, both, 1),
        stage(f"reading dev.{language}", prepare_words, preparation, data.dev[column], tokenized),
        data.segmenters[column] or (segmenter.read(load_segmenter) if segmenter else None),
        gold.read(read_gold) if gold else None,
    )


def _prepare_training(
    text: Readable, size: int | None, language: str, tokenized: bool | None
) -> tuple[Preparation, Corpus]:
    return prepare_text(islice(text.lines(), size), language, tokenized)


def prepare_words(preparation: Preparation, text: Readable, tokenized: bool | None) -> Corpus:
    return preparation.prepare_text(text.lines(), tokenized)
