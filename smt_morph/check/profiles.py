"""Lines as bags of words, told apart by naive Bayes over the letter trigrams of those words."""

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


def without_names(side: LetterProfile, other: LetterProfile) -> LetterProfile:
    """Each line without the words that its partner has too, unless it is little but a copy."""
    shared = side.words.multiply(other.words > 0)
    is_copy = shared.sum(axis=1) >= COPIED * side.lengths
    return side._replace(words=sparse.csr_array(side.words - shared.multiply(~is_copy[:, None])))
