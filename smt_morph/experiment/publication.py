"""Filling a translation run's folder from its finished stages, beside what it already holds."""

import shutil
from contextlib import suppress
from statistics import mean
from typing import Any, TypeVar

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate import significance
from smt_morph.evaluate.metrics import corpus_scores
from smt_morph.experiment.corpora import PARTS
from smt_morph.experiment.folder import write_if_changed
from smt_morph.experiment.results import (
    BoundaryScore,
    Difference,
    Failure,
    Result,
    Results,
    Run,
    SeedScore,
    UnitCounts,
)
from smt_morph.experiment.trials import Cell, Trial
from smt_morph.support.graph import Stage
from smt_morph.support.progress import log
from smt_morph.workflow.outcome import Outcome

Item = TypeVar("Item")


class Publisher:
    def __init__(
        self,
        run: Run,
        heading: Results,
        systems: list[str],
        trials: dict[Cell, Trial],
        tests: dict[str, Stage[Corpus]],
    ) -> None:
        """`heading` describes this command's corpus and systems; `systems` are all the file's."""
        self.run, self.heading, self.systems = run, heading, systems
        self.trials, self.tests = trials, tests
        self.rows: dict[Cell, Result] = {}
        self.kept: list[Cell] = []
        """Earlier results that this command leaves as they are."""
        self._published: set[Cell] = set()
        self._superseded: list[Result] = []
        self._failures: dict[Cell, Failure] = {}
        self._counts: dict[tuple[str, str, str], UnitCounts] = {}
        self._boundaries: dict[tuple[str, str], BoundaryScore] = {}

    def take_over(self, earlier: Results | None, narrowed: bool) -> None:
        """Keep the earlier results that still hold: the same text, and the same settings."""
        if not earlier:
            return
        heading, hashes = self.heading, self.heading.corpus.hashes

        def holds(cell: Cell) -> bool:
            files = [f"{part}.{language}" for part in PARTS for language in cell[1:]]
            settings = earlier.systems.get(cell.system)
            return (
                (narrowed or cell in self.trials)
                and heading.systems.get(cell.system, settings) == settings
                and all(hashes.get(f) in (None, earlier.corpus.hashes.get(f)) for f in files)
            )

        for row in earlier.results:
            cell = cell_of(row)
            if holds(cell) and self.run.statistics_path(*cell).is_dir():
                self.rows[cell] = row
            else:
                self._superseded.append(row)
        self.kept = [cell for cell in self.rows if cell not in self.trials]
        failed = {cell_of(failure): failure for failure in earlier.failures}
        self._failures = {c: f for c, f in failed.items() if holds(c) and c not in self.trials}
        if narrowed:
            heading.corpus.hashes = dict(sorted((earlier.corpus.hashes | hashes).items()))
        for system in {cell.system for cell in [*self.kept, *self._failures]} - {*heading.systems}:
            heading.systems[system] = earlier.systems[system]
            if system in earlier.swept:
                heading.swept[system] = earlier.swept[system]
        held = {(cell.system, language) for cell in self.kept for language in cell[1:]}
        self._counts = {
            (c.system, c.language, c.unit): c
            for c in earlier.unit_counts
            if (c.system, c.language) in held
        }
        self._boundaries = {
            (b.system, b.language): b
            for b in earlier.boundary_scores
            if (b.system, b.language) in held
        }

    def publish(self, outcome: Outcome) -> Results:
        """Write what has finished since the last call, and give all results but comparisons."""
        while self._superseded:
            row = self._superseded.pop()
            if cell_of(row) not in self.trials:
                log.warning("%s: is no longer part of the run; its stages stay", cell_of(row))
            withdraw(self.run, row, None)
        for language, test in self.tests.items():
            write_if_changed(self.run.test_path(language), as_text(outcome.value(test)))
        for cell, trial in self.trials.items():
            if cell not in self._published:
                self._publish(cell, trial, outcome)
        order = {name: place for place, name in enumerate(self.systems)}

        def in_order(items: dict[Any, Item]) -> list[Item]:
            keys = sorted(items, key=lambda key: (order.get(key[0], len(order)), key))
            return [items[key] for key in keys]

        names = in_order({(name,): name for name in self.heading.systems})
        return self.heading.model_copy(
            update={
                "results": in_order(self.rows),
                "comparisons": [],
                "failures": in_order(self._failures),
                "unit_counts": in_order(self._counts),
                "boundary_scores": in_order(self._boundaries),
                "systems": {name: self.heading.systems[name] for name in names},
            }
        )

    def _publish(self, cell: Cell, trial: Trial, outcome: Outcome) -> None:
        earlier = self.rows.get(cell)
        if fault := outcome.failure(*trial.stages):
            self._failures[cell] = Failure(**cell._asdict(), **fault._asdict())
            self.rows.pop(cell, None)
        elif outcome.finished(*trial.stages):
            self.rows[cell] = publish_trial(self.run, cell, trial, outcome)
            self._add_figures(cell.system, trial, outcome)
        else:
            return
        if earlier:
            withdraw(self.run, earlier, self.rows.get(cell))
        self._published.add(cell)

    def _add_figures(self, system: str, trial: Trial, outcome: Outcome) -> None:
        for (language, unit), counted in trial.unit_counts.items():
            names = {"system": system, "language": language, "unit": unit}
            counts = UnitCounts.model_validate(names | outcome.value(counted))
            if counts.ngrams is None and (known := self._counts.get((system, language, unit))):
                counts.ngrams = known.ngrams
            self._counts[system, language, unit] = counts
        for language, scored in trial.boundary_scores.items():
            figures = outcome.value(scored)._asdict()
            self._boundaries[system, language] = BoundaryScore(
                system=system, language=language, **figures
            )


