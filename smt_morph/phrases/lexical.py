"""Lexical weights (Koehn et al. 2003).

A consistent pair holds every link of its tokens, so a token's factor is the same in all the pairs
that cover it, and a pair's weight is a difference of two running sums.
"""

import numpy as np

from smt_morph.phrases.sides import LinkedSide
from smt_morph.support.ragged import row_of_items


def log_weights(
    side: LinkedSide, other: LinkedSide, sentences: np.ndarray | None = None
) -> np.ndarray:
    """The logarithm of the weight of each position of `side`.

    It is the mean of w(token | partner) over its partners, or w(token | nothing) if it has none.
    `sentences` says what each counts for, if not 1.
    """

    def tally(keys: np.ndarray, of: LinkedSide, positions: np.ndarray) -> np.ndarray:
        if sentences is None:
            return np.bincount(keys)
        return np.bincount(keys, np.repeat(sentences, np.diff(of.offsets))[positions])

    types, other_types = side.tokens, other.tokens
    linked, partners = row_of_items(side.first_link), other_types[side.partner]
    keys = (partners.astype(np.int64) << 32) | types[linked]
    link_type = np.unique(keys, return_inverse=True)[1]
    unlinked_partner = np.flatnonzero(np.bincount(side.partner, minlength=len(other_types)) == 0)
    places = np.concatenate([side.partner, unlinked_partner])
    together, partner_total = (
        tally(link_type, side, linked),
        tally(other_types[places], other, places),
    )
    sums = np.bincount(linked, together[link_type] / partner_total[partners], len(types))

    links = np.diff(side.first_link)
    weights, alone = sums / np.maximum(links, 1), np.flatnonzero(links == 0)
    without_partner = tally(types[alone], side, alone)
    weights[alone] = without_partner[types[alone]] / without_partner.sum()
    return np.log(weights)
