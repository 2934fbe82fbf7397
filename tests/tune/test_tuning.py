import numpy as np
import pytest

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.metrics import METRICS, Metric
from smt_morph.evaluate.scoring import score_lines
from smt_morph.support.errors import InputError
from smt_morph.tune.candidates import Candidates
from smt_morph.tune.expected_score import expected_score
from smt_morph.tune.mert import best_step
from smt_morph.tune.objective import Objective
from smt_morph.tune.optimise import fit_weights
from smt_morph.tune.rounds import best_weights, next_weights
from smt_morph.tune.settings import TuningSettings

TRUE_WEIGHTS = np.array([1.0, 0.8, -0.5, 0.1, 0.6])


def lists(seed, sentences=60, each=20):
    """Translations that match more the higher `TRUE_WEIGHTS` score them."""
    random = np.random.default_rng(seed)
    features = random.normal(size=(sentences * each, 5)).astype(np.float32)
    features[:, 0] = 0
    quality = 1 / (1 + np.exp(-features @ TRUE_WEIGHTS))
    totals = np.tile([20, 19, 18, 17], (len(features), 1))
    matches = totals * quality[:, None] ** np.arange(1, 5)
    statistics = np.column_stack([totals[:, :1], totals[:, :1], matches // 1, totals]).astype(
        np.float32
    )
    return Candidates(np.arange(sentences + 1) * each, features, statistics)


@pytest.mark.parametrize("method", ["mira", "mert", "expected-bleu"])
def test_optimisers_approach_the_weights_that_made_the_data(method):
    pool, weights = lists(0), np.array([1.0, 0.3, 0.3, 0.3, 0.3])
    start = pool.score_with(weights)
    for number in range(4):
        weights = next_weights([pool], [weights], weights, method, (0, number + 1))
    assert weights[0] == 1
    assert pool.score_with(weights) - start > 0.9 * (pool.score_with(TRUE_WEIGHTS) - start)


@pytest.mark.parametrize("seed", range(5))
def test_the_line_search_is_no_worse_than_a_fine_grid(seed):
    pool = lists(seed, sentences=8, each=6)
    weights, direction = np.random.default_rng(seed).normal(size=(2, 5))
    grid = max(pool.score_with(weights + step * direction) for step in np.linspace(-1, 1, 501))
    assert pool.score_with(weights + best_step(pool, weights, direction) * direction) >= grid - 1e-9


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
    value, gradient = expected_score(pool, weights)
    slopes = [(expected_score(pool, weights + 1e-6 * way)[0] - value) / 1e-6 for way in np.eye(5)]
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


METHODS = ["mira", "mert", "expected-score"]


def written_lists(objective, sentences=150, each=30):
    """Translations whose features are their wrong words, their length, and noise."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("aeikmnostu"), 5)) for _ in range(300)]
    references, lines, features = [], [], []
    for reference in random.choice(words, (sentences, 16)):
        references.append(" ".join(reference[:10]))
        for length in random.integers(6, 17, each):
            wrong = random.random(length) < random.uniform(0.3, 0.9)
            lines.append(
                " ".join(np.where(wrong, random.choice(words, length), reference[:length]))
            )
            features.append([wrong.mean() * 5 + random.normal(), length, random.normal()])
    texts = Corpus.from_lines(lines), Corpus.from_lines(references)
    pool = Candidates.of(np.arange(sentences + 1) * each, np.array(features), *texts, objective)
    return pool, lambda weights: score_lines([lines[n] for n in pool.best(weights)], [references])


def missed_words(pairing):
    pairs = pairing.sentences()
    return np.array([[len(set(wanted) - set(words)), len(set(wanted))] for words, wanted in pairs])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("key", ["chrf", "chrf++", "ter", "missed"])
def test_any_metric_is_tuned_on_with_the_length_held(key, method, monkeypatch):
    def share(sums):
        return 100 * sums[..., 0] / np.maximum(sums[..., 1], 1)

    monkeypatch.setitem(METRICS, "missed", Metric("missed", missed_words, share, str, False))
    pool, scored = written_lists(Objective(key))
    start = np.array([-0.3, 0.0, 1.0])
    before, after = scored(start), scored(fit_weights(pool, start, method))
    assert METRICS[key].sign * (after.scores[key] - before.scores[key]) > 3
    assert after.length_ratios["letters"] == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize(("letters", "slack"), [(70, 0.307), (130, 0.212), (96, 0.02)])
def test_one_round_asks_for_only_a_step_in_length(letters, slack):
    sums = np.array([letters * 1000, 100_000, 20_000])
    assert Objective("chrf++").within_reach(sums).length_slack == pytest.approx(slack, abs=1e-3)


def test_chrf_pads_if_the_length_is_not_held():
    pool, scored = written_lists(Objective("chrf++", length_slack=10))
    assert scored(fit_weights(pool, np.array([-0.3, 0.0, 1.0]))).length_ratios["letters"] > 1.15


def test_the_gradient_of_any_expected_score_equals_finite_differences():
    pool, weights = written_lists(Objective("chrf++"), 20)[0], np.array([-0.3, 0.1, 0.2])
    value, gradient = expected_score(pool, weights)
    slopes = [(expected_score(pool, weights + 1e-7 * way)[0] - value) / 1e-7 for way in np.eye(3)]
    assert gradient == pytest.approx(slopes, rel=1e-3)


def decoded(lines, references, key="chrf++"):
    texts = Corpus.from_lines(lines), Corpus.from_lines(references)
    features = np.ones((len(lines), 5))
    return Candidates.of(np.arange(len(lines) + 1), features, *texts, Objective(key))


def test_a_round_that_wins_by_padding_is_not_kept():
    reference, lines = ["aaaa bbbb cccc dddd"], ["aaaa bbbb cccc dddx", "aaaa bbbb cccc dddd xxxx"]
    plain, padded = (score_lines([line], [reference]).scores["chrf++"] for line in lines)
    assert padded > plain
    assert best_weights([decoded([line], reference) for line in lines], ["plain", ""]) == "plain"


@pytest.mark.parametrize("key", METRICS)
def test_lines_without_a_reference_do_not_count(key):
    with_empty = decoded(["a b c d e", "f g"], ["a b c d", ""], key)
    assert with_empty.first_score() == decoded(["a b c d e"], ["a b c d"], key).first_score()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("key", METRICS)
@pytest.mark.parametrize(("line", "reference"), [("", "a"), ("b", "a"), ("b", "")])
def test_hopeless_lists_give_finite_weights_for_any_metric(key, method, line, reference):
    pool = decoded([line], [reference], key)
    assert np.isfinite(next_weights([pool], [TRUE_WEIGHTS], TRUE_WEIGHTS, method, (0, 1))).all()


def test_settings_name_a_metric_and_take_a_method_that_suits_it():
    assert TuningSettings().resolved("bleu").method == "mira"
    chosen = TuningSettings.parse({"metric": "chrF++"}).resolved("bleu")
    assert (chosen.objective.metric, chosen.method) == ("chrf++", "expected-score")
    with pytest.raises(InputError, match="metric: no metric is named 'blue'; did you mean 'bleu'"):
        TuningSettings.parse({"metric": "blue"})
