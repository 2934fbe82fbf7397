"""How likely an analysis is in itself: a morpheme trigram that backs off to letters."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from smt_morph.canonical.rows import BOUNDARY
from smt_morph.canonical.tally import counts_in, tally
from smt_morph.support.hashing import IntTable
from smt_morph.support.ragged import row_of_items
from smt_morph.support.storage import stored
from smt_morph.support.strings import Strings, extended

ORDER = 3
LETTER_PROBABILITY = 0.01
_END = 2


@stored("witten-bell")
class WittenBell(NamedTuple):
    """Counts of the n-grams of all orders, of their contexts, and of the types after a context."""

    ngrams: IntTable
    contexts: IntTable
    followers: IntTable

    @classmethod
    def of(cls, items: np.ndarray, offsets: np.ndarray) -> "WittenBell":
        contexts = np.concatenate(list(_contexts(items, offsets)))
        ngrams = extended(contexts, np.tile(items, ORDER))
        _, firsts = np.unique(ngrams, return_index=True)
        return cls(tally(ngrams), tally(contexts), tally(contexts[firsts]))

    def probabilities(
        self, items: np.ndarray, offsets: np.ndarray, base: np.ndarray | float
    ) -> tuple[np.ndarray, list[np.ndarray]]:
        """Each item's probability after those before it in its row, and its n-grams' counts."""
        probability, counts = np.asarray(base), []
        for context in _contexts(items, offsets):
            counts.append(counts_in(self.ngrams, extended(context, items)))
            types = np.maximum(counts_in(self.followers, context), 1)
            total = counts_in(self.contexts, context) + types
            probability = (counts[-1] + types * probability) / total
        return probability, counts


def _contexts(items: np.ndarray, offsets: np.ndarray) -> Iterator[np.ndarray]:
    """Keys of the 0, 1 and 2 items before each one."""
    context = np.ones(len(items), np.int64)
    for _ in range(ORDER):
        yield context
        items = np.roll(items, 1)
        items[offsets[:-1]] = 0
        context = extended(context, items)


@stored("morpheme-model")
class MorphemeModel(NamedTuple):
    morphemes: WittenBell
    letters: WittenBell

    @classmethod
    def of(cls, analyses: Strings) -> "MorphemeModel":
        distinct = analyses.lower.select(np.unique(analyses.lower.keys, return_index=True)[1])
        morphemes, offsets = distinct.split(BOUNDARY)
        types = morphemes.select(np.unique(morphemes.keys, return_index=True)[1])
        letters = WittenBell.of(types.letters[1:], types.edges)
        return cls(WittenBell.of(*_ended(morphemes.keys, offsets)), letters)

    def describe(self, analyses: Strings) -> list[np.ndarray]:
        """Of each analysis: its log-probability, and its numbers of morphemes, of unknown ones,
        of their letters, and of unseen pairs and triples of morphemes."""
        morphemes, offsets = analyses.lower.split(BOUNDARY)
        _, firsts, numbers = np.unique(morphemes.keys, True, True)
        types = morphemes.select(firsts)
        each, _ = self.letters.probabilities(types.letters[1:], types.edges, LETTER_PROBABILITY)
        spelt = np.exp(np.bincount(types.owners, np.log(each)).clip(-200))[numbers]
        items, ended = _ended(morphemes.keys, offsets)
        base = np.insert(spelt, offsets[1:], LETTER_PROBABILITY)
        probabilities, (singles, pairs, triples) = self.morphemes.probabilities(items, ended, base)
        lengths = np.insert(np.diff(morphemes.edges) - 1, offsets[1:], 0)
        parts = [
            np.log(probabilities) / 5,
            items != _END,
            singles == 0,
            (singles == 0) * lengths / 4,
        ]
        owners = row_of_items(ended)
        return [np.bincount(owners, part) for part in (*parts, pairs == 0, triples == 0)]


def _ended(keys: np.ndarray, offsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return np.insert(keys, offsets[1:], _END), offsets + np.arange(len(offsets))
