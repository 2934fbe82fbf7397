"""How much of a target word's spelling the translations of a source word share, on average.

A phrase table sees `tamax` and `tamanakaru` as unrelated rivals. Here they vouch for each other:
this is minimum Bayes risk (DeNero and others 2009) with letter n-grams, word by word.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware.consensus import FIRST_LETTERS, Votes, plain
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.analysis import Analyser
from smt_morph.phrases.sides import linked_sides
from smt_morph.support.hashing import combine
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.storage import stored
from smt_morph.support.strings import code_points

LETTERS = "letters"
GROUPINGS = ("word", "stem", "beginning")
"""What source words must have in common for their translations to be pooled."""
STARTING_WEIGHTS = (
    {LETTERS: -1.3} | {f"overlap by {name}": 1.3 for name in GROUPINGS} | {"inverse overlap": 1.3}
)
LETTERS_A_UNIT = 5
SHORTEST_GRAM, LONGEST_GRAM = 3, 6
OWN_SHARE = 0.3
"""A link counts this much for its own score, or a word that was seen once would be beyond doubt."""
DOUBT = 0.5
"""Occurrences without any overlap that each group is taken to have."""
GRAM_BITS = 22
"""N-grams are hashed into so many bits. The few collisions only blur a score."""


class Grams(NamedTuple):
    """Each word's distinct letter n-grams, and the word as a whole."""

    offsets: np.ndarray
    hashes: np.ndarray

    @classmethod
    def of(cls, words: Sequence[str]) -> "Grams":
        letters, starts = code_points("".join(words)), offsets_of(list(map(len, words)))
        offsets = np.zeros(len(words) + 1, np.int64)
        hashes = np.empty((LONGEST_GRAM - SHORTEST_GRAM + 2) * len(letters), np.int32)
        _hash_grams(letters, starts, np.zeros(1 << GRAM_BITS, np.int32), offsets, hashes)
        return cls(offsets, hashes[: offsets[-1]].copy())


@stored("word-groups")
class WordGroups(NamedTuple):
    """Group `n` of source words is linked to the target words from `offsets[n]` to the next."""

    names: Vocabulary
    occurrences: np.ndarray
    offsets: np.ndarray
    targets: np.ndarray
    links: np.ndarray

    def shared(
        self, known: Grams, groups: np.ndarray, grams: Grams, words: np.ndarray
    ) -> np.ndarray:
        """For each of `words`, its n-grams that the links of its group share, summed over links."""
        order, sums = np.argsort(groups, kind="stable"), np.zeros(len(groups))
        table = np.zeros(1 << GRAM_BITS, np.float32)
        asked = groups.astype(np.int32), words.astype(np.int32), order[groups[order] >= 0]
        _sum_shared(self.offsets, self.targets, self.links, known, grams, *asked, table, sums)
        return sums


@stored("letter-overlap")
@dataclass(frozen=True, eq=False)
class LetterOverlap:
    """In one direction: from given words, in groups, to the words that they are linked to."""

    analyser: Analyser
    linked_words: Vocabulary
    gram_offsets: np.ndarray
    gram_hashes: np.ndarray
    groups: list[WordGroups]

    def group_numbers(self, words: Sequence[str]) -> list[np.ndarray]:
        """By each grouping, the group of each given word, or -1."""
        names = _group_names(words, self.analyser)
        return [groups.names.ids(own) for groups, own in zip(self.groups, names)]

    def scores(self, given: Corpus, linked: Corpus) -> np.ndarray:
        """[groupings, tokens], for each token of `linked` as the translation of that of `given`."""
        known, grams = Grams(self.gram_offsets, self.gram_hashes), Grams.of(linked.vocabulary.words)
        values = []
        for groups, of_word in zip(self.groups, self.group_numbers(given.vocabulary.words)):
            group = of_word[given.tokens]
            shared = groups.shared(known, group, grams, linked.tokens)
            values.append(shared / (groups.occurrences[group] + 1 + DOUBT))
        return np.sqrt(values)


@stored("two-way-overlap")
class TwoWayOverlap(NamedTuple):
    direct: LetterOverlap
    inverse: LetterOverlap

    def scores(self, sources: Sequence[str], targets: Corpus) -> dict[str, np.ndarray]:
        """For source words, each with a sentence of `targets` as its translation."""
        distinct, numbers = Vocabulary.numbering(sources)
        row = row_of_items(targets.offsets)
        opposite = Corpus(distinct, numbers[row], targets.offsets)
        direct, inverse = (
            self.direct.scores(opposite, targets),
            self.inverse.scores(targets, opposite),
        )
        values = letters_of(targets), *direct, inverse.mean(axis=0) / targets.lengths[row]
        return dict(zip(STARTING_WEIGHTS, (np.bincount(row, v, len(sources)) for v in values)))


@stored("learnt-overlap")
class LearntOverlap(NamedTuple):
    model: TwoWayOverlap
    token_scores: dict[str, np.ndarray]
    """For each position of the training text's target."""


