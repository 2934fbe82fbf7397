"""From text in words to text in morph labels, and back."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import overload
from unicodedata import normalize

import numpy as np

from smt_morph.corpus.lines import Lines
from smt_morph.corpus.text import Corpus, Vocabulary, as_corpus
from smt_morph.morphs.labels import CATEGORIES, Morph, parse_label, word_labels
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import offsets_of

MOST_GROWN = 32
"""A word of more morphs is joined at once, since its beginnings would take quadratic memory."""


class Segmenter(ABC):
    """Cuts words into morphs."""

    @overload
    def segment(self, words: str) -> list[Morph]: ...  # type: ignore[overload-overlap]
    @overload
    def segment(self, words: Iterable[str]) -> list[list[Morph]]: ...
    def segment(self, words: Iterable[str]) -> list[Morph] | list[list[Morph]]:
        """The morphs of a word, or of each of many. They are never empty, and spell the word."""
        if isinstance(words, str):
            if len(words.split()) != 1:
                raise InputError(f"{words[:60]!r} is not one word")
            return self.segment([normalize("NFC", words.strip())])[0]
        words = list(words)
        if not all(isinstance(word, str) and word and "\n" not in word for word in words):
            raise InputError("each word to segment should be a string of one line, and not empty")
        Vocabulary.of(words)  # refuses what is not Unicode text
        return self._segment(words) if words else []

    @abstractmethod
    def _segment(self, words: list[str]) -> list[list[Morph]]: ...

    def save(self, folder: str | Path) -> None:
        storage.save(self, folder)


def split_words(text: Corpus | Lines, segmenter: Segmenter) -> Corpus:
    """`text` with each word replaced by the labels of its morphs."""
    text = as_corpus(text)
    segmented = segmenter.segment(text.vocabulary.words)
    return text.rewrite(Corpus.from_sentences(map(word_labels, segmented)))


def read_labels(vocabulary: Vocabulary) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Each label's morph, its category (a place in `CATEGORIES`), and whether it ends a word."""
    parsed = [parse_label(label) for label in vocabulary.words]
    return (
        [morph.text for morph, _ in parsed],
        np.array([CATEGORIES.index(morph.category) for morph, _ in parsed], np.int8),
        np.array([ends_word for _, ends_word in parsed], np.bool_),
    )


def join_morphs(labels: Corpus | Lines) -> Corpus:
    """The words that `labels` spell. The end of a sentence ends its last word, `+` or not."""
    labels = as_corpus(labels).compact()
    texts, _, ends_word = read_labels(labels.vocabulary)
    words_before = _words_before(labels, ends_word)
    lengths = np.bincount(words_before[:-1])
    starts = offsets_of(lengths)[:-1]
    # Words grow a morph at a time, and each distinct beginning is spelt once.
    spellings = list(texts)
    words = labels.tokens[starts].astype(np.int64)
    for word in np.flatnonzero(lengths > MOST_GROWN).tolist():
        morphs = labels.tokens[starts[word] : starts[word] + lengths[word]].tolist()
        words[word] = len(spellings)
        spellings.append("".join(map(texts.__getitem__, morphs)))
    growing = np.flatnonzero(lengths <= MOST_GROWN)
    for place in range(1, MOST_GROWN):
        growing = growing[lengths[growing] > place]
        if not len(growing):
            break
        steps = words[growing] * len(texts) + labels.tokens[starts[growing] + place]
        distinct, numbers = np.unique(steps, return_inverse=True)
        words[growing] = len(spellings) + numbers
        heads, tails = np.divmod(distinct, len(texts))
        spellings += [spellings[h] + texts[t] for h, t in zip(heads.tolist(), tails.tolist())]
    vocabulary, numbers = Vocabulary.numbering(spellings)
    return Corpus(vocabulary, numbers[words], words_before[labels.offsets]).compact()


def word_places(labels: Corpus) -> np.ndarray:
    """For each token, the place in its sentence of the word that it is part of."""
    labels = labels.compact()
    words_before = _words_before(labels, read_labels(labels.vocabulary)[2])
    sentence_starts = np.repeat(words_before[labels.offsets[:-1]], labels.lengths)
    return (words_before[:-1] - sentence_starts).astype(np.int32)


def _words_before(labels: Corpus, ends_word: np.ndarray) -> np.ndarray:
    """How many words have ended before each token, and before the end of the corpus."""
    ends = ends_word[labels.tokens]
    ends[labels.offsets[1:][labels.lengths > 0] - 1] = True
    return offsets_of(ends)
