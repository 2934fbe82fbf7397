"""Finding lines in the wrong language, from the corpus itself and with no list of languages."""

from collections.abc import Iterator

import numpy as np

from smt_morph.check.profiles import (
    LEAST_A_LINE,
    LEAST_WORDS,
    LetterProfile,
    profiles,
    without_names,
)
from smt_morph.corpus.text import Corpus

MOST_GROUPS, PATIENCE = 8, 3
"""Groups of odd lines are tried until so many in a row use the same words as the rest."""
LEAST_LINES = 10
SEED_SHARE = 0.03
GROWTH = 0.4
"""Nats a word, at which a line joins a growing group."""
COMMONEST = 30
UNRELATED, RELATED = 0.85, 0.35
"""The least estrangement of two groups' common words, for each verdict."""
MOST_RELATED = 0.3
"""A larger share of lines in a related language is what the corpus is made of."""
SAME_KIND, SIMILAR_KIND = 0.025, 0.15
"""The most unlikeness of its translations, for a related group and for an unrelated one."""


def foreign_lines(source: Corpus, target: Corpus, origins: np.ndarray) -> np.ndarray:
    """[side, line]: whether the line is in the other side's language, or in a third."""
    sides = profiles(source, target)
    unshared = without_names(*sides), without_names(*sides[::-1])
    foreign = np.zeros((2, len(source)), bool)
    # The first origin says which language is which, for a larger one may have them exchanged.
    native = np.tile(origins == origins[0], (2, 1))
    for _ in range(2):
        counts = [side.word_counts(lines) for side, lines in zip(sides, native)]
        for k, side in enumerate(unshared):
            foreign[k] = side.prefers(counts[1 - k], counts[k])
        native = ~foreign
        for origin in np.unique(origins[foreign.any(axis=0)]):
            native[:, origins == origin] &= foreign[:, origins == origin].mean() < 0.3
    # An origin may have a spelling of its own, so each is compared only with itself.
    for origin in np.flatnonzero(np.bincount(origins) >= 5 * LEAST_LINES):
        rows = np.flatnonzero(origins == origin)
        own = sides[0].lines(rows), sides[1].lines(rows)
        foreign[:, rows] = _with_third_languages(own, foreign[:, rows])
    return foreign


def _with_third_languages(
    sides: tuple[LetterProfile, LetterProfile], foreign: np.ndarray
) -> np.ndarray:
    """Add the groups of odd lines that have common words of their own, the strangest first.

    Another spelling or dialect, or a list of dates, differs as much as a language does. But it
    comes from documents of its own, so its translations stand out too, and it is left alone.
    """
    groups = [(*found, k) for k in (0, 1) for found in _strange_groups(sides[k], ~foreign[k])]
    for apart, group, k in sorted(groups, key=lambda found: -found[0]):
        side, native = sides[k], ~(foreign[0] | foreign[1])
        if (group & native).sum() < LEAST_LINES:
            continue
        counts = side.word_counts(group), side.word_counts(~group & native)
        if apart < UNRELATED and not _is_distinct_minority(side, group, native, counts):
            continue
        allowed = SAME_KIND if apart < UNRELATED else SIMILAR_KIND
        doubt = 4 * np.mean(group[1:][group[:-1]]) / group.sum()  # neighbours share a topic
        if _unlikeness(sides[1 - k], group & native, native) < allowed + doubt:
            foreign[k] |= side.prefers(*counts, 0)
    return foreign


def _is_distinct_minority(
    side: LetterProfile, group: np.ndarray, lines: np.ndarray, counts: tuple[np.ndarray, np.ndarray]
) -> bool:
    """Few lines lie between two languages, and many between two styles."""
    between = (
        lines
        & (side.lengths >= LEAST_WORDS)
        & (abs(side.preference(*counts)) < GROWTH * side.lengths)
    )
    return group.mean() <= MOST_RELATED and 2 * between.sum() < group.sum()