def learn_overlap(
    words: Bitext,
    votes: Votes,
    links: Alignment,
    analysers: Sequence[Analyser],
    pair_weights: np.ndarray,
) -> LearntOverlap:
    direct, of_targets = _learn(words, votes, analysers[0], pair_weights)
    turned = Votes(votes.target, votes.source, votes.share)
    inverse, of_sources = _learn(words.reversed(), turned, analysers[1], pair_weights)
    # A phrase holds all the links of its words, so a source word's score can ride on them.
    source = linked_sides(words, links)[0]
    shares = of_sources.mean(axis=0) / np.maximum(np.diff(source.first_link), 1)
    carried = np.bincount(
        source.partner, shares[row_of_items(source.first_link)], of_targets.shape[1]
    )
    values = letters_of(words.target), *of_targets, carried
    scores = {name: value.astype(np.float32) for name, value in zip(STARTING_WEIGHTS, values)}
    return LearntOverlap(TwoWayOverlap(direct, inverse), scores)


def letters_of(text: Corpus) -> np.ndarray:
    """For each token, in units of about a word."""
    return np.fromiter(map(len, text.vocabulary.words), np.float32)[text.tokens] / LETTERS_A_UNIT


def _learn(
    words: Bitext, votes: Votes, analyser: Analyser, pair_weights: np.ndarray
) -> tuple[LetterOverlap, np.ndarray]:
    """The model, and [groupings, target positions]: the overlap by each position's best link."""
    source, target = words.source, words.target
    grams, weights = Grams.of(target.vocabulary.words), np.repeat(pair_weights, source.lengths)
    linked, strength = target.tokens[votes.target], votes.share * weights[votes.source]
    own = (1 - OWN_SHARE) * strength * np.diff(grams.offsets)[linked]
    learnt, values = [], np.zeros((len(GROUPINGS), len(target.tokens)))
    for names, best in zip(_group_names(source.vocabulary.words, analyser), values):
        distinct, of_word = Vocabulary.numbering(names)
        group = of_word[source.tokens[votes.source]]
        keys, pair = np.unique(group.astype(np.int64) << 32 | linked, return_inverse=True)
        groups = WordGroups(
            distinct,
            np.bincount(of_word[source.tokens], weights, len(distinct)).astype(np.float32),
            offsets_of(np.bincount(keys >> 32, minlength=len(distinct))),
            keys.astype(np.int32),
            np.bincount(pair, strength, len(keys)).astype(np.float32),
        )
        shared = groups.shared(grams, keys >> 32, grams, groups.targets)[pair] - own
        np.maximum.at(best, votes.target, shared / (groups.occurrences[group] + DOUBT))
        learnt.append(groups)
    return LetterOverlap(analyser, target.vocabulary, *grams, learnt), np.sqrt(values)


def _group_names(words: Sequence[str], analyser: Analyser) -> list[list[str]]:
    stems = [max(stems, key=len) for stems, _ in analyser.analyse(words)]
    return [list(words), list(map(plain, stems)), [plain(word)[:FIRST_LETTERS] for word in words]]


@kernel
def _hash_grams(
    letters: np.ndarray,
    starts: np.ndarray,
    last_holder: np.ndarray,
    offsets: np.ndarray,
    hashes: np.ndarray,
) -> None:
    count, mask = 0, len(last_holder) - 1
    for word in range(len(starts) - 1):
        whole = 1
        for first in range(starts[word], starts[word + 1]):
            whole, gram = combine(whole, letters[first]), 0
            for last in range(first, min(first + LONGEST_GRAM, starts[word + 1])):
                gram = combine(gram, letters[last])
                if last - first + 1 >= SHORTEST_GRAM and last_holder[gram & mask] != word + 1:
                    last_holder[gram & mask], hashes[count] = word + 1, gram & mask
                    count += 1
        hashes[count] = whole & mask
        offsets[word + 1] = count = count + 1


@kernel
def _sum_shared(
    offsets: np.ndarray,
    targets: np.ndarray,
    links: np.ndarray,
    known: Grams,
    grams: Grams,
    groups: np.ndarray,
    words: np.ndarray,
    order: np.ndarray,
    table: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`order` brings each group's questions together, so its n-grams fill `table` once."""
    place = 0
    while place < len(order):
        group = groups[order[place]]
        for link in range(offsets[group], offsets[group + 1]):
            for gram in range(known.offsets[targets[link]], known.offsets[targets[link] + 1]):
                table[known.hashes[gram]] += links[link]
        while place < len(order) and groups[order[place]] == group:
            word = words[order[place]]
            for gram in range(grams.offsets[word], grams.offsets[word + 1]):
                sums[order[place]] += table[grams.hashes[gram]]
            place += 1
        for link in range(offsets[group], offsets[group + 1]):
            for gram in range(known.offsets[targets[link]], known.offsets[targets[link] + 1]):
                table[known.hashes[gram]] = 0
