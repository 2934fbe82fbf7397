from itertools import product

import numpy as np
import pytest
from scipy import stats

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate import significance
from smt_morph.evaluate.bleu import bleu
from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.metrics import corpus_scores
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import score_lines
from smt_morph.evaluate.significance import (
    block_offsets,
    by_coin,
    compare_systems,
    corrected,
    describe_blocks,
    holm,
    paired_tests,
    resampled_sums,
    spread,
    wilcoxon,
    with_replacement,
)
from smt_morph.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def noisy_system(error_rate, seed, sentences=203):
    reference = np.random.default_rng(0).integers(50, size=(sentences, 12))
    wrong = np.random.default_rng(seed).random(reference.shape) < error_rate
    texts = np.where(wrong, 99, reference), reference
    output, wanted = (Corpus.from_sentences(text.astype(str).tolist()) for text in texts)
    return score_lines(output, [wanted], Scoring()).statistics


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_is_scipys_exact_test(seed):
    differences = np.random.default_rng(seed).normal(0.4, 1, 10)
    expected = stats.wilcoxon(differences, alternative="greater", method="exact").pvalue
    assert wilcoxon(differences) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_with_ties_and_zeros_counts_every_assignment_of_signs(seed):
    differences = np.random.default_rng(seed).integers(-2, 4, 10)
    signed = differences[differences != 0]
    ranks = stats.rankdata(np.abs(signed))
    sums = np.array(list(product([0, 1], repeat=len(ranks)))) @ ranks
    assert wilcoxon(differences) == pytest.approx(np.mean(sums >= ranks[signed > 0].sum()))


def test_equal_systems_get_p_of_one():
    system = noisy_system(0.3, 1)
    for found in compare_systems([system], [system] * 3).values():
        assert (found.difference, found.low, found.high, found.stars) == (0, 0, 0, "")
        assert {found.p_value, found.p("wilcoxon"), found.p("bootstrap", "better")} == {1}


def test_a_clearly_better_system_is_found_in_its_direction_only():
    worse, better = noisy_system(0.4, 1), noisy_system(0.2, 2)
    found = compare_systems([worse], [better])["bleu"]
    assert found.system == pytest.approx(corpus_scores(better)["bleu"])
    assert 0 < found.low < found.difference < found.high
    assert (found.wilcoxon_p, found.bootstrap_p) == (1 / 1024, 1 / 1001)
    assert (found.wilcoxon_p_worse, found.bootstrap_p_worse) == (1, 1)
    assert compare_systems([better], [worse])["bleu"].wilcoxon_p_worse == 1 / 1024


def test_blocks_are_consecutive_and_scored_as_corpora():
    first, second = noisy_system(0.3, 1), noisy_system(0.29, 2)
    old, new = (
        np.array([bleu(block.sum(axis=0)) for block in np.array_split(system["bleu"], 10)])
        for system in (first, second)
    )
    assert compare_systems([first], [second])["bleu"].wilcoxon_p == wilcoxon(new - old)


def test_several_seeds_are_averaged():
    runs = [noisy_system(0.3, seed) for seed in (1, 2, 3)]
    scores = [corpus_scores(run)["chrf"] for run in runs]
    assert compare_systems(runs[:1], runs)["chrf"].system == pytest.approx(spread(scores)[0])
    assert spread([1, 2, 3]) == (2, 1)
    assert spread([5]) == (5, 0)


def test_blocks_are_near_equal_and_too_few_lines_get_a_message():
    assert np.diff(block_offsets(1003)).tolist() == [101] * 3 + [100] * 7
    assert describe_blocks(1003) == "10 blocks of 100 or 101 sentences"
    assert describe_blocks(1000) == "10 blocks of 100 sentences"
    with pytest.raises(InputError, match="9 lines, too few"):
        block_offsets(9)


