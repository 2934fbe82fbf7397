"""A mixture of language models, against the sum that it stands for."""

import numpy as np
import pytest

from smt_morph.corpus.text import Corpus
from smt_morph.ngram.mixture import mix, mixture_weights
from smt_morph.ngram.score import score_text
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams


def random_text(words, lines, seed):
    random = np.random.default_rng(seed)
    return Corpus.from_sentences(
        random.choice(list(words), random.integers(1, 7)) for _ in range(lines)
    )


def mixed(texts, weights, order=3):
    models = [train_ngrams(text, NgramSettings(order=order)) for text in texts]
    return models, mix(models, np.array(weights), Corpus.concatenate(texts))


@pytest.mark.parametrize("order", [1, 2, 4])
def test_every_context_sums_to_one(order):
    texts = [random_text("abcd", 30, 0), random_text("cdefg", 10, 1), Corpus.from_lines(["h"])]
    _, model = mixed(texts, [0.6, 0.3, 0.1], order)
    for context in random_text("abcdefghz", 20, 2).sentences():
        followed = Corpus.from_sentences([context, *([*context, word] for word in "abcdefghz")])
        scores = score_text(model, followed)
        following = scores.log_probabilities[scores.offsets[:-1] + len(context)]
        assert np.exp(following).sum() == pytest.approx(1, abs=1e-4)


def test_the_ngrams_of_any_text_get_the_weighted_sum():
    texts = [random_text("abcd", 40, 0), random_text("abcd", 15, 1)]
    models, model = mixed(texts, [0.25, 0.75])
    both = Corpus.concatenate(texts)
    first, second, ours = (np.exp(score_text(m, both).log_probabilities) for m in (*models, model))
    assert ours == pytest.approx(0.25 * first + 0.75 * second, rel=1e-4)


def test_the_weights_are_the_shares_in_which_the_development_text_was_drawn():
    texts = [random_text(words, 300, 0) for words in ("abcd", "efgh", "ijkl")]
    models = [train_ngrams(text, NgramSettings(order=1)) for text in texts]
    dev = Corpus.concatenate([random_text("abcd", 600, 1), random_text("efghz", 250, 2)])
    weights = mixture_weights(models, Corpus.concatenate(texts).vocabulary, dev)
    assert weights == pytest.approx([0.75, 0.25, 0], abs=0.04)
    assert weights.min() > 0
