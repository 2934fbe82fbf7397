from itertools import product

import numpy as np
import pytest
from scipy import stats

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate import significance
from smt_morph.evaluate.metrics import bleu, corpus_scores, sentence_statistics
from smt_morph.evaluate.significance import (
    block_offsets,
    compare_systems,
    describe_blocks,
    holm,
    paired_tests,
    resampled_sums,
    spread,
    wilcoxon,
)
from smt_morph.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("error")


def noisy_system(error_rate, seed, sentences=203):
    reference = np.random.default_rng(0).integers(50, size=(sentences, 12))
    wrong = np.random.default_rng(seed).random(reference.shape) < error_rate
    texts = np.where(wrong, 99, reference), reference
    return sentence_statistics(*(Corpus.from_sentences(t.astype(str).tolist()) for t in texts))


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
        assert found[2:] == (0, 0, 0, 1, 1, 1, 1)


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
    assert np.array_equal(resampled_sums(rows, 100, 1, jobs=1), resampled_sums(rows, 100, 1, 2))
    assert not np.array_equal(resampled_sums(rows, 100, 1), resampled_sums(rows, 100, 2))


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.9, 0.6]) == [1, 1]
    assert holm([]) == []
