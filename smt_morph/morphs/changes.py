"""The moves of the Categories-MAP search: joining neighbours, and finding entries their parts.

A round prices all its candidates at once, each by the difference that it alone would make.
"""

from math import exp, log
from typing import NamedTuple

import numpy as np

from smt_morph.morphs.estimate import (
    EDGE,
    LEAST_NON,
    Estimates,
    as_neighbours,
    usage_categories,
    usage_in_contexts,
)
from smt_morph.morphs.labels import NON, PRE, STM, SUF
from smt_morph.morphs.lexicon import BOUNDARY, SPELT, Lexicon, Tokens
from smt_morph.morphs.spellings import (
    FORBIDDEN,
    FREE,
    INSIDE,
    LONGEST_WORD,
    Spellings,
    count_letters,
    spelling_costs,
    substring_key,
)
from smt_morph.morphs.viterbi import find_keys
from smt_morph.support.hashing import IntTable, lookup
from smt_morph.support.jit import inline, kernel

_PAIRINGS = np.array(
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


def join_neighbours(
    words: Spellings,
    tags: np.ndarray,
    tokens: Tokens,
    lexicon: Lexicon,
    model: Estimates,
    threshold: float,
    limit: int,
) -> tuple[np.ndarray, Lexicon]:
    """Join the `limit` most frequent pairs of neighbours that gain."""
    prices = price(words, lexicon, model)
    firsts = np.flatnonzero(words.cuts[tokens.ends] == FREE)
    seconds = firsts + 1
    keys = (tokens.entries[firsts].astype(np.int64) << 32) | tokens.entries[seconds]
    keys, pairs = np.unique(keys, return_inverse=True)
    size = len(keys)
    examples = np.zeros(size, np.int64)
    examples[pairs] = firsts
    joined = Lexicon.spelt(tokens.starts[examples], tokens.ends[examples + 1])
    joined.parts[:, 0], joined.parts[:, 1] = keys >> 32, keys & 0xFFFFFFFF

    beside = as_neighbours(lexicon)[tokens.entries]
    left, right = tokens.before(beside, EDGE)[firsts], tokens.after(beside, EDGE)[seconds]
    usage = usage_in_contexts(joined.ends - joined.starts, pairs, left, right, threshold)
    before = tokens.before(tokens.tags, BOUNDARY)[firsts]
    after = tokens.after(tokens.tags, BOUNDARY)[seconds]
    weights = tokens.weights[firsts]
    uses = _uses(pairs, before, after, weights, model, usage)

    first_tags, second_tags = tokens.tags[firsts], tokens.tags[seconds]
    apart = (
        model.transitions[before, first_tags]
        + prices.affinities[tokens.entries[firsts], first_tags]
        + model.transitions[first_tags, second_tags]
        + prices.affinities[tokens.entries[seconds], second_tags]
        + model.transitions[second_tags, after]
    )
    present = find_keys(lexicon.by_key(words), substring_key(words, joined.starts, joined.ends))
    gains = np.bincount(pairs, weights * apart, size) - _price_joins(
        words, joined, present, uses, prices
    )
    gaining = np.flatnonzero(gains > 0)
    chosen = gaining[np.argsort(-uses.counts[gaining], kind="stable")[:limit]]

    # Where two chosen pairs overlap, the more frequent one is joined.
    ranks = np.full(size, size)
    ranks[chosen] = np.arange(len(chosen))
    rank_at = np.full(len(tokens.starts), size)
    rank_at[firsts] = ranks[pairs]
    winners = np.flatnonzero((rank_at < np.roll(rank_at, 1)) & (rank_at <= np.roll(rank_at, -1)))
    tags = tags.copy()
    tags[tokens.ends[winners]] = INSIDE
    return tags, lexicon.extended(Lexicon(*(column[chosen] for column in joined)))


def split_entries(
    words: Spellings, tokens: Tokens, lexicon: Lexicon, model: Estimates, threshold: float
) -> Lexicon:
    """Give each entry its cheapest form, by letters or by any two parts."""
    prices = price(words, lexicon, model)
    before, after = tokens.before(tokens.tags, BOUNDARY), tokens.after(tokens.tags, BOUNDARY)
    uses = _uses(tokens.entries, before, after, tokens.weights, model, model.usage)
    roles = np.zeros((len(model.counts), 4))
    np.add.at(roles, (lexicon.parts[lexicon.is_pair], lexicon.part_tags[lexicon.is_pair]), 1)
    newcomers = model.affinities(usage_categories(np.arange(LONGEST_WORD + 1), 1, 1, threshold))
    middles, part_tags = np.zeros_like(lexicon.starts), np.full_like(lexicon.part_tags, NON)
    _choose_forms(
        words, lexicon, lexicon.by_key(words), uses, roles, newcomers, prices, middles, part_tags
    )
    pairs = np.flatnonzero(middles)
    # Every part is listed as a new entry; `read_tokens` keeps the older of two equal ones.
    edges = np.stack([lexicon.starts[pairs], middles[pairs], lexicon.ends[pairs]], axis=1)
    parts = np.full_like(lexicon.parts, SPELT)
    parts[pairs] = len(parts) + np.arange(2 * len(pairs)).reshape(-1, 2)
    split = lexicon._replace(parts=parts, part_tags=part_tags)
    return split.extended(Lexicon.spelt(edges[:, :2].ravel(), edges[:, 1:].ravel()))


def _uses(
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
def _growth(count: float, more: float) -> float:
    """How much n log n grows from `count`."""
    total = count + more
    return (total * log(total) if total > 0 else 0.0) - (count * log(count) if count > 0 else 0.0)


@inline
def _spelling(words: Spellings, prices: Prices, start: int, end: int) -> float:
    cost = prices.spelt
    for place in range(start, end):
        cost += prices.letters[words.letters[place]]
    return cost


@inline
def _pointer(prices: Prices, entry: int, count: float) -> float:
    """The cost of one more use of an entry that has `count` other uses, or else must be kept."""
    if count > 0.5:
        return prices.token - _growth(count, 1.0)
    return prices.token + prices.entry + prices.forms[entry]


@inline
def _best_pairing(
    prices: Prices, first: np.ndarray, second: np.ndarray, uses: Uses, entry: int, roles: np.ndarray
) -> tuple[float, int]:
    """The cheapest categories for two parts with these affinities, counting what they allow the
    whole to be in its uses. Parts can bar a category, but earn nothing for making one likelier:
    a frequent suffix would then be worth shredding into letters."""
    count = uses.counts[entry]
    own, moves = uses.affinities[entry], uses.moves[entry]
    free = _use_cost(own[PRE], own[STM], own[SUF], own[NON], count, moves, roles)
    as_stem = _remainder(prices, STM, NON, own[NON])
    stem = _use_cost(_NEVER, as_stem, _NEVER, own[NON], count, moves, roles)
    least, best = np.inf, 0
    for pairing in range(len(_PAIRINGS)):
        a, b = _PAIRINGS[pairing, 0], _PAIRINGS[pairing, 1]
        cost = prices.pairings[a, b] + first[a] + second[b]
        if a == NON or b == NON:
            cost += free
        elif a == STM or b == STM:
            cost += max(stem, free)
        elif cost < least:
            weakest = max(first[a], second[b])
            non = _remainder(prices, NON, a, weakest)
            pre, suf = (weakest, _NEVER) if a == PRE else (_NEVER, weakest)
            cost += max(_use_cost(pre, _NEVER, suf, non, count, moves, roles), free)
        if cost < least:
            least, best = cost, pairing
    return least, best


@inline
def _remainder(prices: Prices, category: int, other: int, affinity: float) -> float:
    """The affinity of a `category` that takes all the probability that the `other` leaves."""
    return prices.shares[category] - log(max(1 - exp(prices.shares[other] - affinity), LEAST_NON))


@inline
def _use_cost(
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
            cost = _spelling(words, prices, lexicon.starts[entry], lexicon.ends[entry])
        else:
            cost = prices.pairings[lexicon.part_tags[entry, 0], lexicon.part_tags[entry, 1]]
            for side in range(2):
                part = lexicon.parts[entry, side]
                cost += prices.token - _growth(prices.counts[part] - 1, 1.0)
                cost += min(prices.affinities[part, lexicon.part_tags[entry, side]], 50.0)
        prices.forms[entry] = cost


@kernel
def _price_joins(
    words: Spellings, joined: Lexicon, present: np.ndarray, uses: Uses, prices: Prices
) -> np.ndarray:
    """What each join would add to the cost, apart from the old transitions and affinities that it
    saves. `joined` comes with the pairs as parts, and is left with its cheapest forms."""
    costs, no_roles = np.empty(len(present)), np.zeros(4)
    for pair in range(len(present)):
        count, entry = uses.counts[pair], present[pair]
        cost, pointers = -count * prices.token, 0.0
        for side in range(2):
            part = joined.parts[pair, side]
            left_over = max(prices.counts[part] - count, 0.0)
            cost += _growth(left_over, count)
            if left_over < 0.5:
                cost -= prices.entry + prices.forms[part]
            pointers += _pointer(prices, part, left_over)
        own = prices.affinities[entry] if entry >= 0 else uses.affinities[pair]
        whole = _use_cost(own[PRE], own[STM], own[SUF], own[NON], count, uses.moves[pair], no_roles)
        if entry >= 0:
            costs[pair] = cost + whole - _growth(prices.counts[entry], count)
            continue
        whole += _spelling(words, prices, joined.starts[pair], joined.ends[pair])
        first = prices.affinities[joined.parts[pair, 0]]
        second = prices.affinities[joined.parts[pair, 1]]
        paired, pairing = _best_pairing(prices, first, second, uses, pair, no_roles)
        for side in range(2):
            if pointers + paired < whole:
                joined.part_tags[pair, side] = _PAIRINGS[pairing, side]
            else:
                joined.parts[pair, side] = SPELT
        costs[pair] = cost + prices.entry - _growth(0.0, count) + min(whole, pointers + paired)
    return costs


@kernel
def _choose_forms(
    words: Spellings,
    lexicon: Lexicon,
    index: IntTable,
    uses: Uses,
    roles: np.ndarray,
    newcomers: np.ndarray,
    prices: Prices,
    middles: np.ndarray,
    part_tags: np.ndarray,
) -> None:
    """Find where each entry is best cut, if anywhere. One of its parts may be new and spelt."""
    for entry in range(len(middles)):
        start, end = lexicon.starts[entry], lexicon.ends[entry]
        own = uses.affinities[entry]
        least = _spelling(words, prices, start, end) + _use_cost(
            own[PRE],
            own[STM],
            own[SUF],
            own[NON],
            uses.counts[entry],
            uses.moves[entry],
            roles[entry],
        )
        for middle in range(start + 1, end):
            if words.cuts[middle] == FORBIDDEN:
                continue
            first = lookup(index, substring_key(words, start, middle))
            second = lookup(index, substring_key(words, middle, end))
            if first < 0 and second < 0:
                continue
            pointers = 0.0
            for part, left, right in ((first, start, middle), (second, middle, end)):
                if part < 0:
                    pointers += prices.token + prices.entry + _spelling(words, prices, left, right)
                else:
                    here = (lexicon.parts[entry, 0] == part) + (lexicon.parts[entry, 1] == part)
                    pointers += _pointer(prices, part, prices.counts[part] - here)
            cost, pairing = _best_pairing(
                prices,
                prices.affinities[first] if first >= 0 else newcomers[middle - start],
                prices.affinities[second] if second >= 0 else newcomers[end - middle],
                uses,
                entry,
                roles[entry],
            )
            if pointers + cost < least:
                least, middles[entry] = pointers + cost, middle
                part_tags[entry, 0], part_tags[entry, 1] = (
                    _PAIRINGS[pairing, 0],
                    _PAIRINGS[pairing, 1],
                )
