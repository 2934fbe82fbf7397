"""Comparing any systems' output with references."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, get_args
from unicodedata import normalize

from smt_morph.corpus.lines import (
    Lines,
    check_has_text,
    check_parallel,
    display_name,
    is_path,
    read_lines,
)
from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.metrics import METRICS
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import LINES_TO_JUDGE, Scores, choose_scoring, score_lines
from smt_morph.evaluate.settings import Side
from smt_morph.evaluate.significance import (
    BLOCKS,
    RESAMPLES,
    corrected,
    describe_blocks,
    metric_tests,
    spread,
)
from smt_morph.support.errors import InputError, suggestion
from smt_morph.text.rawness import looks_raw

Versions = Lines | Sequence[Lines]
"""A file or a list of lines, or several such: a system's tuning seeds, or the references."""


@dataclass(frozen=True)
class ComparedSystem:
    name: str
    seeds: int
    scores: dict[str, float]
    """By metric, the mean over the system's files."""
    spreads: dict[str, float]
    length_ratios: dict[str, float]
    """The output over the reference, in `letters` and in `words`."""
    differences: dict[str, Difference]
    """From the baseline, which itself has none. Holm's family is the systems."""

    def figures(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "seeds": self.seeds,
            **self.scores,
            **{f"{key}_spread": value for key, value in self.spreads.items()},
            "length_ratios": self.length_ratios,
            "tests": {key: found.model_dump() for key, found in self.differences.items()},
        }


@dataclass(frozen=True)
class FileComparison:
    systems: list[ComparedSystem]
    """The baseline first."""
    sentences: int
    """Those that are scored."""
    empty_references: int
    blocks: str
    resamples: int
    side: Side
    signatures: dict[str, str]
    """Of the metrics, in their order."""
    notes: list[str]
    """What a reader of the scores must be told."""

    def figures(self) -> dict[str, Any]:
        return vars(self) | {"systems": [system.figures() for system in self.systems]}

    def __repr__(self) -> str:
        key = next(iter(self.signatures))
        scores = ", ".join(f"{system.name} {system.scores[key]:.2f}" for system in self.systems)
        return f"<FileComparison on {self.sentences:,} sentences; {METRICS[key].name}: {scores}>"

    def _repr_html_(self) -> str:
        from smt_morph.report.notebook import html_of

        return html_of(self)


class _Version(NamedTuple):
    name: str
    composed: list[str]
    as_given: list[str]
    described: str
    """For a message, which must help also if a list of wrong paths was taken as lines."""


def compare_files(
    reference: Versions,
    systems: Sequence[Versions] | Mapping[str, Versions],
    encoding: str | None = None,
    tokenize: str = "auto",
    lowercase: bool = False,
    blocks: int = BLOCKS,
    resamples: int = RESAMPLES,
    seed: int = 0,
    jobs: int | None = None,
    metrics: Sequence[str] | None = None,
    side: Side = "two-sided",
) -> FileComparison:
    """Score systems, and test each against the first. `systems` may be a dictionary by name.

    `tokenize` names a tokeniser of sacreBLEU's; `auto` takes the one that suits the text.
    """
    _check_options(systems, blocks, resamples, seed, side)
    reader = _Reader(encoding)
    references = reader.versions(reference, "the reference")
    given = systems.items() if isinstance(systems, Mapping) else [("", s) for s in systems]
    names, groups = [], []
    for number, (name, system) in enumerate(given, 1):
        groups.append(reader.versions(system, name or f"system {number}"))
        names.append(name or ",".join(dict.fromkeys(version.name for version in groups[-1])))
    outputs = [version for group in groups for version in group]
    for version in references:
        check_has_text(version.name, any(map(str.strip, version.composed)))
    check_parallel(*((version.described, version.composed) for version in references + outputs))

    wanted = [Corpus.from_lines(version.composed) for version in references]
    scoring = Scoring(tokenize, lowercase)
    if tokenize == "auto":
        raw = any(looks_raw(version.composed[:LINES_TO_JUDGE]) for version in references + outputs)
        scoring = choose_scoring(wanted, raw, lowercase)
    runs = [[score_lines(v.composed, wanted, scoring, metrics, jobs) for v in g] for g in groups]
    scored, first = [scores for seeds in runs for scores in seeds], runs[0][0]
    notes = list(dict.fromkeys(note for scores in scored for note in scores.notes))
    for output, scores in zip(outputs, scored):
        notes += _composing_note(output, references, scores, scoring, jobs)

    described, tests = "", []
    if len(runs) > 1:
        described = describe_blocks(first.sentences, blocks)
        chosen = [[{k: s.statistics[k] for k in s.signatures} for s in seeds] for seeds in runs]
        tests = corrected(metric_tests(chosen, seed, resamples, blocks, jobs, side))
    compared = list(map(_compared, names, runs, [{}, *tests]))
    counts = first.sentences, first.empty_references
    return FileComparison(compared, *counts, described, resamples, side, first.signatures, notes)


