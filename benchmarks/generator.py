"""A parallel corpus of any size, grown from a real one. It is for time and memory, not quality.

Plain copies would flatter every stage, so each copy is changed in two ways. Rare words give way to
newly coined ones as fast as Heaps' law asks. Words that translate each other trade places with
other such pairs of like frequency, which makes new n-grams and phrases that can still be aligned.
"""

import random
from collections import defaultdict

import numpy as np

from smt_morph.align.aligner import align
from smt_morph.align.settings import AlignmentSettings
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import offsets_of, row_of_items

HEAPS_EXPONENT = 0.586
"""Takes the 74,665 Finnish types of 38,860 sentences to the 2007 paper's 459,000 of 860,000."""
RARE = 2
TRADED = 0.6
"""The share of the one-to-one links that trade places in a copy."""
OVERLAP = 3


def grow_corpus(real: Bitext, pairs: int, seed: int) -> Bitext:
    """`pairs` sentence pairs that start with the real ones."""
    generator = np.random.default_rng(seed)
    sides = _Side(real.source, seed), _Side(real.target, seed)
    links = _one_to_one_links(real, seed)
    frequencies = np.log(real.target.counts()[real.target.tokens[links[1]]])
    for copy in range(1, -(-pairs // len(real))):
        # Both sides of a sentence coin words, or repeat the same earlier copy's, together.
        turn, ancestor = generator.random(len(real)), generator.integers(copy, size=len(real))
        traded = np.flatnonzero(generator.random(len(frequencies)) < TRADED)
        traded = traded[np.argsort(frequencies[traded] + generator.normal(size=len(traded)))]
        for side, places in zip(sides, links):
            tokens = side.add_copy(turn, ancestor)
            tokens[places[traded]] = tokens[places[np.roll(traded, 1)]]
    source, target = (side.first_sentences(pairs) for side in sides)
    return Bitext(source, target)


def _one_to_one_links(text: Bitext, seed: int) -> np.ndarray:
    """[2, links]: places among all the source's tokens, and among all the target's."""
    links = align(text, AlignmentSettings(), seed)
    rows = row_of_items(links.offsets)
    source = text.source.offsets[rows] + links.source
    target = text.target.offsets[rows] + links.target
    alone = (np.bincount(source)[source] == 1) & (np.bincount(target)[target] == 1)
    return np.array([source[alone], target[alone]])


class _Side:
    def __init__(self, real: Corpus, seed: int) -> None:
        self._real, self._random = real, random.Random(seed)
        self._numbers = dict(real.vocabulary.index)
        self._rare = np.flatnonzero(real.counts()[real.tokens] <= RARE)
        self._rare_rows = row_of_items(real.offsets)[self._rare]
        self._rare_tokens = [real.tokens[self._rare]]  # of each copy
        self._copies = [real.tokens]
        self._endings = defaultdict(list)
        for word in real.vocabulary.words:
            for cut in range(OVERLAP, len(word) + 1):
                self._endings[word[cut - OVERLAP : cut]].append(word[cut:])

    def add_copy(self, turn: np.ndarray, ancestor: np.ndarray) -> np.ndarray:
        """Sentences coin words in their `turn` until there are enough."""
        words = self._real.vocabulary.words
        due = round(len(words) * (len(self._copies) + 1) ** HEAPS_EXPONENT) - len(self._numbers)
        rare = np.array(self._rare_tokens)[ancestor[self._rare_rows], np.arange(len(self._rare))]
        coined = np.argsort(turn[self._rare_rows], kind="stable")[:due]
        rare[coined] = [self._coin(words[token]) for token in self._rare_tokens[0][coined]]
        self._rare_tokens.append(rare)
        self._copies.append(self._real.tokens.copy())
        self._copies[-1][self._rare] = rare
        return self._copies[-1]

    def _coin(self, word: str) -> int:
        """A new word: the start of `word`, then the end of another from where their letters meet.
        Where that gives nothing new, a compound."""
        for _ in range(10 * (len(word) >= OVERLAP)):
            cut = self._random.randint(max(OVERLAP, len(word) // 2), len(word))
            spliced = word[:cut] + self._random.choice(self._endings[word[cut - OVERLAP : cut]])
            if spliced not in self._numbers:
                word = spliced
                break
        while word in self._numbers:
            word += self._random.choice(self._real.vocabulary.words)
        return self._numbers.setdefault(word, len(self._numbers))

    def first_sentences(self, count: int) -> Corpus:
        offsets = offsets_of(np.resize(self._real.lengths, count))
        tokens = np.concatenate(self._copies)[: offsets[-1]]
        return Corpus(Vocabulary.of(self._numbers), tokens, offsets).compact()
