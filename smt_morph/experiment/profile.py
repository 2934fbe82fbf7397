"""What a trained system learnt from: its data, units, segmenters, letters and spelling rules."""

from collections.abc import Mapping
from typing import Any

from smt_morph.corpus.held_out import line_ranges
from smt_morph.experiment import steps
from smt_morph.experiment.gathering import SlotFigures
from smt_morph.experiment.rows import PairFindings, SegmenterScore, UnitCounts
from smt_morph.morphs.gold import Gold, score_segmenter
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan
from smt_morph.system.plan import SystemPlan
from smt_morph.workflow.outcome import Outcome


class Profile:
    def __init__(
        self, system: str, pair: str, data: DataPlan, plan: SystemPlan, gold: Mapping[str, Gold]
    ) -> None:
        """`pair` is empty where all pairs share each language's text."""
        self.system, self.pair, self.data = system, pair, data
        preparations = data.source.preparation, data.target.preparation
        label = f"letters of {data.source.language} and {data.target.language}"
        self.letters = stage(label, steps.learnt_letters, *preparations)
        self.counts: dict[tuple[str, str], Stage[dict[str, int | None]]] = {}
        sides = (plan.text.source, plan.text.target) if plan.text else ()
        for side, model in zip(sides, (None, plan.language_model)):
            unit = "morph" if side.segmenter else "word"
            label = f"counting {unit}s in {side.language}"
            self.counts[side.language, unit] = stage(label, steps.count_units, side.train, model)
        self.boundaries = {
            language: stage(f"boundaries {language}", score_segmenter, segmenter, gold[language])
            for language, segmenter in plan.segmenters.items()
            if language in gold
        }

    @property
    def stages(self) -> list[Stage[Any]]:
        named: list[Mapping[Any, Stage[Any]]] = [self.counts, self.boundaries, self.data.spelling]
        single = self.letters, self.data.check, self.data.rows, self.data.held_out
        return [*(each for stages in named for each in stages.values()), *filter(None, single)]

    def add_to(self, figures: SlotFigures, outcome: Outcome) -> None:
        data, check = self.data, outcome.value(self.data.check)
        held_out = outcome.value(data.held_out) if data.held_out else {}
        ranges = {part: line_ranges(lines.tolist()) for part, lines in held_out.items()}
        figures.data = PairFindings(
            languages=check.languages, check=check.as_json(), held_out=ranges
        )
        spelling = {name: outcome.value(rules) for name, rules in sorted(data.spelling.items())}
        for row in figures.rows.values():
            row.training_pairs = len(outcome.value(data.rows))
            row.letters = outcome.value(self.letters)
            row.spelling = {language: rules for language, rules in spelling.items() if rules}
        for (language, unit), counted in self.counts.items():
            names = {"system": self.system, "pair": self.pair, "language": language, "unit": unit}
            figures.unit_counts.append(UnitCounts.model_validate(names | outcome.value(counted)))
        for language, scored in self.boundaries.items():
            names = {"system": self.system, "language": language}
            score = SegmenterScore.model_validate(names | outcome.value(scored)._asdict())
            figures.boundary_scores.append(score)