def _check_options(systems: object, blocks: int, resamples: int, seed: int, side: str) -> None:
    if is_path(systems) or not systems:
        raise InputError("systems: give a list of one system or more, the baseline first")
    if side not in get_args(Side):
        raise InputError(f"no side is named '{side}'; {suggestion(side, get_args(Side))}")
    for name, value, least in (
        ("blocks", blocks, 2),
        ("resamples", resamples, 1),
        ("seed", seed, 0),
    ):
        if value < least:
            raise InputError(f"{name}: should be at least {least}, not {value}")


class _Reader:
    """Reads each file once, since standard input and pipes cannot be read again."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding = encoding
        self.files: dict[str, _Version] = {}

    def versions(self, given: Any, name: str) -> list[_Version]:
        """A list of strings is lines, unless at least half of them name files."""
        if is_path(given):
            if str(given) not in self.files:
                self.files[str(given)] = self._read(given, display_name(given))
            return [self.files[str(given)]]
        items = list(given)
        several = sum(isinstance(item, list | tuple | Path) or _is_file(item) for item in items)
        if items and 2 * several >= len(items):
            return [version for item in items for version in self.versions(item, name)]
        return [self._read(items, name)]

    def _read(self, text: Lines, name: str) -> _Version:
        lines = list(read_lines(text, self.encoding, name, compose=False))
        described = name if is_path(text) or not lines else f"{name} ({lines[0]!r:.40}, ...)"
        return _Version(name, [normalize("NFC", line) for line in lines], lines, described)


def _is_file(name: object) -> bool:
    return isinstance(name, str) and os.path.isfile(name)


def _composing_note(
    output: _Version, references: list[_Version], scores: Scores, scoring: Scoring, jobs: int | None
) -> list[str]:
    if all(version.composed == version.as_given for version in [output, *references]):
        return []
    wanted = [version.as_given for version in references]
    as_given = score_lines(output.as_given, wanted, scoring, list(scores.signatures), jobs).scores
    changed = ", ".join(
        f"{METRICS[key].name} {value:.2f}"
        for key, value in as_given.items()
        if round(value, 2) != round(scores.scores[key], 2)
    )
    cause = "Accents were composed (NFC), which sacreBLEU does not do"
    return [f"{cause}: it gives {output.name} {changed}."] if changed else []


def _compared(name: str, seeds: list[Scores], differences: dict[str, Difference]) -> ComparedSystem:
    def over_seeds(figures: list[dict[str, float]], which: int) -> dict[str, float]:
        return {key: spread([each[key] for each in figures])[which] for key in figures[0]}

    scores, ratios = [seed.scores for seed in seeds], [seed.length_ratios for seed in seeds]
    means, spreads = over_seeds(scores, 0), over_seeds(scores, 1)
    return ComparedSystem(name, len(seeds), means, spreads, over_seeds(ratios, 0), differences)
