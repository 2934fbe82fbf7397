"""A translation run: the schema of its `results.json`, and a reader of the rest of its folder."""

from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from smt_morph.corpus.lines import read_lines
from smt_morph.decode.translations import Translations
from smt_morph.evaluate.metrics import Statistics
from smt_morph.experiment.format1 import upgrade_translation
from smt_morph.experiment.records import RunRecord
from smt_morph.experiment.rows import (
    Directed,
    Failure,
    Missing,
    PairFindings,
    Result,
    SegmenterScore,
    TestSet,
    TestText,
    UnitCounts,
)
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.storage import load

MAIN_TEST = "test"


class Results(TestSet, RunRecord):
    metric: str = "bleu"
    test_set: str = MAIN_TEST
    """The one that `results`, `comparisons` and `texts` are about."""
    other_tests: dict[str, TestSet] = {}
    signatures: dict[str, str] = {}
    """sacreBLEU's, by metric, where all directions have the same."""
    data: list[PairFindings] = []
    unit_counts: list[UnitCounts] = []
    boundary_scores: list[SegmenterScore] = []
    failures: list[Failure] = []
    missing: list[Missing] = []
    """What the experiment plans, and has neither finished nor failed."""

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        return upgrade_translation(values)

    @property
    def directions(self) -> list[tuple[str, str]]:
        rows: list[Directed] = [*self.results, *self.failures]
        return sorted({(row.source, row.target) for row in rows})

    @property
    def test_sets(self) -> list[str]:
        return [self.test_set, *self.other_tests]

    def result(self, system: str, source: str, target: str) -> Result | None:
        wanted = (system, source, target)
        return next((r for r in self.results if (r.system, r.source, r.target) == wanted), None)

    def text(self, source: str, target: str) -> TestText | None:
        return next((t for t in self.texts if (t.source, t.target) == (source, target)), None)

    def on(self, test_set: str) -> "Results":
        """The same run, with the rows and comparisons of that test set."""
        own = TestSet(results=self.results, comparisons=self.comparisons, texts=self.texts)
        tests = {self.test_set: own, **self.other_tests}
        if test_set not in tests:
            raise InputError(f"the run has no test set '{test_set}'; {suggestion(test_set, tests)}")
        chosen = tests.pop(test_set)
        signatures = {key: value for text in chosen.texts for key, value in text.signatures.items()}
        for key, value in (item for text in chosen.texts for item in text.signatures.items()):
            if signatures.get(key) != value:
                signatures.pop(key, None)
        changes = {"test_set": test_set, "other_tests": tests, "signatures": signatures}
        return self.model_copy(update=dict(chosen) | changes)

    def _repr_html_(self) -> str:
        from smt_morph.report.notebook import html_of

        return html_of(self)


Schema = TypeVar("Schema", bound=RunRecord)


class Run:
    """What a run folder holds. Systems, traces and outputs are those of the first seed."""

    def __init__(self, folder: str | Path, test_set: str | None = None) -> None:
        self.folder, self._test_set = Path(folder), test_set

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def _repr_html_(self) -> str:
        from smt_morph.report.notebook import html_of

        return html_of(self)

    def on(self, test_set: str) -> "Run":
        return Run(self.folder, test_set)

    @cached_property
    def results(self) -> Results:
        results = self.read(Results)
        return results.on(self._test_set) if self._test_set else results

    @property
    def test_set(self) -> str:
        return self._test_set or self.results.test_set

    @property
    def kind(self) -> str:
        return self.read(RunRecord).kind

    def read(self, schema: type[Schema]) -> Schema:
        return schema.read(self.folder)

    def test_path(self, language: str, pair: str = "") -> Path:
        """The test text of a language. Name the `pair` where each has a corpus of its own."""
        return self.folder / "test" / pair / self._below / f"{language}.txt"

    def reference_paths(self, source: str, target: str) -> list[Path]:
        return self._test_files(source, target)[1:]

    def translation_path(
        self, system: str, source: str, target: str, later_seed: int | None = None
    ) -> Path:
        seed = "" if later_seed is None else f"seed-{later_seed}"
        return self.folder / "translations" / system / self._below / seed / f"{source}-{target}.txt"

    def trace_path(self, system: str, source: str, target: str) -> Path:
        return self.folder / "traces" / system / self._below / f"{source}-{target}"

    def statistics_path(self, system: str, source: str, target: str) -> Path:
        return self.folder / "statistics" / system / self._below / f"{source}-{target}"

    def system_path(self, system: str, source: str, target: str) -> Path:
        return self.folder / "systems" / system / f"{source}-{target}"

    def source(self, source: str, target: str) -> list[str]:
        return list(read_lines(self._test_files(source, target)[0]))

    def references(self, source: str, target: str) -> list[list[str]]:
        return [list(read_lines(path)) for path in self.reference_paths(source, target)]

    def output(self, system: str, source: str, target: str) -> list[str]:
        return list(read_lines(self.translation_path(system, source, target)))

    def translations(self, system: str, source: str, target: str) -> Translations | None:
        """With the phrases used, which an outside system lacks."""
        row = self.results.result(system, source, target)
        outside = row and row.outside
        return None if outside else load(self.trace_path(system, source, target), Translations)

    def statistics(self, system: str, source: str, target: str) -> list[Statistics]:
        """Each seed's counts by sentence."""
        return load(self.statistics_path(system, source, target), list)

    @property
    def _below(self) -> str:
        return "" if self.test_set == MAIN_TEST else self.test_set

    def _test_files(self, source: str, target: str) -> list[Path]:
        if text := self.results.text(source, target):
            return [self.folder / name for name in text.files]
        raise InputError(f"{self.folder}: has no result for {source}-{target}")
