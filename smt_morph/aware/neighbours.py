"""Backing off from a rare morph to the known ones that begin like it (Yang and Kirchhoff 2006)."""

from bisect import bisect_left
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from smt_morph.aware.cognates import is_spelt
from smt_morph.corpus.text import Vocabulary
from smt_morph.morphs.labels import SUF, parse_label
from smt_morph.morphs.units import read_labels
from smt_morph.phrases.table import MOSES_SCORES, ROOT, PhraseTable
from smt_morph.support.ragged import offsets_of, places_in_rows, row_of_items, take_rows
from smt_morph.support.storage import stored

LEAST_SHARED_LETTERS = 4
FARTHEST = 0.45
LOOKED_AT = 12
"""How many morphs on each side, in alphabetical order, may be neighbours."""
NEIGHBOURS = 4
TRANSLATIONS = 4


@stored("morph-neighbours")
@dataclass(frozen=True, eq=False)
class Neighbours:
    """The morphs that a table can translate alone. Morph `n` has the entries from `offsets[n]` to
    the next."""

    morphs: Vocabulary
    """In alphabetical order."""
    offsets: np.ndarray
    entries: np.ndarray

    def near(self, label: str) -> list[tuple[int, float]]:
        """Entries of the nearest morphs, each with the share of letters that is not in common."""
        text, known = parse_label(label)[0].text, self.morphs.words
        place, spelt, found = bisect_left(known, text), is_spelt(text), []
        for number in range(max(place - LOOKED_AT, 0), min(place + LOOKED_AT, len(known))):
            shared = len(commonprefix([text, known[number]]))
            distance = 1 - shared / max(len(text), len(known[number]))
            if not distance or (spelt and shared >= LEAST_SHARED_LETTERS and distance <= FARTHEST):
                found.append((distance, number))
        return [
            (entry, distance)
            for distance, number in sorted(found)[:NEIGHBOURS]
            for entry in self.entries[self.offsets[number] : self.offsets[number + 1]].tolist()
        ]


def find_neighbours(table: PhraseTable) -> Neighbours:
    """Each morph's best few translations, under any of its labels that is no suffix."""
    texts, categories, _ = read_labels(table.source_vocabulary)
    nodes = np.arange(*table.trie.first_child[ROOT : ROOT + 2])
    nodes = nodes[categories[table.trie.token[nodes]] != SUF]
    nodes = nodes[table.trie.first_entry[nodes + 1] > table.trie.first_entry[nodes]]
    spelt = [texts[token] for token in table.trie.token[nodes].tolist()]
    morphs = Vocabulary.of(sorted(set(spelt)))
    entries, offsets = take_rows(table.trie.first_entry, nodes)
    owners = morphs.ids(spelt)[row_of_items(offsets)]
    merit = table.entries.scores[entries, : len(MOSES_SCORES)].sum(axis=1)
    counts = np.bincount(owners, minlength=len(morphs))
    best = np.lexsort((-merit, owners))[places_in_rows(offsets_of(counts)) < TRANSLATIONS]
    return Neighbours(morphs, offsets_of(np.minimum(counts, TRANSLATIONS)), entries[best])
