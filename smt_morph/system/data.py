"""From a pair's text as it was written to the words that an engine trains on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from smt_morph.check.findings import DataCheck
from smt_morph.check.screening import Screening, foreign_rows, kept_rows, screen_pairs
from smt_morph.check.summary import check_data
from smt_morph.corpus.parallel import Bitext, CleaningSettings
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.gold import read_gold
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.support.graph import Stage, stage
from smt_morph.system.origins import MACHINE_MADE, TRAIN, Origins, origin_shares
from smt_morph.system.pair_data import PairData, Parallel, Reading, plan_reading
from smt_morph.system.settings import SystemSettings
from smt_morph.system.side import Side
from smt_morph.system.steps import pair_up, pick
from smt_morph.system.text_lines import Readable
from smt_morph.text.learning import learn_preparation
from smt_morph.text.preparation import Preparation, prepare_text
from smt_morph.text.settings import TextSettings
from smt_morph.text.spelling import SpellingSettings, respell

__all__ = ["DataPlan", "PairData", "Side", "plan_data", "prepare_words"]

STRAY_SHARE = 0.01

Rules = dict[str, list[str]]
"""Spelling rules by origin."""


@dataclass(frozen=True)
class DataPlan:
    source: Side
    target: Side
    screening: Stage[Screening]
    """Of the sides in the order of their languages' names, so that both directions share it."""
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
    line_numbers: Stage[np.ndarray] | None = None
    """Where each pair stands in its file, unless they are all of one file in its order."""

    @classmethod
    def of(cls, source: Side, target: Side, settings: SystemSettings, **rest: Any) -> "DataPlan":
        first, second = _by_name(source, target)
        pair = f"{first.language}-{second.language}"
        screening = first.train, second.train, first.origins, settings.cleaning
        screened = stage(f"screening {pair}", _screen, *screening)

        def weighed(side: Side) -> Side:
            if settings.cleaning.drop_hopeless:
                label = f"lines that are not {side.language}"
                side = replace(side, foreign=stage(label, _foreign, screened, int(side is second)))
            if side.origins is None:
                return side
            label, fitting = (
                f"weighing origins {side.language}",
                (side.text, side.origins, side.dev),
            )
            return replace(side, shares=stage(label, origin_shares, *fitting))

        rows = stage(f"cleaning {pair}", kept_rows, screened)
        return cls(weighed(source), weighed(target), screened, rows, **rest)

    @property
    def default_metric(self) -> str:
        return "chrf++" if self.raw else "bleu"

    @cached_property
    def check(self) -> Stage[DataCheck]:
        """What there is to say of the data. It fails if a held-out set's sides are swapped."""
        first, second = _by_name(self.source, self.target)
        sets: dict[str, Any] = {"dev": [first.dev, second.dev]}
        for name, texts in self.tests.items():
            words = [
                stage(f"reading {name}.{side.language}", prepare_words, side.preparation, t, None)
                for side, t in zip((self.source, self.target), texts)
            ]
            sets[name] = words if first is self.source else words[::-1]
        languages = first.language, second.language
        checking = [first.train, second.train], self.screening, sets, languages, first.origins
        return stage(
            f"checking the data {'-'.join(languages)}", _check, *checking, self.line_numbers
        )


def plan_data(data: PairData, source: str, settings: SystemSettings) -> DataPlan:
    target = int(source == data.languages[0])
    reading, way = plan_reading(data, target, settings), slice(None, None, 2 * target - 1)
    sides = [_plan_side(data, reading, column, settings) for column in (0, 1)][way]
    spelling = {}
    if settings.spelling.learn or settings.spelling.rules:
        respelt = [_plan_spelling(a, b, settings.spelling) for a, b in (sides, sides[::-1])]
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
        line_numbers=reading.line_numbers,
    )


def _by_name(source: Side, target: Side) -> tuple[Side, Side]:
    return (target, source) if source.language > target.language else (source, target)


def _screen(
    first: Corpus,
    second: Corpus,
    origins: Origins | None,
    settings: CleaningSettings,
    jobs: int | None = None,
) -> Screening:
    return screen_pairs(first, second, settings, origins.paired.of_line if origins else None, jobs)


def _foreign(screening: Screening, column: int) -> np.ndarray:
    """A stray line does a language model no harm, and leaving it lets several pairs share one."""
    rows = foreign_rows(screening, column)
    return rows if len(rows) > STRAY_SHARE * len(screening.faults) else rows[:0]


def _check(
    train: list[Corpus],
    screening: Screening,
    sets: dict[str, list[Corpus]],
    languages: tuple[str, str],
    origins: Origins | None,
    line_numbers: np.ndarray | None,
    jobs: int | None = None,
) -> DataCheck:
    held_out = {name: Bitext(*sides) for name, sides in sets.items()}
    of_pair, names = (origins.paired.of_line, origins.paired.names) if origins else (None, [])
    return check_data(
        Bitext(*train), screening, held_out, languages, of_pair, names, line_numbers, jobs
    )


def _plan_side(data: PairData, reading: Reading, column: int, settings: SystemSettings) -> Side:
    language, tokenized = data.languages[column], None if data.raw is None else not data.raw
    origins, dev = reading.origins[column], reading.dev[column]
    learning = reading.texts[column], origins, dev, language, settings.text, tokenized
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
    settings: TextSettings,
    tokenized: bool | None,
) -> tuple[Preparation, Corpus]:
    kinds = origins.kinds if origins else [TRAIN]
    genuine = [text.lines() for text, kind in zip(texts, kinds) if kind != MACHINE_MADE]
    preparation = learn_preparation(genuine, language, settings, dev.lines(), tokenized)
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
