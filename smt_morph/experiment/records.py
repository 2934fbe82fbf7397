"""What the `results.json` of every kind of experiment holds.

Runs open in every later release. So a key is never renamed or given a new meaning, and a new key
has a default; any other change raises FORMAT_VERSION and keeps a way to read the earlier ones.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict

from smt_morph.support.errors import InputError

FORMAT_VERSION = 2
RESULTS = "results.json"
REPORT = "report.html"


class DamagedResults(InputError):
    """`results.json` cannot be read. A run replaces it; a report refuses it."""


def failure_cautions(failed: list[str], planned: list[str], unit: str) -> list[str]:
    """Each list has a system's name once for each of its directions or sets, the `unit`."""
    counts = [
        f"{name} failed in {n} of {planned.count(name)} {unit}"
        for name, n in Counter(failed).items()
    ]
    return [f"{'; '.join(counts)}. The figures cover the rest."] * bool(counts)


class Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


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
    PLACE: ClassVar[tuple[str, str]] = ("source", "target")
    """The keys that, with `system`, say what a row is about."""
    UNIT: ClassVar[str] = "directions"

    format_version: int = FORMAT_VERSION
    kind: str = "translation"
    experiment: str
    description: str = ""
    published: str = ""
    """The name of the published figures that the report sets beside ours."""
    complete: bool = True
    """False while the command is at work, and if it was stopped."""
    cautions: list[str] = []
    """Sentences to read before the scores."""
    corpus: CorpusRecord
    versions: dict[str, str] = {}
    stages: list[StageTime] = []
    systems: dict[str, dict[str, Any]] = {}
    """Each system's whole settings, in the experiment's order."""
    swept: dict[str, dict[str, Any]] = {}
    """For each system that a sweep made, its own values, by dotted key."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.experiment}: {len(self.systems)} systems>"

    @classmethod
    def read(cls, folder: Path) -> Self:
        path = folder / RESULTS
        if not path.is_file():
            raise InputError(f"{folder}: not a run: it has no {RESULTS}")
        try:
            values = json.loads(path.read_bytes())
            if values["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{path}: has format version {values['format_version']}, and this smt-morph "
                    f"reads up to {FORMAT_VERSION}; upgrade smt-morph"
                )
            old = values["format_version"] < FORMAT_VERSION
            return cls.model_validate(cls.upgraded(values) if old else values)
        except (ValueError, KeyError, TypeError):
            raise DamagedResults(
                f"{path}: is damaged; run the experiment again to mend it"
            ) from None

    @classmethod
    def upgraded(cls, values: dict[str, Any]) -> dict[str, Any]:
        """The keys of today's format, from those of format 1."""
        return values
