"""Suffixes that are variants of one another, found without supervision."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations, pairwise

from smt_morph.morphs.labels import Morph

LEAST_HOSTS = 10
"""A suffix that follows fewer morphs than this is too rare to judge."""
MOST_SHARED_HOSTS = 0.05


def suffix_variants(words: Iterable[list[Morph]]) -> dict[str, str]:
    """For suffixes such as -ssä, the commoner one that they vary, such as -ssa.

    Variants differ by one letter put for another, and follow different morphs. So may two unrelated
    suffixes, so the exchange of letters must be one that makes at least three such pairs.
    """
    hosts: dict[str, set[str]] = defaultdict(set)
    for morphs in words:
        for host, suffix in pairwise(morphs):
            if suffix.category == "SUF":
                hosts[suffix.text].add(host.text)
    common = sorted(
        (suffix for suffix in hosts if len(hosts[suffix]) >= LEAST_HOSTS),
        key=lambda suffix: (-len(hosts[suffix]), suffix),
    )
    found, refuted = [], Counter[frozenset[str]]()
    for commoner, rarer in combinations(common, 2):
        if len(commoner) == len(rarer):
            exchanges = {frozenset(two) for two in zip(commoner, rarer) if two[0] != two[1]}
            if len(exchanges) == 1:
                shared = len(hosts[commoner] & hosts[rarer]) / len(hosts[rarer])
                if shared <= MOST_SHARED_HOSTS:
                    found.append((exchanges.pop(), commoner, rarer))
                else:
                    refuted.update(exchanges)
    attested = Counter(exchange for exchange, _, _ in found)
    variants: dict[str, str] = {}
    for exchange, commoner, rarer in found:
        if attested[exchange] >= max(3, 2 * refuted[exchange]):
            variants.setdefault(rarer, variants.get(commoner, commoner))
    return variants
