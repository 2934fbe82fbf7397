"""A move of the Categories-MAP search: joining neighbours into one entry."""

import numpy as np

from smt_morph.morphs.estimate import EDGE, Estimates, as_neighbours, usage_in_contexts
from smt_morph.morphs.labels import NON, PRE, STM, SUF
from smt_morph.morphs.lexicon import BOUNDARY, SPELT, Lexicon, MorphTokens
from smt_morph.morphs.prices import (
    PAIRINGS,
    Prices,
    Uses,
    best_pairing,
    count_uses,
    growth,
    pointer_cost,
    price,
    spelt_cost,
    use_cost,
)
from smt_morph.morphs.spellings import FREE, INSIDE, Spellings, substring_key
from smt_morph.morphs.viterbi import find_keys
from smt_morph.support.jit import kernel


def join_neighbours(
    words: Spellings,
    tags: np.ndarray,
    tokens: MorphTokens,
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
    uses = count_uses(pairs, before, after, weights, model, usage)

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
            cost += growth(left_over, count)
            if left_over < 0.5:
                cost -= prices.entry + prices.forms[part]
            pointers += pointer_cost(prices, part, left_over)
        own = prices.affinities[entry] if entry >= 0 else uses.affinities[pair]
        whole = use_cost(own[PRE], own[STM], own[SUF], own[NON], count, uses.moves[pair], no_roles)
        if entry >= 0:
            costs[pair] = cost + whole - growth(prices.counts[entry], count)
            continue
        whole += spelt_cost(words, prices, joined.starts[pair], joined.ends[pair])
        first = prices.affinities[joined.parts[pair, 0]]
        second = prices.affinities[joined.parts[pair, 1]]
        paired, pairing = best_pairing(prices, first, second, uses, pair, no_roles)
        for side in range(2):
            if pointers + paired < whole:
                joined.part_tags[pair, side] = PAIRINGS[pairing, side]
            else:
                joined.parts[pair, side] = SPELT
        costs[pair] = cost + prices.entry - growth(0.0, count) + min(whole, pointers + paired)
    return costs
