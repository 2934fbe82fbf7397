"""The stages that test one system in one direction, and the rows of figures that they give."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from smt_morph.evaluate.analysis import Assessment, assess_lines, with_trace
from smt_morph.evaluate.breakdown import mean_breakdown
from smt_morph.evaluate.significance import spread
from smt_morph.experiment import steps
from smt_morph.experiment.exams import Exam, lines_of, plan_prepared
from smt_morph.experiment.gathering import SlotFigures
from smt_morph.experiment.plan import Goal, Slot
from smt_morph.experiment.profile import Profile
from smt_morph.experiment.rows import Result, SeedScore
from smt_morph.explain.causes import count_causes
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan
from smt_morph.system.plan import SystemPlan
from smt_morph.workflow.outcome import Outcome

SENTENCES_FOR_CAUSES = 100
"""Taken at even steps through a test set. Forced decoding of them all would slow every run."""


class Trial:
    def __init__(
        self,
        slot: Slot,
        data: DataPlan,
        plans: Mapping[int, SystemPlan],
        exams: Sequence[Exam],
        profile: Profile | None = None,
    ) -> None:
        """`plans` are by seed. The first one's system and traces are the ones published."""
        self.slot, self.data, self.plans, self.exams, self.profile = (
            slot,
            data,
            plans,
            exams,
            profile,
        )
        self.first = next(iter(plans.values()))
        self.models: dict[Path, Stage[Any]] = {}
        self.texts: dict[Path, Stage[list[str]]] = {}
        if self.first.translator:
            self.models[exams[0].run.system_path(slot.system, *slot.parts)] = self.first.translator
        self.causes: dict[str, Stage[dict[str, int]]] = {}
        self.assessments = {exam.name: self._plan_assessments(exam) for exam in exams}

    def goal(self, settings: dict[str, Any], swept: dict[str, Any], hashes: dict[str, str]) -> Goal:
        measures = [
            *(exam.copy for exam in self.exams),
            *(assessment for by_seed in self.assessments.values() for assessment in by_seed),
            *self.causes.values(),
            *(self.profile.stages if self.profile else ()),
        ]
        published = self.models, self.texts, {exam.name: exam.files for exam in self.exams}
        gates = [self.data.check] if self.profile else []
        return Goal(settings, hashes, self._figures, measures, *published, swept, gates)

    def _plan_assessments(self, exam: Exam) -> list[Stage[Assessment]]:
        slot, run, source, target = self.slot, exam.run, self.data.source, self.data.target
        where = slot.system, *slot.parts
        words, wanted = (
            plan_prepared(exam.name, side, text, self.data.raw)
            for side, text in zip((source, target), self.data.tests[exam.name])
        )
        if self.first.translator:
            sampling = self.first.translator, words, wanted, SENTENCES_FOR_CAUSES
            self.causes[exam.name] = stage(f"causes of errors {slot}", count_causes, *sampling)
        assessments = []
        for seed, plan in self.plans.items():
            output = plan.output(exam.name, exam.source)
            lines = stage(f"lines of {slot}", lines_of, output.lines)
            self.texts[run.translation_path(*where, None if plan is self.first else seed)] = lines
            scoring = lines, exam.references, exam.scoring, target.language, target.train
            assessed = stage(f"scoring {slot}", assess_lines, *scoring)
            if output.trace:
                trace = stage(f"translations {slot}", steps.renumber, output.trace)
                self.models.setdefault(run.trace_path(*where), trace)
                tracing = assessed, trace, words, wanted, source.train
                assessed = stage(f"untranslated words {slot}", with_trace, *tracing)
            assessments.append(assessed)
        statistics = stage(f"statistics {slot}", steps.gather_statistics, assessments)
        self.models[run.statistics_path(*where)] = statistics
        return assessments

    def _figures(self, outcome: Outcome) -> SlotFigures:
        figures = SlotFigures()
        for exam in self.exams:
            assessments = list(map(outcome.value, self.assessments[exam.name]))
            figures.rows[exam.name] = self._row(assessments)
            if exam.name in self.causes:
                figures.rows[exam.name].causes = outcome.value(self.causes[exam.name])
            figures.texts[exam.name] = exam.describe(outcome, assessments[0].scores.notes)
        if self.profile:
            self.profile.add_to(figures, outcome)
        return figures

    def _row(self, assessments: list[Assessment]) -> Result:
        seeds = [
            SeedScore(
                seed=seed, scores=a.scores.scores, untranslated_sentences=a.untranslated_sentences
            )
            for seed, a in zip(self.plans, assessments)
        ]
        spreads = {key: spread([seed.scores[key] for seed in seeds]) for key in seeds[0].scores}
        untranslated = [n for a in assessments if (n := a.untranslated_sentences) is not None]
        return Result(
            system=self.slot.system,
            source=self.slot.parts[0],
            target=self.slot.parts[1],
            scores={key: centre for key, (centre, _) in spreads.items()},
            spreads={key: deviation for key, (_, deviation) in spreads.items()},
            length_ratio=mean(a.scores.length_ratios["letters"] for a in assessments),
            seeds=seeds,
            test_sentences=assessments[0].scores.sentences,
            outside=self.first.translator is None,
            untranslated_sentences=mean(untranslated) if untranslated else None,
            analysis={k: mean(a.analysis[k] for a in assessments) for k in assessments[0].analysis},
            breakdown=mean_breakdown([a.breakdown for a in assessments]),
        )
