"""Experiments in supervised segmentation: each system on each set that a folder holds."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from smt_morph.canonical.checkpoints import clear_checkpoints
from smt_morph.canonical.enrichment import Enrichment
from smt_morph.canonical.models import CanonicalModel
from smt_morph.canonical.recipe import (
    Materials,
    plan_enrichment,
    plan_model,
)
from smt_morph.canonical.rows import Dataset, output_rows
from smt_morph.canonical.scoring import compare_f1, row_statistics, scores, scores_by_category
from smt_morph.canonical.settings import (
    CanonicalSettings,
    Seq2SeqSettings,
    Size,
    require_torch,
    system_settings,
)
from smt_morph.corpus.text import Vocabulary
from smt_morph.experiment.canonical_corpus import SharedTask, read_shared_task
from smt_morph.experiment.canonical_results import (
    CanonicalResults,
    SegmentationDifference,
    SegmentationResult,
)
from smt_morph.experiment.plan import Definition, Goal, Published, Request, ResultFile, Slot
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.graph import Stage, Unkeyed, stage, unshared
from smt_morph.support.settings import Settings
from smt_morph.support.storage import load, stored
from smt_morph.workflow.outcome import Outcome

CHECKPOINTS = "checkpoints"
SystemName = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]


class CanonicalExperiment(Settings):
    description: str = ""
    corpus: str | None = None
    published: Published = ""
    size: Size = "small"
    seeds: list[Annotated[int, Field(ge=0)]] = Field(default=[1], min_length=1)
    systems: dict[SystemName, dict[str, Any]] = Field(min_length=1)
    """Each one's `system` (by default its own name), its `size`, and changes to its settings."""
    comparisons: list[tuple[str, str]] = []
    """Pairs of a system and its baseline."""


@stored("canonical-guesses")
class Guesses(NamedTuple):
    rows: Vocabulary
    statistics: np.ndarray


@unshared
def guess_test_set(model: CanonicalModel, test: Dataset, jobs: int | None = None) -> Guesses:
    analyses = model.analyse(test.inputs, jobs)
    rows = Vocabulary.of(output_rows(test.inputs, analyses))
    return Guesses(rows, row_statistics(test.analyses, analyses))


def rows_of(guesses: Guesses) -> list[str]:
    return list(guesses.rows.words)


class SegmentationTrial(NamedTuple):
    """One system on one set."""

    test: Dataset
    training_files: list[str]
    model: Stage[CanonicalModel]
    enrichment: Stage[Enrichment] | None
    guesses: dict[int, Stage[Guesses]]


class CanonicalPlan:
    def __init__(self, values: dict[str, Any], origin: Definition, request: Request) -> None:
        require_torch()
        label, self.out = origin.label, Path(request.out)
        experiment = CanonicalExperiment.parse(values, label)
        self.comparisons = experiment.comparisons
        if request.directions or request.engine or request.gold or request.outside:
            raise InputError(
                f"{label}: --directions, --engine, --gold and --outside are for translation only"
            )
        for name in (*request.systems, *(name for pair in self.comparisons for name in pair)):
            if name not in experiment.systems:
                hint = suggestion(name, experiment.systems)
                raise InputError(f"{label}: no system is named '{name}'; {hint}")
        folder = request.corpus or (experiment.corpus and origin.home / experiment.corpus)
        if not folder:
            raise InputError(
                f"{origin.name} needs --corpus, a folder of files like ces.word.train.tsv"
            )
        chosen = {}
        for name, table in experiment.systems.items():
            changes = dict(table)
            system, size = str(changes.pop("system", name)), changes.pop("size", experiment.size)
            settings = system_settings(system, size, changes, f"{label}: systems.{name}")
            chosen[name] = (
                settings,
                {"system": system, "size": size, **settings.model_dump(mode="json")},
            )
        corpus = read_shared_task(Path(folder), request.encoding)
        seeds = experiment.seeds if request.seed is None else [request.seed]
        self.checks: list[Stage[Any]] = []
        self.slots: list[Slot] = []
        self.goals: dict[Slot, Goal] = {}
        for name, (settings, described) in chosen.items():
            for trial in _trials(name, settings, corpus, seeds, self.out / CHECKPOINTS):
                self.slots.append(slot := Slot(name, (trial.test.language, trial.test.task), "."))
                if name in (request.systems or chosen):
                    self.goals[slot] = self._goal(slot, trial, described, corpus.record.hashes)
        if not self.goals:
            raise InputError(f"{folder}: has no test set for these systems")
        self.heading = CanonicalResults(
            experiment=origin.name,
            description=experiment.description,
            published=experiment.published,
            corpus=corpus.record,
        )

    def begin(self, outcome: Outcome) -> None:
        """The shared task's files were checked as they were read."""

    def gather(self, record: CanonicalResults, files: Sequence[ResultFile]) -> CanonicalResults:
        rows = {file.slot: SegmentationResult.model_validate(file.figures) for file in files}
        hashes = {file.slot: file.corpus.hashes for file in files}
        record.results = list(rows.values())
        for (system, baseline), slot in product(self.comparisons, rows):
            other = slot._replace(system=baseline)
            if slot.system == system and hashes.get(other) == hashes[slot]:
                old, new = (
                    [
                        load(self._guesses_path(each, seed)).statistics
                        for seed in rows[each].f1_by_seed
                    ]
                    for each in (other, slot)
                )
                test = {"baseline": baseline, "difference": compare_f1(old, new)}
                record.differences.append(
                    SegmentationDifference.model_validate(dict(rows[slot]) | test)
                )
        if record.complete and not (record.failures or record.missing):
            clear_checkpoints(self.out / CHECKPOINTS)
        return record

    def adopt(self) -> list[ResultFile]:
        run, files = CanonicalResults.read(self.out), []
        for row in run.results:
            slot = Slot(row.system, (row.language, row.task), ".")
            guesses = (self._guesses_path(slot, seed) for seed in row.f1_by_seed)
            names = [p.relative_to(self.out).as_posix() for p in (*self._paths(slot), *guesses)]
            files.append(ResultFile.of(run, slot, run.corpus.hashes, row, names))
        return files

    def _goal(
        self, slot: Slot, trial: SegmentationTrial, settings: dict[str, Any], hashes: dict[str, str]
    ) -> Goal:
        model, text = self._paths(slot)
        guesses = {self._guesses_path(slot, seed): each for seed, each in trial.guesses.items()}
        rows = stage(f"rows of {slot}", rows_of, next(iter(guesses.values())))
        measures: list[Stage[Any]] = [trial.enrichment] if trial.enrichment else []
        figures = partial(_figures, slot, trial)
        return Goal(
            settings, hashes, figures, measures, {model: trial.model, **guesses}, {text: rows}
        )

    def _paths(self, slot: Slot) -> tuple[Path, Path]:
        model = self.out / "systems" / slot.system / slot.place
        return model, self.out / "segmentations" / slot.system / f"{slot.place}.tsv"

    def _guesses_path(self, slot: Slot, seed: int) -> Path:
        return self.out / "statistics" / slot.system / f"{slot.place}.seed-{seed}"


