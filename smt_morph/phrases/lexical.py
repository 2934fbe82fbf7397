"""Lexical weights (Koehn et al. 2003).

A consistent pair holds every link of its tokens, so a token's factor is the same in all the pairs
that cover it, and a pair's weight is a difference of two running sums.
"""

import numpy as np

from smt_morph.phrases.sides import LinkedSide
from smt_morph.support.ragged import row_of_items


def log_weights(side: LinkedSide, other: LinkedSide) -> np.ndarray:
    """The logarithm of the weight of each position of `side`.

    It is the mean of w(token | partner) over its partners, or w(token | nothing) if it has none.
    """
    types, other_types = side.tokens, other.tokens
    linked, partners = row_of_items(side.first_link), other_types[side.partner]
    keys = (partners.astype(np.int64) << 32) | types[linked]
    _, link_type, together = np.unique(keys, return_inverse=True, return_counts=True)
    unlinked_partner = np.bincount(side.partner, minlength=len(other_types)) == 0
    partner_total = np.bincount(np.concatenate([partners, other_types[unlinked_partner]]))
    sums = np.bincount(linked, together[link_type] / partner_total[partners], len(types))

    links = np.diff(side.first_link)
    weights = sums / np.maximum(links, 1)
    alone = types[links == 0]
    weights[links == 0] = np.bincount(alone)[alone] / len(alone)
    return np.log(weights)
