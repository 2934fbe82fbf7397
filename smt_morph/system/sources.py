"""Gathering all of a pair's text by origin. Nothing here depends on the direction."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.held_out import gist
from smt_morph.corpus.lines import check_has_text
from smt_morph.corpus.pairs import Pairs
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.progress import log
from smt_morph.support.ragged import offsets_of
from smt_morph.support.storage import stored
from smt_morph.system.origins import (
    DICTIONARY,
    EXTRA,
    MACHINE_MADE,
    MONOLINGUAL,
    TRAIN,
    TRANSLATED_BY_MACHINE,
    Origins,
)
from smt_morph.system.pair_lines import PairLines, Written, pairs_of
from smt_morph.system.text_lines import Readable, TextLines, check_size
from smt_morph.text.rawness import LINES_TO_JUDGE

MOST_ORIGINS = 4
"""Of each kind. The smallest beyond them count as one, so that few weights are left to tune."""
_WORD = re.compile(r"[^\W\d_]{2,}")


@stored("sources")
class Sources(NamedTuple):
    """One language's lines."""

    texts: list[TextLines]
    origins: Origins


class _Origin(NamedTuple):
    name: str
    kinds: tuple[str | None, str | None]
    """Of each column. Monolingual text has only one."""
    pairs: Pairs


def gather_sources(
    train: Written,
    size: int | None,
    extra: list[PairLines],
    monolingual: list[tuple[str, int, Readable]],
    unseen: list[Written],
    wanted: list[str] | None,
    languages: tuple[str, str],
) -> tuple[Sources, Sources, np.ndarray]:
    """Both columns, and each pair's line in its file.

    Further text loses the lines that are there already, and those of the `unseen` sets.
    Each monolingual text comes with its name and its column. `wanted` names files or origins.
    """
    main = pairs_of(train, languages)
    check_size(main.name, len(main), size)
    main = main.select(range(size or len(main)))
    if len(set(main.origins)) == 1:
        main = replace(main, origins=[TRAIN] * len(main))
    choice, filters = _Choice(wanted), _Filters([pairs_of(pairs, languages) for pairs in unseen])
    main = choice.pairs(main, TRAIN)
    if not main:
        raise InputError(f"origins: should name 'train' or one of its origins, not only {wanted}")
    origins = _by_origin(main, (TRAIN, TRAIN))
    filters.add(main)
    for given in extra:
        pairs = choice.pairs(given.pairs(), given.name, given.kind.replace("text", EXTRA))
        if swapped := _is_swapped(pairs, main):
            log.info("%s: by its words, its first column is %s", given.name, languages[1])
            pairs = pairs.reversed()
        second_made = given.machine_made == languages[1] if given.machine_made else swapped
        origins += _by_origin(filters.new_pairs(pairs), _kinds(given.kind, second_made))
    for name, column, text in monolingual:
        if choice.has(MONOLINGUAL, name) and (lines := filters.new_lines(name, text, column)):
            alone = (None, MONOLINGUAL) if column else (MONOLINGUAL, None)
            origins.append(_Origin(name, alone, Pairs(lines, lines, [], [], name)))
    choice.check()
    origins = _merged(origins)
    numbers = np.array([line for origin in origins for line in origin.pairs.lines], np.int64)
    return _sources(origins, 0), _sources(origins, 1), numbers


class _Choice:
    """A file may be named with or without its suffixes."""

    def __init__(self, wanted: list[str] | None) -> None:
        self.wanted, self.known = wanted, {TRAIN, EXTRA, DICTIONARY, MONOLINGUAL, "synthetic"}

    def has(self, *names: str) -> bool:
        spellings = {*names, *(name.partition(".")[0] for name in names)}
        self.known |= spellings
        return self.wanted is None or not spellings.isdisjoint(self.wanted)

    def pairs(self, pairs: Pairs, *names: str) -> Pairs:
        kept = {origin for origin in set(pairs.origins) if self.has(*names, origin)}
        return pairs.select(row for row, origin in enumerate(pairs.origins) if origin in kept)

    def check(self) -> None:
        for name in sorted(set(self.wanted or ()) - self.known):
            log.warning("origins: this pair has no '%s'; %s", name, suggestion(name, self.known))


