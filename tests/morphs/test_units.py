import random
import tracemalloc

import pytest
from helpers import AWKWARD_TOKENS

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.labels import CATEGORIES, Morph
from smt_morph.morphs.units import join_morphs, read_labels, split_words, word_places


class RandomCuts:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def segment(self, words):
        return [self.cut(word) for word in words]

    def cut(self, word):
        ends = [end for end in range(1, len(word)) if self.random.random() < 0.4] + [len(word)]
        return [
            Morph(word[start:end], self.random.choice(CATEGORIES[:3]))
            for start, end in zip([0, *ends], ends)
        ]


@pytest.mark.parametrize("seed", range(10))
def test_joining_undoes_any_splitting(seed):
    lines = [" ".join(AWKWARD_TOKENS), "", "/STM /SUF+ ++ a/NON talossa talossa", "x" * 1000, ""]
    text = Corpus.from_lines(lines)
    labels = split_words(text, RandomCuts(seed))
    assert list(join_morphs(labels).lines()) == lines


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["talo/STM+", "ssa/SUF on/STM"], ["talo", "ssa on"]),
        (["a/STM+ b/SUF ab/STM", "", "c++ a/PRE+ b/STM+"], ["ab ab", "", "c++ ab"]),
        (["", ""], ["", ""]),
        ([], []),
    ],
)
def test_any_sequence_of_labels_gives_plain_words(labels, words):
    joined = join_morphs(Corpus.from_lines(labels))
    assert list(joined.lines()) == words
    assert sorted(joined.vocabulary.words) == sorted(set(" ".join(words).split()))


def test_labels_are_read_from_the_right():
    texts, categories, ends_word = read_labels(Vocabulary.of(["a/STM+/SUF", "+/PRE+", "km/h"]))
    assert texts == ["a/STM+", "+", "km/h"]
    assert [CATEGORIES[c] for c in categories] == ["SUF", "PRE", "STM"]
    assert ends_word.tolist() == [True, False, True]


def test_word_places_restart_in_each_sentence():
    labels = Corpus.from_lines(["a/STM+ b/SUF c/STM d/STM+", "", "e/SUF f/STM"])
    assert word_places(labels).tolist() == [0, 0, 1, 2, 0, 1]


def test_one_very_long_word_is_joined_in_linear_memory():
    labels = Corpus.from_lines(["x/STM " + "ab/STM+ " * 140_000 + "c/SUF d/STM+ e/SUF"])
    tracemalloc.start()
    words = join_morphs(labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert words.sentence(0) == ["x", "ab" * 140_000 + "c", "de"]
    assert peak < 20 << 20
