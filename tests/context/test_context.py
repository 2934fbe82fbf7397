"""The context model against its definition, on a language whose articles agree with its nouns."""

from dataclasses import replace

import numpy as np
import pytest

from smt_morph.align.links import Alignment
from smt_morph.context import examples, layers
from smt_morph.context.factors import learn_factors
from smt_morph.context.network import BIAS, HIDDEN, HISTORY, INPUTS, REACH
from smt_morph.context.settings import ContextSettings
from smt_morph.context.train import train_context
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import plain_model, with_context
from smt_morph.decode.settings import SearchSettings
from smt_morph.morphs.analysis import Analyser
from smt_morph.morphs.labels import Morph
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.train import train_phrases

PRIOR, NETWORK = -2, -1
ARTICLES = {"ja": "en", "ko": "ett"}


class Whole:
    def segment(self, words):
        return [[Morph(word)] for word in words]


ANALYSER = Analyser(Whole(), {}, 5)


@pytest.fixture(scope="module")
def text():
    """Most nouns are rare, and only their ending shows which article they take."""
    random, pairs = np.random.default_rng(0), []
    for _ in range(3000):
        ending = random.choice(list(ARTICLES))
        noun = f"{random.integers(1000)}{ending}"
        pairs.append((f"the big {noun}", f"{ARTICLES[ending]} stor {noun.upper()}"))
    bitext = Bitext(*map(Corpus.from_lines, zip(*pairs)))
    return bitext, Alignment.from_lines(["0-0 1-1 2-2"] * len(pairs))


def system(bitext, links, *analysers):
    table = train_phrases(bitext, links, PhraseSettings(max_length=2))
    model = plain_model(table, train_ngrams(bitext.target, NgramSettings(order=2)))
    return with_context(model, train_context(bitext, links, ContextSettings(epochs=3), *analysers))


@pytest.fixture(scope="module")
def model(text):
    return system(*text, ANALYSER, ANALYSER)


def network_score(context, source, target, anchors):
    def vectors(factors, values, tokens, before, after):
        rows = values[factors.of(tokens)].sum(axis=1)
        return [*[rows[-1]] * before, *rows[:-1], *[rows[-1]] * after]

    network, total = context.network, 0.0
    windows = vectors(context.source, network.source, source, REACH, REACH)
    histories = vectors(context.target, network.target, target, HISTORY, 0)
    outputs = vectors(context.target, network.output, target, 0, 0)
    for place, anchor in enumerate(anchors):
        inputs = windows[anchor : anchor + 2 * REACH + 1] + histories[place : place + HISTORY]
        hidden = np.maximum(np.concatenate(inputs) @ network.hidden, 0)
        hidden[BIAS] = 1
        total += hidden @ outputs[place]
    return total


def test_morphs_teach_the_article_of_a_noun_that_was_never_seen_and_words_alone_cannot(text, model):
    source = Corpus.from_lines(["the big 7777ja", "the big 7777ko"])

    def articles(model):
        lists = decode(model, model.untuned_weights(), source, SearchSettings(distortion_limit=0))
        return [words[0] for words in lists.target.sentences()]

    assert articles(model) == ["en", "ett"]
    assert len(set(articles(system(*text)))) == 1


def test_the_search_scores_what_the_network_computes_whatever_the_batch(text, model):
    lines = [
        " ".join(text[0].source.sentence(n) + ["new"] + text[0].source.sentence(n + 1))
        for n in range(6)
    ]
    source, weights = Corpus.from_lines([*lines, ""]), model.untuned_weights()
    lists, split = (decode(model, weights, source, SearchSettings(), 20, jobs=n) for n in (1, 3))
    assert np.array_equal(lists.scores, split.scores)
    assert lists.features @ weights == pytest.approx(lists.scores, abs=1e-3)
    for sentence, line in enumerate(lines):
        for row in range(*lists.offsets[sentence : sentence + 2]):
            phrases = slice(*lists.trace.offsets[row : row + 2])
            spans = zip(lists.trace.source_start[phrases], lists.trace.source_end[phrases])
            anchors = [anchor for span in spans for anchor in range(*span)]
            target = lists.target.sentence(row)
            expected = network_score(model.context, line.split(), target, anchors)
            assert lists.features[row, NETWORK] == pytest.approx(expected, abs=1e-3)
            assert lists.features[row, PRIOR] < 0


