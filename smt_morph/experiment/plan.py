"""What a user asks of `run`, and what each kind of experiment makes of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Protocol

from pydantic import AfterValidator

from smt_morph.experiment.records import CorpusRecord, Record, RunRecord, StageTime
from smt_morph.support.errors import suggestion
from smt_morph.support.graph import Stage
from smt_morph.support.settings import shipped_folder
from smt_morph.workflow.outcome import Fault, Outcome


def _known_publication(name: str) -> str:
    known = [file.stem for file in (shipped_folder("pipelines") / "published").glob("*.toml")]
    if name and name not in known:
        raise ValueError(f"no figures of that name ship; {suggestion(name, known)}")
    return name


Published = Annotated[str, AfterValidator(_known_publication)]


@dataclass(frozen=True)
class Request:
    """The choices that change what is computed. Those left out come from the experiment file.
    Lists may be written as on the command line: `systems="word,morph"`."""

    out: str | Path
    corpus: str | Path | None = None
    split: str | None = None
    languages: Sequence[str] = ()
    directions: Sequence[str] = ()
    systems: Sequence[str] = ()
    engine: str | None = None
    moses_root: str | Path | None = None
    encoding: str = "utf-8"
    seed: int | None = None
    gold: Mapping[str, str | Path] = field(default_factory=dict)
    """Morpho Challenge files by language, to score segmenters on."""
    gold_encoding: str = "utf-8"
    outside: Mapping[str, str | Path] = field(default_factory=dict)
    """Files of translations by their system's name, to compare with."""
    metric: str | None = None
    prune: bool = False
    """Remove the folder's results that the experiment no longer has."""

    def __post_init__(self) -> None:
        for key in ("languages", "directions", "systems"):
            if isinstance(listed := getattr(self, key), str):
                items = [item.strip() for item in listed.split(",") if item.strip()]
                object.__setattr__(self, key, items)


class Definition(NamedTuple):
    """Where an experiment comes from: a file or a dictionary."""

    name: str
    home: Path
    """The folder that its paths start from."""
    label: str
    """For messages."""


class Slot(NamedTuple):
    """One system in one direction, or on one language's words or sentences."""

    system: str
    parts: tuple[str, str]
    joint: str = "-"

    @property
    def place(self) -> str:
        return self.joint.join(self.parts)

    def __str__(self) -> str:
        return f"{self.system} {self.place}"


@dataclass(frozen=True)
class Goal:
    """How to fill a slot."""

    settings: dict[str, Any]
    hashes: dict[str, str]
    """Of the corpus files that it reads."""
    figures: Callable[[Outcome], Record]
    measures: list[Stage[Any]]
    """The stages that `figures` reads."""
    models: dict[Path, Stage[Any]] = field(default_factory=dict)
    texts: dict[Path, Stage[list[str]]] = field(default_factory=dict)
    tests: dict[str, dict[Path, Stage[list[str]]]] = field(default_factory=dict)
    """The last three are what it publishes. Test sets, by name, are shared with other slots."""
    swept: dict[str, Any] = field(default_factory=dict)
    gates: list[Stage[Any]] = field(default_factory=list)
    """Run first. If one fails, the rest is not tried."""

    @property
    def all_texts(self) -> dict[Path, Stage[list[str]]]:
        return self.texts | {path: own[path] for own in self.tests.values() for path in own}

    @property
    def stages(self) -> list[Stage[Any]]:
        return [*self.gates, *(self.models | self.all_texts).values(), *self.measures]


class ResultFile(Record):
    """All that a run knows of one slot. `results.json` gathers these."""

    experiment: str
    slot: Slot
    settings: dict[str, Any]
    swept: dict[str, Any] = {}
    corpus: CorpusRecord
    figures: dict[str, Any] | None = None
    failure: Fault | None = None
    """Of the last attempt. Any `figures` are then an earlier one's."""
    files: list[str] = []
    tests: dict[str, dict[str, str]] = {}
    """By test set, the files that it was scored on, with their checksums."""
    outdated: bool = False
    """Whether a later result in its place was scored on another text."""
    versions: dict[str, str] = {}
    stages: list[StageTime] = []

    @property
    def test_files(self) -> dict[str, str]:
        return {name: own[name] for own in self.tests.values() for name in own}

    def tested_like(self, other: "ResultFile") -> bool:
        shared = self.tests.keys() & other.tests.keys()
        return all([*self.tests[n].values()] == [*other.tests[n].values()] for n in shared)

    @classmethod
    def of(
        cls, run: RunRecord, slot: Slot, hashes: dict[str, str], figures: Record, files: list[str]
    ) -> "ResultFile":
        """A slot of a run that kept no file for it."""
        return cls(
            experiment=run.experiment,
            slot=slot,
            settings=run.systems[slot.system],
            swept=run.swept.get(slot.system, {}),
            corpus=run.corpus.model_copy(update={"hashes": hashes}),
            figures=figures.model_dump(mode="json"),
            files=files,
            versions=run.versions,
        )


class Plan(Protocol):
    checks: list[Stage[Any]]
    """Run before all else. A fault in one refuses the run."""
    goals: dict[Slot, Goal]
    """This command's. A fault in one does not stop the others."""
    slots: list[Slot]
    """The whole experiment's, in its order."""

    @property
    def heading(self) -> RunRecord:
        """The record of a run that has no result yet."""

    def begin(self, outcome: Outcome) -> None:
        """Called once the checks and gates are through, before the long work."""

    def gather(self, record: Any, files: Sequence[ResultFile]) -> RunRecord:
        """`record`, with the figures of these results and the tests between them."""

    def adopt(self) -> list[ResultFile]:
        """The figures and files of each slot in a folder of format 1."""
