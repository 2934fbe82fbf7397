"""What the caller demands of a translation: given phrases for some spans, and walls."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.decode.records import OPTION, BatchText, Options, set_ceilings
from smt_morph.morphs.labels import Morph, parse_label
from smt_morph.support.ragged import offsets_of


class Forced(NamedTuple):
    """A span of source tokens, and what it must become. Forced spans may not overlap."""

    sentence: int
    start: int
    end: int
    targets: Sequence[Sequence[str]] = ()
    """Alternatives, in target tokens; an open last label may take a suffix. None means a copy."""
    alone: bool = False
    """Otherwise a phrase of the table may cover the span, if it has one of the targets."""


class Constraints(NamedTuple):
    forced: Sequence[Forced] = ()
    walls: Sequence[tuple[int, int]] = ()
    """Sentences and positions. All before that token is translated before anything from it on."""

    def select(self, rows: Sequence[int]) -> "Constraints":
        """Those of these sentences, which are numbered afresh."""
        new = {row: number for number, row in enumerate(rows)}
        return Constraints(
            [span._replace(sentence=new[span[0]]) for span in self.forced if span[0] in new],
            [(new[sentence], place) for sentence, place in self.walls if sentence in new],
        )


NO_CONSTRAINTS = Constraints()


def constrain(
    options: Options, text: BatchText, constraints: Constraints, first_forced: int, morphs: bool
) -> Options:
    """Drop the options that break a constraint. Those from `first_forced` on are the forced spans'
    own, in order."""
    spans, kept = options.spans, dict[int, list[int]]()
    starts, ends = spans["start"], spans["end"]

    def overlapping(sentence: int, start: int, end: int) -> list[int]:
        first, last = options.sentence_spans[sentence : sentence + 2]
        return (
            first + np.flatnonzero((starts[first:last] < end) & (ends[first:last] > start))
        ).tolist()

    for sentence, place in sorted(constraints.walls):
        own = spans[slice(*options.sentence_spans[sentence : sentence + 2])]
        own["wall"][own["start"] >= place] = place
        kept |= {span: [] for span in overlapping(sentence, place, place)}

    demands: dict[int, list[tuple[Forced, list[str]]]] = defaultdict(list)
    rows = np.cumsum([first_forced, *(len(span.targets) or 1 for span in constraints.forced)])
    for forced, (first, end) in zip(constraints.forced, pairwise(rows.tolist())):
        wanted = [_spelt(text, row, morphs) for row in range(first, end)]
        for span in overlapping(*forced[:3]):
            demands[span].append((forced, wanted))
    for span, demanded in demands.items():
        choices = range(spans[span]["first_option"], spans[span]["end_option"])
        if choices.start >= first_forced:
            kept.pop(span, None)  # a wall inside a forced span gives way
        elif any(f.alone or f.start < starts[span] or f.end > ends[span] for f, _ in demanded):
            kept[span] = []
        elif span not in kept:
            needed = [wanted for _, wanted in demanded]
            kept[span] = [row for row in choices if _holds(_spelt(text, row, morphs), needed)]
    columns = kept, map(len, kept.values()), chain.from_iterable(kept.values())
    return with_choices(options, *(np.fromiter(column, np.int64) for column in columns))


def with_choices(
    options: Options, changed: np.ndarray, counts: np.ndarray, choices: np.ndarray
) -> Options:
    """The `changed` spans get copies of so many `choices` each, after all the other records."""
    spans, offsets, records = options.spans.copy(), offsets_of(counts), options.records[choices]
    set_ceilings(records, offsets[1:][counts > 0].astype(np.int32))
    offsets += len(options.records)
    spans["first_option"][changed], spans["end_option"][changed] = offsets[:-1], offsets[1:]
    used = spans["first_option"] < spans["end_option"]
    return options._replace(
        spans=spans[used],
        sentence_spans=offsets_of(used)[options.sentence_spans],
        records=np.concatenate([options.records, records], dtype=OPTION),
    )


def _spelt(text: BatchText, option: int, morphs: bool) -> str:
    """An option's words, with a space at each end where a word is sure to start or to end."""
    spelt = ""
    for token in text.tokens[text.offsets[option] : text.offsets[option + 1]].tolist():
        label = text.target_tokens[token]
        morph, ends_word = parse_label(label) if morphs else (Morph(label), True)
        if text.spelling[token]["starts_word"] and not spelt.endswith(" "):
            spelt += " "
        spelt += morph.text + " " * ends_word
    return spelt


def _holds(spelt: str, needed: list[list[str]]) -> bool:
    """Whether the words have one of each list's alternatives, each in a place of its own."""
    for alternatives in needed:
        found = next((wanted for wanted in alternatives if wanted in spelt), None)
        if found is None:
            return False
        spelt = spelt.replace(found, " \n" + " " * found.endswith(" "), 1)
    return True
