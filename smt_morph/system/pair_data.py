"""A language pair's data as it was written, and the stages that read, check and divide it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.labels import same_language
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.system.origins import TRAIN, Origins
from smt_morph.system.pair_lines import (
    PairLines,
    column_of,
    held_out_lines,
    numbers_of,
    pairs_of,
    plan_extra,
    split_off,
)
from smt_morph.system.settings import SystemSettings
from smt_morph.system.source_settings import Extra, Monolingual
from smt_morph.system.sources import gather_sources
from smt_morph.system.steps import pick
from smt_morph.system.text_lines import (
    Given,
    Readable,
    Text,
    as_text,
    check_counts,
    count_lines,
    first_lines,
)
from smt_morph.text.languages import UNNAMED_LANGUAGE, language_of
from smt_morph.text.rawness import looks_raw

FIRST_LINES = 5000
"""So many show whether a corpus is raw. They are read while planning."""

Parallel = tuple[Text, Text]
PairText = Parallel | InputFile | PairLines
"""Two texts, or one file of pairs."""


class MonolingualText(NamedTuple):
    name: str
    column: int
    text: Readable


@dataclass(frozen=True)
class PairData:
    """It serves both directions. Texts are in the order of `languages`."""

    languages: tuple[str, str]
    train: PairText
    dev: PairText | None = None
    """By default it is held out of `train`."""
    tests: dict[str, PairText] = field(default_factory=dict)
    """They are checked against the training text, and no system depends on them."""
    hold_out_test: bool = False
    extra: tuple[Extra | PairLines, ...] = ()
    monolingual: tuple[Monolingual | MonolingualText, ...] = ()
    raw: bool | None = None
    """By default each text shows whether it is tokenised."""
    segmenters: tuple[Segmenter | None, Segmenter | None] = (None, None)
    """Ready ones, before any that the settings name."""

    @cached_property
    def is_raw(self) -> bool:
        """Whether either side of the training or development text is ordinary text."""
        if self.raw is not None:
            return self.raw
        sides: list[Iterable[str]] = []
        for part in filter(None, (self.train, self.dev)):
            if isinstance(part, tuple):
                sides += [text.lines() for text in part if not isinstance(text, Stage)]
            else:
                pairs = pairs_of(part, self.languages)
                sides += [pairs.source, pairs.target]
        return any(looks_raw(list(islice(lines, FIRST_LINES))) for lines in sides)


class Reading(NamedTuple):
    """Each pair of things is in the order of the data's languages."""

    texts: list[Given[list[Text]]]
    """Each language's training text, by origin."""
    origins: list[Stage[Origins] | None]
    dev: Parallel
    tests: dict[str, Parallel]
    held_out: Stage[dict[str, np.ndarray]] | None
    checks: list[Stage[Any]]
    line_numbers: Stage[np.ndarray] | None


def plan_reading(data: PairData, target: int, settings: SystemSettings) -> Reading:
    """`target` is the column that gets any monolingual text of no stated language."""
    languages, pair = data.languages, "-".join(data.languages)
    given = {**data.tests, **({"dev": data.dev} if data.dev else {})}
    columns, checks = {}, list[Stage[Any]]()
    for part, text in (given | {TRAIN: data.train}).items():
        if isinstance(text, tuple):
            columns[part] = text
            checks.append(_plan_count(part, languages, text))
        else:
            checks.append(stage(f"reading {part} {pair}", split_off, text, languages, [], []))
            columns[part] = _columns(checks[-1], TRAIN, part, languages)

    train: Any = data.train
    unseen: list[Any] = [columns["dev"]] if data.dev else []
    held_out = numbers = None
    if parts := ["dev"] * (not data.dev) + ["test"] * data.hold_out_test:
        sets = stage(f"holding out {pair}", split_off, train, languages, parts, unseen.copy())
        held_out = stage(f"held-out lines {pair}", held_out_lines, sets)
        checks.append(held_out)
        train = stage(f"the rest of train {pair}", pick, sets, TRAIN)
        numbers = stage(f"lines of train {pair}", numbers_of, train)
        columns |= {part: _columns(sets, part, part, languages) for part in (TRAIN, *parts)}
        unseen += [columns[part] for part in parts]

    extra, monolingual = _further_text(data, target, settings)
    origins: list[Stage[Origins] | None] = [None, None]
    texts: list[Any] = [[text] for text in columns[TRAIN]]
    size, alone = settings.train_size, settings.origins in (None, [TRAIN])
    if extra or monolingual or not (alone and isinstance(data.train, tuple)):
        gathering = train, size, extra, monolingual, unseen, settings.origins, languages
        checks.append(stage(f"gathering text {pair}", gather_sources, *gathering))
        texts = [stage(f"text of {languages[n]}", pick, checks[-1], n, 0) for n in (0, 1)]
        origins = [stage(f"origins of {languages[n]}", pick, checks[-1], n, 1) for n in (0, 1)]
        numbers = stage(f"lines of the pairs {pair}", pick, checks[-1], 2)
    elif size:
        for own, language in zip(texts, languages):
            label, name = f"first {size} lines of train.{language}", f"train.{language}"
            own[0] = stage(label, first_lines, own[0], size, name)
            checks.append(own[0])
    del columns[TRAIN]
    return Reading(texts, origins, columns.pop("dev"), columns, held_out, checks, numbers)


def _columns(sets: Stage[Any], key: str, part: str, languages: tuple[str, str]) -> Parallel:
    first, second = (stage(f"{part}.{languages[n]}", column_of, sets, key, n) for n in (0, 1))
    return first, second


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


def _further_text(
    data: PairData, target: int, settings: SystemSettings
) -> tuple[list[Given[PairLines]], list[tuple[str, int, Readable]]]:
    """That of the data and of the settings, without what is meant for other languages."""
    if settings.origins == [TRAIN]:
        return [], []
    extra = [
        item if isinstance(item, PairLines) else plan_extra(item, data.languages)
        for item in (*data.extra, *settings.extra)
        if isinstance(item, PairLines) or item.named_languages <= set(data.languages)
    ]
    monolingual = []
    for item in *data.monolingual, *settings.monolingual:
        if isinstance(item, MonolingualText):
            monolingual.append((item.name, item.column, item.text))
        elif (column := column_for(item.path, item.language, data.languages, target)) is not None:
            monolingual.append((Path(item.path).name, column, as_text(item.path, item.encoding)))
    return extra, monolingual


def column_for(
    path: str, language: str | None, languages: tuple[str, str], target: int
) -> int | None:
    """The column whose language a file is in, as it is stated or as the file's name gives it."""
    named = language or language_of(path)
    for column in target, 1 - target:
        if named in (languages[column], UNNAMED_LANGUAGE) or same_language(
            named, languages[column]
        ):
            return column
    return None if language or UNNAMED_LANGUAGE not in languages else target
