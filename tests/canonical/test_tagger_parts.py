import itertools
import random
from collections import Counter

import numpy as np
import pytest
from rapidfuzz.distance import LCSseq

from smt_morph.canonical.edits import (
    align,
    apply_labels,
    best_labellings,
    number_labels,
    surface_morphs,
)
from smt_morph.canonical.features import LEVELS_PER_NAT, WINDOWS, count_features, learn_counts
from smt_morph.canonical.morphemes import WittenBell
from smt_morph.canonical.rerank import MORPHEME_COST, CandidateAnalyses, choose
from smt_morph.support.strings import Strings


def pairs_of(data):
    return [pair for sentence in data.sentences() for pair in sentence]


def test_labels_spell_the_analysis():
    draw = random.Random(0)
    words = ["".join(draw.choices("abAÉ𝔞", k=draw.randint(1, 6))) for _ in range(100)] * 2
    analyses = ["".join(draw.choices("abBé\t", k=draw.randint(0, 8))) for _ in range(100)] * 2
    words, wanted = Strings.of(words), Strings.of(analyses)
    labels, chosen = number_labels(wanted, align(words, wanted))
    assert apply_labels(words, chosen, labels).texts() == analyses


def test_analyses_are_projected_onto_the_word():
    words = ["tried", "Unhappily", "cat", "q\u0301s", "went"]
    analyses = ["try\ted", "un\thappy\tly", "\tcat\t", "q\t\u0301\ts", "went"]
    expected = [["tri", "ed"], ["Un", "happi", "ly"], ["cat"], ["q\u0301", "s"], ["went"]]
    found = surface_morphs(words, analyses)
    assert [[text for text, _ in parts] for parts in found] == expected
    assert found[1:3] == [[("Un", "un"), ("happi", "happy"), ("ly", "ly")], [("cat", "cat")]]


@pytest.mark.parametrize("beam, margin", [(1, 99.0), (5, 99.0), (50, 1.5)])
def test_beam_equals_enumeration(beam, margin):
    scores, edges = (
        np.random.default_rng(0).normal(size=(7, 3)).astype(np.float32),
        np.array([0, 4, 7]),
    )
    owners, totals, chosen = best_labellings(scores, edges, beam, margin)
    expected = []
    for word, rows in enumerate(np.split(scores, [4])):
        paths = itertools.product(range(3), repeat=len(rows))
        ranked = sorted(
            ((rows[range(len(rows)), path].sum(), path) for path in paths), reverse=True
        )
        expected += [(word, *each) for each in ranked[:beam] if each[0] >= ranked[0][0] - margin]
    assert owners.tolist() == [word for word, _, _ in expected]
    assert totals == pytest.approx([total for _, total, _ in expected], abs=1e-5)
    assert chosen.tolist() == [label for _, _, path in expected for label in path]


def test_window_counts_equal_naive_ones():
    analyses = ["ab\ta", "ab\tab", "b\ta", "aab"]
    words = [analysis.replace("\t", "") for analysis in analyses]
    counts, _ = learn_counts(Strings.of(words), Strings.of(analyses))

    def window(word, gap, left, right):
        return f"^{word[:gap]}"[::-1][:left], f"{word[gap:]}$"[:right]

    seen = Counter(
        (shape, window(word, gap, *shape), gap == analysis.find("\t"))
        for word, analysis in zip(words, analyses)
        for gap in range(len(word) + 1)
        for shape in WINDOWS
    )
    expected = [
        [
            seen[shape, window("abba", gap, *shape), ends]
            for shape in WINDOWS
            for ends in (False, True)
        ]
        for gap in range(5)
    ]
    found = count_features(Strings.of(["aBba"]), counts)[:, : 2 * len(WINDOWS)]
    assert np.array_equal(found, np.round(LEVELS_PER_NAT * np.log1p(expected)))


def test_a_training_word_looks_like_a_new_one(words):
    pairs = pairs_of(words.train)
    word = next(word for word, analysis in pairs if "\t" in analysis)
    own = [(word.title(), word), *(pair for pair in pairs if pair[0] == word)]
    others = [pair for pair in pairs if pair[0] != word]
    counts, _ = learn_counts(*map(Strings.of, zip(*others)))
    _, features = learn_counts(*map(Strings.of, zip(*others, *own)))
    assert np.array_equal(features[-len(word) - 1 :], count_features(Strings.of([word]), counts))


def test_witten_bell_sums_to_one():
    items = np.random.default_rng(0).integers(1, 5, 60)
    model = WittenBell.of(items, np.arange(0, 61, 6))
    for context in ([1, 2], [9, 9], [3]):
        rows = np.array([[*context, last] for last in range(1, 7)])
        each, _ = model.probabilities(rows.ravel(), np.arange(7) * rows.shape[1], 1 / 6)
        assert each.reshape(rows.shape)[:, -1].sum() == pytest.approx(1)


def test_the_choice_has_the_most_expected_gain():
    draw = random.Random(0)
    groups = [[draw.choices("abc", k=draw.randint(1, 5)) for _ in range(4)] for _ in range(30)]
    chances = np.random.default_rng(0).dirichlet(np.ones(4), 30)
    analyses = Strings.of("\t".join(morphemes) for group in groups for morphemes in group)
    candidates = CandidateAnalyses(analyses, np.log(chances).reshape(-1, 1), np.arange(0, 121, 4))
    for group, chance, chosen in zip(groups, chances, choose(candidates, np.ones(1)).texts()):
        gains = [
            chance @ [LCSseq.similarity(guess, truth) for truth in group]
            - MORPHEME_COST * len(guess)
            for guess in [chosen.split("\t"), *group]
        ]
        assert gains[0] == pytest.approx(max(gains))
