"""The schema of a segmentation experiment's `results.json`."""

from typing import Any

from smt_morph.evaluate.difference import Difference
from smt_morph.experiment.format1 import upgrade_canonical
from smt_morph.experiment.records import Record, RunRecord


class Placed(Record):
    """What belongs to one system on one language's words or sentences."""

    system: str
    language: str
    task: str

    @property
    def place(self) -> tuple[str, str, str]:
        return self.system, self.language, self.task


class SegmentationResult(Placed):
    """The official figures on the test set, as means over the seeds."""

    precision: float
    recall: float
    f1: float
    distance: float
    f1_by_seed: dict[int, float]
    f1_by_category: dict[str, float] = {}
    test_rows: int
    training_files: list[str]
    corpus_weight: float | None = None
    """Morfessor's, as chosen by EMMA-2 with the first seed."""
    emma2_f: float | None = None
    morfessor_words: int | None = None


class SegmentationDifference(Placed):
    baseline: str
    difference: Difference
    """In F1."""


class SegmentationFailure(Placed):
    stage: str
    cause: str


class CanonicalResults(RunRecord):
    """A system's settings start with its `system` (tagger, or A to F) and its `size`."""

    PLACE = "language", "task"
    UNIT = "sets"

    kind: str = "canonical"
    results: list[SegmentationResult] = []
    differences: list[SegmentationDifference] = []
    failures: list[SegmentationFailure] = []
    missing: list[Placed] = []

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        return upgrade_canonical(values)