def cell_of(row: Result | Failure) -> Cell:
    return Cell(row.system, row.source, row.target)


def publish_trial(run: Run, cell: Cell, trial: Trial, outcome: Outcome) -> Result:
    first = next(iter(trial.translations))
    outcome.export(trial.translator, run.system_path(*cell))
    outcome.export(trial.translations[first], run.trace_path(*cell))
    outcome.export(trial.statistics, run.statistics_path(*cell))
    for seed, translations in trial.translations.items():
        path = run.translation_path(*cell, None if seed == first else seed)
        write_if_changed(path, as_text(outcome.value(translations).words))
    assessments = list(map(outcome.value, trial.assessments))
    seeds = [
        SeedScore(
            seed=seed,
            untranslated_sentences=assessment.untranslated_sentences,
            **corpus_scores(assessment.statistics),
        )
        for seed, assessment in zip(trial.translations, assessments)
    ]
    bleu, bleu_spread = significance.spread([score.bleu for score in seeds])
    return Result(
        **cell._asdict(),
        bleu=bleu,
        bleu_spread=bleu_spread,
        chrf=mean(score.chrf for score in seeds),
        untranslated_sentences=mean(score.untranslated_sentences for score in seeds),
        seeds=seeds,
        test_sentences=len(assessments[0].statistics["bleu"]),
        training_pairs=outcome.value(trial.training_pairs),
        analysis={
            key: mean(a.analysis[key] for a in assessments) for key in assessments[0].analysis
        },
    )


def as_text(text: Corpus) -> str:
    return "".join(f"{line}\n" for line in text.lines())


def withdraw(run: Run, earlier: Result, current: Result | None) -> None:
    """Remove the files of an earlier result that the current one does not replace."""
    cell = cell_of(earlier)
    later_seeds = [score.seed for score in current.seeds[1:]] if current else []
    gone = [run.translation_path(*cell, s.seed) for s in earlier.seeds if s.seed not in later_seeds]
    if not current:
        gone += [run.translation_path(*cell), run.system_path(*cell)]
        gone += [run.trace_path(*cell), run.statistics_path(*cell)]
    for path in filter(lambda path: path.exists(), gone):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
        with suppress(OSError):  # another direction is still there
            path.parent.rmdir()


def differences(
    tested: dict[tuple[str, str], dict[str, significance.Difference]],
) -> list[Difference]:
    """A comparison's rows from its tests by direction, which are one family for Holm."""
    bleus = [found["bleu"] for found in tested.values()]
    holm_wilcoxon = significance.holm([bleu.p("wilcoxon") for bleu in bleus])
    holm_bootstrap = significance.holm([bleu.p("bootstrap") for bleu in bleus])
    rows = []
    for place, ((source, target), found) in enumerate(tested.items()):
        bleu, chrf = found["bleu"], found["chrf"]
        row = Difference(
            source=source,
            target=target,
            bleu=bleu.difference,
            chrf=chrf.difference,
            wilcoxon_p_better=bleu.wilcoxon_p,
            wilcoxon_p_worse=bleu.wilcoxon_p_worse,
            bootstrap_p=bleu.p("bootstrap"),
            bleu_interval=(bleu.low, bleu.high),
            chrf_bootstrap_p=chrf.p("bootstrap"),
            chrf_interval=(chrf.low, chrf.high),
            holm_wilcoxon_p=holm_wilcoxon[place],
            holm_bootstrap_p=holm_bootstrap[place],
        )
        rows.append(row)
    return rows
