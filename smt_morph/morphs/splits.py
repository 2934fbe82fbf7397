"""A move of the Categories-MAP search: finding entries their parts."""

import numpy as np

from smt_morph.morphs.estimate import Estimates, usage_categories
from smt_morph.morphs.labels import NON, PRE, STM, SUF
from smt_morph.morphs.lexicon import BOUNDARY, SPELT, Lexicon, MorphTokens
from smt_morph.morphs.prices import (
    PAIRINGS,
    Prices,
    Uses,
    best_pairing,
    count_uses,
    pointer_cost,
    price,
    spelt_cost,
    use_cost,
)
from smt_morph.morphs.spellings import FORBIDDEN, LONGEST_WORD, Spellings, substring_key
from smt_morph.support.hashing import IntTable, lookup
from smt_morph.support.jit import kernel


def split_entries(
    words: Spellings, tokens: MorphTokens, lexicon: Lexicon, model: Estimates, threshold: float
) -> Lexicon:
    """Give each entry its cheapest form, by letters or by any two parts."""
    prices = price(words, lexicon, model)
    before, after = tokens.before(tokens.tags, BOUNDARY), tokens.after(tokens.tags, BOUNDARY)
    uses = count_uses(tokens.entries, before, after, tokens.weights, model, model.usage)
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
        least = spelt_cost(words, prices, start, end) + use_cost(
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
                    pointers += prices.token + prices.entry + spelt_cost(words, prices, left, right)
                else:
                    here = (lexicon.parts[entry, 0] == part) + (lexicon.parts[entry, 1] == part)
                    pointers += pointer_cost(prices, part, prices.counts[part] - here)
            cost, pairing = best_pairing(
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
                    PAIRINGS[pairing, 0],
                    PAIRINGS[pairing, 1],
                )
