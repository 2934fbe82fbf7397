"""What the network sees of a token: the token itself and, given an analyser, its morphs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.analysis import Analyser
from smt_morph.support.storage import stored

LEAST_COUNT_ALONE, LEAST_COUNT_WITH_MORPHS = 4, 12
"""Rarer factors of one kind share a vector. The network would learn their own by rote."""
FAMILY_LETTERS = 5


@stored("token-factors")
@dataclass(frozen=True, eq=False)
class Factors:
    """Factor 0 is a sentence's edge. Each kind follows: its rare factor, and then its `names`."""

    analyser: Analyser | None
    names: list[Vocabulary]
    tokens: Vocabulary
    rows: np.ndarray
    """int32 [tokens + 1, kinds]: the factors of the training text's tokens, and last the edge's."""

    def __len__(self) -> int:
        return 1 + sum(1 + len(kind) for kind in self.names)

    def of(self, tokens: Sequence[str]) -> np.ndarray:
        """`rows` for any tokens."""
        known = self.tokens.ids(tokens)
        rows, new = self.rows[np.append(known, -1)], np.flatnonzero(known < 0)
        rows[new] = _number(self.names, _spell([tokens[n] for n in new.tolist()], self.analyser))
        return rows

    def families(self) -> np.ndarray:
        """For each token of the training text, a number that its other forms mostly share."""
        letters = FAMILY_LETTERS if self.analyser else None
        return Vocabulary.numbering([token[:letters] for token in self.tokens.words])[1]


def learn_factors(text: Corpus, analyser: Analyser | None) -> Factors:
    counts, spelt, names = text.counts(), _spell(text.vocabulary.words, analyser), []
    least = LEAST_COUNT_WITH_MORPHS if analyser else LEAST_COUNT_ALONE
    for kind in spelt:
        distinct, numbers = Vocabulary.numbering(kind)
        totals = np.bincount(numbers, counts)
        # Commonest first, so that the vectors in most use lie together in memory.
        common = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= least)]
        names.append(Vocabulary.of(distinct.words[n] for n in common.tolist()))
    return Factors(
        analyser, names, text.vocabulary, np.pad(_number(names, spelt), ((0, 1), (0, 0)))
    )


def _spell(tokens: Sequence[str], analyser: Analyser | None) -> list[Sequence[str]]:
    if analyser is None:
        return [tokens]
    analyses = analyser.analyse(tokens)
    return [
        tokens,
        ["".join(stems) for stems, _ in analyses],
        [stems[-1] for stems, _ in analyses],  # a compound agrees as its last part does
        [plain[-2:] for _, plain in analyses],
        [plain[-4:] for _, plain in analyses],
    ]


def _number(names: list[Vocabulary], spelt: list[Sequence[str]]) -> np.ndarray:
    columns, rare = [], 1
    for known, kind in zip(names, spelt):
        columns.append(known.ids(kind) + rare + 1)
        rare += 1 + len(known)
    return np.stack(columns, axis=1)
