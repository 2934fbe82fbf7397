"""The score columns of a phrase table. Each is a function from pairs to natural logarithms."""

from collections.abc import Callable, Sequence

import numpy as np

from smt_morph.ngram.kneser_ney import modified_discounts
from smt_morph.phrases.count import ORIENTATIONS, Pairs, row_counts
from smt_morph.phrases.sides import LinkedSide

Column = Callable[[Pairs], np.ndarray]
PhraseOf = Callable[[Pairs], np.ndarray]

REORDERING_PRIOR = 0.5


def source_phrase(pairs: Pairs) -> np.ndarray:
    return pairs.source_phrase


def target_phrase(pairs: Pairs) -> np.ndarray:
    return pairs.target_phrase


def totals(batches: Sequence[Pairs], phrase: PhraseOf, amount: Column, kind: type) -> np.ndarray:
    """For each phrase, the sum of `amount` over its pairs."""
    sums: np.ndarray = np.zeros(max(phrase(pairs).max(initial=0) for pairs in batches) + 1, kind)
    for pairs in batches:
        np.add.at(sums, phrase(pairs), amount(pairs).astype(kind, copy=False))
    return sums


def relative_frequency(batches: Sequence[Pairs], given: PhraseOf) -> Column:
    seen = totals(batches, given, Pairs.counts, np.int32)
    return lambda pairs: np.log(np.divide(pairs.counts(), seen[given(pairs)], dtype=np.float32))


def kneser_ney(batches: Sequence[Pairs], predicted: PhraseOf, given: PhraseOf) -> Column:
    """Foster, Kuhn and Johnson (2006), with the three discounts of modified Kneser-Ney."""
    counts = np.concatenate([pairs.counts() for pairs in batches])
    all_pairs = len(counts)
    having = [int(np.count_nonzero(counts == count)) for count in (1, 2, 3, 4)]
    discounts = np.array([0, *modified_discounts(having)], np.float32)

    def discount(pairs: Pairs) -> np.ndarray:
        return discounts[np.minimum(pairs.counts(), 3)]

    seen = totals(batches, given, Pairs.counts, np.int32)
    reserved = totals(batches, given, discount, np.float32)
    partners = totals(batches, predicted, lambda pairs: np.ones_like(pairs.row), np.int32)

    def column(pairs: Pairs) -> np.ndarray:
        lower_order = partners[predicted(pairs)] / all_pairs
        mass = pairs.counts() - discount(pairs) + reserved[given(pairs)] * lower_order
        return np.log(mass / seen[given(pairs)])

    return column


def lexical_weights(source: np.ndarray, target: np.ndarray) -> tuple[Column, Column]:
    """lex(f|e) and lex(e|f), from the log weights of each side's positions."""
    before_source, before_target = (np.append(0.0, np.cumsum(side)) for side in (source, target))
    return (
        lambda p: before_source[p.inverse_start + p.source_length] - before_source[p.inverse_start],
        lambda p: before_target[p.target_start + p.target_length] - before_target[p.target_start],
    )


def word_cuts(source: LinkedSide, target: LinkedSide) -> dict[str, Column]:
    """Whether a pair ends inside a word: on the source side, on the target side, on one alone."""

    def in_source(pairs: Pairs) -> np.ndarray:
        end = pairs.source_start + pairs.source_length
        return source.word[end - 1] == source.word[end]

    def in_target(pairs: Pairs) -> np.ndarray:
        end = pairs.target_start + pairs.target_length
        return target.word[end - 1] == target.word[end]

    return {
        "cuts source word": in_source,
        "cuts target word": in_target,
        "cuts one word": lambda pairs: in_source(pairs) != in_target(pairs),
    }


def count_indicator(count: int) -> Column:
    return lambda pairs: pairs.counts() == count


def alignment_share(number: int) -> Column:
    return lambda p: (p.tallies[:, ORIENTATIONS + number] / row_counts(p.tallies))[p.row]


def reordering_scores(tallies: np.ndarray) -> np.ndarray:
    """Moses' wbe-msd-bidirectional-fe model."""
    smoothed = tallies[:, :ORIENTATIONS] + REORDERING_PRIOR
    return np.log(
        smoothed / (row_counts(tallies)[:, None] + 3 * REORDERING_PRIOR), dtype=np.float32
    )
