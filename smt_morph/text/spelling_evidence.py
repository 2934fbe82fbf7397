"""What translations tell of spelling: which words mean the same, and which are borrowed."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import offsets_of, row_of_items

STEM_LETTERS = 5
MOST_LINES = 20
LEAST_SHARE, LEAST_LIFT = 0.25, 10.0
"""A gloss stands opposite this share of a word's lines, and so many times as often as by chance."""


@dataclass(frozen=True, eq=False)
class Glosses:
    """For the source words of `pairs`, the beginnings of the words that seem to translate them."""

    pairs: Bitext
    _found: dict[str, frozenset[str]] = field(default_factory=dict)

    def of(self, word: str) -> frozenset[str]:
        if word not in self._found:
            number = self.pairs.source.vocabulary.index.get(word)
            self._found[word] = frozenset() if number is None else self._glosses(number)
        return self._found[word]

    @cached_property
    def borrowed(self) -> frozenset[str]:
        """Names and loans: words that mostly stand opposite one that begins alike."""
        source, stems = self.pairs.source, self._stems
        own = stems.vocabulary.ids(word[:STEM_LETTERS] for word in source.vocabulary.words)
        opposite = np.isin(
            _with_lines(source, own[source.tokens]), _with_lines(stems, stems.tokens)
        )
        mostly = 2 * np.bincount(source.tokens, opposite, len(own)) > source.counts()
        return frozenset(source.vocabulary.words[number] for number in np.flatnonzero(mostly))

    def _glosses(self, word: int) -> frozenset[str]:
        offsets, lines = self._lines
        own = lines[offsets[word] : offsets[word + 1]]
        own = own[:: len(own) // MOST_LINES + 1].tolist()
        counts = Counter(stem for line in own for stem in set(self._stems.sentence(line)))
        index, chance = self._stems.vocabulary.index, self._chance
        return frozenset(
            stem
            for stem, count in counts.items()
            if count / len(own) >= max(LEAST_SHARE, LEAST_LIFT * chance[index[stem]])
        )

    @cached_property
    def _stems(self) -> Corpus:
        target = self.pairs.target
        return target.respelt([word[:STEM_LETTERS] for word in target.vocabulary.words])

    @cached_property
    def _chance(self) -> list[float]:
        return (self._stems.counts() / len(self.pairs)).tolist()

    @cached_property
    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        source = self.pairs.source
        order = np.argsort(source.tokens, kind="stable")
        return offsets_of(source.counts()), row_of_items(source.offsets)[order]


def _with_lines(text: Corpus, tokens: np.ndarray) -> np.ndarray:
    return row_of_items(text.offsets).astype(np.int64) << 32 | tokens.astype(np.int64) + 1
