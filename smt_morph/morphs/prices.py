"""What a change to the lexicon of Categories-MAP costs.

A round of joins or splits prices all its candidates at once, each by the difference that it alone
would make.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from smt_morph.morphs.estimate import LEAST_NON, Estimates
from smt_morph.morphs.labels import NON, PRE, STM, SUF
from smt_morph.morphs.lexicon import SPELT, Lexicon
from smt_morph.morphs.spellings import Spellings, count_letters, spelling_costs
from smt_morph.support.jit import inline, kernel

PAIRINGS = np.array(
    [(STM, SUF), (STM, STM), (PRE, STM), (PRE, PRE), (SUF, SUF), (NON, NON)]
    + [pair for tag in (PRE, STM, SUF) for pair in ((tag, NON), (NON, tag))]
)
"""The categories that two parts can have: those that fit anywhere in a word."""

_PAIR_PRIOR = np.full((4, 4), 2.0)
_PAIR_PRIOR[SUF, SUF] = -5.0
"""Nats added to a pair. Chains of suffixes are mostly hidden inside entries, so the transitions of
the corpus make them look far rarer than they are."""
_NEVER = 1e3


class Prices(NamedTuple):
    """The costs of the lexicon as it stands, in nats."""

    token: float
    """Of one more use of any entry, before the discount for its frequency."""
    entry: float
    """Of one more entry, apart from its form."""
    letters: np.ndarray
    """By code point."""
    spelt: float
    """The bit that says so, and the end mark."""
    pairings: np.ndarray
    """[4, 4]: the bit that says there are parts, and their categories."""
    forms: np.ndarray
    """Of each entry's present form."""
    counts: np.ndarray
    affinities: np.ndarray
    shares: np.ndarray


class Uses(NamedTuple):
    """How some entries, present or proposed, are used."""

    counts: np.ndarray
    moves: np.ndarray
    """[entries, 4]: the cost of the transitions into and out of all uses, in each category."""
    affinities: np.ndarray
    """By usage alone."""


def price(words: Spellings, lexicon: Lexicon, model: Estimates) -> Prices:
    tokens, size = model.counts.sum(), len(model.counts)
    repeats = max(tokens - size, 0) + 1
    is_pair = lexicon.is_pair
    pairs = int(is_pair.sum())
    letter_counts = count_letters(words, lexicon.starts[~is_pair], lexicon.ends[~is_pair])
    letters, end_mark = spelling_costs(letter_counts, size - pairs)
    first_tags = np.bincount(lexicon.part_tags[is_pair, 0], minlength=4) + 1
    pairings = model.transitions[:4, :4] + np.log(first_tags.sum() / first_tags)[:, None]
    pair_share = (pairs + size) / (3 * size)  # drawn towards a half, or no first pair could pay
    prices = Prices(
        token=log(tokens) + 1 + log(tokens / repeats),
        entry=log(repeats / size / size),
        letters=letters,
        spelt=end_mark - log(1 - pair_share),
        pairings=pairings - log(pair_share) + _PAIR_PRIOR,
        forms=np.zeros(size),
        counts=model.counts,
        affinities=model.affinities(model.categories),
        shares=model.shares,
    )
    _price_forms(words, lexicon, prices)
    return prices


def count_uses(
    groups: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    weights: np.ndarray,
    model: Estimates,
    usage: np.ndarray,
) -> Uses:
    size = len(usage)
    moves = np.minimum(model.transitions, 1e6)  # no count of 0 times infinity
    entering = np.bincount(groups * 5 + before, weights, 5 * size).reshape(size, 5)
    leaving = np.bincount(groups * 5 + after, weights, 5 * size).reshape(size, 5)
    return Uses(
        np.bincount(groups, weights, size),
        entering @ moves[:, :4] + leaving @ moves[:4].T,
        model.affinities(usage),
    )


@inline
def growth(count: float, more: float) -> float:
    """How much n log n grows from `count`."""
    total = count + more
    return (total * log(total) if total > 0 else 0.0) - (count * log(count) if count > 0 else 0.0)


@inline
def spelt_cost(words: Spellings, prices: Prices, start: int, end: int) -> float:
    cost = prices.spelt
    for place in range(start, end):
        cost += prices.letters[words.letters[place]]
    return cost


@inline
def pointer_cost(prices: Prices, entry: int, count: float) -> float:
    """The cost of one more use of an entry that has `count` other uses, or else must be kept."""
    if count > 0.5:
        return prices.token - growth(count, 1.0)
    return prices.token + prices.entry + prices.forms[entry]


@inline
def best_pairing(
    prices: Prices, first: np.ndarray, second: np.ndarray, uses: Uses, entry: int, roles: np.ndarray
) -> tuple[float, int]:
    """The cheapest categories for two parts with these affinities, counting what they allow the
    whole to be in its uses. Parts can bar a category, but earn nothing for making one likelier:
    a frequent suffix would then be worth shredding into letters."""
    count = uses.counts[entry]
    own, moves = uses.affinities[entry], uses.moves[entry]
    free = use_cost(own[PRE], own[STM], own[SUF], own[NON], count, moves, roles)
    as_stem = _remainder(prices, STM, NON, own[NON])
    stem = use_cost(_NEVER, as_stem, _NEVER, own[NON], count, moves, roles)
    least, best = np.inf, 0
    for pairing in range(len(PAIRINGS)):
        a, b = PAIRINGS[pairing, 0], PAIRINGS[pairing, 1]
        cost = prices.pairings[a, b] + first[a] + second[b]
        if a == NON or b == NON:
            cost += free
        elif a == STM or b == STM:
            cost += max(stem, free)
        elif cost < least:
            weakest = max(first[a], second[b])
            non = _remainder(prices, NON, a, weakest)
            pre, suf = (weakest, _NEVER) if a == PRE else (_NEVER, weakest)
            cost += max(use_cost(pre, _NEVER, suf, non, count, moves, roles), free)
        if cost < least:
            least, best = cost, pairing
    return least, best


@inline
def _remainder(prices: Prices, category: int, other: int, affinity: float) -> float:
    """The affinity of a `category` that takes all the probability that the `other` leaves."""
    return prices.shares[category] - log(max(1 - exp(prices.shares[other] - affinity), LEAST_NON))


@inline
def use_cost(
    pre: float,
    stem: float,
    suf: float,
    non: float,
    count: float,
    moves: np.ndarray,
    roles: np.ndarray,
) -> float:
    """The cost of an entry's uses in the corpus, in its best category, and as a part."""
    in_corpus = min(
        moves[PRE] + count * pre,
        moves[STM] + count * stem,
        moves[SUF] + count * suf,
        moves[NON] + count * non,
    )
    return in_corpus + roles[PRE] * pre + roles[STM] * stem + roles[SUF] * suf + roles[NON] * non


@kernel
def _price_forms(words: Spellings, lexicon: Lexicon, prices: Prices) -> None:
    for entry in range(len(prices.forms)):
        if lexicon.parts[entry, 0] == SPELT:
            cost = spelt_cost(words, prices, lexicon.starts[entry], lexicon.ends[entry])
        else:
            cost = prices.pairings[lexicon.part_tags[entry, 0], lexicon.part_tags[entry, 1]]
            for side in range(2):
                part = lexicon.parts[entry, side]
                cost += prices.token - growth(prices.counts[part] - 1, 1.0)
                cost += min(prices.affinities[part, lexicon.part_tags[entry, side]], 50.0)
        prices.forms[entry] = cost
