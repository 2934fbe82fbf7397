"""Classes of morph labels, found without supervision."""

from collections import Counter, defaultdict
from itertools import combinations

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.model import TokenClasses
from smt_morph.morphs.labels import SUF
from smt_morph.morphs.units import read_labels

LEAST_HOSTS = 10
"""A suffix that follows fewer morphs than this is too rare to judge."""
MOST_SHARED_HOSTS = 0.05
FREQUENT_LABELS = 300
ENDING_LETTERS = 2


def allomorph_classes(text: Corpus, variants: dict[str, str], stem_letters: int) -> TokenClasses:
    """Stems that begin alike form a class, and so do the `variants` of a suffix."""
    texts, categories, _ = read_labels(text.vocabulary)
    names = [
        f"-{variants.get(morph, morph)}" if category == SUF else morph[:stem_letters]
        for morph, category in zip(texts, categories.tolist())
    ]
    return _classes(text.vocabulary, names)


def ending_classes(text: Corpus, allomorphs: TokenClasses | None) -> TokenClasses:
    """What shows a sentence's grammar: suffixes, the commonest other morphs, and of the rest only
    whether and how they end a word."""
    texts, categories, ends_word = read_labels(text.vocabulary)
    frequent = set(np.argsort(-text.counts(), kind="stable")[:FREQUENT_LABELS].tolist())
    names = []
    for token, (morph, category, ends) in enumerate(zip(texts, categories, ends_word)):
        if category == SUF:
            name = allomorphs.names.words[allomorphs.classes[token]] if allomorphs else f"-{morph}"
        elif token in frequent:
            name = f"={morph}"
        else:
            name = f"*{morph[-ENDING_LETTERS:]}" if ends else "*"
        names.append(f"{name}/{'end' if ends else 'on'}")
    return _classes(text.vocabulary, names)


def as_classes(text: Corpus, classes: TokenClasses) -> Corpus:
    return Corpus(classes.names, classes.classes[text.tokens], text.offsets)


def suffix_variants(text: Corpus) -> dict[str, str]:
    """For suffixes such as -ssä, the commoner one that they vary, such as -ssa.

    Variants differ by one letter put for another, and follow different morphs. So may two unrelated
    suffixes, so the exchange of letters must be one that makes at least three such pairs.
    """
    texts, categories, _ = read_labels(text.vocabulary)
    followers = np.flatnonzero(categories[text.tokens[1:]] == SUF) + 1
    pairs = np.unique(text.tokens[followers].astype(np.int64) << 32 | text.tokens[followers - 1])
    hosts: dict[str, set[str]] = defaultdict(set)
    for suffix, host in zip((pairs >> 32).tolist(), (pairs & 0xFFFFFFFF).tolist()):
        hosts[texts[suffix]].add(texts[host])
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


def _classes(tokens: Vocabulary, names: list[str]) -> TokenClasses:
    distinct = Vocabulary.of(dict.fromkeys(names))
    return TokenClasses(tokens, distinct, distinct.ids(names))
