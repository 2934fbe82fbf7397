"""Experiments in supervised segmentation: each system on each set that a folder holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import Field

from smt_morph.canonical.checkpoints import clear_checkpoints
from smt_morph.canonical.enrichment import Enrichment
from smt_morph.canonical.models import CanonicalModel, require_torch
from smt_morph.canonical.recipe import (
    Materials,
    learn_seq2seq,
    learn_tagger,
    plan_enrichment,
    plan_model,
)
from smt_morph.canonical.rows import Dataset, output_rows
from smt_morph.canonical.scoring import compare_f1, row_statistics, scores, scores_by_category
from smt_morph.canonical.settings import CanonicalSettings, Seq2SeqSettings, Size, system_settings
from smt_morph.corpus.text import Vocabulary
from smt_morph.experiment.canonical_corpus import SharedTask, read_shared_task
from smt_morph.experiment.canonical_results import (
    CanonicalResults,
    SegmentationDifference,
    SegmentationFailure,
    SegmentationResult,
)
from smt_morph.experiment.folder import write_if_changed
from smt_morph.experiment.plan import Request
from smt_morph.experiment.results import RESULTS, Run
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


# PyTorch's results depend on its number of threads.
unshared(learn_tagger), unshared(learn_seq2seq)


class Trial(NamedTuple):
    """One system on one set."""

    test: Dataset
    training_files: list[str]
    model: Stage[CanonicalModel]
    enrichment: Stage[Enrichment] | None
    guesses: dict[int, Stage[Guesses]]


def plan_experiment(values: dict[str, Any], path: Path, request: Request) -> "CanonicalPlan":
    require_torch()
    experiment = CanonicalExperiment.parse(values, path)
    if request.directions or request.engine or request.gold:
        raise InputError(f"{path}: --directions, --engine and --gold are for translation only")
    for name in (*request.systems, *(name for pair in experiment.comparisons for name in pair)):
        if name not in experiment.systems:
            hint = suggestion(name, experiment.systems)
            raise InputError(f"{path}: no system is named '{name}'; {hint}")
    folder = request.corpus or (experiment.corpus and path.parent / experiment.corpus)
    if not folder:
        raise InputError(f"{path.stem} needs --corpus, a folder of files like ces.word.train.tsv")
    chosen, systems = {}, {}
    for name, table in experiment.systems.items():
        changes = dict(table)
        system, size = str(changes.pop("system", name)), changes.pop("size", experiment.size)
        chosen[name] = system_settings(system, size, changes, f"{path}: systems.{name}")
        systems[name] = {"system": system, "size": size, **chosen[name].model_dump()}
    corpus = read_shared_task(folder, request.encoding)
    seeds = experiment.seeds if request.seed is None else [request.seed]
    trials: dict[tuple[str, str, str], Trial] = {
        (name, trial.test.language, trial.test.task): trial
        for name in request.systems or chosen
        for trial in _trials(name, chosen[name], corpus, seeds, request.out / CHECKPOINTS)
    }
    record = CanonicalResults(
        experiment=path.stem,
        description=experiment.description,
        corpus=corpus.record,
        systems=systems,
    )
    return CanonicalPlan(request, record, trials, experiment.comparisons)


def _trials(
    name: str, settings: CanonicalSettings, corpus: SharedTask, seeds: list[int], checkpoints: Path
) -> Iterator[Trial]:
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
        yield Trial(test, files, models[seeds[0]], enrichment, guesses)


@dataclass
class CanonicalPlan:
    request: Request
    record: CanonicalResults
    trials: dict[tuple[str, str, str], Trial]
    comparisons: list[tuple[str, str]]

    def __post_init__(self) -> None:
        self.checks: list[Stage[Any]] = []
        self.goals: dict[str, list[Stage[Any]]] = {
            f"{system} {language}.{task}": [*trial.guesses.values()]
            for (system, language, task), trial in self.trials.items()
        }

    def publish(self, outcome: Outcome) -> CanonicalResults:
        record = self._kept()
        for place, trial in self.trials.items():
            where = dict(zip(("system", "language", "task"), place))
            if fault := outcome.failure(*trial.guesses.values()):
                record.failures.append(SegmentationFailure(**where, **fault._asdict()))
            elif outcome.finished(*trial.guesses.values()):
                record.results.append(self._publish_trial(where, trial, outcome))
        record.differences = list(self._differences(record))
        if all(outcome.finished(*stages) for stages in self.goals.values()):
            clear_checkpoints(self.request.out / CHECKPOINTS)
        return record

    def _kept(self) -> CanonicalResults:
        """The record so far: a run of some systems keeps the others' results on the same data."""
        record, run = self.record.model_copy(deep=True), Run(self.request.out)
        if self.request.narrowed and (run.folder / RESULTS).exists() and run.kind == record.kind:
            earlier = run.read(CanonicalResults)
            kept = {
                name
                for name, settings in earlier.systems.items()
                if name not in self.request.systems and record.systems.get(name) == settings
            }
            if earlier.corpus.hashes == record.corpus.hashes:
                record.results = [row for row in earlier.results if row.system in kept]
                record.failures = [row for row in earlier.failures if row.system in kept]
        return record

    def _publish_trial(
        self, where: dict[str, Any], trial: Trial, outcome: Outcome
    ) -> SegmentationResult:
        out, system, name = (
            self.request.out,
            where["system"],
            f"{where['language']}.{where['task']}",
        )
        outcome.export(trial.model, out / "systems" / system / name)
        for seed, guesses in trial.guesses.items():
            outcome.export(
                guesses, self._guesses_path(system, where["language"], where["task"], seed)
            )
        guessed = [outcome.value(guesses) for guesses in trial.guesses.values()]
        text = "".join(f"{row}\n" for row in guessed[0].rows.words)
        write_if_changed(out / "segmentations" / system / f"{name}.tsv", text)
        overall = [scores(each.statistics) for each in guessed]
        parts = [scores_by_category(each.statistics, trial.test.categories) for each in guessed]
        precision, recall, f1, distance, _ = np.mean(overall, axis=0).tolist()
        features = outcome.value(trial.enrichment) if trial.enrichment else None
        return SegmentationResult(
            **where,
            precision=precision,
            recall=recall,
            f1=f1,
            distance=distance,
            f1_by_seed={seed: each.f1 for seed, each in zip(trial.guesses, overall)},
            f1_by_category={
                key: float(np.mean([each[key].f1 for each in parts])) for key in parts[0]
            },
            test_rows=len(trial.test),
            training_files=trial.training_files,
            corpus_weight=features.corpus_weight if features else None,
            emma2_f=features.emma2_f if features else None,
            morfessor_words=features.words if features else None,
        )

    def _guesses_path(self, system: str, language: str, task: str, seed: int) -> Path:
        return self.request.out / "statistics" / system / f"{language}.{task}.seed-{seed}"

    def _differences(self, record: CanonicalResults) -> Iterator[SegmentationDifference]:
        """From the published statistics, so that systems of earlier runs take part."""
        rows = {row.place: row for row in record.results}
        for system, baseline in self.comparisons:
            for name, language, task in rows:
                if name == system and (baseline, language, task) in rows:
                    pair = rows[baseline, language, task], rows[system, language, task]
                    old, new = (
                        [
                            load(self._guesses_path(*row.place, seed)).statistics
                            for seed in row.f1_by_seed
                        ]
                        for row in pair
                    )
                    test = compare_f1(old, new)
                    yield SegmentationDifference(
                        system=system,
                        baseline=baseline,
                        language=language,
                        task=task,
                        f1=test.difference,
                        f1_interval=(test.low, test.high),
                        bootstrap_p=test.p("bootstrap"),
                    )