def test_the_interval_of_a_mean_is_the_normal_theory_one():
    values = np.random.default_rng(0).normal(size=(2, 2000))
    systems = [[{"mean": np.column_stack([row, np.ones(2000)])}] for row in values]
    scores = {"mean": lambda sums: sums[..., 0] / sums[..., 1]}
    found = paired_tests(systems, scores, resamples=4000)[0]["mean"]
    gains = values[1] - values[0]
    expected = stats.norm.interval(0.95, gains.mean(), stats.sem(gains))
    assert (found.low, found.high) == pytest.approx(expected, abs=0.005)


def test_resamples_follow_the_seed_and_not_the_threads(monkeypatch):
    monkeypatch.setattr(significance, "DRAWS_A_TASK", 1)
    rows = np.arange(60).reshape(30, 2)
    for draw in (with_replacement, by_coin):
        sums = resampled_sums(rows, draw, 100, 1, jobs=1)
        assert np.array_equal(sums, resampled_sums(rows, draw, 100, 1, jobs=2))
        assert not np.array_equal(sums, resampled_sums(rows, draw, 100, 2))


def test_randomisation_agrees_with_trying_every_swap():
    old, new = (noisy_system(0.3, seed, 10)["bleu"] for seed in (1, 2))
    swaps = np.array(list(product([0, 1], repeat=10))) @ (new - old)
    changes = bleu(new.sum(axis=0) - swaps) - bleu(old.sum(axis=0) + swaps)
    found = paired_tests([[{"bleu": old}], [{"bleu": new}]], {"bleu": bleu}, resamples=20_000)[0]
    assert found["bleu"].randomization_p == pytest.approx(np.mean(changes >= changes[0]), abs=0.01)


@pytest.mark.parametrize(("sentences", "differing"), [(30, 30), (60, 4)])
def test_at_most_6_per_cent_of_2000_equal_pairs_are_starred(sentences, differing):
    """Each sentence's two translations are dealt to the two systems by a coin."""
    random, starred = np.random.default_rng(0), 0
    both = np.stack([noisy_system(0.3, seed, 400)["bleu"] for seed in (1, 2)])
    for seed in range(2000):
        lines, dealt = random.choice(400, sentences), random.integers(2, size=sentences)
        other = np.where(np.arange(sentences) < differing, 1 - dealt, dealt)
        systems = [[{"bleu": both[side, lines]}] for side in (dealt, other)]
        starred += paired_tests(systems, {"bleu": bleu}, seed, 199)[0]["bleu"].significant
    assert starred <= 0.06 * 2000


def test_a_lower_ter_is_better_and_a_declared_side_is_kept_to():
    worse, better = [noisy_system(0.4, 1)], [noisy_system(0.2, 2)]
    found = compare_systems(worse, better)["ter"]
    assert found.difference < 0
    assert (found.improved, found.p_value, found.stars) == (True, 2 / 1001, "*")
    assert found.p("wilcoxon", "observed") == found.wilcoxon_p == 1 / 1024
    assert compare_systems(worse, better, side="better")["ter"].p_value == 1 / 1001
    assert not compare_systems(worse, better, side="worse")["ter"].significant


def test_only_shared_metrics_and_scored_lines_are_tested():
    old, new = noisy_system(0.3, 1), noisy_system(0.29, 2)
    spaced = [{"chrf": np.insert(run["chrf"], [0, 50, 50], 0, axis=0)} for run in (old, new)]
    expected = compare_systems([old], [{"chrf": new["chrf"]}])
    assert list(expected) == ["chrf"]
    assert compare_systems(spaced[:1], spaced[1:]) == expected


def test_a_family_is_corrected_and_survives_json():
    def tested(p):
        return {
            "bleu": Difference(baseline=1, system=2, difference=1, low=0, high=2, bootstrap_p=p)
        }

    family = [found["bleu"] for found in corrected([tested(p) for p in (0.001, 0.02, 0.03)])]
    assert [found.stars for found in family] == ["**", "*", ""]
    assert corrected([tested(0.001)])[0]["bleu"].stars == "*"
    assert Difference.model_validate_json(family[1].model_dump_json()) == family[1]
    assert family[1].model_dump()["p_value"] == 0.04


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]
    assert holm([]) == []
