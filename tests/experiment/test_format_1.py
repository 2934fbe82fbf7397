"""Runs of the first release. The fixtures are frozen: never make them again."""

import json
import tarfile
from pathlib import Path

import pytest
from experiment.trial import cells, files

from smt_morph import InputError, Request, Resources, Run, Translator, run_experiment, write_report
from smt_morph.experiment.canonical_results import CanonicalResults
from smt_morph.experiment.folder import remove_unused_stages
from smt_morph.report.terminal import print_tables

HERE = Path(__file__).parent
KEPT = "translations", "systems", "traces", "test"


def unpack(name, folder, monkeypatch):
    with tarfile.open(HERE / name) as archive:
        archive.extractall(folder, filter="data")
    monkeypatch.chdir(folder)
    return Path("run")


@pytest.fixture
def old(tmp_path, monkeypatch):
    return unpack("format-1-run.tar.xz", tmp_path, monkeypatch)


def go_on(extra="", **request):
    with open("trial.toml", "a") as experiment:
        experiment.write(extra)
    run_experiment("trial.toml", Request("run", **request), Resources(jobs=1))
    return Run("run")


def test_results_still_open(capsys):
    row = Run(HERE / "format-1").results.result("morph", "sv", "fi")
    print_tables(HERE / "format-1")
    assert f"{row.bleu:.2f}" in capsys.readouterr().out


def test_a_whole_run_opens_translates_and_reports(old):
    run, stored = Run(old), json.loads((old / "results.json").read_text())
    assert [row.bleu for row in run.results.results] == [row["bleu"] for row in stored["results"]]
    test = run.results.comparisons[0].differences[0].metrics["bleu"]
    was = stored["comparisons"][0]["differences"][0]
    assert (test.difference, test.wilcoxon_p) == pytest.approx(
        (was["bleu"], was["wilcoxon_p_better"])
    )
    assert test.p_value == min(1, 2 * was["bootstrap_p"])
    system = Translator.load(run.system_path("morph", "sv", "fi"))
    assert system.translate(run.source("sv", "fi"), True) == run.output("morph", "sv", "fi")
    assert f"{run.results.results[1].bleu:.2f}" in write_report(old).read_text()
    assert remove_unused_stages(old).stages == 0


def test_a_run_is_extended_without_loss(old):
    before, rows = files(old, *KEPT), Run(old).results.results
    run = go_on("[systems.short]\nphrases.max_length = 2\n", systems="short")
    assert cells(run) == ["word sv-fi", "morph sv-fi", "short sv-fi"]
    assert files(old, *KEPT).items() >= before.items()
    for row, was in zip(run.results.results, rows):
        assert (row.bleu, row.chrf) == pytest.approx((was.bleu, was.chrf))
        assert row.analysis == was.analysis and row.scores.keys() >= {"chrf++", "ter"}
    assert [c.system for c in run.results.comparisons] == ["morph", "short"]
    assert (run.results.format_version, run.results.cautions) == (2, [])
    remove_unused_stages(old)
    assert all((old / "stages" / stage.key).exists() for stage in run.results.stages)
    assert "short" in write_report(old).read_text()


def test_a_run_is_continued_to_the_same_word_translations(old):
    before = Run(old).output("word", "sv", "fi")
    defaults = "defaults.cleaning.drop_hopeless = false\ndefaults.spelling.learn = false\n"
    Path("trial.toml").write_text(defaults + Path("trial.toml").read_text())
    run = go_on()
    assert cells(run) == ["word sv-fi", "morph sv-fi"] and not run.results.cautions
    assert run.output("word", "sv", "fi") == before
    assert remove_unused_stages(old).stages > 0


def test_a_translation_that_was_edited_is_not_replaced(old):
    path = Run(old).translation_path("word", "sv", "fi")
    path.write_text(edited := "korjattu " + path.read_text())
    with pytest.raises(InputError, match="sv-fi.txt: is not as the run wrote it"):
        go_on()
    assert path.read_text() == edited


def test_a_segmentation_run_reports_and_is_continued(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    folder = unpack("format-1-canonical.tar.xz", tmp_path, monkeypatch)
    before, kept = CanonicalResults.read(folder), files(folder, "systems/a", "segmentations/a")
    assert f"{before.results[1].f1:.2f}" in write_report(folder).read_text()
    run_experiment("tiny.toml", Request(folder, systems="b", seed=2), Resources(jobs=1))
    after = CanonicalResults.read(folder)
    assert after.results[0] == before.results[0] and [*after.results[1].f1_by_seed] == [2]
    assert files(folder, "systems/a", "segmentations/a") == kept
    gain = after.results[1].f1 - after.results[0].f1
    assert after.differences[0].difference.difference == pytest.approx(gain)
    assert [path.name for path in folder.glob("statistics/b/*")] == ["eng.word.seed-2"]
