"""Finding lines in the wrong language, from the corpus itself and with no list of languages.

Groups of lines are told apart by naive Bayes over the letter trigrams of their words.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import regex
from scipy import sparse

from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import offsets_of, spans
from smt_morph.support.strings import code_points

LEAST_WORDS = 3
"""A shorter line may be a name or a loan: one word is never foreign, and two need more proof."""
MOST_A_WORD = 4.0
"""No one word says more than this, in nats."""
LEAST_A_WORD = 0.7
LEAST_A_LINE = 3.0
"""A line belongs to the smaller group if it has this, and `LEAST_A_WORD` for each word."""
COPIED = 0.85
"""A line is a copy if its partner has this share of its words."""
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
_NO_WORD = regex.compile(r"^\P{L}*$|[\d/@_=<>{}]|\w\.\w")


class LetterProfile(NamedTuple):
    """Some lines as bags of words. Numbers, marks and addresses belong to no language."""

    words: sparse.csr_array  # [line, word]
    trigrams: sparse.csr_array  # [word, trigram]

    @classmethod
    def of(cls, text: Corpus) -> "LetterProfile":
        spellings = [word.casefold()[:40] for word in text.vocabulary.words]
        usable = np.array([not _NO_WORD.search(word) for word in spellings], bool)
        kept = usable[text.tokens]
        words = _bags(text.tokens[kept], offsets_of(kept)[text.offsets], len(spellings))
        letters = code_points(f" {' '.join(spellings)}  ").astype(np.int64)
        lengths = np.fromiter(map(len, spellings), np.int64, len(spellings))
        starts, offsets = spans(offsets_of(lengths + 1)[:-1], lengths * usable)
        keys = letters[starts] << 42 | letters[starts + 1] << 21 | letters[starts + 2]
        distinct, numbers = np.unique(keys, return_inverse=True)
        return cls(words, _bags(numbers, offsets, len(distinct)))

    @property
    def lengths(self) -> np.ndarray:
        return self.words.sum(axis=1)

    def lines(self, rows: slice | np.ndarray) -> "LetterProfile":
        return self._replace(words=self.words[rows])

    def word_counts(self, chosen: np.ndarray | None = None) -> np.ndarray:
        return self.words.T @ (np.ones(len(self.lengths)) if chosen is None else chosen * 1.0)

    def preference(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Each line's log-likelihood ratio between two texts, given by their word counts."""
        counts = self.trigrams.T @ first, self.trigrams.T @ second
        pooled = counts[0] + counts[1] + 0.1
        chances = [(own + 200 * pooled / pooled.sum()) / (own.sum() + 200) for own in counts]
        # A word's trigrams overlap, so they are far from independent witnesses.
        by_word = self.trigrams @ np.log(chances[0] / chances[1]) / np.sqrt(self._sizes())
        return self.words @ np.clip(by_word, -MOST_A_WORD, MOST_A_WORD)

    def prefers(
        self, first: np.ndarray, second: np.ndarray, a_word: float = LEAST_A_WORD
    ) -> np.ndarray:
        """Which lines clearly belong with the first text."""
        margin = np.maximum(LEAST_A_LINE, a_word * self.lengths)
        margin[self.lengths < LEAST_WORDS] = 1.5 * MOST_A_WORD
        return self.preference(first, second) > margin

    def typicality(self, counts: np.ndarray) -> np.ndarray:
        """Each line's mean log frequency of a trigram, in a text with these word counts."""
        by_word = self.trigrams @ np.log(self.trigrams.T @ counts + 0.1) / self._sizes()
        return self.words @ by_word / np.maximum(self.lengths, 1)

    def _sizes(self) -> np.ndarray:
        return np.maximum(np.diff(self.trigrams.indptr), 1)


def _bags(items: np.ndarray, offsets: np.ndarray, kinds: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(items)), items, offsets), (len(offsets) - 1, kinds))


def profiles(source: Corpus, target: Corpus) -> tuple[LetterProfile, LetterProfile]:
    """Of both sides, over one vocabulary."""
    both = LetterProfile.of(Corpus.concatenate([source.compact(), target.compact()]))
    return both.lines(slice(len(source))), both.lines(slice(len(source), None))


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


def without_names(side: LetterProfile, other: LetterProfile) -> LetterProfile:
    """Each line without the words that its partner has too, unless it is little but a copy."""
    shared = side.words.multiply(other.words > 0)
    is_copy = shared.sum(axis=1) >= COPIED * side.lengths
    return side._replace(words=sparse.csr_array(side.words - shared.multiply(~is_copy[:, None])))


def _with_third_languages(
    sides: tuple[LetterProfile, LetterProfile], foreign: np.ndarray
) -> np.ndarray:
    """Add the groups of odd lines that have common words of their own, the strangest first.

    Another spelling or dialect, or a list of dates, differs as much as a language does. But it
    comes from documents of its own, so its translations stand out too, and it is left alone.
    """
    groups = [(*found, k) for k in (0, 1) for found in _strange_groups(sides[k], ~foreign[k])]
    for apart, group, k in sorted(groups, key=lambda found: -found[0]):
        side, native = sides[k], ~foreign.any(axis=0)
        if (group & native).sum() < LEAST_LINES:
            continue
        allowed = SAME_KIND if apart < UNRELATED else SIMILAR_KIND
        unlikeness = _unlikeness(sides[1 - k], group & native, ~group & native)
        minor = apart >= UNRELATED or group.mean() <= MOST_RELATED
        doubt = 3 * (1 + np.mean(group[1:][group[:-1]])) / group.sum()  # neighbours share a topic
        if minor and unlikeness < allowed + doubt:
            counts = side.word_counts(group), side.word_counts(~group & native)
            foreign[k] |= side.prefers(*counts, 0)
    return foreign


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


def _unlikeness(side: LetterProfile, group: np.ndarray, rest: np.ndarray) -> float:
    """From 0 to 1: the chi-squared distance of two texts' commonest words, less that of chance."""
    # Lines count equally, or a few long wrong partners would drown a group of short lines.
    weights = [lines / np.maximum(side.lengths, 1) / max(lines.sum(), 1) for lines in (group, rest)]
    first, second = map(side.word_counts, weights)
    variance = sum(side.lengths @ each**2 for each in weights)
    common = np.argsort(-first - second, kind="stable")[
        : min(100, np.count_nonzero(first + second))
    ]
    both = first[common] + second[common]
    chance = np.minimum(variance / 2, 2 * second[common]).sum()
    distance = np.sum((first[common] - second[common]) ** 2 / both)
    return float((distance - chance) / max(both.sum(), 1e-9))
