"""The decoder against exhaustive search on small random models."""

import numpy as np
import pytest
from toy_decoding import (
    MORPHS,
    WORDS,
    draw,
    exhaustive_scores,
    toy,
)

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode import decoder
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.targets import TargetModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.table import MOSES_SCORES
from smt_morph.support.errors import InputError


@pytest.mark.parametrize("kind", ["words", "morphs", "whole words"])
@pytest.mark.parametrize("seed", range(15))
def test_nbest_lists_equal_exhaustive_search(seed, kind):
    morphs = kind != "words"
    model, pairs, weights = toy(seed, morphs, kind == "whole words")
    random = np.random.default_rng(seed)
    sentence = draw(random, [*(MORPHS if morphs else WORDS)[0], "zz"], 3, 5)
    limit = seed % 5
    best = exhaustive_scores(model, weights, pairs, sentence, limit)

    settings = SearchSettings(beam=5000, distortion_limit=limit)
    lists = decode(model, weights, Corpus.from_sentences([sentence]), settings, nbest=20)
    lines = list(model.join(lists.target).lines())
    assert len(set(lines)) == len(lines) == min(20, len(best))
    assert lists.scores == pytest.approx(sorted(best.values(), reverse=True)[:20], abs=1e-4)
    assert lists.scores == pytest.approx([best[line] for line in lines], abs=1e-4)
    assert lists.features @ weights == pytest.approx(lists.scores, abs=1e-4)


@pytest.mark.parametrize("morphs", [False, True], ids=["words", "morphs"])
@pytest.mark.parametrize("beam", [1, 7])
def test_a_narrow_beam_covers_every_token_once_whatever_the_threads(beam, morphs):
    model, _, weights = toy(3, morphs)
    random = np.random.default_rng(beam)
    tokens = [*(MORPHS if morphs else WORDS)[0], "zz"]
    sentences = [draw(random, tokens, 0, 30) for _ in range(40)] + [
        [],
        draw(random, tokens, 900, 900),
    ]
    text, settings = Corpus.from_sentences(sentences), SearchSettings(beam=beam)
    one, three = (decode(model, weights, text, settings, jobs=jobs) for jobs in (1, 3))
    assert list(one.target.lines()) == list(three.target.lines())
    assert one.features @ weights == pytest.approx(one.scores, abs=1e-3)
    for number, sentence in enumerate(sentences):
        rows = slice(*one.trace.offsets[number : number + 2])
        spans = zip(one.trace.source_start[rows], one.trace.source_end[rows])
        assert sorted(t for start, end in spans for t in range(start, end)) == list(
            range(len(sentence))
        )
        assert one.trace.copied[rows].sum() >= sentence.count("zz")
    longer = decode(model, weights, text, settings, nbest=5)
    assert list(longer.target.select(longer.offsets[:-1]).lines()) == list(one.target.lines())


def test_the_table_limit_keeps_the_best_translations():
    sources = Corpus.from_sentences([["a"]] * 50)
    targets = Corpus.from_sentences([[f"t{number}"] for number in range(50)])
    scores = np.random.default_rng(0).permutation(50)[:, None] * np.full(4, -1.0)
    table = table_from_pairs(sources, targets, scores, None, MOSES_SCORES)
    model = Model(table, (TargetModel(train_ngrams(targets, NgramSettings())),))
    settings = SearchSettings(table_limit=3)
    lists = decode(model, model.untuned_weights(), Corpus.from_lines(["a"]), settings, nbest=10)
    assert list(lists.target.lines()) == [f"t{n}" for n in np.argsort(-scores[:, 0])[:3]]


def test_no_sentences_and_no_translations_asked_for():
    model, _, weights = toy(0, False)
    nothing = Corpus(Vocabulary.of([]), np.zeros(0, np.int32), np.zeros(1, np.int64))
    assert len(decode(model, weights, nothing, SearchSettings()).target) == 0
    with pytest.raises(InputError, match="n-best"):
        decode(model, weights, nothing, SearchSettings(), nbest=0)


@pytest.mark.parametrize("buffer", ["ARCS", "EDGES", "TAILS"])
def test_a_buffer_that_fills_grows_and_changes_nothing(buffer, monkeypatch):
    model, _, weights = toy(1, False)
    random = np.random.default_rng(0)
    text = Corpus.from_sentences(draw(random, WORDS[0], 0, 12) for _ in range(20))
    settings = SearchSettings(beam=4, pop_limit=0)
    roomy = decode(model, weights, text, settings, nbest=30, jobs=1)
    monkeypatch.setattr(decoder, buffer, 1)
    monkeypatch.setattr(decoder, "SPARE_POPS", 0)
    tight = decode(model, weights, text, settings, nbest=30, jobs=1)
    assert list(tight.target.lines()) == list(roomy.target.lines())
    assert np.array_equal(tight.scores, roomy.scores)
