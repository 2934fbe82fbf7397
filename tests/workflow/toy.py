"""A plan of trivial stages, which note each call in a folder so that tests can count them."""

import os
import signal
import time
from functools import partial
from pathlib import Path
from uuid import uuid4

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.experiment.folder import locked
from smt_morph.experiment.plan import Goal, Request, Slot
from smt_morph.experiment.records import RunRecord
from smt_morph.experiment.runner import run_plan
from smt_morph.experiment.steps import working_memory
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Unkeyed, splittable, stage, unshared
from smt_morph.workflow.store import Store
from smt_morph.workflow.workers import LocalWorkers


def noted(calls, name):
    (calls / f"{name} {os.getpid()} {uuid4()}").touch()


def numbers(calls, count):
    noted(calls, "numbers")
    return np.arange(count)


def scaled(calls, values, factor, jobs=None):
    noted(calls, f"scaled-{jobs}")
    if factor < 0:
        raise InputError("the factor is negative")
    return values * factor


def total(calls, values):
    noted(calls, "total")
    return int(values.sum())


def text(calls, lines):
    return Corpus.from_lines(f"w{line} a b c d e f g h i" for line in range(lines))


def join_lengths(parts):
    return np.concatenate(parts)


@splittable(1, join_lengths)
def lengths(calls, sentences):
    noted(calls, "lengths")
    return np.array([len(line) for line in sentences.lines()])


@unshared
def alone(calls, number, jobs=None):
    noted(calls, f"alone-{jobs}")
    return number


def company(calls, number, sentences):
    """How many stages were at work beside this one."""
    mine = calls / f"busy {number}"
    mine.touch()
    time.sleep(0.05)
    others = len(list(calls.glob("busy *"))) - 1
    mine.unlink()
    return others


def meet(calls, number):
    """Ends only if another call is at work at the same time."""
    noted(calls, "meet")
    for _ in range(3000):
        if len(list(calls.glob("meet *"))) > 1:
            return number
        time.sleep(0.01)
    raise InputError("no one came")


def deadly(calls, value):
    """Kills the first worker that tries it."""
    first = not list(calls.glob("deadly *"))
    noted(calls, "deadly")
    if first:
        os.kill(os.getpid(), signal.SIGKILL)
    return value


class Bench:
    """Builds toy stages and runs them into one folder."""

    def __init__(self, folder: Path):
        self.out, self.calls = folder / "run", folder / "calls"
        self.calls.mkdir(parents=True)
        self.store = Store(self.out / "stages", working_memory)
        self.values = {}

    def stage(self, function, *arguments):
        return stage(function.__name__, function, Unkeyed(self.calls), *arguments)

    def chain(self, count, factor):
        return self.stage(total, self.stage(scaled, self.stage(numbers, count), factor))

    def called(self):
        """The names of the calls since it was last asked."""
        files = list(self.calls.iterdir())
        for file in files:
            file.unlink()
        return sorted(file.name.split()[0] for file in files)

    def run(self, goals, workers=None, checks=(), **request):
        """`systems` narrows the run; the other goals are only planned."""
        request, self.values = Request(self.out, **request), {}
        self.checks, self.slots = list(checks), [Slot(name, ("a", "b")) for name in goals]
        self.goals = {
            slot: Goal({}, {}, partial(self._figures, slot.system, goal), [goal])
            for slot, goal in zip(self.slots, goals.values())
            if slot.system in (request.systems or goals)
        }
        with locked(self.out):
            return run_plan(self, request, self.store, workers or LocalWorkers(1, None))

    heading = RunRecord(kind="toy", experiment="toy", corpus={"path": "/"})

    def begin(self, outcome):
        pass

    def gather(self, record, files):
        return record

    def _figures(self, name, goal, outcome):
        self.values[name] = outcome.value(goal)
        return self.heading.corpus
