"""What the served page may ask of a run or a system, and the answers, as JSON values."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from smt_morph.experiment.records import RESULTS
from smt_morph.experiment.results import Run
from smt_morph.explain.sentences import explain
from smt_morph.report.document import Report
from smt_morph.report.embedding import for_page
from smt_morph.report.html import exports, render_page
from smt_morph.report.inspector import (
    MOST_LETTERS,
    Inspector,
    RunInspector,
    SystemInspector,
    direction_id,
    is_raw,
)
from smt_morph.report.layout import Direction, arrow, direction_of, plural
from smt_morph.report.runs import describe_run
from smt_morph.report.search import search_phrases, segmentation_tree, translations_of_phrase
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings
from smt_morph.system.translator import Translator

MOST_WORDS = 200
MOST_QUERY_LETTERS = 200
MOST_RIVALS = 6
OPEN_SYSTEMS = 4


class Question(Settings):
    """The fields of any request. Each kind reads those that it needs."""

    system: str
    direction: str
    text: Annotated[str, Field(max_length=MOST_LETTERS)] = ""
    reference: Annotated[str, Field(max_length=MOST_LETTERS)] = ""
    sentence: Annotated[int, Field(ge=0)] = 0
    query: Annotated[str, Field(max_length=MOST_QUERY_LETTERS)] = ""
    in_target: bool = False
    first: Annotated[int, Field(ge=0, lt=1 << 31)] = 0
    count: Annotated[int, Field(ge=1, le=100)] = 15
    source: list[str] = []
    target: list[str] = []


class Answers:
    """For the run or the system in `folder`."""

    def __init__(self, folder: str | Path) -> None:
        self._load = lru_cache(OPEN_SYSTEMS)(Translator.load)
        self._folders: dict[tuple[str, str], Path] = {}
        self._tests: dict[str, tuple[Run, Direction]] = {}
        folder = Path(folder)
        document, inspector = (
            self._open_run if (folder / RESULTS).exists() else self._open_system
        )(folder)
        self.page = render_page(document, inspector, exports(document))
        self.kinds: dict[str, Callable[[Question], Any]] = {
            "explain": self._explain,
            "explain-test": self._explain_test,
            "search": self._search,
            "rivals": self._rivals,
            "tree": self._tree,
        }
        first = inspector.manifest["directions"][0]
        self._warm_up(
            Question(
                system=inspector.manifest.get("system", first["systems"][0]["name"]),
                direction=first["id"],
            )
        )

    def _open_run(self, folder: Path) -> tuple[Report, Inspector]:
        document = describe_run(folder)
        if not (run := document.inspected):
            raise InputError(f"{folder}: holds no finished translation system to serve")
        for name in run.results.test_sets:
            tested = run.on(name)
            for result in tested.results.results:
                direction = direction_of(result)
                key = direction_id(direction, name * (name != run.results.test_set))
                self._tests[key] = tested, direction
                self._folders[result.system, key] = run.system_path(result.system, *direction)
        return document, RunInspector(run, served=True)

    def _open_system(self, folder: Path) -> tuple[Report, Inspector]:
        system, name = self._load(folder), folder.resolve().name
        direction = system.source.language, system.target.language
        self._folders[name, direction_id(direction, "")] = folder
        size = plural(len(system.model.table.entries.scores), "phrase pair")
        title = name if "und" in direction else f"{name}: {arrow(direction)}"
        return Report(name, title, introduction=f"A system with {size}."), SystemInspector(
            system, name
        )

    def _warm_up(self, question: Question) -> None:
        """The first sentence would otherwise wait for the kernels and the vocabularies."""
        if (
            self._folders.get((question.system, question.direction), Path())
            .joinpath("model.json")
            .exists()
        ):
            explain(self._system(question), ["warm up"], ["warm up"])

    def _system(self, question: Question) -> Translator:
        folder = self._folders.get((question.system, question.direction))
        if not folder or not folder.is_dir():
            raise InputError(f"{question.system} has no model for {question.direction}")
        return self._load(folder)

    def _explain(self, question: Question) -> Any:
        line, reference = (" ".join(t.splitlines()) for t in (question.text, question.reference))
        system = self._system(question)
        if (
            max(len(system.source.prepare(line)), len(system.target.prepare(reference)))
            > MOST_WORDS
        ):
            raise InputError(
                f"give at most {MOST_WORDS} words; “smt-morph phrases explain” takes more"
            )
        return for_page(explain(system, [line], [reference] if reference.strip() else None)[0])

    def _explain_test(self, question: Question) -> Any:
        system, chosen = self._system(question), slice(question.sentence, question.sentence + 1)
        if question.direction in self._tests:
            run, direction = self._tests[question.direction]
            if lines := run.source(*direction)[chosen]:
                references = run.references(*direction)[0][chosen]
                return for_page(explain(system, lines, references, not is_raw(run, direction))[0])
        raise InputError(f"there is no test sentence {question.sentence + 1}")

    def _search(self, question: Question) -> Any:
        system, page = self._system(question), {"limit": question.count, "skip": question.first}
        return search_phrases(system, question.query, question.in_target, False, **page).figures()

    def _rivals(self, question: Question) -> Any:
        table = self._system(question).model.table
        return translations_of_phrase(
            table, question.source, question.target, MOST_RIVALS
        ).figures()

    def _tree(self, question: Question) -> Any:
        return segmentation_tree(self._system(question), question.query, question.in_target)