def _trials(
    name: str, settings: CanonicalSettings, corpus: SharedTask, seeds: list[int], checkpoints: Path
) -> Iterator[SegmentationTrial]:
    """As in the shared task, the tagger's word models learn from words alone. As in the paper,
    multilingual systems are for the languages that have sentences, if any has."""
    seq2seq = settings if isinstance(settings, Seq2SeqSettings) else None
    joint = {data.language for data in corpus.train if data.task == "sentence"}
    multilingual = bool(seq2seq and seq2seq.multilingual)
    sets = [s for s in corpus.sets if not (multilingual and joint) or s.dev.language in joint]
    for _, dev, test in sets:
        if test is None:
            continue
        used = [s for s in sets if multilingual or s.dev.language == dev.language]
        if not seq2seq and dev.task == "word":
            used = [s for s in used if s.dev.task == "word"]
        materials = Materials(
            [s.train for s in used],
            [s.dev for s in used],
            corpus.unlabelled,
            Unkeyed(checkpoints.absolute()),
        )
        models = {seed: plan_model(materials, dev, settings, seed) for seed in seeds}
        label = f"segment {dev.language} {dev.task}s with {name}"
        guesses = {
            seed: stage(label, guess_test_set, model, test) for seed, model in models.items()
        }
        enrichment = None
        if seq2seq and seq2seq.morfessor:
            enrichment = plan_enrichment(materials, dev.language, seq2seq, seeds[0])
        if seq2seq and not seq2seq.multitask:
            used = [s for s in used if s.dev.task == dev.task]
        files = [f"{s.dev.language}.{s.dev.task}" for s in used]
        yield SegmentationTrial(test, files, models[seeds[0]], enrichment, guesses)


def _figures(slot: Slot, trial: SegmentationTrial, outcome: Outcome) -> SegmentationResult:
    guessed = [outcome.value(guesses) for guesses in trial.guesses.values()]
    overall = [scores(each.statistics) for each in guessed]
    parts = [scores_by_category(each.statistics, trial.test.categories) for each in guessed]
    precision, recall, f1, distance, _ = np.mean(overall, axis=0).tolist()
    features = outcome.value(trial.enrichment) if trial.enrichment else None
    return SegmentationResult(
        system=slot.system,
        language=trial.test.language,
        task=trial.test.task,
        precision=precision,
        recall=recall,
        f1=f1,
        distance=distance,
        f1_by_seed={seed: each.f1 for seed, each in zip(trial.guesses, overall)},
        f1_by_category={key: float(np.mean([each[key].f1 for each in parts])) for key in parts[0]},
        test_rows=len(trial.test),
        training_files=trial.training_files,
        corpus_weight=features.corpus_weight if features else None,
        emma2_f=features.emma2_f if features else None,
        morfessor_words=features.words if features else None,
    )
