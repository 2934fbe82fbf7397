"""The steps of Categories-MAP against naive versions of the model."""

from collections import Counter, defaultdict
from itertools import pairwise, product
from math import exp, lgamma, log

import numpy as np
import pytest

from smt_morph.morphs.baseline import baseline_tags
from smt_morph.morphs.labels import NON, PRE, STM, SUF
from smt_morph.morphs.lexicon import BOUNDARY
from smt_morph.morphs.search import MapSearch, without_non_morphemes
from smt_morph.morphs.spellings import (
    INSIDE,
    morph_spans,
    morphs_of,
    spell,
    substring_key,
    substrings,
)
from smt_morph.morphs.viterbi import Hmm, Unlisted, best_tags, index_keys

THRESHOLD = 4.0


def started(text, corpus_weight=1.0):
    words = spell(text.vocabulary.words, whole_numbers=True)
    baseline = baseline_tags(words, corpus_weight, seed=0)
    search = MapSearch(words, text.counts().astype(float), baseline, THRESHOLD, jobs=1)
    search.retag()
    return search


@pytest.fixture(scope="module")
def search(text):
    search = started(text)
    search.run()
    return search


def entry_texts(search):
    return substrings(search.words, search.lexicon.starts, search.lexicon.ends)


def description_length(search):
    """The whole cost, which the search only ever takes differences of."""
    model, lexicon, tokens = search.model, search.lexicon, search.tokens
    emissions, moves = model.emissions(), model.transitions
    cost = tokens.weights @ (
        moves[tokens.before(tokens.tags, BOUNDARY), tokens.tags]
        + emissions[tokens.entries, tokens.tags]
        + np.where(np.roll(tokens.opens_word, -1), moves[tokens.tags, BOUNDARY], 0)
    )
    forms = zip(entry_texts(search), lexicon.is_pair)
    letters = Counter("".join(f"{text} " for text, is_pair in forms if not is_pair))
    cost += sum(count * log(letters.total() / count) for count in letters.values())
    for parts, tags in zip(lexicon.parts[lexicon.is_pair], lexicon.part_tags[lexicon.is_pair]):
        cost += log(4) + emissions[parts, tags].sum() + moves[tags[0], tags[1]]
    n, m = model.counts.sum(), len(model.counts)
    return cost + m * log(2) + lgamma(n) - lgamma(m) - lgamma(n - m + 1) - lgamma(m + 1)


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_finds_the_best_of_all_paths(seed):
    random = np.random.default_rng(seed)
    morphs = ["a", "b", "ab", "ba", "aab", "bab"]
    listed = spell(morphs)
    keys = substring_key(listed, listed.offsets[:-1], listed.offsets[1:])
    hmm = Hmm(index_keys(keys), 4 * random.random((6, 2)), 3 * random.random((3, 3)))
    texts = ["".join(random.choice(list("abc"), 5)) for _ in range(4)]
    words = spell(texts)
    unlisted = Unlisted(np.array([3.0, np.inf]), random.random(20), random.random(20))
    cut_costs = random.normal(-2, 1, 21)

    def cost(word, tags):
        starts, ends = morph_spans(np.array(tags))
        states = [2, *(tags[start] for start in starts), 2]
        total = sum(hmm.transitions[move] for move in pairwise(states))
        for start, end, state in zip(starts, ends, states[1:]):
            text, first, last = texts[word][start:end], 5 * word + start, 5 * word + end - 1
            spelt = unlisted.states[state] + unlisted.starts[first] + unlisted.ends[last]
            known = hmm.emissions[morphs.index(text), state] if text in morphs else np.inf
            total += min(spelt, known) + cut_costs[first]
        return total

    for word, tags in enumerate(best_tags(words, hmm, unlisted, cut_costs).reshape(4, 5)):
        paths = product([0, 1], *[[INSIDE, 0, 1]] * 4)
        assert cost(word, tags) == pytest.approx(min(cost(word, path) for path in paths))


def test_categories_follow_from_length_and_neighbours(search):
    texts, lexicon = entry_texts(search), search.lexicon
    lefts, rights = defaultdict(Counter), defaultdict(Counter)

    def visit(entry, left, right):
        if left == "#" or len(texts[left]) >= 4:
            lefts[entry][left] += 1
        if left == "#" and (right == "#" or len(texts[right]) >= 4):
            rights[entry][right] += 1
        if lexicon.is_pair[entry]:
            first, second = lexicon.parts[entry]
            visit(first, left, second)
            visit(second, first, right)

    for word in np.split(search.tokens.entries, np.flatnonzero(search.tokens.opens_word)[1:]):
        row = ["#", *word, "#"]
        for left, entry, right in zip(row, row[1:], row[2:]):
            visit(entry, left, right)

    def affix_likeness(neighbours):
        shares = [count / neighbours.total() for count in neighbours.values()]
        perplexity = exp(-sum(share * log(share) for share in shares))
        return 1 / (1 + exp(-10 / THRESHOLD * (perplexity - THRESHOLD)))

    for entry, text in enumerate(texts):
        stem = 1 / (1 + exp(-2 * (len(text) - 3)))
        likeness = np.array([affix_likeness(rights[entry]), stem, affix_likeness(lefts[entry])])
        non = max(np.prod(1 - likeness), 0.001)
        expected = [*((1 - non) * likeness**2 / np.sum(likeness**2)), non]
        assert search.model.usage[entry] == pytest.approx(expected)


def test_probabilities_sum_to_one(search):
    assert np.exp(-search.model.emissions()).sum(axis=0) == pytest.approx(1)
    assert np.exp(-search.model.transitions).sum(axis=1) == pytest.approx(1)
    banned = [(BOUNDARY, SUF), (PRE, SUF), (PRE, BOUNDARY), (BOUNDARY, BOUNDARY)]
    assert all(search.model.transitions[move] == np.inf for move in banned)


def test_the_lexicon_is_a_hierarchy_of_distinct_entries_in_use(search):
    texts, lexicon = entry_texts(search), search.lexicon
    assert len(set(texts)) == len(texts) and search.model.counts.min() >= 1
    pairs = np.flatnonzero(lexicon.is_pair)
    assert all("".join(texts[part] for part in lexicon.parts[e]) == texts[e] for e in pairs)
    assert lexicon.is_pair[lexicon.parts[pairs]].any()
    stems = np.isin(lexicon.part_tags, STM).any(axis=1) & (lexicon.part_tags != NON).all(axis=1)
    assert not search.model.categories[stems][:, [PRE, SUF]].any()


def test_joining_shortens_the_description(text):
    search = started(text, corpus_weight=0.2)
    before, tokens = description_length(search), len(search.tokens.tags)
    search.join(limit=20)
    assert description_length(search) < before and len(search.tokens.tags) < tokens


def test_splitting_shortens_the_description(text):
    search = started(text, corpus_weight=10.0)
    before = description_length(search)
    search.split()
    assert description_length(search) < before and search.lexicon.is_pair.any()


def test_the_whole_search_shortens_the_description(text, search):
    assert description_length(search) < description_length(started(text))


def test_any_tagging_is_repaired_to_the_grammar_of_words():
    taggings = np.array(list(product(range(4), *[range(-1, 4)] * 3)), np.int8)
    words = spell(["abcd"] * len(taggings))
    for word in morphs_of(words, without_non_morphemes(words, taggings.ravel())):
        categories = ["#", *(morph.category for morph in word), "#"]
        assert "NON" not in categories
        assert not {("#", "SUF"), ("PRE", "SUF"), ("PRE", "#")} & set(pairwise(categories))
