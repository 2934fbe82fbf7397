import numpy as np
import pytest

from smt_morph.tune.candidates import Candidates
from smt_morph.tune.expected_bleu import expected_log_bleu
from smt_morph.tune.mert import best_step
from smt_morph.tune.rounds import best_weights, next_weights

TRUE_WEIGHTS = np.array([1.0, 0.8, -0.5, 0.1, 0.6])


def lists(seed, sentences=60, each=20):
    """Translations that match more the higher `TRUE_WEIGHTS` score them."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(sentences * each, 5)).astype(np.float32)
    features[:, 0] = 0
    quality = 1 / (1 + np.exp(-features @ TRUE_WEIGHTS))
    totals = np.tile([20, 19, 18, 17], (len(features), 1))
    matches = totals * quality[:, None] ** np.arange(1, 5)
    statistics = np.column_stack([totals[:, :1], totals[:, :1], matches, totals]).astype(np.int32)
    return Candidates(np.arange(sentences + 1) * each, features, statistics)


@pytest.mark.parametrize("method", ["mira", "mert", "expected-bleu"])
def test_optimisers_approach_the_weights_that_made_the_data(method):
    pool, weights = lists(0), np.array([1.0, 0.3, 0.3, 0.3, 0.3])
    start = pool.bleu_with(weights)
    for number in range(4):
        weights = next_weights([pool], [weights], weights, method, (0, number + 1))
    assert weights[0] == 1
    assert pool.bleu_with(weights) - start > 0.9 * (pool.bleu_with(TRUE_WEIGHTS) - start)


@pytest.mark.parametrize("seed", range(5))
def test_the_line_search_is_no_worse_than_a_fine_grid(seed):
    pool = lists(seed, sentences=8, each=6)
    weights, direction = np.random.default_rng(seed).normal(size=(2, 5))
    grid = max(pool.bleu_with(weights + step * direction) for step in np.linspace(-1, 1, 501))
    assert pool.bleu_with(weights + best_step(pool, weights, direction) * direction) >= grid - 1e-9


@pytest.mark.parametrize("method", ["mira", "mert", "expected-bleu"])
@pytest.mark.parametrize("each", [1, 5])
def test_one_sentence_without_a_match_gives_finite_weights(method, each):
    pool = lists(1, sentences=1, each=each)
    pool.statistics[:, 2:6] = 0
    assert np.isfinite(next_weights([pool], [TRUE_WEIGHTS], TRUE_WEIGHTS, method, (0, 1))).all()


def test_the_gradient_of_expected_bleu_equals_finite_differences():
    pool, weights = lists(5), np.array([1.0, 0.2, 0.4, -0.3, 0.1])
    lengths = np.random.default_rng(0).integers(17, 23, len(pool.features))
    pool.statistics[:, 0] = lengths  # a little short on the whole, so brevity counts
    value, gradient = expected_log_bleu(pool, weights)
    slopes = [
        (expected_log_bleu(pool, weights + 1e-6 * way)[0] - value) / 1e-6 for way in np.eye(5)
    ]
    assert gradient == pytest.approx(slopes, abs=1e-5)


def test_the_best_round_is_kept_and_not_the_last():
    good, bad = lists(2), lists(2)
    bad.statistics[:, 2:6] //= 2
    assert best_weights([bad, good, bad], [np.full(5, n) for n in range(3)])[0] == 1


def test_a_pool_holds_each_translation_once_under_its_sentence():
    first, second = lists(3, 5, 4), lists(4, 5, 2)
    pool = Candidates.pool([first, second, first])
    assert np.diff(pool.offsets).tolist() == [6] * 5
    expected = np.vstack([first.features[8:12], second.features[4:6]])
    assert sorted(pool.features[12:18].tolist()) == sorted(expected.tolist())
