"""Backing off from a rare word to the known ones that begin like it (Yang and Kirchhoff 2006)."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from smt_morph.aware.guesses import Guess, Parts, best_of_rows
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.phrases.lookup import target_phrases
from smt_morph.phrases.table import MOSES_SCORES, ROOT, PhraseTable
from smt_morph.support.ragged import offsets_of, take_rows
from smt_morph.support.storage import stored

LEAST_SHARED_LETTERS = 4
FARTHEST = 0.45
"""The greatest share of letters that is not in common."""
DISTANCE_COST = 10.0
LOOKED_AT = 12
"""How many words on each side, in alphabetical order, may be neighbours."""
NEIGHBOURS = 4
TRANSLATIONS = 4


@stored("word-neighbours")
@dataclass(frozen=True, eq=False)
class Neighbours:
    """Word `n` has the translations from `offsets[n]` to the next."""

    words: Vocabulary
    """In alphabetical order."""
    offsets: np.ndarray
    translations: Corpus
    scores: np.ndarray

    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Guess]:
        return [Guess(word, text, score) for word in words for score, _, text in self._offers(word)]

    def parts(self, word: str, translation: str) -> Parts:
        return [(known, text) for _, known, text in self._offers(word) if text == translation]

    def _offers(self, word: str) -> list[tuple[float, str, str]]:
        """Scores, best first, each with a neighbour and its translation."""
        found = [
            (float(self.scores[row]) - DISTANCE_COST * distance, row, self.words.words[number])
            for distance, number in self._nearest(word)
            for row in range(self.offsets[number], self.offsets[number + 1])
        ]
        return [
            (score, known, " ".join(self.translations.sentence(row)))
            for score, row, known in sorted(found, reverse=True)
        ]

    def _nearest(self, word: str) -> list[tuple[float, int]]:
        known, found = self.words.words, []
        place = bisect_left(known, word)
        for number in range(max(place - LOOKED_AT, 0), min(place + LOOKED_AT, len(known))):
            if known[number].startswith(word[:LEAST_SHARED_LETTERS]):
                shared = len(commonprefix([word, known[number]]))
                distance = 1 - shared / max(len(word), len(known[number]))
                if shared >= LEAST_SHARED_LETTERS and distance <= FARTHEST:
                    found.append((distance, number))
        return sorted(found)[:NEIGHBOURS]


def find_neighbours(table: PhraseTable) -> Neighbours:
    """The best few translations of each word that the table can translate alone."""
    trie, spelt = table.trie, table.source_vocabulary.words
    nodes = np.arange(*trie.first_child[ROOT : ROOT + 2])
    nodes = nodes[trie.first_entry[nodes + 1] > trie.first_entry[nodes]]
    words = [spelt[token] for token in trie.token[nodes].tolist()]
    entries, offsets = take_rows(
        trie.first_entry, nodes[sorted(range(len(words)), key=words.__getitem__)]
    )
    scores = table.entries.scores[entries, : len(MOSES_SCORES)].mean(axis=1)
    best = best_of_rows(offsets, scores, TRANSLATIONS)
    kept = offsets_of(np.minimum(np.diff(offsets), TRANSLATIONS))
    translations = target_phrases(table, entries[best])
    return Neighbours(Vocabulary.of(sorted(words)), kept, translations, scores[best])
