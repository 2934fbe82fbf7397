"""The score columns of a phrase table. Each is a function from pairs to natural logarithms."""

from collections.abc import Callable, Sequence

import numpy as np

from smt_morph.ngram.kneser_ney import modified_discounts
from smt_morph.phrases.count import PhrasePairs, row_counts
from smt_morph.support.hashing import bag_keys, sum_by_key

Column = Callable[[PhrasePairs], np.ndarray]
PhraseOf = Callable[[PhrasePairs], np.ndarray]

REORDERING_PRIOR = 0.5
POOLED_DOUBT = 2
"""A pooled count c is taken as c² / (c + this): a pair seen once is mostly chance."""


def source_phrase(pairs: PhrasePairs) -> np.ndarray:
    return pairs.source_phrase


def target_phrase(pairs: PhrasePairs) -> np.ndarray:
    return pairs.target_phrase


def totals(
    batches: Sequence[PhrasePairs], phrase: PhraseOf, amount: Column, kind: type
) -> np.ndarray:
    """For each phrase, the sum of `amount` over its pairs."""
    sums: np.ndarray = np.zeros(max(phrase(pairs).max(initial=0) for pairs in batches) + 1, kind)
    for pairs in batches:
        np.add.at(sums, phrase(pairs), amount(pairs).astype(kind, copy=False))
    return sums


def relative_frequency(batches: Sequence[PhrasePairs], given: PhraseOf) -> Column:
    seen = totals(batches, given, PhrasePairs.counts, np.int32)
    return lambda pairs: np.log(np.divide(pairs.counts(), seen[given(pairs)], dtype=np.float32))


def kneser_ney(
    batches: Sequence[PhrasePairs],
    predicted: PhraseOf,
    given: PhraseOf,
    weighted: Column | None = None,
) -> Column:
    """Foster, Kuhn and Johnson (2006), with the three discounts of modified Kneser-Ney.

    A pair's discount shrinks with its count, if that is `weighted`.
    """
    amount = weighted or PhrasePairs.counts
    counts = np.concatenate([pairs.counts() for pairs in batches])
    all_pairs = len(counts)
    having = [int(np.count_nonzero(counts == count)) for count in (1, 2, 3, 4)]
    discounts = np.array([0, *modified_discounts(having)], np.float32)

    def discount(pairs: PhrasePairs) -> np.ndarray:
        whole = discounts[np.minimum(pairs.counts(), 3)]
        return whole * weighted(pairs) / pairs.counts() if weighted else whole

    seen = totals(batches, given, amount, np.float64 if weighted else np.int32)
    reserved = totals(batches, given, discount, np.float32)
    partners = totals(batches, predicted, lambda pairs: np.ones_like(pairs.row), np.int32)

    def column(pairs: PhrasePairs) -> np.ndarray:
        lower_order = partners[predicted(pairs)] / all_pairs
        mass = amount(pairs) - discount(pairs) + reserved[given(pairs)] * lower_order
        return np.log(mass / seen[given(pairs)])

    return column


def lexical_weights(source: np.ndarray, target: np.ndarray) -> tuple[Column, Column]:
    """lex(f|e) and lex(e|f), from the log weights of each side's positions."""
    before = np.append(0.0, np.cumsum(source))
    return (
        lambda p: before[p.inverse_start + p.source_length] - before[p.inverse_start],
        target_sum(target),
    )


def target_sum(values: np.ndarray) -> Column:
    """The sum of the target positions' `values` over each pair's target."""
    before = np.append(0.0, np.cumsum(values, dtype=np.float64))
    return lambda p: before[p.target_start + p.target_length] - before[p.target_start]


def pooled(batches: Sequence[PhrasePairs], source: np.ndarray, target: np.ndarray) -> list[Column]:
    """p(f|e) and p(e|f) where phrases count as one if they hold the same classes. `source` and
    `target` have the class of each position."""
    source_keys, target_keys = bag_keys(source), bag_keys(target)
    targets = [target_keys(pairs.target_start, pairs.target_length) for pairs in batches]
    counts = [pairs.counts().astype(np.float32) for pairs in batches]
    ends = np.cumsum([len(keys) for keys in targets])
    of_target = np.split(sum_by_key(np.concatenate(targets), np.concatenate(counts)), ends)
    inverse, direct = {}, {}
    # Sources that count as one have one length, and so are in one batch.
    for pairs, keys, count, given in zip(batches, targets, counts, of_target):
        sources = source_keys(pairs.source_start, pairs.source_length)
        together = sum_by_key(sources ^ (keys >> 1), count)
        together *= together / (together + POOLED_DOUBT)
        inverse[pairs.source_length] = np.log(together / (given + 1))
        direct[pairs.source_length] = np.log(together / (sum_by_key(sources, count) + 1))
    return [lambda p: inverse.pop(p.source_length), lambda p: direct.pop(p.source_length)]


def reordering_scores(tallies: np.ndarray) -> np.ndarray:
    """Moses' wbe-msd-bidirectional-fe model."""
    smoothed = tallies + REORDERING_PRIOR
    return np.log(
        smoothed / (row_counts(tallies)[:, None] + 3 * REORDERING_PRIOR), dtype=np.float32
    )
