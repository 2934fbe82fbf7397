"""Systems that a release saved must open in every later one. Never regenerate these archives."""

import tarfile
from pathlib import Path

import pytest

from smt_morph import Translator
from smt_morph.morphs.units import join_morphs
from smt_morph.support import storage


@pytest.mark.parametrize("units", ["word", "morph", "morph-aware"])
def test_a_system_of_format_1_translates_as_it_did(tmp_path, units):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    then = storage.load(tmp_path / units / "translations")
    system = Translator.load(tmp_path / units / "system")
    source = join_morphs(then.source) if system.model.source_morphs else then.source
    now = system.translate_corpus(source)
    assert list(now.words.lines()) == list(then.words.lines())
    assert now.scores == pytest.approx(then.scores, abs=1e-3)
    assert now.phrases(0) == then.phrases(0)
