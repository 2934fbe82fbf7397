"""What benchmarks share: the corpus as plain files, systems, peers, and a way to run commands."""

import os
import shutil
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

from benchmarks.measure import Usage, in_fresh_process, run_command
from benchmarks.stages import Stages
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import score_lines
from smt_morph.moses.programs import Installation
from smt_morph.moses.recipe import plan_moses
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan, Side
from smt_morph.system.plan import SystemPlan
from smt_morph.system.recipe import plan_builtin
from smt_morph.system.settings import SystemSettings
from smt_morph.text.preparation import Preparation

SEED = 0
SHORT_SECONDS = 5.0
"""A command that is quicker than this is repeated, and its fastest run counts."""
COMMAND_LINE, API = "smt-morph, command line", "smt-morph, Python"


@dataclass
class Bench:
    corpus: Path
    source: str
    target: str
    work: Path
    out: Path
    units: list[str]
    lines: int | None = None
    repeats: int = 3
    moses_root: Path | None = None
    without: list[str] = field(default_factory=list)
    scales: list[float] = field(default_factory=list)
    gold: Path | None = None
    gold_encoding: str = "utf-8"
    release: Path | None = None
    sigmorphon: Path | None = None

    @cached_property
    def stages(self) -> Stages:
        return Stages(self.work / "stages", jobs=1)

    def file(self, part: str, language: str) -> Path:
        """A file of the corpus, unpacked, and cut short in a trial."""
        path = self.work / f"{part}.{language}"
        if not path.exists():
            given = self.corpus / path.name
            given = given if given.exists() else self.corpus / f"{path.name}.gz"
            limit = self.lines and (self.lines if part == "train" else max(self.lines // 10, 10))
            write_lines(path, islice(read_lines(given), limit))
        return path

    def text(self, part: str, language: str) -> Stage[Corpus]:
        return stage("reading", read_corpus, str(self.file(part, language)))

    def write(self, name: str, lines: Iterable[str]) -> Path:
        write_lines(self.work / name, lines)
        return self.work / name

    def side(self, language: str, train: str = "train") -> Side:
        texts = self.text(train, language), self.text("dev", language)
        return Side(language, Preparation.moses(language), *texts)

    def _data(self, settings: SystemSettings, train: str = "train") -> DataPlan:
        return DataPlan.of(self.side(self.source, train), self.side(self.target, train), settings)

    def plan(self, units: str, train: str = "train", **changes: object) -> SystemPlan:
        settings = SystemSettings.parse({"units": units, **changes})
        return plan_builtin(self._data(settings, train), settings, SEED)

    def moses_plan(self, units: str, **choices: object) -> SystemPlan | None:
        """None if a program that it needs is absent."""
        moses = {"aligner": "fast_align", "decoder": "moses2", **choices}
        if {"moses", moses["aligner"]} & set(self.without):
            return None
        settings = SystemSettings.parse({"units": units, "engine": "moses", "moses": moses})
        try:
            return plan_moses(
                self._data(settings),
                settings,
                SEED,
                self.moses_root,
                lambda step: str(self.work / "logs" / f"{step}.log"),
            )
        except InputError:
            return None

    def program(self, name: str) -> str | None:
        """The path of a peer's program: of Moses, on PATH, or installed with this Python."""
        found = Installation(self.moses_root, [str(Path(sys.executable).parent)]).find(name)
        return found.path if found and name not in self.without else None

    def has_package(self, name: str) -> bool:
        return name not in self.without and find_spec(name) is not None

    def bleu(self, words: Corpus) -> float:
        reference = read_corpus(self.file("test", self.target))
        return score_lines(words, [reference], Scoring(), ["bleu"]).scores["bleu"]

    @property
    def output(self) -> Path:
        """What the last command printed."""
        return self.work / "stdout"

    def run(
        self,
        *command: object,
        stdin: Path | None = None,
        fresh: Path | None = None,
        **variables: str,
    ) -> Usage:
        """Time a command. The folder `fresh` is removed before each run."""
        streams = stdin or Path(os.devnull), self.output
        runs: list[Usage] = []
        while not runs or (len(runs) < self.repeats and runs[-1].cpu_seconds < SHORT_SECONDS):
            if fresh:
                shutil.rmtree(fresh, ignore_errors=True)
            arguments = list(map(str, command)), *streams, {**os.environ, **variables}
            runs.append(in_fresh_process(run_command, *arguments))
        return min(runs, key=lambda usage: usage.cpu_seconds)

    def smt_morph(
        self,
        *command: object,
        stdin: Path | None = None,
        fresh: Path | None = None,
        **variables: str,
    ) -> Usage:
        program = sys.executable, "-m", "smt_morph", "--quiet"
        return self.run(*program, *command, stdin=stdin, fresh=fresh, **variables)

    def train(self, units: str, out: Path, *options: object, train: str = "train") -> Usage:
        files = [
            [self.file(part, language) for language in (self.source, self.target)]
            for part in (train, "dev")
        ]
        chosen = "--units", units, "--tokenized", "--out", out
        return self.smt_morph("train", *files[0], "--dev", *files[1], *chosen, *options, fresh=out)

    def translate(self, system: Path, *options: object, text: Path | None = None) -> Usage:
        text = text or self.file("test", self.source)
        return self.smt_morph("translate", system, "--tokenized", *options, stdin=text)
