"""Why a word was left untranslated, guessed from the training vocabulary alone."""

from collections import Counter
from collections.abc import Collection, Container
from functools import cached_property

KINDS = {
    "number": "number, code or symbol",
    "name": "name or foreign word, which the reference keeps too",
    "seen": "seen in training, but with no phrase to translate it",
    "inflected": "inflected form of a known word",
    "compound": "compound of known words",
    "other": "other",
}
"""In the order in which they are tried."""

ENDINGS = 100
LONGEST_ENDING = 6
SHORTEST_STEM = 4
LONGEST_LINK = 2
LONGEST_WORD = 80


class KnownWords:
    def __init__(self, words: Collection[str]) -> None:
        self.words = frozenset(words)

    def kind(self, word: str, reference: Container[str]) -> str:
        """A key of `KINDS`. A name is a word that the `reference` sentence leaves as it is too."""
        if any(map(str.isdigit, word)) or not any(map(str.isalpha, word)):
            return "number"
        if word in reference:
            return "name"
        if word in self.words:
            return "seen"
        if len(word) > LONGEST_WORD:
            return "other"
        if self._has_known_form(word):
            return "inflected"
        return "compound" if self._is_compound(word) else "other"

    @cached_property
    def _endings(self) -> frozenset[str]:
        """No ending at all, and those that most often turn one known word into another."""
        counts = Counter(
            word[cut:]
            for word in self.words
            for cut in range(max(SHORTEST_STEM, len(word) - LONGEST_ENDING), len(word))
            if word[:cut] in self.words
        )
        endings = [e for e in counts if counts[e] > 1 and not self._is_stem(e)]
        return frozenset(["", *sorted(endings, key=lambda e: (-counts[e], e))[:ENDINGS]])

    def _is_stem(self, part: str) -> bool:
        return len(part) >= SHORTEST_STEM and part in self.words

    def _has_known_form(self, word: str) -> bool:
        return any(
            word[:cut] + ending in self.words
            for cut in range(SHORTEST_STEM, len(word) + 1)
            if word[cut:] in self._endings
            for ending in self._endings
        )

    def _is_compound(self, word: str) -> bool:
        """Known words, perhaps with linking letters between them; the last may be inflected."""
        starts = {0}
        for end in range(SHORTEST_STEM, len(word)):
            if any(self._is_stem(word[start:end]) for start in starts):
                starts.update(range(end, end + LONGEST_LINK + 1))
        return any(self._has_known_form(word[start:]) for start in starts - {0})
