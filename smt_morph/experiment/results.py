"""A run folder: the schema of its `results.json`, and a reader of the rest.

Runs open in every later release. So a key is never renamed or given a new meaning, and a new key
has a default; any other change raises FORMAT_VERSION and keeps a way to read the earlier ones.
"""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.decode.translations import Translations
from smt_morph.support.errors import InputError
from smt_morph.support.storage import load

FORMAT_VERSION = 1
RESULTS = "results.json"
REPORT = "report.html"


class DamagedResults(InputError):
    """`results.json` cannot be read. A run replaces it; a report refuses it."""


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Directed(Record):
    source: str
    target: str

    @property
    def direction(self) -> str:
        return f"{self.source}-{self.target}"


class SeedScore(Record):
    seed: int
    bleu: float
    chrf: float
    untranslated_sentences: int


class Result(Directed):
    """One system in one direction. Its figures are means over `seeds`."""

    system: str
    bleu: float
    chrf: float
    untranslated_sentences: int | float
    bleu_spread: float = 0.0
    """The sample standard deviation over seeds."""
    seeds: list[SeedScore]
    test_sentences: int
    training_pairs: int
    """After cleaning: the paper's table 1."""
    analysis: dict[str, int | float] = {}
    """Further figures by name, such as BLEU on base forms."""


class Difference(Directed):
    """A system minus its baseline in one direction."""

    bleu: float
    chrf: float
    wilcoxon_p_better: float
    wilcoxon_p_worse: float
    """The paper's one-sided test on ten blocks, each way."""
    bootstrap_p: float
    """One-sided, on the side of the difference."""
    bleu_interval: tuple[float, float]
    chrf_bootstrap_p: float
    chrf_interval: tuple[float, float]
    holm_wilcoxon_p: float
    holm_bootstrap_p: float
    """Corrected across the comparison's directions, on the side of the difference."""


class Comparison(Record):
    system: str
    baseline: str
    title: str = ""
    paper_table: int | None = None
    """The table of the 2007 paper that this repeats, where the experiment file says so."""
    differences: list[Difference] = []


class UnitCounts(Record):
    """A language's training text in one system's units: a row of the paper's table 8."""

    language: str
    system: str
    unit: Literal["word", "morph"]
    sentences: int
    types: int
    tokens: int
    ngrams: int | None = None
    """The size of the system's language model of these units, where this language is a target."""


class BoundaryScore(Record):
    """A system's segmenter against gold morph boundaries, in per cent: the paper's table 10."""

    language: str
    system: str
    words: int
    precision: float
    recall: float
    f: float


class Failure(Directed):
    system: str
    stage: str
    cause: str


class StageTime(Record):
    """A stage's cost when it was built, which may have been in an earlier run."""

    label: str
    step: str
    """The name of the stage's function, to sum by."""
    key: str
    seconds: float
    """On the clock, with loading its inputs and storing its result."""
    threads: int


class CorpusRecord(Record):
    path: str
    note: str = ""
    """What every reader of the figures must be told, such as that the text is model-written."""
    hashes: dict[str, str] = {}
    """Of each file's content, by names such as `train.fi`."""


class RunRecord(Record):
    """What the results of every kind of experiment hold."""

    format_version: int = FORMAT_VERSION
    kind: str = "translation"
    experiment: str
    description: str = ""
    corpus: CorpusRecord
    versions: dict[str, str] = {}
    stages: list[StageTime] = []


class Results(RunRecord):
    results: list[Result] = []
    comparisons: list[Comparison] = []
    unit_counts: list[UnitCounts] = []
    boundary_scores: list[BoundaryScore] = []
    failures: list[Failure] = []
    systems: dict[str, dict[str, Any]] = {}
    """Each system's whole settings, in the experiment's order: `units`, `engine`, `lm`, …"""
    swept: dict[str, dict[str, Any]] = {}
    """For each system that a sweep made, its own values, by dotted key."""
    signatures: dict[str, str] = {}
    """sacreBLEU's, by metric."""

    @property
    def directions(self) -> list[tuple[str, str]]:
        rows: list[Directed] = [*self.results, *self.failures]
        return sorted({(row.source, row.target) for row in rows})

    def result(self, system: str, source: str, target: str) -> Result | None:
        wanted = (system, source, target)
        return next((r for r in self.results if (r.system, r.source, r.target) == wanted), None)


Schema = TypeVar("Schema", bound=RunRecord)


@dataclass(frozen=True)
class Run:
    """Where things are in a run folder. Systems and traces are those of the first seed."""

    folder: Path

    @cached_property
    def results(self) -> Results:
        return self.read(Results)

    @property
    def kind(self) -> str:
        return self.read(RunRecord).kind

    def read(self, schema: type[Schema]) -> Schema:
        path = self.folder / RESULTS
        if not path.is_file():
            raise InputError(f"{self.folder}: not a run: it has no {RESULTS}")
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: has format version {values['format_version']}, and this smt-morph "
                    f"reads up to {FORMAT_VERSION}; upgrade smt-morph"
                )
            return schema.model_validate(values)
        except (ValidationError, ValueError, KeyError, TypeError):
            raise DamagedResults(
                f"{path}: is damaged; run the experiment again to mend it"
            ) from None

    def test_path(self, language: str) -> Path:
        return self.folder / "test" / f"{language}.txt"

    def translation_path(
        self, system: str, source: str, target: str, later_seed: int | None = None
    ) -> Path:
        below = "" if later_seed is None else f"seed-{later_seed}"
        return self.folder / "translations" / system / below / f"{source}-{target}.txt"

    def trace_path(self, system: str, source: str, target: str) -> Path:
        return self.folder / "traces" / system / f"{source}-{target}"

    def statistics_path(self, system: str, source: str, target: str) -> Path:
        """Each seed's statistics by sentence, for comparisons with systems that are run later."""
        return self.folder / "statistics" / system / f"{source}-{target}"

    def system_path(self, system: str, source: str, target: str) -> Path:
        return self.folder / "systems" / system / f"{source}-{target}"

    def test_text(self, language: str) -> Corpus:
        """The tokenised test set: the input from this language, and the reference into it."""
        return read_corpus(self.test_path(language))

    def translations(self, system: str, source: str, target: str) -> Translations:
        return load(self.trace_path(system, source, target), Translations)
