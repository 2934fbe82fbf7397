"""Translated sentences with their phrases: of new text, or of a run's test set."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from unicodedata import normalize

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import TracedPhrase, Translations
from smt_morph.evaluate.analysis import splits_a_word
from smt_morph.evaluate.metrics import chrf
from smt_morph.experiment.results import Run
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.storage import load
from smt_morph.system.translator import Translator

FILTERS = ("all", "inner", "untranslated")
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

    def figures(self) -> dict[str, Any]:
        return vars(self) | {"phrases": [phrase._asdict() for phrase in self.phrases]}


@dataclass(frozen=True, eq=False)
class Traces:
    """One system's translations of `source`, which is in words."""

    source: Corpus
    translations: Translations
    chrf: np.ndarray | None = None
    """Of each sentence, where there is a reference."""

    @classmethod
    def of_run(cls, run: Run, system: str, source: str, target: str, text: Corpus) -> "Traces":
        """With the first tuning seed. `text` is the run's test set in the source language."""
        statistics = load(run.statistics_path(system, source, target), list)[0]
        translations = run.translations(system, source, target)
        return cls(text, translations, chrf(statistics["chrf"]))

    @cached_property
    def splits_word(self) -> np.ndarray:
        return splits_a_word(self.translations)

    @cached_property
    def untranslated(self) -> np.ndarray:
        return self.translations.untranslated()

    @cached_property
    def morphs(self) -> tuple[bool, bool]:
        """Whether the source's and the target's tokens are labels: a word may look like one."""
        found = self.translations
        return _differ(found.source, self.source), _differ(found.target, found.words)

    def select(self, only: str = "all") -> np.ndarray:
        """The sentences with a phrase boundary in a word (`inner`) or `untranslated` words."""
        _check_choice("filter", only, FILTERS)
        if only == "all":
            return np.arange(len(self.source))
        return np.flatnonzero(self.splits_word if only == "inner" else self.untranslated)

    def sentence(self, row: int, lines_before: int = 0) -> TracedSentence:
        return TracedSentence(
            lines_before + int(row) + 1,
            " ".join(self.source.sentence(row)),
            " ".join(self.translations.words.sentence(row)),
            self.translations.phrases(row),
            *self.morphs,
            bool(self.splits_word[row]),
            bool(self.untranslated[row]),
            None if self.chrf is None else float(self.chrf[row]),
        )


def trace_lines(
    system: Translator,
    lines: Iterable[str],
    tokenized: bool = False,
    only: str = "all",
    jobs: int | None = None,
) -> list[TracedSentence]:
    """Translate `lines`, and give each that passes the filter with the phrases used."""
    if isinstance(lines, str):
        raise TypeError("give a list of lines, not one string")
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
    prepare, done = str.split if tokenized else system.source.prepare, 0
    for lines in batches:
        words = Corpus.from_sentences(prepare(normalize("NFC", line)) for line in lines)
        traces = Traces(words, system.translate_corpus(words, jobs))
        yield from (traces.sentence(row, done) for row in traces.select(only))
        done += len(words)


@dataclass(frozen=True)
class StudiedSentence:
    reference: str
    outputs: dict[str, TracedSentence]
    """By system, the baseline first."""

    def figures(self) -> dict[str, Any]:
        outputs = {system: output.figures() for system, output in self.outputs.items()}
        return {"reference": self.reference, "outputs": outputs}


def study_phrases(
    folder: str | Path,
    direction: str,
    system: str = "morph",
    baseline: str = "word",
    only: str = "all",
    limit: int | None = None,
) -> list[StudiedSentence]:
    """A run's test sentences as two systems translated them.

    Besides `inner` and `untranslated`, `only` can be `rescued` (untranslated by the baseline
    alone), or `wins` or `losses` by chrF, largest first.
    """
    run = Run(Path(folder))
    _check_choice("filter", only, PAIRED_FILTERS)
    _check_choice("direction", direction, {result.direction for result in run.results.results})
    finished = {r.system: r for r in run.results.results if r.direction == direction}
    for name in (system, baseline):
        _check_choice(f"finished {direction} system", name, finished)
    source, target = finished[system].source, finished[system].target
    text = run.test_text(source)
    new, old = (Traces.of_run(run, name, source, target, text) for name in (system, baseline))
    if only in FILTERS:
        rows = new.select(only)
    elif only == "rescued":
        rows = np.flatnonzero(old.untranslated & ~new.untranslated)
    else:
        assert new.chrf is not None and old.chrf is not None
        margin = new.chrf - old.chrf if only == "wins" else old.chrf - new.chrf
        rows = np.argsort(-margin, kind="stable")[: np.sum(margin > 0)]
    references = list(run.test_text(target).lines())
    return [
        StudiedSentence(references[row], {baseline: old.sentence(row), system: new.sentence(row)})
        for row in rows[:limit]
    ]


def _differ(units: Corpus, words: Corpus) -> bool:
    return not np.array_equal(
        words.vocabulary.ids(units.vocabulary.words)[units.tokens], words.tokens
    )


def _check_choice(what: str, name: str, choices: Iterable[str]) -> None:
    if name not in choices:
        raise InputError(f"no {what} is named '{name}'; {suggestion(name, choices)}")
