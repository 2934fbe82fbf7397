"""The plan of a translation experiment."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from smt_morph.evaluate.metrics import metric_key
from smt_morph.experiment import definition
from smt_morph.experiment.adoption import adopt_results
from smt_morph.experiment.corpora import Pair, PairCorpus
from smt_morph.experiment.definition import ExperimentFile, System
from smt_morph.experiment.exams import Exam, plan_exam, plan_line_check
from smt_morph.experiment.gathering import gather_results
from smt_morph.experiment.outside import OutsideSettings, plan_outside
from smt_morph.experiment.plan import Definition, Goal, Request, ResultFile, Slot
from smt_morph.experiment.profile import Profile
from smt_morph.experiment.publication import result_path
from smt_morph.experiment.records import CorpusRecord
from smt_morph.experiment.results import Results, Run
from smt_morph.experiment.scope import check_languages, choose_directions, open_corpus
from smt_morph.experiment.trials import Trial
from smt_morph.morphs.gold import Gold, read_gold
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, Unkeyed
from smt_morph.support.progress import log
from smt_morph.system.data import plan_data
from smt_morph.system.settings import SystemSettings
from smt_morph.system.user_files import UserFile, within
from smt_morph.training import plan_system
from smt_morph.workflow.outcome import Outcome


class TranslationPlan:
    def __init__(self, values: dict[str, Any], origin: Definition, request: Request) -> None:
        self.file = file = ExperimentFile.parse(values, origin.label)
        self.origin, self.request, self.out = origin, request, Path(request.out)
        systems = definition.read_systems(file, origin, request)
        self.comparisons = definition.read_comparisons(file, systems, origin.label)
        names = [*(request.systems or file.systems), *request.outside]
        chosen = {system.name for system in definition.select_systems(systems, names, "--systems")}
        corpus = open_corpus(file, origin, request)
        check_languages(corpus, file, systems, request, origin.label)
        now, others = choose_directions(corpus, file, request, origin.label)
        pairs = {pair: corpus.read(pair) for pair in sorted({(min(way), max(way)) for way in now})}
        self.corpora = {way: pairs[min(way), max(way)] for way in now}

        self.note = corpus.note
        self.checks: list[Stage[Any]] = [self.note] if isinstance(self.note, Stage) else []
        trained = (s.settings for s in systems if isinstance(s.settings, SystemSettings))
        common = next(trained, SystemSettings()).model_copy(update={"train_size": None})
        self.exams = {way: self._plan_exams(way, common) for way in now}
        self.slots: list[Slot] = []
        goals: dict[Slot, Goal] = {}
        for system in systems:
            if isinstance(settings := system.settings, OutsideSettings):
                own = self._plan_outside(system, settings)
                if not own and (not others or system.name in (*request.systems, *request.outside)):
                    raise InputError(
                        f"{system.name}: {settings.pattern} fits no file of these directions"
                    )
                held = (Slot(system.name, way) for way in others)
                self.slots += [*own, *(s for s in held if result_path(self.out, s).exists())]
            else:
                self.slots += [Slot(system.name, way) for way in sorted([*now, *others])]
                ways = now if system.name in chosen else ()
                own = dict(self._plan_trained(system, settings, way) for way in ways)
            goals |= own if system.name in chosen else {}
        # By direction, so that comparisons are finished one after another.
        self.goals = {slot: goals[slot] for slot in sorted(goals, key=lambda slot: slot.parts)}

        if not self.goals:
            raise InputError(f"{origin.label}: has no system for these directions")

        hashes = {name: value for pair in pairs.values() for name, value in pair.hashes.items()}
        of_paper = any(comparison.paper_table for comparison in self.comparisons)
        usual = max(exams[0].data.default_metric for exams in self.exams.values())
        self.heading = Results(
            experiment=origin.name,
            description=file.description,
            metric=metric_key(request.metric or file.metric or common.tuning.metric or usual),
            published=file.published or ("virpioja2007" if of_paper else ""),
            corpus=CorpusRecord(path=str(corpus.path.resolve()), hashes=hashes),
        )

    def begin(self, outcome: Outcome) -> None:
        note = self.note
        self.heading.corpus.note = outcome.value(note) if isinstance(note, Stage) else note
        gates = (gate for goal in self.goals.values() for gate in goal.gates)
        for found in dict.fromkeys(str(outcome.value(g)) for g in gates if outcome.finished(g)):
            log.info("%s", found)

    def gather(self, record: Results, files: Sequence[ResultFile]) -> Results:
        return gather_results(record, files, self.comparisons, self.out)

    def adopt(self) -> list[ResultFile]:
        return adopt_results(Run(self.out))

    def _plan_exams(self, way: Pair, settings: SystemSettings) -> list[Exam]:
        corpus = self.corpora[way]
        data = plan_data(corpus.data, way[0], settings)
        exams = [plan_exam(Run(self.out, name), corpus, data) for name in data.tests]
        self.checks += data.checks
        for exam in exams:
            further = corpus.references.get((exam.name, way[1]), [])
            self.checks += [*(plan_line_check(exam, file) for file in further), exam.scoring]
        return exams

    def _plan_trained(
        self, system: System, settings: SystemSettings, way: Pair
    ) -> tuple[Slot, Goal]:
        slot, corpus, plans = Slot(system.name, way), self.corpora[way], {}
        root = Path(self.request.moses_root) if self.request.moses_root else None
        for seed in settings.seeds:
            logs = self._logs(slot, seed)
            data, plans[seed] = plan_system(corpus.data, way[0], settings, seed, root, logs)
        self.checks += data.checks
        gold = {language: words for language in way if (words := self._gold(language, corpus))}
        profile = Profile(system.name, corpus.own_name, data, plans[settings.seeds[0]], gold)
        trial = Trial(slot, data, plans, self.exams[way], profile)
        return slot, trial.goal(settings.described(), system.swept, corpus.hashes)

    def _plan_outside(self, system: System, settings: OutsideSettings) -> dict[Slot, Goal]:
        tests = {way: [exam.name for exam in self.exams[way]] for way in self.exams}
        goals = {}
        for way, files in settings.files(tests).items():
            slot, corpus = Slot(system.name, way), self.corpora[way]
            exams = [exam for exam in self.exams[way] if exam.name in files]
            self.checks += [plan_line_check(exam, files[exam.name]) for exam in exams]
            data = exams[0].data
            trial = Trial(slot, data, {0: plan_outside(data, files)}, exams)
            goals[slot] = trial.goal(settings.described(), {}, corpus.hashes)
        return goals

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
