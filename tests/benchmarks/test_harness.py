import json
import os
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT

from benchmarks.generator import HEAPS_EXPONENT, grow_corpus
from benchmarks.measure import MIB, in_fresh_process, run_command
from benchmarks.stages import find_stage, rewired
from smt_morph.corpus.parallel import read_bitext
from smt_morph.corpus.text import Corpus
from smt_morph.ngram.counts import count_ngrams
from smt_morph.support.errors import InputError
from smt_morph.support.graph import evaluate, stage
from smt_morph.support.storage import digest
from smt_morph.system.steps import pair_up

SAMPLE = ROOT / "europarl/sample"


def test_a_grown_corpus_keeps_gaining_words_and_ngrams():
    real = read_bitext(SAMPLE / "dev.sv.gz", SAMPLE / "dev.fi.gz")
    grown = grow_corpus(real, 8 * len(real), seed=1)
    assert digest(grown) == digest(grow_corpus(real, 8 * len(real), seed=1))
    assert len(grow_corpus(real, 333, seed=1)) == 333
    for before, after in (real.source, grown.source), (real.target, grown.target):
        assert list(after.lines())[: len(real)] == list(before.lines())
        assert len(after.tokens) == 8 * len(before.tokens)
        growth = len(after.vocabulary) / len(before.vocabulary)
        assert growth == pytest.approx(8**HEAPS_EXPONENT, rel=0.05)
        assert len(count_ngrams(after, 4).counts) > 5 * len(count_ngrams(before, 4).counts)


def test_a_command_is_charged_its_own_memory_only(tmp_path):
    ballast = np.ones(300 * MIB, np.uint8)

    def run(code):
        streams = ROOT / "setup.cfg", tmp_path / "out"
        return in_fresh_process(run_command, [sys.executable, "-c", code], *streams, {})

    assert run("print(1)").peak_mib < 100 < run("b'x' * (150 << 20)").peak_mib < len(ballast) / MIB
    with pytest.raises(InputError, match="status 1: broken"):
        run("raise SystemExit('broken')")


def test_rewiring_leaves_the_original_graph_alone():
    first, second = (stage("text", Corpus.from_lines, [line]) for line in ("a", "b"))
    pairs = stage("pairs", pair_up, first, first)
    assert find_stage(pairs, pair_up) is pairs
    assert list(evaluate(rewired(pairs, {first: second})).target.lines()) == ["b"]
    assert list(evaluate(pairs).target.lines()) == ["a"]


def test_an_absent_peer_is_reported_as_absent(tmp_path):
    options = "--lines 200 --units word --repeats 1 --without moses".split()
    command = [sys.executable, "-m", "benchmarks", "phrases", "--corpus", SAMPLE, "--out", tmp_path]
    table = subprocess.check_output([*command, *options], cwd=ROOT, text=True)
    ours, theirs = json.loads((tmp_path / "phrases.json").read_text())["rows"]
    assert ours["usage"]["cpu_seconds"] > 0 and ours["quality"]["pairs"] > 0
    assert theirs["usage"] is None
    assert "| Moses, steps 4–7 | absent |" in table
    assert sorted(os.listdir(tmp_path)) == ["phrases.json", "phrases.md"]
