"""Borrowing a source word, with the affixes that the training text puts on such stems."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware.guesses import Guess, Parts, WordMarks
from smt_morph.aware.parts import linked_pairs
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Vocabulary
from smt_morph.support.storage import stored

SHORTEST_STEM, MOST_CUT = 4, 2
FAMILY_LETTERS = 5
FORMS = 6
PATIENCE = 10
"""An ending's own loans count for half once there are so many of them."""
PRIOR_RATE = 0.3


@stored("loan-affixes")
class Affixes(NamedTuple):
    prefix: str
    cut: str
    """The ending that the source word loses."""
    suffix: str

    def on(self, word: str) -> str:
        return self.prefix + word.removesuffix(self.cut) + self.suffix


BARE = Affixes("", "", "")


@stored("loan-model")
@dataclass(frozen=True, eq=False)
class Loans:
    families: Vocabulary
    """The beginnings of the source's words."""
    rates: np.ndarray
    """How often each is borrowed, and last a stand-in for a new one."""
    affixes: list[Affixes]
    counts: dict[str, list[list[int]]]
    """By a source word's last two letters, one or none: numbers of affixes, with their counts."""

    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Guess]:
        long = [word for word in words if len(word) >= SHORTEST_STEM]
        rates = np.log(self.rates[self.families.ids(map(_family, long))]).tolist()
        return [
            Guess(word, affixes.on(word), score, True, rate + 1)
            for word, rate in zip(long, rates)
            for affixes, score in self._forms(word[-MOST_CUT:])
        ]

    def parts(self, word: str, translation: str) -> Parts:
        for affixes, _ in self._forms(word[-MOST_CUT:]) if len(word) >= SHORTEST_STEM else ():
            if affixes.on(word) == translation:
                stem = word.removesuffix(affixes.cut)
                parts = ("", affixes.prefix), (stem, stem), (affixes.cut, affixes.suffix)
                return [part for part in parts if any(part)]
        return []

    def _forms(self, ending: str) -> list[tuple[Affixes, float]]:
        """The likeliest affixes after an ending, and none at all, with their log-probabilities."""
        if ending not in self._known_forms:
            shares = {BARE: 1.0}
            for context in (ending[start:] for start in range(len(ending), -1, -1)):
                counts = self.counts.get(context, [])
                total = sum(count for _, count in counts) + PATIENCE
                shares = {affixes: share * PATIENCE / total for affixes, share in shares.items()}
                for affixes, count in ((self.affixes[number], n) for number, n in counts):
                    if ending.endswith(affixes.cut):
                        shares[affixes] = shares.get(affixes, 0.0) + count / total
            ranked = sorted(shares, key=shares.__getitem__, reverse=True)
            best = dict.fromkeys([*ranked[:FORMS], BARE])
            self._known_forms[ending] = [(affixes, log(shares[affixes])) for affixes in best]
        return self._known_forms[ending]

    @cached_property
    def _known_forms(self) -> dict[str, list[tuple[Affixes, float]]]:
        return {}


def learn_loans(words: Bitext, links: Alignment) -> Loans:
    families, family_of = Vocabulary.numbering(list(map(_family, words.source.vocabulary.words)))
    borrowed, alphabet = np.zeros(len(families) + 1), WordMarks.of(words.target.vocabulary)
    found: dict[str, Counter[Affixes]] = defaultdict(Counter)
    for source, target, count in linked_pairs(words, links):
        start = target.find(source[: max(SHORTEST_STEM, len(source) - MOST_CUT)])
        if start >= 0 and len(source) >= SHORTEST_STEM and alphabet.spells(target):
            borrowed[families.index[_family(source)]] += count
            stem = len(commonprefix([source, target[start:]]))
            for letters in range(MOST_CUT + 1):
                affixes = Affixes(target[:start], source[stem:], target[start + stem :])
                found[source[len(source) - letters :]][affixes] += 1
    seen = np.bincount(family_of[words.source.tokens], minlength=len(borrowed))
    recurring = [affixes for affixes, count in found[""].items() if count > 1]
    numbers = {affixes: number for number, affixes in enumerate(recurring)}
    counts = {
        ending: [
            [numbers[affixes], n] for affixes, n in own.most_common(3 * FORMS) if affixes in numbers
        ]
        for ending, own in found.items()
    }
    rates = np.minimum((borrowed + PRIOR_RATE) / (seen + 1), 1).astype(np.float32)
    return Loans(families, rates, recurring, counts)


def _family(word: str) -> str:
    return word[:FAMILY_LETTERS]
