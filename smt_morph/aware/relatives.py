"""Offering a word the translations of the words that share its stem or its beginning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.aware.guesses import Guess, Parts, best_of_rows
from smt_morph.aware.overlap import LetterOverlap, letters_of
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import offsets_of, row_of_items, take_rows
from smt_morph.support.storage import stored

FROM_EACH_GROUP, TRANSLATIONS = 12, 5
LEAST_OVERLAP = 1.0


@stored("word-relatives")
@dataclass(frozen=True, eq=False)
class Relatives:
    """Those are chosen whose spelling the other translations share most."""

    overlap: LetterOverlap

    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Guess]:
        keys = np.unique(np.concatenate(self._candidates(words)))
        source, rows = (keys >> 32).astype(np.int32), np.arange(len(keys) + 1)
        targets = Corpus(self.overlap.linked_words, keys.astype(np.int32), rows).compact()
        overlap = self.overlap.scores(Corpus(Vocabulary.of(words), source, rows), targets).sum(
            axis=0
        )
        merit = overlap - letters_of(targets)
        best = best_of_rows(offsets_of(np.bincount(source)), merit, TRANSLATIONS)
        return [
            Guess(words[source[row]], targets.sentence(row)[0], float(merit[row]), confidence=0.0)
            for row in best[overlap[best] >= LEAST_OVERLAP].tolist()
        ]

    def parts(self, word: str, translation: str) -> Parts:
        if all(guess.translation != translation for guess in self.translate([word])):
            return []
        wanted, found = self.overlap.linked_words.index[translation], {}
        for groups, (group,) in zip(self.overlap.groups, self.overlap.group_numbers([word])):
            if group >= 0 and wanted in groups.targets[slice(*groups.offsets[group : group + 2])]:
                found[groups.names.words[group]] = translation
        return [(name if name == word else f"{name}…", text) for name, text in found.items()]

    def _candidates(self, words: Sequence[str]) -> list[np.ndarray]:
        """A word's place in the upper half of each integer, and a target word in the lower."""
        found = []
        for groups, group in zip(self.overlap.groups, self.overlap.group_numbers(words)):
            known = np.flatnonzero(group >= 0)
            links, offsets = take_rows(groups.offsets, group[known])
            best = best_of_rows(offsets, groups.links[links], FROM_EACH_GROUP)
            found.append(known[row_of_items(offsets)[best]] << 32 | groups.targets[links[best]])
        return found