class _Filters:
    """A repeated line would count twice, and one that tuning sees would mislead it."""

    def __init__(self, unseen: Sequence[Pairs]) -> None:
        self.unseen = {gist(line) for p in unseen for line in (*p.source, *p.target)} - {""}
        self.pairs: set[tuple[str, str]] = set()
        self.lines: tuple[set[str], set[str]] = set(), set()

    def add(self, pairs: Pairs) -> None:
        self.pairs.update(zip(map(gist, pairs.source), map(gist, pairs.target)))

    def new_pairs(self, pairs: Pairs) -> Pairs:
        gists = list(zip(map(gist, pairs.source), map(gist, pairs.target)))
        unseen = [row for row, pair in enumerate(gists) if self.unseen.isdisjoint(pair)]
        new = [row for row in unseen if gists[row] not in self.pairs]
        self.pairs.update(gists)
        _report(pairs.name, len(pairs), len(unseen), len(new), "pairs")
        return pairs.select(new)

    def new_lines(self, name: str, text: Readable, column: int) -> list[str]:
        known = self.lines[column]
        known.update(pair[column] for pair in self.pairs)
        gists = [(gist(line), line) for line in text.lines() if line.strip()]
        check_has_text(name, bool(gists))
        unseen = [(key, line) for key, line in gists if key not in self.unseen]
        new = [line for key, line in unseen if key not in known]
        known.update(key for key, _ in unseen)
        _report(name, len(gists), len(unseen), len(new), "lines")
        return new


def _report(name: str, given: int, unseen: int, new: int, unit: str) -> None:
    causes = {"are there already": unseen - new, "stand in held-out text": given - unseen}
    if left_out := " and ".join(f"{count:,} {cause}" for cause, count in causes.items() if count):
        log.info("%s: using %s of %s %s; %s", name, f"{new:,}", f"{given:,}", unit, left_out)


def _kinds(kind: str, second_made: bool) -> tuple[str, str]:
    if kind == "synthetic":
        sides = MACHINE_MADE, TRANSLATED_BY_MACHINE
        return sides[second_made], sides[not second_made]
    return (DICTIONARY, DICTIONARY) if kind == "dictionary" else (EXTRA, EXTRA)


def _words(lines: Sequence[str]) -> set[str]:
    sample = islice(lines, 0, None, len(lines) // LINES_TO_JUDGE + 1)
    return set(_WORD.findall(" ".join(sample).casefold()))


def _is_swapped(pairs: Pairs, main: Pairs) -> bool:
    """Whether each column shares far more words with the other language of `main`."""
    first, second, known_first, known_second = map(
        _words, (pairs.source, pairs.target, main.source, main.target)
    )
    only_first, only_second = known_first - known_second, known_second - known_first
    straight = len(first & only_first) + len(second & only_second)
    return len(first & only_second) + len(second & only_first) > 2 * straight


def _by_origin(pairs: Pairs, kinds: tuple[str, str]) -> list[_Origin]:
    return [_Origin(name, kinds, p) for name, p in pairs.by_origin().items()]


def _merged(origins: list[_Origin]) -> list[_Origin]:
    """Origins of one kind together, the largest first, with distinct names."""
    merged: list[_Origin] = []
    for kinds in dict.fromkeys(origin.kinds for origin in origins):
        alike = sorted((o for o in origins if o.kinds == kinds), key=lambda o: -len(o.pairs))
        if len(alike) > MOST_ORIGINS:
            alike, rest = alike[: MOST_ORIGINS - 1], alike[MOST_ORIGINS - 1 :]
            alike.append(
                _Origin(f"{len(rest)} others", kinds, Pairs.concatenate([o.pairs for o in rest]))
            )
        for origin in alike:
            taken = any(other.name == origin.name for other in merged)
            merged.append(origin._replace(name=origin.name + f" ({len(merged) + 1})" * taken))
    return merged


def _sources(origins: list[_Origin], column: int) -> Sources:
    own = [origin for origin in origins if origin.kinds[column]]
    names, kinds = [o.name for o in own], [str(o.kinds[column]) for o in own]
    offsets = offsets_of([len(origin.pairs) for origin in own])
    return Sources(
        [TextLines.of(o.pairs.target if column else o.pairs.source) for o in own],
        Origins(names, kinds, offsets),
    )
