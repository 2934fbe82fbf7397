"""The stages that train, test and describe one system in one direction."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from smt_morph.decode.translations import Translations
from smt_morph.evaluate.analysis import Assessment, assess
from smt_morph.evaluate.metrics import Statistics
from smt_morph.experiment import steps
from smt_morph.experiment.corpora import Language, first_lines
from smt_morph.experiment.definition import System, UserFile
from smt_morph.experiment.plan import Request
from smt_morph.morphs.gold import BoundaryScore, Gold, read_gold, score_segmenter
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.support.storage import digest
from smt_morph.system.recipe import plan_system
from smt_morph.system.text_plan import Side, plan_segmenter


class Cell(NamedTuple):
    """One system in one direction."""

    system: str
    source: str
    target: str

    def __str__(self) -> str:
        return f"{self.system} {self.source}-{self.target}"


@dataclass(frozen=True)
class Trial:
    """The stages whose results a cell publishes."""

    translator: Stage[Any]
    translations: dict[int, Stage[Translations]]
    """By seed."""
    assessments: list[Stage[Assessment]]
    statistics: Stage[list[Statistics]]
    training_pairs: Stage[int]
    unit_counts: dict[tuple[str, str], Stage[dict[str, int | None]]]
    """By language and unit."""
    boundary_scores: dict[str, Stage[BoundaryScore]]
    """By language."""

    @property
    def stages(self) -> list[Stage[Any]]:
        figures = [*self.unit_counts.values(), *self.boundary_scores.values()]
        return [self.translator, self.statistics, self.training_pairs, *figures]


class TrialPlanner:
    def __init__(
        self, request: Request, home: Path, languages: dict[str, Language], gold: dict[str, Gold]
    ) -> None:
        """`home` is the folder of the experiment file."""
        self.request, self.languages, self.gold = request, languages, gold

        @cache
        def read(reader: Callable[[Path, str], Any], file: UserFile | None) -> Any:
            return reader(file.within(home), file.encoding) if file else None

        self._read = read

    def plan(self, system: System, source: str, target: str) -> Trial:
        cell = Cell(system.name, source, target)
        sides = self._side(system, source), self._side(system, target)
        plans = {seed: self._plan_system(system, cell, sides, seed) for seed in system.table.seeds}
        words, references = self.languages[source].test, self.languages[target].test
        translations = {
            seed: stage(f"translations {cell}", steps.renumber, plan.translate(words))
            for seed, plan in plans.items()
        }
        assessments = [
            stage(f"scoring {cell}", assess, output, words, references, sides[0].train, target)
            for output in translations.values()
        ]
        first = plans[system.table.seeds[0]]
        unit_counts, boundary_scores = {}, {}
        texts = first.text.source, first.text.target
        for side, units, model in zip(sides, texts, (None, first.language_model)):
            language, unit = units.language, "morph" if units.segmenter else "word"
            label = f"counting {unit}s in {language}"
            unit_counts[language, unit] = stage(label, steps.count_units, units.train, model)
            # A morph-aware system has segmenters, though its units are words.
            if language in self.gold and (units.segmenter or system.table.units == "morph-aware"):
                scored = plan_segmenter(side, system.settings), self.gold[language]
                boundary_scores[language] = stage(
                    f"boundaries {language}", score_segmenter, *scored
                )
        return Trial(
            first.translator,
            translations,
            assessments,
            stage(f"statistics {cell}", steps.gather_statistics, assessments),
            stage(f"counting pairs {source}-{target}", steps.count_pairs, first.text.bitext),
            unit_counts,
            boundary_scores,
        )

    def describe(self, system: System) -> dict[str, Any]:
        """The settings that the system follows, with a hash of what each of its files holds."""
        settings = system.table.model_dump(mode="json")
        if system.table.engine == "moses":
            settings["phrases"]["smoothing"] = system.table.moses.smoothing
        for key, reader in (("segmenters", load_segmenter), ("annotations", read_gold)):
            for language, file in getattr(system.table, key).items():
                settings[key][language]["hash"] = digest(self._read(reader, file))
        return settings

    def _side(self, system: System, language: str) -> Side:
        table, (preparation, train, dev, _) = system.table, self.languages[language]
        if lines := table.train_size:
            train = stage(f"first {lines} lines of train.{language}", first_lines, train, lines)
        segmenter = self._read(load_segmenter, table.segmenters.get(language))
        annotations = self._read(read_gold, table.annotations.get(language))
        return Side(language, preparation, train, dev, segmenter, annotations)

    def _plan_system(self, system: System, cell: Cell, sides: tuple[Side, Side], seed: int) -> Any:
        if system.table.engine == "builtin":
            return plan_system(*sides, system.settings, seed)
        from smt_morph.moses import recipe

        direction = f"{cell.source}-{cell.target}"
        logs = self.request.out.absolute() / "logs" / system.name / direction / f"seed{seed}"
        return recipe.plan_system(
            *sides,
            system.settings,
            seed,
            system.table.moses,
            self.request.moses_root,
            lambda step: Unkeyed(logs / f"{step}.log"),
        )
