"""Training any supervised segmenter, as stages: in memory here, or stored by an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from smt_morph.canonical.enrichment import Enrichment, search_corpus_weight
from smt_morph.canonical.lexicon import AnalysisLexicon
from smt_morph.canonical.models import CanonicalModel
from smt_morph.canonical.rows import Dataset, read_examples
from smt_morph.canonical.seq2seq import Seq2SeqModel, learn_seq2seq
from smt_morph.canonical.settings import (
    CanonicalSettings,
    Seq2SeqSettings,
    TaggerSettings,
    Task,
    require_torch,
)
from smt_morph.canonical.tagger import TaggerModel, learn_tagger
from smt_morph.canonical.word_lists import word_list
from smt_morph.corpus.lines import Lines, is_path
from smt_morph.corpus.text import Vocabulary
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, evaluate, stage
from smt_morph.support.progress import log

HELD_OUT_SHARE, MOST_HELD_OUT = 0.1, 2000
FINE_TUNING_RATE = 0.5


@dataclass(frozen=True)
class Materials:
    """All that a system may learn from. Its settings say which parts it does."""

    train: Sequence[Dataset]
    dev: Sequence[Dataset]
    unlabelled: Mapping[str, Vocabulary | Stage[Vocabulary]] = field(default_factory=dict)
    checkpoints: Any = None
    """A folder, or a stage argument that gives one."""


def train_canonical(
    train: Sequence[Dataset | Lines] | Dataset | Lines,
    dev: Dataset | Lines | None = None,
    settings: CanonicalSettings | Mapping[str, Any] | None = None,
    seed: int = 0,
    unlabelled: Mapping[str, Vocabulary] | None = None,
    checkpoints: str | Path | None = None,
    jobs: int | None = None,
) -> CanonicalModel:
    """A model for the task and language of `dev`, by default a tenth of the first training set.

    With `checkpoints`, training saves its state there, and resumes from what it finds there.
    """
    require_torch()
    if not isinstance(settings, Seq2SeqSettings):
        settings = TaggerSettings.of(settings)
    train = whole = _datasets(train)
    if held_out := dev is None:
        first, dev = _hold_out(train[0], seed)
        train = [first, *train[1:]]
    (dev,) = _datasets([dev])
    if not (isinstance(settings, Seq2SeqSettings) and settings.multilingual):
        train = [replace(data, language=dev.language) for data in train]
    elif dev.language not in {data.language for data in train}:
        raise InputError(
            f"no training file is in the development file's language, '{dev.language}'; "
            "name the files like ces.word.train.tsv and ces.word.dev.tsv"
        )
    if isinstance(settings, Seq2SeqSettings) and not settings.multitask:
        if len({data.task for data in train}) > 1:
            log.warning(
                "this system's network learns from %ss only; A to D learn both tasks", dev.task
            )
    materials = Materials(
        train, [dev], unlabelled or {}, Path(checkpoints) if checkpoints else None
    )
    model = evaluate(plan_model(materials, dev, settings, seed), jobs)
    if held_out and isinstance(model, TaggerModel):
        return replace(model, lexicon=AnalysisLexicon.of(whole, dev.task))
    return model


def _datasets(given: Any) -> list[Dataset]:
    """From one or several data sets, paths or lists of rows. Only a row holds a tab."""
    given = [given] if isinstance(given, Dataset) or is_path(given) else list(given)
    if not given or any(isinstance(item, str) and "\t" in item for item in given):
        given = [given]
    return [data if isinstance(data, Dataset) else read_examples(data) for data in given]


def _hold_out(data: Dataset, seed: int) -> tuple[Dataset, Dataset]:
    """Rows with the same input stay together, so that the held-out ones are new."""
    inputs = data.cells.tokens[::3]
    distinct = np.random.default_rng(seed).permutation(np.unique(inputs))
    if len(distinct) < 2:
        raise InputError("one row is too few to learn from")
    held = np.isin(
        inputs, distinct[: int(np.clip(HELD_OUT_SHARE * len(distinct), 1, MOST_HELD_OUT))]
    )
    log.info("holding out %d of %d rows as the development set", held.sum(), len(data))
    return data.select(np.flatnonzero(~held)), data.select(np.flatnonzero(held))


def plan_model(
    materials: Materials, dev: Dataset, settings: CanonicalSettings, seed: int
) -> Stage[CanonicalModel]:
    """The model for the language and task of `dev`, which is one of the materials."""
    name = f"{dev.language} {dev.task}s".strip()
    own = _in_language(materials.train, dev.language)
    if isinstance(settings, TaggerSettings):
        arguments = own, dev, settings, seed, materials.checkpoints
        return stage(f"tagger for {name}", learn_tagger, *arguments)

    def usable(sets: Sequence[Dataset]) -> list[Dataset]:
        same_task = [data for data in sets if data.task == dev.task]
        return list(sets) if settings.multitask else same_task or list(sets)

    network = partial(_plan_network, materials, seed)
    if settings.multilingual:
        joint = network("all languages", usable(materials.train), usable(materials.dev), settings)
        rate = settings.learning_rate * FINE_TUNING_RATE
        changes = {"max_updates": settings.fine_tuning_updates, "learning_rate": rate}
        return network(name, usable(own), [dev], settings.model_copy(update=changes), joint)
    if len({data.task for data in usable(own)}) == 1:
        # With one task's data, systems C and D are E and F, and share their stages.
        return network(name, usable(own), [dev], settings.model_copy(update={"multitask": False}))
    devs = _in_language(materials.dev, dev.language)
    both = network(f"{dev.language} words and sentences", own, devs, settings)
    return stage(f"model for {name}", select_task, both, dev.task)


def _plan_network(
    materials: Materials,
    seed: int,
    name: str,
    train: list[Dataset],
    dev: list[Dataset],
    settings: Seq2SeqSettings,
    start: Stage[Seq2SeqModel] | None = None,
) -> Stage[Seq2SeqModel]:
    languages = dict.fromkeys(data.language for data in train if settings.morfessor)
    features = {each: plan_enrichment(materials, each, settings, seed) for each in languages}
    label = f"{settings.architecture}{' with Morfessor' * settings.morfessor} for {name}"
    return stage(
        label, learn_seq2seq, train, dev, features, start, settings, seed, materials.checkpoints
    )


def plan_enrichment(
    materials: Materials, language: str, settings: Seq2SeqSettings, seed: int
) -> Stage[Enrichment]:
    train = _in_language(materials.train, language)
    gold = min(_in_language(materials.dev, language) or train, key=lambda data: data.task != "word")
    unlabelled = materials.unlabelled.get(language, Vocabulary.of([]))
    words = stage(f"word list {language}", word_list, train, unlabelled)
    weights = settings.corpus_weights
    return stage(f"Morfessor {language}", search_corpus_weight, words, gold, weights, seed)


def _in_language(sets: Sequence[Dataset], language: str) -> list[Dataset]:
    return [data for data in sets if data.language == language]


def select_task(model: Seq2SeqModel, task: Task) -> Seq2SeqModel:
    return replace(model, task=task)
