import runpy
import sys

from helpers import ROOT

import smt_morph


def test_a_batch_then_its_significance_report_and_phrase_study(tmp_path, monkeypatch, capsys):
    def script(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "run"), *arguments])
        runpy.run_path(str(ROOT / "pipelines" / name), run_name="__main__")
        return capsys.readouterr().out

    monkeypatch.setattr(smt_morph, "show_progress", lambda: None)
    word, morph = "word@train_size=2000", "morph@train_size=2000"
    assert "model-written" in script("batch.py")
    assert "training pairs" in (tmp_path / "run/plots/learning-curves.svg").read_text("utf-8")
    assert "| p | Holm p | Wilcoxon p |" in script("significance.py", word)
    study = script("phrase_study.py", "sv-fi", morph, word)
    assert "+ → " in study
    assert study.count("reference: ") == 3
