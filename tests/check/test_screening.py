"""Finding hopeless pairs, on the model-written sample and on real text."""

import itertools
import random
from functools import cache

import numpy as np
import pytest
from helpers import SHARED, needs_shared

from benchmarks.screening import KINDS, damage, faults_of, found_and_dropped
from smt_morph.check.screening import PairFault, foreign_rows, kept_rows, screen_pairs
from smt_morph.check.shifts import IN_PLACE, forward_backward
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.parallel import CleaningSettings, clean_pairs
from smt_morph.corpus.text import Corpus
from smt_morph.corpus.tokenize import tokenize
from smt_morph.support.errors import InputError
from smt_morph.support.settings import shipped_folder


@cache
def sample(language):
    return list(read_lines(shipped_folder("europarl") / "sample" / f"train.{language}.gz"))[:1500]


@cache
def shared(name, lines):
    return list(itertools.islice(read_lines(SHARED / "data" / f"{name}.gz"), lines))


def screen(source, target, origins=None, jobs=1, **settings):
    sides = Corpus.from_lines(source), Corpus.from_lines(target)
    return screen_pairs(*sides, CleaningSettings(**settings), origins, jobs)


def made_up_words(count, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices("aeikmnorstu", k=draw.randint(3, 9))) for _ in range(count)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_fifth_of_the_sample_is_found(kind):
    target, damaged = damage(sample("fi"), sample("sv"), sample("da"), kind, 1)
    found, dropped = found_and_dropped(faults_of(sample("fi"), target), damaged)
    assert found > 0.9
    assert dropped < 0.02


@needs_shared
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_fifth_of_real_text_is_found(kind):
    finnish, swedish, danish = (shared(f"europarl-39k/train.{k}", 2500) for k in ("fi", "sv", "da"))
    target, damaged = damage(finnish, swedish, danish, kind, 1)
    found, dropped = found_and_dropped(faults_of(finnish, target), damaged)
    assert found > 0.9
    assert dropped < 0.02


@needs_shared
@pytest.mark.parametrize("language", ["nah", "shp"])
def test_an_older_spelling_is_not_a_wrong_language(language):
    names = (f"americasnlp/es-{language}/train.{side}" for side in ("es", language))
    source, target = (
        [" ".join(tokenize(line, "en")).lower() for line in shared(name, 12_000)[::3]]
        for name in names
    )
    faults = faults_of(source, damage(source, target, [], "runs", 1)[0])
    assert np.mean((faults & (PairFault.FOREIGN_SOURCE | PairFault.FOREIGN_TARGET)) > 0) < 0.01


@pytest.mark.parametrize("target", ["sv", "fi"])
def test_a_clean_corpus_loses_nothing_even_if_its_sides_are_equal(target):
    assert len(kept_rows(screen(sample("fi"), sample(target)))) == 1500


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_dictionarys_rows_survive_among_noisy_sentences(shuffled):
    target, _ = damage(sample("fi"), sample("sv"), sample("da"), "singles", 1)
    words, meanings = made_up_words(600, 1), made_up_words(1800, 2)
    entries = [(word, " ".join(meanings[3 * n :][: 1 + n % 3])) for n, word in enumerate(words)]
    rows = [*zip(sample("fi"), target), *entries]
    if shuffled:
        random.Random(0).shuffle(rows)
    kept = {rows[row] for row in kept_rows(screen(*zip(*rows)))}
    assert len(kept & set(entries)) >= 0.99 * len(entries)


def test_text_of_which_nothing_can_be_learnt_is_kept():
    words = made_up_words(4000, 3)
    lines = [" ".join(words[5 * n : 5 * n + 5]) for n in range(800)]
    assert len(kept_rows(screen(lines[:400], lines[400:]))) == 400


def test_without_dropping_the_faults_are_counted_and_the_rows_are_those_of_cleaning():
    target, _ = damage(sample("fi"), sample("sv"), sample("da"), "mixed", 1)
    target[7] = ""
    screening = screen(sample("fi"), target, drop_hopeless=False)
    cleaned = clean_pairs(*map(Corpus.from_lines, (sample("fi"), target)), CleaningSettings())
    assert kept_rows(screening).tolist() == cleaned.tolist()
    assert np.count_nonzero(screening.faults) > 250
    assert len(foreign_rows(screening, 1)) == 0 < len(foreign_rows(screen(sample("fi"), target), 1))


def test_files_that_are_shifted_from_near_their_start_are_refused():
    with pytest.raises(InputError, match=r"from pair (9|10|11|12) on, are shifted"):
        kept_rows(screen(sample("fi")[:-1], sample("sv")[:10] + sample("sv")[11:]))


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr("smt_morph.align.candidates.TOKENS_A_CHUNK", 500)
    target, _ = damage(sample("fi"), sample("sv"), sample("da"), "mixed", 2)
    one, three = (screen(sample("fi"), target, jobs=jobs).faults for jobs in (1, 3))
    assert one.tolist() == three.tolist()


def test_posteriors_are_those_of_summing_over_every_path():
    draw, lines, states = np.random.default_rng(0), 5, 3
    emissions, transitions = draw.random((lines, states)), draw.dirichlet(np.ones(states), states)
    expected, expected_counts = np.zeros((lines, states)), np.zeros((states, states))
    for path in itertools.product(range(states), repeat=lines):
        weight = np.prod(transitions[(IN_PLACE, *path[:-1]), path] * emissions[range(lines), path])
        expected[range(lines), path] += weight
        np.add.at(expected_counts, (path[:-1], path[1:]), weight)
    posteriors, counts = np.zeros_like(expected), np.zeros_like(expected_counts)
    forward_backward(emissions, transitions, posteriors, counts, np.ones((2, states)))
    assert posteriors == pytest.approx(expected / expected[0].sum())
    assert counts == pytest.approx(expected_counts / expected[0].sum())
