"""The plan of a translation experiment."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from smt_morph.corpus.europarl.sources import find_europarl
from smt_morph.experiment import definition
from smt_morph.experiment.adoption import adopt_results
from smt_morph.experiment.corpora import CorpusFolder, CorpusSource, Pair, PairCorpus
from smt_morph.experiment.definition import ExperimentFile, System
from smt_morph.experiment.exams import plan_exam
from smt_morph.experiment.gathering import gather_results
from smt_morph.experiment.plan import Definition, Goal, Request, ResultFile, Slot
from smt_morph.experiment.records import CorpusRecord
from smt_morph.experiment.results import Results, Run
from smt_morph.experiment.trials import Trial
from smt_morph.morphs.gold import Gold, read_gold
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.graph import Stage, Unkeyed
from smt_morph.system.data import plan_data
from smt_morph.system.user_files import UserFile, within
from smt_morph.training import plan_system
from smt_morph.workflow.outcome import Outcome


class TranslationPlan:
    def __init__(self, values: dict[str, Any], origin: Definition, request: Request) -> None:
        self.file = file = ExperimentFile.parse(values, origin.label)
        self.origin, self.request, self.out = origin, request, Path(request.out)
        self.systems = systems = definition.read_systems(file, origin, request)
        self.comparisons = definition.read_comparisons(file, systems, origin.label)
        chosen = definition.select_systems(systems, request.systems or file.systems, "--systems")
        corpus = _open_corpus(file, origin, request)
        self._check_languages({language for pair in corpus.pairs for language in pair})
        narrowed = request.directions or request.languages
        label = None if narrowed else f"{origin.label}: "
        now = planned = _directions(corpus, file.directions, file.languages, label)
        if narrowed:
            now = _directions(corpus, request.directions, request.languages, "--")
        if not now:
            raise InputError(f"{corpus.path}: has no pair of the languages that are named")
        self.slots = [
            Slot(system.name, way) for system in systems for way in sorted({*planned, *now})
        ]

        self.note = corpus.note
        self.checks: list[Stage[Any]] = [self.note] if isinstance(self.note, Stage) else []
        self.goals: dict[Slot, Goal] = {}
        pairs = {pair: corpus.read(pair) for pair in sorted({(min(way), max(way)) for way in now})}
        for way in now:
            self._plan_direction(way, pairs[min(way), max(way)], chosen)
        hashes = {name: value for pair in pairs.values() for name, value in pair.hashes.items()}
        of_paper = any(comparison.paper_table for comparison in self.comparisons)
        self.heading = Results(
            experiment=origin.name,
            description=file.description,
            published=file.published or ("virpioja2007" if of_paper else ""),
            corpus=CorpusRecord(path=str(corpus.path.resolve()), hashes=hashes),
        )

    def begin(self, outcome: Outcome) -> None:
        note = self.note
        self.heading.corpus.note = outcome.value(note) if isinstance(note, Stage) else note

    def gather(self, record: Results, files: Sequence[ResultFile]) -> Results:
        return gather_results(record, files, self.comparisons, self.out)

    def adopt(self) -> list[ResultFile]:
        return adopt_results(Run(self.out))

    def _plan_direction(self, way: Pair, corpus: PairCorpus, systems: Iterable[System]) -> None:
        common = plan_data(corpus.data, way[0], self.systems[0].settings)
        exams = [plan_exam(Run(self.out, name), corpus, common) for name in common.tests]
        gold = {language: words for language in way if (words := self._gold(language, corpus))}
        self.checks += common.checks
        for system in systems:
            slot, settings, plans = Slot(system.name, way), system.settings, {}
            root = Path(self.request.moses_root) if self.request.moses_root else None
            for seed in settings.seeds:
                logs = self._logs(slot, seed)
                data, plans[seed] = plan_system(corpus.data, way[0], settings, seed, root, logs)
            self.checks += data.checks
            trial = Trial(slot, data, plans, exams, gold)
            self.goals[slot] = trial.goal(settings.described(), system.swept, corpus.hashes)
        self.checks += [exam.scoring for exam in exams]

    def _logs(self, slot: Slot, seed: int) -> Callable[[str], Unkeyed]:
        folder = self.out.absolute() / "logs" / slot.system / slot.place / f"seed{seed}"
        return lambda step: Unkeyed(folder / f"{step}.log")

    def _gold(self, language: str, corpus: PairCorpus) -> Gold | None:
        request, file = self.request, self.file.gold.get(language)
        if language in request.gold:
            file = UserFile(path=str(request.gold[language]), encoding=request.gold_encoding)
        elif file:
            file = UserFile.parse(within(self.origin.home, file.model_dump()))
        elif language in corpus.gold:
            file = UserFile(path=str(corpus.gold[language]), encoding=request.encoding)
        return file.read(read_gold) if file else None

    def _check_languages(self, known: set[str]) -> None:
        file, request, label = self.file, self.request, self.origin.label
        named: dict[str, Iterable[str]] = {f"{label}: gold": file.gold, "--gold": request.gold}
        languages = request.languages or file.languages
        named["--languages" if request.languages else f"{label}: languages"] = languages
        if len(set(languages)) == 1:
            raise InputError(f"only the language {languages[0]} is named; a translation needs two")
        for system in self.systems:
            for key, own in system.settings.languages().items():
                named[f"{label}: systems.{system.family}.{key}"] = own
        for origin, given in named.items():
            for language in sorted(set(given) - known):
                hint = suggestion(language, known)
                raise InputError(f"{origin}: the corpus has no language '{language}'; {hint}")


def _open_corpus(file: ExperimentFile, origin: Definition, request: Request) -> CorpusSource:
    given = request.corpus or (file.corpus and within(origin.home, file.corpus))
    if not given:
        raise InputError(f"{origin.name}: names no corpus; give one with --corpus")
    if not (place := Path(given)).exists():
        raise InputError(f"{place}: no such file or folder")
    folder = CorpusFolder(place, request.encoding)
    if folder.pairs:
        if request.split:
            raise InputError(f"--split: {place} is already split; it is for Europarl as published")
        return folder
    if source := find_europarl(place):
        from smt_morph.experiment.europarl import EuroparlCorpus

        own = file.split and (
            within(origin.home, file.split) if Path(file.split).suffix else file.split
        )
        needed = {
            code for way in [*file.directions, *request.directions] for code in way.split("-")
        }
        languages = request.languages or file.languages
        return EuroparlCorpus(
            place, source, request.split or own, languages, needed, request.encoding
        )
    raise InputError(
        f"{place}: not a corpus; expected a folder with {{train,dev,test}}.LANG for two languages "
        "or more, a Europarl release, or NLTK's sample"
    )


def _directions(
    corpus: CorpusSource, names: Sequence[str], languages: Sequence[str], origin: str | None
) -> list[Pair]:
    """Those named, or else all between `languages`. Without an `origin`, unknown names pass."""
    possible = {"-".join(way): way for a, b in corpus.pairs for way in ((a, b), (b, a))}
    for name in sorted(set(names) - set(possible)) if origin else ():
        hint = suggestion(name, possible)
        raise InputError(f"{origin}directions: the corpus has no '{name}'; {hint}")
    if names:
        return sorted({possible[name] for name in names if name in possible})
    return sorted(way for way in possible.values() if not languages or {*way} <= {*languages})
