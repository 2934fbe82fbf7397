"""A morph system keeps its words apart."""

from dataclasses import replace

import numpy as np
import pytest

from smt_morph.corpus.text import Corpus
from smt_morph.decode.boundaries import learn_boundaries
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.targets import TargetModel
from smt_morph.morphs.units import join_morphs
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.table import MOSES_SCORES

PAIRS = {
    "needs/STM": "necesita/STM+",
    "much/STM": "mucho/STM",
    "s/SUF": "n/SUF",
    "o/PRE+": "des/PRE+",
    "known/STM": "conocido/STM",
}
TEXT = Corpus.from_lines(["necesita/STM+ n/SUF mucho/STM", "des/PRE+ conocido/STM necesita/STM+"])


@pytest.fixture(scope="module")
def model():
    sides = map(Corpus.from_lines, (PAIRS, PAIRS.values()))
    table = table_from_pairs(*sides, np.zeros((len(PAIRS), 4)), None, MOSES_SCORES)
    morphs, words = (train_ngrams(text, NgramSettings()) for text in (TEXT, join_morphs(TEXT)))
    models = TargetModel(morphs), TargetModel(words, whole_words=True)
    return Model(table, models, True, True, boundaries=learn_boundaries(TEXT))


def translate(model, line):
    monotone = SearchSettings(distortion_limit=0)
    lists = decode(model, model.untuned_weights(), Corpus.from_lines([line]), monotone)
    return next(model.join(lists.target).lines())


def test_places_in_words_are_counted_and_a_sentence_ends_its_last_word():
    text = Corpus.from_lines(["a/STM+ b/SUF a/STM+", "", "b/SUF", "a/STM+ a/STM+ b/SUF"])
    assert learn_boundaries(text).of(["a/STM+", "b/SUF", "new"]).tolist() == [
        [3, 1],
        [1, 2],
        [0, 0],
    ]


@pytest.mark.parametrize(
    "source, fused, apart",
    [
        ("needs/STM much/STM", "necesitamucho", "necesita mucho"),
        ("needs/STM 886440/STM", "necesita886440", "necesita 886440"),
        ("needs/STM n/STM", "necesitan", "necesita n"),
        ("needs/STM conocido/STM", "necesitaconocido", "necesita conocido"),
        ("o/PRE+ bama/STM", "desbama", "obama"),
        ("o/PRE+ bama/STM+ s/SUF", "desbaman", "obaman"),
        ("foo/STM+ bar/STM", "foobar", "foobar"),
        ("pérez/STM+ s/SUF", "pérezn", "pérezn"),
        ("o/PRE+ known/STM needs/STM s/SUF", "desconocido necesitan", "desconocido necesitan"),
    ],
)
def test_only_what_could_go_on_with_a_word_is_joined_to_it(model, source, fused, apart):
    assert translate(model, source) == apart
    assert translate(replace(model, boundaries=None), source) == fused
