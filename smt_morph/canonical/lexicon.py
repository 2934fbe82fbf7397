"""The analyses that tokens had in training."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from smt_morph.canonical.rows import Dataset
from smt_morph.canonical.settings import Task
from smt_morph.canonical.tally import counts_in, tally
from smt_morph.support.hashing import IntTable
from smt_morph.support.ragged import row_of_items, spans
from smt_morph.support.storage import stored
from smt_morph.support.strings import Strings, extended


@stored("canonical-lexicon")
@dataclass(frozen=True, eq=False)
class AnalysisLexicon:
    """Distinct entries, the commonest first."""

    tokens: Strings
    analyses: Strings
    counts: np.ndarray
    foreign: np.ndarray
    """Whether the entry is from the other task's data: words for sentences, or the reverse."""

    @classmethod
    def of(cls, train: Sequence[Dataset], task: Task) -> "AnalysisLexicon":
        mixed = len({data.task for data in train}) > 1
        entries = Counter(
            (token, analysis, mixed and data.task != task)
            for data in train
            for sentence in data.sentences()
            for token, analysis in sentence
        ).most_common()
        tokens = Strings.of(entry[0] for entry, _ in entries)
        analyses = Strings.of(entry[1] for entry, _ in entries)
        counts = np.array([count for _, count in entries], np.int64)
        return cls(tokens, analyses, counts, np.array([entry[2] for entry, _ in entries], np.bool_))

    @cached_property
    def usual(self) -> dict[str, str]:
        """Each token's commonest analysis, in the model's own task if it occurs there."""
        order = np.argsort(self.foreign, kind="stable")[::-1]
        return dict(zip(self.tokens.select(order).texts(), self.analyses.select(order).texts()))

    @cached_property
    def ambiguous(self) -> dict[str, list[tuple[str, int]]]:
        """The lowercased tokens with several analyses in the model's task, and their counts."""
        own = np.flatnonzero(~self.foreign)
        found: dict[str, Counter[str]] = defaultdict(Counter)
        columns = (column.select(own).texts() for column in (self.tokens, self.analyses))
        for token, analysis, count in zip(*columns, self.counts[own].tolist()):
            found[token.lower()][analysis.lower()] += count
        return {token: seen.most_common() for token, seen in found.items() if len(seen) > 1}

    @cached_property
    def _by_token(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self.tokens.lower.keys, kind="stable")
        return order, self.tokens.lower.keys[order]

    def analyses_of(self, tokens: Strings) -> tuple[np.ndarray, Strings]:
        """The analyses of the entries that differ from a token in case at most, and that token."""
        order, keys = self._by_token
        starts, ends = (
            np.searchsorted(keys, tokens.lower.keys, side) for side in ("left", "right")
        )
        places, offsets = spans(starts, ends - starts)
        owners, entries = row_of_items(offsets), order[places]
        columns = tokens.select(owners), self.tokens.select(entries), self.analyses.select(entries)
        return owners, Strings.of(map(_recased, *(column.texts() for column in columns)))

    @cached_property
    def _tallies(self) -> list[tuple[IntTable, IntTable]]:
        own, foreign = self.counts * ~self.foreign, self.counts * self.foreign
        views = zip(_views(self.tokens, self.analyses), (own, own, foreign))
        return [(tally(tokens, counts), tally(pairs, counts)) for (tokens, pairs), counts in views]

    def describe(self, tokens: Strings, analyses: Strings) -> tuple[list[np.ndarray], np.ndarray]:
        """Of each pair in each view: whether it occurred, its log count and its share of the
        token's count. Also whether the token occurred at all."""
        columns, seen = [], np.zeros(len(tokens), np.bool_)
        for keys, tables in zip(_views(tokens, analyses), self._tallies):
            totals, counts = map(counts_in, tables, keys)
            columns += [counts / np.maximum(totals, 1), counts > 0, np.log1p(counts)]
            seen |= totals > 0
        return columns, seen


def _views(tokens: Strings, analyses: Strings) -> list[tuple[np.ndarray, np.ndarray]]:
    """Keys of tokens and of pairs: as written, lowercased, and lowercased for the other task."""
    lower = tokens.lower.keys, extended(tokens.lower.keys, analyses.lower.keys)
    return [(tokens.keys, extended(tokens.keys, analyses.keys)), lower, lower]


def _recased(token: str, entry: str, analysis: str) -> str:
    if token == entry:
        return analysis
    if len(token) > 1 and token.isupper():
        return analysis.upper()
    return analysis.capitalize() if token[0].isupper() else analysis.lower()
