import numpy as np
import pytest

from smt_morph.corpus.text import Corpus
from smt_morph.ngram.held_out import hold_out, tune_smoothing
from smt_morph.ngram.kneser_ney import smoothed_listing
from smt_morph.ngram.listing import build_model
from smt_morph.ngram.score import score_text
from smt_morph.ngram.settings import NgramSettings, load_recipe
from smt_morph.ngram.train import train_ngrams
from smt_morph.ngram.varigram import VarigramBudget, choose_ngrams
from smt_morph.support.errors import InputError
from smt_morph.support.storage import digest


@pytest.fixture(scope="module")
def text(chain_text):
    return chain_text(1, 3000)


def test_beats_the_ngram_model_whose_size_it_has(text, chain_text):
    full = train_ngrams(text, NgramSettings(order=3))
    varigram = train_ngrams(text, NgramSettings(size_of_order=3))
    assert sum(varigram.sizes) == sum(full.sizes)
    assert varigram.order > 3
    new = chain_text(2, 500)
    assert score_text(varigram, new).perplexity < 0.95 * score_text(full, new).perplexity


@pytest.mark.parametrize("size", [500, 3000])
def test_has_the_size_asked_for_and_sums_to_one(text, total_probabilities, size):
    model = train_ngrams(text, NgramSettings(size=size))
    assert sum(model.sizes) == size
    np.testing.assert_allclose(total_probabilities(model), 1, atol=1e-5)
    assert digest(train_ngrams(text, NgramSettings(size=size), jobs=2)) == digest(model)


def test_a_larger_scale_gives_a_smaller_and_worse_model(text, chain_text):
    models = [train_ngrams(text, NgramSettings(scale=scale)) for scale in (0.003, 0.03, 0.3, 1e6)]
    assert (np.diff([sum(model.sizes) for model in models]) < 0).all()
    assert (np.diff([score_text(m, chain_text(2, 500)).perplexity for m in models]) > 0).all()
    assert models[-1].order == 1


def test_chosen_ngrams_have_their_true_counts_contexts_and_suffixes(chain_text):
    text = chain_text(1, 300)
    ngrams, _ = choose_ngrams(text, 8, VarigramBudget(1200, 0.0))
    words, spelt = [*text.vocabulary.words, "</s>", "<s>", "<unk>"], [()]
    for context, token in zip(ngrams.contexts[1:], ngrams.tokens[1:]):
        spelt.append((*spelt[context], words[token]))
    flat = ("<s>", *" </s> <s> ".join(text.lines()).split(), "</s>")
    for number in range(1, len(spelt), 7):
        ngram = spelt[number]
        assert spelt[ngrams.suffixes[number]] == ngram[1:]
        found = sum(flat[start : start + len(ngram)] == ngram for start in range(len(flat)))
        assert ngrams.counts[number] == found


def test_tuning_finds_the_best_smoothing_for_the_finished_model(text, chain_text):
    held_out = chain_text(2, 3000)
    ngrams, untuned = choose_ngrams(text, 3, VarigramBudget(3000, 0.0))
    tuned = tune_smoothing(text, ngrams, untuned, held_out)

    def perplexity(smoothing):
        model = build_model(text.vocabulary, smoothed_listing(ngrams, smoothing))
        return score_text(model, held_out).known_perplexity

    assert perplexity(tuned) < perplexity(untuned)
    for column in range(4):
        for factor in (0.7, 1.3):
            moved = tuned.copy()
            moved[2, column] = min(moved[2, column] * factor, column or 9)
            assert perplexity(tuned) < perplexity(moved) * 1.0001


def test_held_out_text_is_passages_that_the_rest_lacks():
    most, held = hold_out(Corpus.from_lines(map(str, range(2000))))
    numbers = list(map(int, held.lines()))
    assert sorted([*numbers, *map(int, most.lines())]) == list(range(2000))
    assert (len(numbers), np.count_nonzero(np.diff(numbers) > 1)) == (100, 9)


def test_impossible_budgets_are_refused(text):
    with pytest.raises(InputError, match="cannot hold the text's .* unigrams"):
        train_ngrams(text, NgramSettings(size=10))
    with pytest.raises(InputError, match="scale and size each set"):
        NgramSettings.parse({"scale": 0.1, "size": 10})


def test_recipes():
    assert [load_recipe(f"{n}gram") for n in (3, 4, 5)] == [
        NgramSettings(order=n) for n in (3, 4, 5)
    ]
    assert load_recipe("varigram") == NgramSettings(size_of_order=4)
    with pytest.raises(InputError, match="did you mean 'varigram'"):
        load_recipe("varigramm")
