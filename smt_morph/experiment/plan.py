"""What a user asks of `run`, and what each kind of experiment makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from smt_morph.experiment.results import RunRecord
from smt_morph.support.graph import Stage
from smt_morph.workflow.outcome import Outcome


@dataclass(frozen=True)
class Request:
    """The choices that change what is computed. Those left out come from the experiment file."""

    out: Path
    corpus: Path | None = None
    split: str | None = None
    languages: Sequence[str] = ()
    directions: Sequence[str] = ()
    systems: Sequence[str] = ()
    engine: str | None = None
    moses_root: Path | None = None
    encoding: str = "utf-8"
    seed: int | None = None
    gold: Mapping[str, Path] = field(default_factory=dict)
    """Morpho Challenge files by language, to score segmenters on."""
    gold_encoding: str = "utf-8"

    @property
    def narrowed(self) -> bool:
        """A run of part of an experiment leaves the folder's other results in place."""
        return bool(self.languages or self.directions or self.systems)


class Plan(Protocol):
    checks: list[Stage[Any]]
    """Run before all else. A fault in one refuses the run."""
    goals: dict[str, list[Stage[Any]]]
    """What is wanted, under names that users see. A fault in one does not stop the others."""

    def publish(self, outcome: Outcome) -> RunRecord:
        """Write the files of what is finished, and give the results. Called during the run too."""