def test_a_context_model_of_no_weight_changes_no_translation(text, model):
    source, weights = text[0].source.select(np.arange(20)), model.untuned_weights()
    weights[[PRIOR, NETWORK]] = 0
    plain = decode(replace(model, context=None), weights[:PRIOR], source, SearchSettings())
    assert decode(model, weights, source, SearchSettings()).scores == pytest.approx(plain.scores)


def test_an_unlinked_token_leans_on_the_next_linked_one_of_its_sentence():
    bitext = Bitext(Corpus.from_lines(["a b c d", "a b"]), Corpus.from_lines(["w x y z", "x y"]))
    links = Alignment.from_lines(["0-2 1-1 2-1 3-1", "0-0"])
    assert examples.find_anchors(bitext, links).tolist() == [2, 2, 0, 3, 4, 5]


@pytest.fixture(scope="module")
def small():
    source = Corpus.from_lines(["huset"] * 3 + ["husets"] * 2 + ["bil"] * 5)
    target = Corpus.from_lines(
        ["talos"] * 2 + ["talossa", "koti", "koti"] + ["auto"] * 4 + ["talossa"]
    )
    factors = [learn_factors(side, ANALYSER) for side in (source, target)]
    bitext = Bitext(source, target)
    return bitext, factors[1], *examples.noise_distribution(bitext, np.arange(10), *factors)


def test_the_prior_is_how_often_a_token_is_drawn_as_a_negative_sample(small):
    bitext, _, noise, log_priors = small
    draw = examples.draw_negative
    bits = np.random.default_rng(0).integers(2**62, size=20_000).tolist()
    for position in 0, 2, 3, 9:
        anchor, token = bitext.source.tokens[position], bitext.target.tokens[position]
        drawn = [draw(noise, anchor, n % examples.NEGATIVES, some) for n, some in enumerate(bits)]
        assert np.mean(np.array(drawn) == token) == pytest.approx(
            np.exp(log_priors[position]), abs=0.01
        )


def test_the_output_layers_gradient_equals_finite_differences(small):
    _, factors, noise, _ = small
    random = np.random.default_rng(0)
    values = random.normal(0, 0.02, (len(factors), HIDDEN)).astype(np.float32)
    output = layers.Vectors(factors.rows, values, np.ones(len(values), np.float32))
    before = random.normal(0, 1, (1, HIDDEN)).astype(np.float32)
    batch, gradients = np.zeros((1, INPUTS + 1), np.int32), np.empty_like(before)
    layers.learn_output(output, noise, batch, 5, 0.0, before.copy(), gradients)

    tokens, draws = np.zeros(examples.NEGATIVES + 2, np.int64), np.zeros(examples.NEGATIVES + 2)
    with np.errstate(over="ignore"):
        distinct = layers._draw_negatives(noise, 0, layers.combine(np.int64(~5), 0), tokens, draws)

    def loss(hidden):
        hidden = np.maximum(hidden, 0)
        hidden[BIAS] = 1
        odds = (
            np.exp(values[factors.rows[tokens[:distinct]]].sum(axis=1) @ hidden)
            / examples.NEGATIVES
        )
        return draws[:distinct] @ np.log1p(odds) + np.log1p(1 / odds[0])

    slopes = [
        (loss(before[0] + 1e-6 * way) - loss(before[0] + 0 * way)) / 1e-6 for way in np.eye(HIDDEN)
    ]
    assert gradients[0] == pytest.approx(slopes, abs=1e-4)
