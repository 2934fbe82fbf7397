import morfessor
import numpy as np
import pytest

from smt_morph.morphs.baseline import baseline_cost, baseline_tags
from smt_morph.morphs.external import morfessor_tags
from smt_morph.morphs.spellings import INSIDE, morphs_of, spell, substring_key


def test_keys_are_equal_exactly_for_equal_substrings():
    words = ["abcabd", "bbcaba", "𝔞漢bca", "ab" * 30 + "ba" * 20]
    letters = "".join(words)
    starts, ends = np.triu_indices(len(letters) + 1, 1)
    keys = substring_key(spell(words), starts, ends).tolist()
    strings = [letters[start:end] for start, end in zip(starts, ends)]
    assert len(set(keys)) == len(set(strings)) == len(set(zip(keys, strings)))


@pytest.mark.parametrize("weight", [0.5, 1.0, 2.0])
def test_the_cost_is_that_of_the_morfessor_package(text, weight):
    words = text.vocabulary.words
    spellings = spell(words)
    tags = baseline_tags(spellings, weight, seed=0)
    oracle = morfessor.BaselineModel(corpusweight=weight)
    oracle.load_data((1, morph.text) for word in morphs_of(spellings, tags) for morph in word)
    oracle._corpus_coding.boundaries = len(words)
    assert baseline_cost(spellings, tags, weight) == pytest.approx(oracle.get_cost(), rel=1e-5)


def test_the_search_is_as_good_as_that_of_the_morfessor_package(text):
    words = text.vocabulary.words[:1000]
    spellings = spell(words)
    ours = baseline_cost(spellings, baseline_tags(spellings, 1.0, seed=0))
    assert ours <= 1.005 * baseline_cost(spellings, morfessor_tags(words, spellings, 1.0, seed=0))


def test_a_heavier_corpus_gives_longer_morphs(text):
    spellings = spell(text.vocabulary.words)
    morphs = [np.sum(baseline_tags(spellings, weight, 0) != INSIDE) for weight in (0.2, 1.0, 4.0)]
    assert morphs[0] > morphs[1] > morphs[2]


def test_stems_and_endings_are_found():
    stems, endings = (
        ["talo", "kylä", "metsä", "järvi", "pöytä", "kirkko"],
        ["ssa", "lle", "ksi", "mme"],
    )
    right = [[stem] for stem in stems] + [[stem, ending] for stem in stems for ending in endings]
    spellings = spell(["".join(morphs) for morphs in right])
    found = morphs_of(spellings, baseline_tags(spellings, 1.0, seed=0))
    assert [[morph.text for morph in word] for word in found] == right
