"""Backing off from a rare word to the known words that begin like it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from os.path import commonprefix

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.labels import word_labels
from smt_morph.morphs.units import Segmenter
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.storage import stored

LEAST_SHARED_LETTERS = 4
NEIGHBOURS = 8
TRANSLATIONS = 8


@stored("word-lexicon")
@dataclass(frozen=True, eq=False)
class Lexicon:
    """Word `n` has the translations from `offsets[n]` to the next, the most frequent first."""

    words: Vocabulary
    """In alphabetical order."""
    offsets: np.ndarray
    translation: np.ndarray
    """Sentences of `morphs`."""
    direct: np.ndarray
    inverse: np.ndarray
    morphs: Corpus

    def like(self, word: str) -> Iterator[tuple[list[str], float, float, float]]:
        """Translations of the words nearest to `word`: their labels, their log-probabilities
        both ways, and the share of letters that the nearest such word does not have in common."""
        words = self.words.words
        place = bisect_left(words, word)
        near = []
        for number in range(
            max(place - 2 * NEIGHBOURS, 0), min(place + 2 * NEIGHBOURS, len(words))
        ):
            shared = len(commonprefix([word, words[number]]))
            distance = 1 - shared / max(len(word), len(words[number]))
            if shared >= LEAST_SHARED_LETTERS and 0 < distance <= 0.5:
                near.append((distance, number))
        near = sorted(near)[:NEIGHBOURS]
        direct, inverse, nearest, total = defaultdict(float), defaultdict(float), {}, 0.0
        for distance, number in near:
            weight, rows = 0.01**distance, slice(*self.offsets[number : number + 2])
            total += weight
            for target, forth, back in zip(
                self.translation[rows].tolist(),
                self.direct[rows].tolist(),
                self.inverse[rows].tolist(),
            ):
                direct[target] += weight * forth
                inverse[target] += back
                nearest.setdefault(target, distance)
        for target in sorted(direct, key=direct.__getitem__, reverse=True)[:TRANSLATIONS]:
            scores = log(direct[target] / total), log(inverse[target]), nearest[target]
            yield self.morphs.sentence(target), *scores


def linked_words(words: Bitext, links: Alignment) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct pairs of linked words, sorted, and how often each is linked."""
    pair = row_of_items(links.offsets)
    source = words.source.tokens[words.source.offsets[pair] + links.source]
    target = words.target.tokens[words.target.offsets[pair] + links.target]
    keys, counts = np.unique(source.astype(np.int64) << 32 | target, return_counts=True)
    return keys >> 32, keys & 0xFFFFFFFF, counts


def train_lexicon(words: Bitext, links: Alignment, target_segmenter: Segmenter) -> Lexicon:
    source, target, counts = linked_words(words, links)
    direct = counts / np.bincount(source, counts)[source]
    inverse = counts / np.bincount(target, counts)[target]
    alphabetical = Vocabulary.of(sorted(words.source.vocabulary.words))
    source = alphabetical.ids(words.source.vocabulary.words)[source]
    order = np.lexsort((-counts, source))
    order = order[direct[order] >= 0.05]
    morphs = map(word_labels, target_segmenter.segment(words.target.vocabulary.words))
    return Lexicon(
        alphabetical,
        offsets_of(np.bincount(source[order], minlength=len(alphabetical))),
        target[order].astype(np.int32),
        direct[order].astype(np.float32),
        inverse[order].astype(np.float32),
        Corpus.from_sentences(morphs),
    )
