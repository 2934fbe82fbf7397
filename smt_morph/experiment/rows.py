"""The rows of a translation run's `results.json`."""

from typing import Any, Literal

from pydantic import computed_field

from smt_morph.evaluate.breakdown import Breakdown
from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.settings import Side
from smt_morph.experiment.records import Record


class Directed(Record):
    source: str
    target: str

    @property
    def direction(self) -> str:
        return f"{self.source}-{self.target}"


class Scored(Record):
    scores: dict[str, float]
    """By metric."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bleu(self) -> float:
        return self.scores["bleu"]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def chrf(self) -> float:
        return self.scores["chrf"]


class SeedScore(Scored):
    seed: int
    untranslated_sentences: int | None = None


class Result(Scored, Directed):
    """One system in one direction. Its figures are means over `seeds`."""

    system: str
    spreads: dict[str, float]
    """By metric: the sample standard deviation over seeds."""
    length_ratio: float | None = None
    """The output's letters over the reference's."""
    seeds: list[SeedScore]
    test_sentences: int
    outside: bool = False
    """A file of translations. Only what that shows is known of it."""
    untranslated_sentences: int | float | None = None
    training_pairs: int | None = None
    """After cleaning."""
    analysis: dict[str, int | float] = {}
    """Further figures by name, such as BLEU on base forms."""
    causes: dict[str, int] = {}
    """A sample of the first seed's sentences, by why the translation is not the reference."""
    breakdown: Breakdown | None = None
    letters: dict[str, str] = {}
    """By language: the marks that were taken for letters."""
    spelling: dict[str, dict[str, list[str]]] = {}
    """By language and origin: the rules that respelt the training text."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def bleu_spread(self) -> float:
        return self.spreads["bleu"]


class DirectionTest(Directed):
    metrics: dict[str, Difference]
    """Holm's correction is across the comparison's directions."""


class Comparison(Record):
    system: str
    baseline: str
    title: str = ""
    side: Side = "two-sided"
    paper_table: int | None = None
    """The table of the 2007 paper that this repeats, where the experiment file says so."""
    paper_test: bool = False
    """Whether to show that paper's one-sided test too."""
    differences: list[DirectionTest] = []


class TestText(Directed):
    """A test set in one direction."""

    files: list[str]
    """From the run's folder: the source, and then each reference."""
    raw: bool = False
    sentences: int
    empty_references: int = 0
    signatures: dict[str, str] = {}
    copy_scores: dict[str, float] = {}
    """What the source itself scores as a translation."""
    notes: list[str] = []

    @property
    def references(self) -> int:
        return len(self.files) - 1


class PairFindings(Record):
    languages: tuple[str, str]
    check: dict[str, Any]
    """A `DataCheck`, as JSON."""
    held_out: dict[str, str] = {}
    """By part: the lines of the training files that were held out as it."""


class UnitCounts(Record):
    """A language's training text in one system's units."""

    language: str
    system: str
    unit: Literal["word", "morph"]
    sentences: int
    types: int
    tokens: int
    ngrams: int | None = None
    """The size of the system's language model of these units, where this language is a target."""
    pair: str = ""
    """Where each pair has its own corpus: which one."""


class SegmenterScore(Record):
    """A system's segmenter against gold morph boundaries, in per cent."""

    language: str
    system: str
    words: int
    precision: float
    recall: float
    f: float


class Missing(Directed):
    system: str


class Failure(Missing):
    stage: str
    cause: str


class TestSet(Record):
    results: list[Result] = []
    comparisons: list[Comparison] = []
    texts: list[TestText] = []
