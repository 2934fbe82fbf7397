"""Names and numbers stay whole, and marks count as letters."""

import random
from dataclasses import replace

import pytest

from smt_morph import Morph, join_morphs, split_words, train_segmenter
from smt_morph.morphs.names import telling_length, with_names_whole
from smt_morph.morphs.spellings import spell
from smt_morph.support.strings import code_points

KNOWN = "o ma ga te s n - ssa linda avtal et haus Haus gangs lösung ab Ab Ga Me 88 64".split()


def morphs(text):
    return [Morph(*part.split("/")) for part in text.split()]


@pytest.mark.parametrize(
    "guess, kept",
    [
        ("o/PRE bama", "obama"),
        ("o/PRE bama n/SUF", "obama n/SUF"),
        ("duha ma", "duhama"),
        ("schengen avtal et/SUF", "schengen avtal et/SUF"),
        ("haus xyzzy", "haus xyzzy"),
        ("ma te s/SUF", "ma te s/SUF"),
        ("o/PRE bama - avtal", "obama - avtal"),
        ("Ga te/SUF s/SUF", "Gates"),
        ("Me linda", "Melinda"),
        ("Texa s/SUF", "Texas"),
        ("Ne pali ssa/SUF", "Nepali ssa/SUF"),
        ("Haus te", "Haus te"),
        ("Ab/PRE gangs lösung", "Ab/PRE gangs lösung"),
        ("88 64", "8864"),
        ("88 64 - avtal", "8864 - avtal"),
    ],
)
def test_only_telling_morphs_cut_an_unseen_word(guess, kept):
    assert with_names_whole(morphs(guess), KNOWN, 4) == morphs(kept)


def test_a_larger_alphabet_has_shorter_telling_strings():
    latin, syllables = "abcdefghijklmnoprstuvy", "".join(map(chr, range(0xAC00, 0xAE00)))
    assert [telling_length(code_points(text)) for text in (latin, syllables)] == [4, 2]


def test_a_name_that_begins_like_a_known_morph_is_whole(model):
    stems = [word for word in model.morphs.vocabulary.words if len(word) <= 3 and word.isalpha()]
    names = [f"{stem}bqzaw" for stem in stems]
    assert any(len(word) > 1 for word in replace(model, plain_guesses=True).segment(names))
    assert model.segment(names) == [[Morph(name)] for name in names]


@pytest.mark.parametrize("method", ["categories-map", "baseline"])
def test_an_unseen_number_is_whole(method):
    model = train_segmenter(["88 64 40 talo talot 8864"], {"method": method})
    assert model.segment("886440") == [Morph("886440")]


@pytest.mark.parametrize("word", ["m+xari", "ti++'a", "omba'apo", "a:'a", "’+k+"])
def test_marks_allow_the_same_cuts_as_letters(word):
    assert list(spell([word], True).cuts) == list(spell(["x" * len(word)], True).cuts)


def test_numbers_and_punctuation_allow_no_cuts():
    for token in ("...", "3,5", "?!", "10:30"):
        assert not spell([token], True).cuts[1:-1].any()
    assert not spell(["a👍🏽"], True).cuts[2]


@pytest.mark.parametrize("method", ["categories-map", "baseline", "bpe", "unigram"])
def test_words_with_marks_are_cut_but_never_before_a_combining_one(method):
    draw = random.Random(0)
    syllables = ["m+", "xa", "'u", "te:", "ẹ́", "rọ̀", "ki", "n+"]
    stems = sorted({"".join(draw.choices(syllables, k=3)) for _ in range(90)})
    words = [stem + ending for stem in stems for ending in ("", "'+ya", "+k+", "tsẹ́:")]
    seen, unseen = [w for n, w in enumerate(words) if n % 9], words[::9]
    model = train_segmenter([" ".join(seen)] * 2, {"method": method, "vocabulary_size": 150})
    found = model.segment(unseen)
    assert sum(len(word) > 1 for word in found) > len(unseen) / 2
    assert not any(morph.text[0] in "\u0300\u0301" for w in model.segment(words) for morph in w)
    assert list(join_morphs(split_words(words, model)).lines()) == words