def _strange_groups(side: LetterProfile, lines: np.ndarray) -> Iterator[tuple[float, np.ndarray]]:
    """Groups whose common words differ from the rest's, each after its `estrangement`."""
    rest, ordinary = lines & (side.lengths >= LEAST_WORDS), 0
    for attempt in range(MOST_GROUPS):
        if rest.sum() < 3 * LEAST_LINES or ordinary == PATIENCE:
            return
        # A large group is typical by its own weight, and a small one has no common words.
        oddness = (
            -side.typicality(side.word_counts(rest)) if attempt % 2 else _main_axis(side, rest)
        )
        group = _grown(side, rest, oddness)
        if 2 * group.sum() > rest.sum():
            group = rest & ~group
        rest &= ~group
        usable = group.sum() >= LEAST_LINES
        apart = estrangement(side.word_counts(group), side.word_counts(rest)) if usable else 0
        ordinary = 0 if apart >= RELATED else ordinary + 1
        if not ordinary:
            yield apart, group


def _main_axis(side: LetterProfile, lines: np.ndarray) -> np.ndarray:
    """Each line's place on the first axis of a correspondence analysis of the commonest words.
    The smaller group is at the high end."""
    counts = side.word_counts(lines)
    common = np.argsort(-counts, kind="stable")[: min(100, np.count_nonzero(counts))]
    bags, scales = side.words[:, common], 1 / np.sqrt(counts[common])
    sizes = np.maximum(bags.sum(axis=1), 1)
    meetings = (bags.T @ bags.multiply((lines / sizes)[:, None])).toarray()
    by_chance = np.outer(counts[common], counts[common]) / counts[common].sum()
    axes = np.linalg.eigh((meetings - by_chance) * np.outer(scales, scales))[1]
    places = bags @ (axes[:, -1] * scales) / np.sqrt(sizes)
    return places * np.sign(np.sum(places[lines] ** 3))


def _grown(side: LetterProfile, lines: np.ndarray, oddness: np.ndarray) -> np.ndarray:
    """The group that grows from the oddest of these lines."""
    long = lines & (side.lengths >= np.median(side.lengths[lines]) / 2)
    share = max(SEED_SHARE, 2 * LEAST_LINES / long.sum())
    group = long & (oddness >= np.quantile(oddness[long], 1 - min(share, 0.5)))
    margin = np.maximum(LEAST_A_LINE, GROWTH * side.lengths)
    halves = np.arange(len(lines)) % 2 == 0
    for _ in range(8):
        # Each half is judged by the other, or the first lines would vouch for themselves.
        earlier = group.copy()
        for half in (halves, ~halves):
            counts = (side.word_counts(part & ~half) for part in (group, lines & ~group))
            group[half] = (lines & (side.preference(*counts) > margin))[half]
        if (group == earlier).all():
            break
    return group


def estrangement(first: np.ndarray, second: np.ndarray) -> float:
    """The share of a text's commonest words that the other hardly uses: the lesser of the two."""
    missed = []
    for own, other in ((first, second), (second, first)):
        common = np.argsort(-own, kind="stable")[:COMMONEST]
        expected = own[common] * other.sum() / max(own.sum(), 1)
        absent = (other[common] < expected / 10) & (np.minimum(expected, own[common]) >= 3)
        missed.append(own[common] @ absent / max(own[common].sum(), 1))
    return float(min(missed))


def _unlikeness(side: LetterProfile, group: np.ndarray, lines: np.ndarray) -> float:
    """How much further the group's words are from those of all `lines` than chance would take them.

    The distance is chi-squared, from 0 to 1, over the commonest words.
    """
    # Lines count equally, or a few long wrong partners would drown a group of short lines.
    weights = 1 / np.maximum(side.lengths, 1)
    everywhere = side.word_counts(lines * weights)

    def distance(rows: np.ndarray) -> float:
        own = side.words[rows].T @ weights[rows]
        first, second = own / len(rows), (everywhere - own) / max(lines.sum() - len(rows), 1)
        common = np.flatnonzero(first + second > 1 / 500)
        both = first[common] + second[common]
        return np.sum((first[common] - second[common]) ** 2 / both) / max(both.sum(), 1e-9)

    draw, rows = np.random.default_rng(0), np.flatnonzero(lines)
    by_chance = [distance(draw.choice(rows, group.sum(), replace=False)) for _ in range(10)]
    return float(distance(np.flatnonzero(group)) - np.mean(by_chance) - np.std(by_chance))
