import re
import unicodedata

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, SHARED, needs_shared

from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.morphs.categories_map import default_threshold
from smt_morph.morphs.gold import Gold, read_gold, score_segmenter
from smt_morph.morphs.labels import Morph
from smt_morph.morphs.segmenter import load_segmenter, train_segmenter
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.morphs.trees import word_trees
from smt_morph.morphs.units import join_morphs, split_words
from smt_morph.support.errors import InputError
from smt_morph.support.storage import digest, save

METHODS = ["categories-map", "baseline", "morfessor", "bpe", "unigram"]
URL = "http://example.org/" + "talossa-" * 125
ODD_WORDS = [
    *AWKWARD_TOKENS,
    URL,
    *"▁ ▁a▁ -- a- -a 漢字 😀x किताबें n\u0308a x-\u0301y \u0301a".split(),
]


def train(text, gold=None, seed=0, jobs=None, **settings):
    return train_segmenter(text, SegmenterSettings(**settings), seed, gold, jobs)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seen", [False, True])
def test_every_method_is_lossless_storable_and_repeatable(text, tmp_path, method, seen):
    lines = [" ".join(ODD_WORDS), "", *text.select(np.arange(30)).lines()]
    training = Corpus.from_lines(lines if seen else lines[1:])
    segmenter = train(training, method=method)
    save(segmenter, tmp_path / "model")
    loaded = load_segmenter(tmp_path / "model")
    assert digest(loaded) == digest(train(training, method=method))
    assert loaded.segment(ODD_WORDS) == [segmenter.segment([word])[0] for word in ODD_WORDS]
    assert list(join_morphs(split_words(Corpus.from_lines(lines), loaded)).lines()) == lines
    assert loaded.segment([URL]) == [[Morph(URL)]] and loaded.segment([]) == []
    later = [morph.text for word in loaded.segment(ODD_WORDS) for morph in word[1:]]
    assert not any(unicodedata.category(morph[0]).startswith("M") for morph in later)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("line", ["a", "1 2 .", "aaaa aaaa aa", URL], ids=range(4))
def test_next_to_no_text_is_enough(method, line):
    words = [*line.split(), "talo-ssa"]
    segmented = train(Corpus.from_lines([line]), method=method).segment(words)
    assert ["".join(morph.text for morph in morphs) for morphs in segmented] == words


def test_no_text_is_refused():
    with pytest.raises(InputError, match="no text"):
        train(Corpus.from_lines(["", ""]))


def test_no_boundary_falls_before_a_combining_mark_that_looks_like_a_suffix(text):
    words = [word + mark for word in text.vocabulary.words[:300] for mark in ("", "\u20d7")]
    segmented = train(Corpus.from_sentences([words])).segment([*words, "uusi\u20d7"])
    assert not any(morph.text[0] == "\u20d7" for morphs in segmented for morph in morphs)


def test_the_script_does_not_matter(text):
    def shifted(word):
        return "".join(
            chr(ord(letter) + 0x20000) if letter.isalpha() else letter for letter in word
        )

    model = train(text, smooth=False)
    other = train(Corpus.from_lines(map(shifted, text.lines())), smooth=False)
    words = text.vocabulary.words
    expected = [[Morph(shifted(text), tag) for text, tag in word] for word in model.segment(words)]
    assert other.segment([shifted(word) for word in words]) == expected


def test_threads_do_not_change_the_model(text, model, monkeypatch):
    monkeypatch.setattr("smt_morph.morphs.viterbi.WORDS_A_TASK", 100)
    assert digest(train(text, jobs=3)) == digest(model)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("dampening", ["none", "log", "ones"])
def test_words_match_the_grammar_and_the_known_boundaries(text, gold, smooth, dampening):
    segmenter = train(text, smooth=smooth, dampening=dampening)
    for morphs in segmenter.segment([*text.vocabulary.words, *ODD_WORDS, "ssa"]):
        assert re.fullmatch("((PRE)*STM(SUF)*)+", "".join(morph.category for morph in morphs))
    assert score_segmenter(segmenter, gold).f > 55


def test_an_unknown_name_keeps_its_suffix_and_numbers_stay_whole(model):
    assert model.segment(["quixbzwossa", "1999", "17,10"]) == [
        [Morph("quixbzwo"), Morph("ssa", "SUF")],
        [Morph("1999")],
        [Morph("17,10")],
    ]


def test_cohesion_keeps_frequent_words_whole(text):
    morphs = [len(split_words(text, train(text, cohesion=c)).tokens) for c in (0, 5, 20)]
    assert morphs[0] > morphs[1] > morphs[2]


def test_the_default_threshold_follows_corpus_size(text, model):
    assert default_threshold(100) < default_threshold(75_000) < default_threshold(10**7) <= 400
    assert model.threshold == default_threshold(len(text.vocabulary))


def test_gold_words_teach_their_boundaries(text, gold, model):
    rows = np.random.default_rng(0).permutation(len(gold.analyses))[:200]
    taught = Gold(gold.analyses.select(rows))
    learner, others = train(text, taught), gold.without(taught)
    assert score_segmenter(learner, taught).f == 100
    assert score_segmenter(learner, others).f > score_segmenter(model, others).f + 10


def test_gold_words_choose_the_threshold(text):
    coarse = train(text, threshold=4 * default_threshold(len(text.vocabulary)), cohesion=0)
    segmented = coarse.segment(text.vocabulary.words)
    gold = Gold(Corpus.from_sentences([morph.text for morph in word] for word in segmented))
    assert digest(train(text, gold, learn_from_gold=False, cohesion=0)) == digest(coarse)


def test_gold_words_are_not_ignored_by_other_methods(text, gold):
    with pytest.raises(InputError, match="cannot use gold words"):
        train(text, gold, method="bpe")


def test_a_tree_spells_its_word_and_holds_its_morphs(text, model):
    def surface(tree):
        assert not tree.parts or "".join(part.text for part in tree.parts) == tree.text
        below = [morph for part in tree.parts for morph in surface(part)]
        return [Morph(tree.text, tree.category)] * tree.surface + below

    words = [*text.vocabulary.words, *ODD_WORDS]
    trees = word_trees(model, words)
    assert [surface(tree) for tree in trees] == model.segment(words)
    assert any(part.parts and not part.surface for tree in trees for part in tree.parts)


@needs_shared
def test_quality_on_finnish_europarl():
    text = read_corpus(SHARED / "data/europarl-39k/train.fi.gz")
    taught, combined = (
        read_gold(SHARED / f"data/morpho-challenge-2010/goldstd_{name}.segmentation.fin", "latin-1")
        for name in ("trainset", "combined")
    )
    held_out = combined.without(taught)
    assert len(held_out.words) == 835
    assert score_segmenter(train(text), held_out).f >= 66
    assert score_segmenter(train(text, taught, threshold=50), held_out).f >= 80
