"""The stages that test and describe one system in one direction, and the figures that they give."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import mean
from typing import Any

from smt_morph.evaluate.analysis import Assessment, assess_lines, with_trace
from smt_morph.evaluate.breakdown import mean_breakdown
from smt_morph.evaluate.significance import spread
from smt_morph.experiment import steps
from smt_morph.experiment.exams import Exam, lines_of
from smt_morph.experiment.gathering import SlotFigures
from smt_morph.experiment.plan import Goal, Slot
from smt_morph.experiment.results import Result, SeedScore, SegmenterScore, UnitCounts
from smt_morph.morphs.gold import Gold, score_segmenter
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan, prepare_words
from smt_morph.system.plan import SystemPlan
from smt_morph.workflow.outcome import Outcome


class Trial:
    def __init__(
        self,
        slot: Slot,
        data: DataPlan,
        plans: Mapping[int, SystemPlan],
        exams: Sequence[Exam],
        gold: Mapping[str, Gold],
    ) -> None:
        """`plans` are by seed. The first one's system and traces are the ones published."""
        self.slot, self.data, self.plans, self.exams = slot, data, plans, exams
        self.first = first = next(iter(plans.values()))
        self.models: dict[Path, Stage[Any]] = {}
        self.texts: dict[Path, Stage[list[str]]] = {}
        self.assessments = [self._plan_assessments(exam) for exam in exams]
        self.unit_counts: dict[tuple[str, str], Stage[dict[str, int | None]]] = {}
        self.pairs: Stage[int] | None = None
        if first.translator and first.text:
            self.models[exams[0].run.system_path(slot.system, *slot.parts)] = first.translator
            self.pairs = stage(f"counting pairs {slot.place}", steps.count_pairs, data.rows)
            sides = first.text.source, first.text.target
            for side, model in zip(sides, (None, first.language_model)):
                unit = "morph" if side.segmenter else "word"
                label = f"counting {unit}s in {side.language}"
                counted = stage(label, steps.count_units, side.train, model)
                self.unit_counts[side.language, unit] = counted
        self.boundaries = {
            language: stage(f"boundaries {language}", score_segmenter, segmenter, gold[language])
            for language, segmenter in first.segmenters.items()
            if language in gold
        }

    def goal(self, settings: dict[str, Any], swept: dict[str, Any], hashes: dict[str, str]) -> Goal:
        measures = [
            *(exam.copy for exam in self.exams),
            *(assessment for by_seed in self.assessments for assessment in by_seed),
            *self.unit_counts.values(),
            *self.boundaries.values(),
            *filter(None, [self.pairs]),
        ]
        tests = {path: lines for exam in self.exams for path, lines in exam.files.items()}
        return Goal(
            settings, hashes, self._figures, measures, self.models, self.texts, tests, swept
        )

    def _plan_assessments(self, exam: Exam) -> list[Stage[Assessment]]:
        slot, run, source, target = self.slot, exam.run, self.data.source, self.data.target
        name, where = run.test_set, (slot.system, *slot.parts)
        words, wanted = (
            stage(f"reading {name}.{side.language}", prepare_words, side.preparation, text, None)
            for side, text in zip((source, target), self.data.tests[name])
        )
        assessments = []
        for seed, plan in self.plans.items():
            output = plan.output(name, exam.source)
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
        system, figures = self.slot.system, SlotFigures()
        for exam, by_seed in zip(self.exams, self.assessments):
            row = self._row(list(map(outcome.value, by_seed)))
            row.training_pairs = outcome.value(self.pairs) if self.pairs else None
            figures.rows[exam.run.test_set] = row
            figures.texts[exam.run.test_set] = exam.describe(outcome)
        for (language, unit), counted in self.unit_counts.items():
            names = {"system": system, "language": language, "unit": unit}
            figures.unit_counts.append(UnitCounts.model_validate(names | outcome.value(counted)))
        for language, scored in self.boundaries.items():
            score = SegmenterScore(
                system=system, language=language, **outcome.value(scored)._asdict()
            )
            figures.boundary_scores.append(score)
        return figures

    def _row(self, assessments: list[Assessment]) -> Result:
        seeds = [
            SeedScore(
                seed=seed, scores=a.scores.scores, untranslated_sentences=a.untranslated_sentences
            )
            for seed, a in zip(self.plans, assessments)
        ]
        spreads = {key: spread([seed.scores[key] for seed in seeds]) for key in seeds[0].scores}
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
            untranslated_sentences=_mean_if_known(seed.untranslated_sentences for seed in seeds),
            analysis={k: mean(a.analysis[k] for a in assessments) for k in assessments[0].analysis},
            breakdown=mean_breakdown([a.breakdown for a in assessments]),
        )


def _mean_if_known(values: Iterable[int | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None
