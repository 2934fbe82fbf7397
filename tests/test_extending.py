"""The examples of the page on extending, run as they stand there."""

import re
from itertools import pairwise

import numpy as np
import pytest
from helpers import ROOT

from smt_morph import Translator, compare_files, train
from smt_morph.decode import features
from smt_morph.evaluate import metrics
from smt_morph.explain import explain

PAGE = (ROOT / "docs" / "extending.md").read_text("utf-8")
SCORER, REGISTRATION, METRIC = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.fixture(scope="module")
def text():
    """Two source words have each translation, so translations often repeat."""
    random = np.random.default_rng(0)
    sentences = [random.integers(8, size=random.integers(3, 8)) for _ in range(150)]
    source = [" ".join("abcdefgh"[n] for n in words) for words in sentences]
    return source, [" ".join("wxyz"[n // 2] for n in words) for words in sentences]


def trained(text, **tuning):
    settings = {"tuning": {"rounds": 2, **tuning}}
    return train(*text, (text[0][:30], text[1][:30]), settings, tokenized=True, jobs=1)


def test_the_feature_is_tuned_stored_listed_and_explained(text, tmp_path, monkeypatch):
    trained(text).save(tmp_path / "earlier")
    (tmp_path / "repetition.py").write_text(SCORER, "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(features, "FEATURES", features.FEATURES.copy())
    exec("from repetition import repetition_scorer\n" + REGISTRATION, vars(features).copy())

    trained(text).save(tmp_path / "system")
    system = Translator.load(tmp_path / "system")
    [weight] = system.named_weights["Repetition0"]
    assert weight != -2.0
    lists = system.translate_nbest(text[0][:10], 10, tokenized=True)[1]
    repeats = [sum(a == b for a, b in pairwise(words)) for words in lists.target.sentences()]
    assert lists.features[:, -1].tolist() == repeats and any(repeats)
    assert lists.features @ system.weights == pytest.approx(lists.scores)
    [found] = explain(system, text[0][:1], tokenized=True)
    assert found.contributions["Repetition0"] == pytest.approx(weight * repeats[0])
    assert Translator.load(tmp_path / "earlier").weights[-1] == 0


def test_the_metric_is_compared_and_tuned_on(text, monkeypatch):
    monkeypatch.setitem(metrics.METRICS, "wer", None)  # so that it goes again afterwards
    exec(METRIC, vars(metrics).copy())
    references, worse = text[1], [f"{line} q" for line in text[1]]
    compared = compare_files(references, [references, worse], metrics=["wer"])
    words = sum(len(line.split()) for line in references)
    assert compared.systems[1].scores["wer"] == pytest.approx(100 * len(references) / words)
    assert "wer" in compared.systems[1].differences
    assert trained(text, metric="wer").translate(text[0][:5], tokenized=True) == references[:5]
