"""Models that 1b4a333 saved must give the same output. Never regenerate the archive.

Its text is the made-up language of `tests/canonical/conftest.py`.
"""

import json
import tarfile
from pathlib import Path

import pytest
from helpers import smt_morph

from smt_morph.canonical.models import load_canonical
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.ngram.files import load_ngrams
from smt_morph.ngram.score import score_text
from smt_morph.support import storage


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format-1")
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def then(models):
    return json.loads((models / "expected.json").read_text())


@pytest.fixture
def float32(monkeypatch):
    """The archive's outputs were made without bfloat16, which only some machines have."""
    pytest.importorskip("torch")
    monkeypatch.setattr("smt_morph.canonical.neural.HAS_BFLOAT16", False)


@pytest.mark.parametrize("name", ["categories-map", "baseline", "bpe", "tagger"])
def test_a_segmenter_cuts_as_it_did_also_when_saved_again(models, then, name, tmp_path, request):
    if name == "tagger":
        request.getfixturevalue("float32")
    storage.save(load_segmenter(models / name), tmp_path / "again")
    for folder in (models / name, tmp_path / "again"):
        found = load_segmenter(folder).segment(then["words"])
        assert [" ".join(map("/".join, word)) for word in found] == then["segmenters"][name]


@pytest.mark.parametrize("name", ["trigram", "varigram"])
def test_a_language_model_scores_as_it_did(models, then, name):
    scores = score_text(load_ngrams(models / name), Corpus.from_lines(then["lines"]))
    assert scores.sentence_log10_probabilities() == pytest.approx(then["language models"][name])


@pytest.mark.parametrize("name", ["tagger", "gru"])
def test_a_canonical_model_analyses_as_it_did(models, then, name, float32):
    assert load_canonical(models / name).analyse(then["words"], 1) == then["canonical"][name]


def test_a_fresh_process_opens_a_tagger_as_a_segmenter(models, then, float32):
    labels = smt_morph("morphs", "segment", models / "tagger", stdin=then["words"][0]).stdout
    assert labels.replace("+", "").strip() == then["segmenters"]["tagger"][0]
