"""The plan of a translation experiment."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import permutations
from pathlib import Path
from typing import Any

from smt_morph.corpus.europarl.sources import find_europarl
from smt_morph.evaluate.metrics import signatures
from smt_morph.evaluate.significance import compare_systems
from smt_morph.experiment import definition
from smt_morph.experiment.corpora import CorpusFolder, CorpusSource
from smt_morph.experiment.definition import ExperimentFile, System
from smt_morph.experiment.plan import Request
from smt_morph.experiment.publication import Publisher, differences
from smt_morph.experiment.results import RESULTS, CorpusRecord, DamagedResults, Results, Run
from smt_morph.experiment.steps import check_test_size
from smt_morph.experiment.trials import Cell, TrialPlanner
from smt_morph.morphs.gold import Gold, read_gold
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.graph import Stage, stage
from smt_morph.support.storage import load
from smt_morph.workflow.outcome import Outcome

Direction = tuple[str, str]


def plan_experiment(values: dict[str, Any], path: Path, request: Request) -> "TranslationPlan":
    return TranslationPlan(ExperimentFile.parse(values, path), path, request)


class TranslationPlan:
    def __init__(self, file: ExperimentFile, path: Path, request: Request) -> None:
        systems = definition.read_systems(file, path, request)
        self.comparisons = definition.read_comparisons(file, systems, path)
        chosen = definition.select_systems(systems, request.systems or file.systems, "--systems")
        corpus = _open_corpus(file, path, request)
        _check_languages(file, systems, request, corpus.languages, path)
        directions = _directions(file, path, request, corpus.languages)
        read = {name: corpus.read(name) for name in sorted({*sum(directions, ())})}
        languages = {name: texts for name, (texts, _) in read.items()}
        hashes = {name: value for _, found in read.values() for name, value in found.items()}

        gold = {name: _gold(name, file, path, request, corpus) for name in languages}
        known = {name: words for name, words in gold.items() if words}
        planner = TrialPlanner(request, path.parent, languages, known)
        trials = {
            Cell(system.name, *direction): planner.plan(system, *direction)
            for direction in directions
            for system in chosen
        }
        heading = Results(
            experiment=path.stem,
            description=file.description,
            corpus=CorpusRecord(path=str(corpus.path.resolve()), hashes=hashes),
            systems={system.name: planner.describe(system) for system in chosen},
            swept={system.name: system.swept for system in chosen if system.swept},
        )
        run = Run(request.out)
        tests = {name: texts.test for name, texts in languages.items()}
        self.publisher = Publisher(run, heading, [s.name for s in systems], trials, tests)
        self.publisher.take_over(_earlier_results(run), request.narrowed)

        self.note, self.signatures = corpus.note, stage("metric signatures", signatures)
        self.checks = corpus.checks(sorted({tuple(sorted(way)) for way in directions}))
        self.checks += [stage(f"size of test.{n}", check_test_size, t) for n, t in tests.items()]
        self.checks += [self.note, self.signatures]
        self.goals = {str(cell): trial.stages for cell, trial in trials.items()}
        self.tests = self._plan_tests(run)

    def _plan_tests(self, run: Run) -> list[dict[Direction, Stage[Any]]]:
        """For each comparison, its test in each direction, also against earlier results."""
        trials, kept = self.publisher.trials, self.publisher.kept
        statistics: dict[Cell, Any] = {cell: trial.statistics for cell, trial in trials.items()}
        # Copied, because each mapped array would hold a file open.
        statistics |= {cell: deepcopy(load(run.statistics_path(*cell))) for cell in kept}
        directions = sorted({cell[1:] for cell in statistics})
        tests: list[dict[Direction, Stage[Any]]] = []
        for comparison in self.comparisons:
            tests.append({})
            for direction in directions:
                cells = Cell(comparison.baseline, *direction), Cell(comparison.system, *direction)
                if all(cell in statistics for cell in cells):
                    name = f"{cells[1]} against {comparison.baseline}"
                    test = stage(f"testing {name}", compare_systems, *map(statistics.get, cells))
                    tests[-1][direction], self.goals[name] = test, [test]
        return tests

    def publish(self, outcome: Outcome) -> Results:
        results = self.publisher.publish(outcome)
        results.corpus.note = outcome.value(self.note)
        results.signatures = outcome.value(self.signatures)
        for comparison, tests in zip(self.comparisons, self.tests):
            done = {
                way: outcome.value(test) for way, test in tests.items() if outcome.finished(test)
            }
            if done:
                rows = {"differences": differences(done)}
                results.comparisons.append(comparison.model_copy(update=rows))
        return results


def _earlier_results(run: Run) -> Results | None:
    try:
        return run.results if (run.folder / RESULTS).exists() else None
    except DamagedResults:
        return None


def _open_corpus(file: ExperimentFile, path: Path, request: Request) -> CorpusSource:
    place = request.corpus or (file.corpus and path.parent / Path(file.corpus).expanduser())
    if not place:
        raise InputError(f"{path.stem}: names no corpus; give one with --corpus")
    if not place.exists():
        raise InputError(f"{place}: no such file or folder")
    folder = CorpusFolder.of(place, request.encoding)
    if len(folder.languages) > 1:
        if request.split:
            raise InputError(f"--split: {place} is already split; it is for Europarl as published")
        return folder
    if source := find_europarl(place):
        from smt_morph.experiment.europarl import EuroparlCorpus

        split = request.split or (file.split and definition.name_or_file(file.split, path.parent))
        needed = {
            code for way in [*file.directions, *request.directions] for code in way.split("-")
        }
        languages = request.languages or file.languages
        return EuroparlCorpus(place, source, split, languages, needed, request.encoding)
    raise InputError(
        f"{place}: not a corpus; expected a folder with {{train,dev,test}}.LANG for two languages "
        "or more, a Europarl release, or NLTK's sample"
    )


def _check_languages(
    file: ExperimentFile, systems: list[System], request: Request, known: list[str], path: Path
) -> None:
    named: dict[str, Any] = {f"{path}: gold": file.gold, "--gold": request.gold}
    named["--languages" if request.languages else f"{path}: languages"] = (
        request.languages or file.languages
    )
    for system in systems:
        origin = f"{path}: systems.{system.family}"
        named[f"{origin}.segmenters"] = system.table.segmenters
        named[f"{origin}.annotations"] = system.table.annotations
    for origin, languages in named.items():
        for language in sorted(set(languages) - set(known)):
            hint = suggestion(language, known)
            raise InputError(f"{origin}: the corpus has no language '{language}'; {hint}")


def _directions(
    file: ExperimentFile, path: Path, request: Request, languages: Sequence[str]
) -> list[Direction]:
    possible = {"-".join(pair): pair for pair in permutations(languages, 2)}
    names = request.directions or (() if request.languages else file.directions)
    if not names:
        if len(wanted := sorted(set(request.languages or file.languages or languages))) < 2:
            raise InputError(f"only the language {wanted[0]} is named; a translation needs two")
        return list(permutations(wanted, 2))
    for name in sorted(set(names) - set(possible)):
        origin = "--directions" if request.directions else f"{path}: directions"
        raise InputError(f"{origin}: the corpus has no '{name}'; {suggestion(name, possible)}")
    return sorted({possible[name] for name in names})


def _gold(
    language: str, file: ExperimentFile, path: Path, request: Request, corpus: CorpusSource
) -> Gold | None:
    if language in request.gold:
        return read_gold(request.gold[language], request.gold_encoding)
    if given := file.gold.get(language):
        return read_gold(given.within(path.parent), given.encoding)
    beside = corpus.gold(language)
    return read_gold(beside, request.encoding) if beside else None
