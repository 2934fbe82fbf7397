"""Finding the exchanges of letters that turn a text's words into those of a development text.

The search is greedy. A rule is worth the development words that it makes known with the right
meaning, less a charge for those that it makes unknown. It is chosen on most of the lines and
must also earn on the rest.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple
from unicodedata import combining, normalize

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.storage import stored
from smt_morph.text.spelling_evidence import Glosses
from smt_morph.text.spelling_exchanges import (
    EDGE,
    edged_words,
    gaps_in,
    likely_exchanges,
    runs_of,
    suspect_runs,
)

LOSS_CHARGE = 3
CHANCE_CHARGE = 0.2
"""About this share of any two words seem to mean the same."""
LEAST_GAIN = 2.0
KINDS = 4
CONTEXT_DISCOUNT = 0.9
"""Of two rules that earn about the same, the more general is chosen."""
HELD_OUT_EVERY = 3
MOST_RULES = 40


@stored("spelling-rule")
class SpellingRule(NamedTuple):
    old: str
    new: str
    gained: int = 0
    """The development words that it made of training words with their meaning."""

    @classmethod
    def parse(cls, written: str) -> "SpellingRule":
        """From "old>new", where ^ and $ in `old` stand for a word's start and end."""
        old, *rest = map(str.strip, normalize("NFC", written).replace("→", ">").split(">"))
        letters = old.removeprefix("^").removesuffix("$")
        if len(rest) != 1 or not letters or len(f"{letters}{rest[0]}".split()) > 1:
            raise ValueError(f"{written!r} is no rule; write it as 'qu>k', '^hu>w' or 'h$>'")
        start, end = EDGE * old.startswith("^"), EDGE * old.endswith("$")
        return cls(start + letters + end, start + rest[0] + end)

    def __str__(self) -> str:
        start, end = "^" * self.old.startswith(EDGE), "$" * self.old.endswith(EDGE)
        return f"{start}{self.old.strip()}{end} → {self.new.strip()}".strip()


def apply_rules(rules: Iterable[SpellingRule], word: str) -> str:
    """No rule deletes a whole word."""
    for rule in rules:
        word = f"{EDGE}{word}{EDGE}".replace(rule.old, rule.new).strip() or word
    return word


def learn_rules(text: Corpus, training: Glosses, dev: Glosses) -> list[SpellingRule]:
    """Rules for `text`, one part of the text that `training` knows the translations of."""
    borrowed = training.borrowed | dev.borrowed
    if not (suspects := suspect_runs(text, dev.pairs.source, borrowed)):
        return []
    search = _Search(edged_words(text, borrowed), suspects, training, dev, borrowed)
    rules: list[SpellingRule] = []
    while len(rules) < MOST_RULES and (sound := search.sound_rules()):
        rules.append(search.adopt(sound))
    return rules


class _Search:
    def __init__(
        self,
        words: set[str],
        suspects: frozenset[str],
        training: Glosses,
        dev: Glosses,
        borrowed: frozenset[str],
    ) -> None:
        self._training, self._dev = training, dev
        self._suspects_in = cache(lambda word: suspects.intersection(runs_of(word)))
        self._spelt = {word: word for word in sorted(words) if self._suspects_in(word)}
        """Each word that a rule may still change, as it was and as it is by now."""
        lines = dev.pairs.source
        held = np.arange(len(lines)) % HELD_OUT_EVERY == 0
        self._wanted = edged_words(lines.select(np.flatnonzero(~held)), borrowed)
        self._held_out = edged_words(lines.select(np.flatnonzero(held)), borrowed) - self._wanted
        self._gaps = gaps_in(self._wanted)
        self._holders: dict[str, list[str]] = {}

    def sound_rules(self) -> dict[SpellingRule, float]:
        """The rules that earn on both parts of the development text, with their worth."""
        self._holders = defaultdict(list)
        for word, spelling in self._spelt.items():
            for run in self._suspects_in(spelling):
                self._holders[run].append(word)
        sound = {}
        for old, new in likely_exchanges(self._holders, self._spelt, self._gaps):
            worth, gained = self._worth(old, new, self._holders[old], self._wanted)
            confirmed, more = self._worth(old, new, self._holders[old], self._held_out)
            if worth >= LEAST_GAIN and confirmed > 0 and _vary(gained | more):
                sound[SpellingRule(old, new, len(gained | more))] = worth
        return sound

    def adopt(self, sound: dict[SpellingRule, float]) -> SpellingRule:
        """Apply the best rule, or first an exception to it, as ki → qui is to k → c."""
        best = max(sound, key=lambda rule: sound[rule] * CONTEXT_DISCOUNT ** len(rule.old))
        for rule in sorted(sound, key=sound.__getitem__, reverse=True):
            if best.old in rule.old and rule.old.replace(best.old, best.new) != rule.new:
                instead = self._worth(best.old, best.new, self._holders[rule.old], self._wanted)[0]
                if sound[rule] > instead:
                    best = rule
                    break
        for word in self._holders[best.old]:
            self._spelt[word] = self._spelt[word].replace(best.old, best.new)
        return best

    def _worth(
        self, old: str, new: str, holders: list[str], wanted: set[str]
    ) -> tuple[float, set[str]]:
        """What changing the `holders` is worth to the `wanted` words, and those that it gains."""
        met, gained, lost = set(), set(), set()
        accents_only = without_accents(old) == without_accents(new)
        for word in holders:
            before, after = self._spelt[word], self._spelt[word].replace(old, new)
            if after in wanted:
                met.add(after)
                if accents_only or self._means(word, after):
                    gained.add(after)
            if before in wanted and (accents_only or self._means(word, before)):
                lost.add(before)
        return len(gained) - LOSS_CHARGE * len(lost) - CHANCE_CHARGE * len(met), gained

    def _means(self, word: str, wanted: str) -> bool:
        return not self._training.of(word.strip()).isdisjoint(self._dev.of(wanted.strip()))


def without_accents(letters: str) -> str:
    return "".join(letter for letter in normalize("NFD", letters) if not combining(letter))


def _vary(words: set[str]) -> bool:
    """Whether these are many different words, and not the forms of one or two."""
    return min(len({word[part] for word in words}) for part in (slice(5), slice(-5, None))) >= KINDS
