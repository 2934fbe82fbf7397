"""Translated sentences with their phrases: of new text, or of a run's test set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from smt_morph.decode.translations import TracedPhrase, Translations
from smt_morph.evaluate.analysis import splits_a_word
from smt_morph.evaluate.metrics import METRICS
from smt_morph.experiment.results import Run
from smt_morph.morphs.units import join_morphs
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.ragged import row_of_items
from smt_morph.system.translator import Translator

FILTERS = ("all", "inner", "untranslated", "guessed")
PAIRED_FILTERS = (*FILTERS, "rescued", "wins", "losses")


@dataclass(frozen=True)
class TracedSentence:
    number: int
    """From 1."""
    source: str
    translation: str
    phrases: list[TracedPhrase]
    """In target order."""
    source_morphs: bool
    target_morphs: bool
    splits_word: bool
    untranslated: bool
    chrf: float | None
    guessed: list[bool]
    """For each phrase, whether it was made for a rare word and is not from the table."""

    @property
    def titles(self) -> list[str]:
        """Each phrase's place in the source, with its kind if it is not from the table."""
        starts = sorted(phrase.source_start for phrase in self.phrases)
        kinds = [
            " untranslated" if p.copied else " guessed" * guessed
            for p, guessed in zip(self.phrases, self.guessed)
        ]
        return [f"{starts.index(p.source_start) + 1}{k}" for p, k in zip(self.phrases, kinds)]

    def figures(self) -> dict[str, Any]:
        return vars(self) | {"phrases": [phrase._asdict() for phrase in self.phrases]}

    def _repr_html_(self) -> str:
        from smt_morph.report.notebook import html_of

        return html_of(self)


def guessed_phrases(found: Translations) -> np.ndarray:
    """A guess that leaves its word as it is counts as untranslated, not as a guess."""
    return np.asarray(found.trace.filled().guessed) & ~found.trace.copied


@dataclass(frozen=True, eq=False)
class Traces:
    """One system's translations of some lines."""

    source: list[str]
    lines: list[str]
    translations: Translations | None
    """None for an outside system, of which only the lines are known."""
    morphs: tuple[bool, bool]
    """Whether the source's and the target's tokens are labels: a word may look like one."""
    chrf: np.ndarray | None = None
    """Of each sentence, where there is a reference."""

    @classmethod
    def of_run(cls, run: Run, system: str, source: str, target: str) -> "Traces":
        """With the first tuning seed."""
        settings, place = run.results.systems[system], (system, source, target)
        segmented = settings.get("segment", "both") if settings.get("units") == "morph" else ""
        morphs = segmented in ("both", "source"), segmented in ("both", "target")
        chrf = METRICS["chrf"].score(run.statistics(*place)[0]["chrf"])
        return cls(
            run.source(source, target), run.output(*place), run.translations(*place), morphs, chrf
        )

    @cached_property
    def flags(self) -> dict[str, np.ndarray]:
        """For each of `FILTERS`, whether each sentence passes it."""
        flags = {name: np.full(len(self.lines), name == "all") for name in FILTERS}
        if found := self.translations:
            flags |= {"inner": splits_a_word(found), "untranslated": found.untranslated()}
            flags["guessed"][row_of_items(found.trace.offsets)[guessed_phrases(found)]] = True
        return flags

    def select(self, only: str, baseline: "Traces | None" = None) -> np.ndarray:
        """The sentences that pass a filter. Those of `PAIRED_FILTERS` need a `baseline`."""
        if only in FILTERS:
            return np.flatnonzero(self.flags[only])
        assert baseline and self.chrf is not None and baseline.chrf is not None
        if only == "rescued":
            rescued = baseline.flags["untranslated"] & ~self.flags["untranslated"]
            return np.flatnonzero(rescued & bool(self.translations))
        margin = self.chrf - baseline.chrf if only == "wins" else baseline.chrf - self.chrf
        return np.argsort(-margin, kind="stable")[: np.sum(margin > 0)]

    def sentence(self, row: int, lines_before: int = 0) -> TracedSentence:
        return TracedSentence(
            lines_before + int(row) + 1,
            self.source[row],
            self.lines[row],
            self.translations.phrases(row) if self.translations else [],
            *self.morphs,
            bool(self.flags["inner"][row]),
            bool(self.flags["untranslated"][row]),
            None if self.chrf is None else float(self.chrf[row]),
            self.translations.guessed(row) if self.translations else [],
        )


def trace_lines(
    system: Translator,
    lines: Iterable[str],
    tokenized: bool = False,
    only: str = "all",
    jobs: int | None = None,
) -> list[TracedSentence]:
    """Translate `lines`, and give each that passes the filter with the phrases used."""
    return list(trace_batches(system, [lines], tokenized, only, jobs))


def trace_batches(
    system: Translator,
    batches: Iterable[Iterable[str]],
    tokenized: bool = False,
    only: str = "all",
    jobs: int | None = None,
) -> Iterator[TracedSentence]:
    """`trace_lines` for lines that arrive a few at a time."""
    _check_choice("filter", only, FILTERS)
    morphs, done = (system.model.source_morphs, system.model.target_morphs), 0
    for lines in batches:
        found = system.translate_document(system.read(lines, tokenized), 1, jobs)[0].translations
        words = join_morphs(found.source) if morphs[0] else found.source
        traces = Traces(list(words.lines()), list(found.words.lines()), found, morphs)
        yield from (traces.sentence(row, done) for row in traces.select(only))
        done += len(found)


@dataclass(frozen=True)
class StudiedSentence:
    reference: str
    outputs: dict[str, TracedSentence]
    """By system, the baseline first."""

    def figures(self) -> dict[str, Any]:
        outputs = {system: output.figures() for system, output in self.outputs.items()}
        return {"reference": self.reference, "outputs": outputs}

    def _repr_html_(self) -> str:
        from smt_morph.report.notebook import html_of

        return html_of(self)


def study_phrases(
    folder: str | Path,
    direction: str,
    system: str = "morph",
    baseline: str = "word",
    only: str = "all",
    limit: int | None = None,
    test_set: str | None = None,
) -> list[StudiedSentence]:
    """A run's test sentences as two systems translated them.

    Besides `inner`, `untranslated` and `guessed`, `only` can be `rescued` (untranslated by the
    baseline alone), or `wins` or `losses` by chrF, largest first.
    """
    run = Run(folder)
    if test_set:
        _check_choice("test set", test_set, run.results.test_sets)
        run = run.on(test_set)
    _check_choice("filter", only, PAIRED_FILTERS)
    _check_choice("direction", direction, {result.direction for result in run.results.results})
    finished = {r.system: r for r in run.results.results if r.direction == direction}
    for name in (system, baseline):
        _check_choice(f"finished {direction} system", name, finished)
    source, target = finished[system].source, finished[system].target
    new, old = (Traces.of_run(run, name, source, target) for name in (system, baseline))
    rows, references = new.select(only, old), run.references(source, target)[0]
    return [
        StudiedSentence(references[row], {baseline: old.sentence(row), system: new.sentence(row)})
        for row in rows[:limit]
    ]


def _check_choice(what: str, name: str, choices: Iterable[str]) -> None:
    if name not in choices:
        raise InputError(f"no {what} is named '{name}'; {suggestion(name, choices)}")
