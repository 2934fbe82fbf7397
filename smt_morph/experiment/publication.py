"""A run folder's results, for every kind of experiment. Each slot has a file of its own, which
gives way only to a finished successor; `results.json` gathers them."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from smt_morph.experiment.cautions import cautions
from smt_morph.experiment.ledger import Ledger, write_if_changed
from smt_morph.experiment.plan import Goal, Plan, ResultFile, Slot
from smt_morph.experiment.records import (
    FORMAT_VERSION,
    RESULTS,
    DamagedResults,
    RunRecord,
    StageTime,
)
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage
from smt_morph.support.progress import log
from smt_morph.workflow.outcome import Outcome
from smt_morph.workflow.versions import run_versions

RESULT_FILES = "results"


def result_path(folder: Path, slot: Slot) -> Path:
    return folder / RESULT_FILES / slot.system / f"{slot.place}.json"


class Publisher:
    def __init__(self, folder: Path, plan: Plan) -> None:
        """Reads the folder, and refuses a plan that would replace more than its own results."""
        self.folder, self.plan, self.ledger = folder, plan, Ledger(folder)
        self.files: dict[Slot, ResultFile] = {}
        self.untouched = True
        """Whether `results.json` is still an earlier command's."""
        self._settled: set[Slot] = set()
        self._versions = run_versions()
        for path in folder.glob(f"{RESULT_FILES}/*/*.json"):
            with suppress(ValueError, OSError):
                file = ResultFile.model_validate_json(path.read_bytes())
                if path == result_path(self.folder, file.slot):
                    self.files[file.slot] = file
        held = None
        with suppress(DamagedResults):
            held = RunRecord.read(folder) if (folder / RESULTS).exists() else None
        self._check_same_experiment(held)
        self._of_format_1 = held is not None and held.format_version < FORMAT_VERSION
        if not self._of_format_1:
            self._check_paths()

    def begin(self) -> None:
        """The first change to the folder: results of format 1 get files of their own."""
        if self._of_format_1:
            self._of_format_1 = False
            for file in self.plan.adopt():
                for path in (self.folder / name for name in (*file.files, *file.test_files)):
                    self.ledger.note(path, self.ledger.checksum(path))
                if file.slot not in self.files:
                    self._save(file)
            self._check_paths()

    def publish(self, outcome: Outcome, complete: bool) -> None:
        """Write what has been settled since the last call, and gather all results."""
        for slot, goal in self.plan.goals.items():
            if slot in self._settled:
                continue
            if fault := outcome.failure(*goal.stages):
                earlier = self.files.get(slot)
                file = earlier if earlier and earlier.figures else self._empty_file(slot, goal)
                self._save(file.model_copy(update={"failure": fault}))
            elif outcome.finished(*goal.stages):
                self._succeed(slot, goal, outcome)
            else:
                continue
            self._settled.add(slot)
        record = self._gather(complete, _times(outcome, self.plan.checks))
        write_if_changed(self.folder / RESULTS, record.model_dump_json(indent=1))
        self.untouched = False

    def prune(self) -> None:
        """Remove the results that the experiment no longer has."""
        for slot in set(self.files) - set(self.plan.slots):
            log.info("%s: removed", slot)
            self.ledger.remove(result_path(self.folder, slot))
            self._remove_unused(self.files.pop(slot))

    def _check_same_experiment(self, held: RunRecord | None) -> None:
        new = self.plan.heading
        if held and held.kind != new.kind:
            raise InputError(f"{self.folder}: holds a {held.kind} experiment; choose another --out")
        earlier: list[Any] = [file for file in self.files.values() if file.figures]
        for old in [held] if held and held.format_version < FORMAT_VERSION else earlier:
            if old.experiment != new.experiment:
                raise InputError(
                    f"{self.folder}: holds results of the experiment '{old.experiment}'; choose "
                    "another --out, with the same --store to share their work"
                )
            moved = Path(old.corpus.path).resolve() != Path(new.corpus.path)
            goal = self.plan.goals.get(old.slot) if isinstance(old, ResultFile) else None
            unrelated = goal and not {*goal.hashes.values()} & {*old.corpus.hashes.values()}
            if moved and (unrelated or _disagree(old.corpus.hashes, new.corpus.hashes)):
                raise InputError(
                    f"{self.folder}: holds results on another corpus, {old.corpus.path}; "
                    "choose another --out"
                )

    def _check_paths(self) -> None:
        goals = self.plan.goals
        self.ledger.check(result_path(self.folder, slot) for slot in goals)
        self.ledger.check({p for g in goals.values() for p in g.models | g.all_texts})

    def _empty_file(self, slot: Slot, goal: Goal) -> ResultFile:
        heading = self.plan.heading
        return ResultFile(
            experiment=heading.experiment,
            slot=slot,
            settings=goal.settings,
            swept=goal.swept,
            corpus=heading.corpus.model_copy(update={"hashes": goal.hashes}),
            versions=self._versions,
        )

    def _succeed(self, slot: Slot, goal: Goal, outcome: Outcome) -> None:
        ledger, file, earlier = self.ledger, self._empty_file(slot, goal), self.files.get(slot)
        file.figures = goal.figures(outcome).model_dump(mode="json")
        for path, model in goal.models.items():
            ledger.export(path, outcome.store, outcome.entry(model))
        for path, lines in goal.all_texts.items():
            ledger.write(path, "".join(f"{line}\n" for line in outcome.value(lines)))
        file.files = list(map(ledger.name, goal.models | goal.texts))
        file.tests = {name: ledger.checksums(paths) for name, paths in goal.tests.items()}
        file.stages = _times(outcome, goal.stages)
        for other in [other for other in self.files.values() if other.slot.parts == slot.parts]:
            if other.slot != slot and other.outdated == other.tested_like(file):
                self._save(other.model_copy(update={"outdated": not other.outdated}))
        self._save(file)
        if earlier:
            self._remove_unused(earlier)

    def _save(self, file: ResultFile) -> None:
        self.ledger.write(result_path(self.folder, file.slot), file.model_dump_json(indent=1))
        self.files[file.slot] = file

    def _remove_unused(self, gone: ResultFile) -> None:
        used = {name for file in self.files.values() for name in (*file.files, *file.test_files)}
        for name in {*gone.files, *gone.test_files} - used:
            self.ledger.remove(self.folder / name)

    def _gather(self, complete: bool, stages: list[StageTime]) -> RunRecord:
        heading, planned = self.plan.heading, dict.fromkeys(self.plan.slots)
        systems = list(dict.fromkeys(slot.system for slot in [*planned, *sorted(self.files)]))
        files = sorted(self.files.values(), key=lambda f: (systems.index(f.slot.system), f.slot))
        failed = [file for file in files if file.failure and file.slot in planned]
        now = self.ledger.checksums({self.folder / name for f in files for name in f.test_files})
        aside = [f for f in files if f.outdated or _disagree(f.test_files, now)]
        shown = [
            file for file in files if file.figures and file.slot not in {f.slot for f in aside}
        ]
        known = {file.slot for file in [*shown, *failed]}
        missing = [slot for slot in planned if slot not in known]
        # Where a system's results differ, those of this command describe it.
        described = [*failed, *sorted(shown, key=lambda file: file.slot in self._settled)]
        latest = {file.slot.system: file for file in described}
        hashes = {name: h for file in described for name, h in file.corpus.hashes.items()}
        times = {stage.key: stage for f in shown for stage in f.stages} | {s.key: s for s in stages}

        def keys(slot: Slot) -> dict[str, str]:
            return {"system": slot.system, **dict(zip(heading.PLACE, slot.parts))}

        waiting = [slot for slot in self.plan.goals if slot not in self._settled]
        shared = {
            "complete": complete,
            "cautions": cautions(self.plan, shown, latest, failed, aside, missing, waiting),
            "corpus": heading.corpus.model_copy(update={"hashes": dict(sorted(hashes.items()))}),
            "versions": self._versions,
            "stages": sorted(times.values(), key=lambda stage: (stage.label, stage.key)),
            "systems": {name: latest[name].settings for name in systems if name in latest},
            "swept": {name: file.swept for name, file in sorted(latest.items()) if file.swept},
            "failures": [keys(f.slot) | f.failure._asdict() for f in failed if f.failure],
            "missing": list(map(keys, missing)),
        }
        return self.plan.gather(type(heading).model_validate(dict(heading) | shared), shown)


def _disagree(checksums: dict[str, str], others: dict[str, str]) -> bool:
    return any(others.get(name, checksum) != checksum for name, checksum in checksums.items())


def _times(outcome: Outcome, stages: Iterable[Stage[Any]]) -> list[StageTime]:
    entries = dict.fromkeys(outcome.entries[node] for node in outcome.graph.needed_by(stages))
    times = (StageTime(**asdict(entry)) for entry in entries)
    return sorted(times, key=lambda stage: (stage.label, stage.key))
