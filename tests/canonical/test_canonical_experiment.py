import json

import pytest

from smt_morph.canonical.models import load_canonical
from smt_morph.canonical.scoring import score_files
from smt_morph.experiment.plan import Request
from smt_morph.experiment.runner import Resources, preview, run_experiment
from smt_morph.report.runs import describe_run
from smt_morph.support.errors import InputError

pytest.importorskip("torch")

TINY = "width = 8\nlayers = 1\nmax_updates = 2\nbeam = 1\n"
EXPERIMENT = f"""
kind = "canonical"
published = "auuh2022"
comparisons = [["tagger", "D"]]
[systems.A]
{TINY}corpus_weights = [1.0]
fine_tuning_updates = 1
[systems.D]
{TINY}
[systems.tagger]
{TINY}
"""


@pytest.fixture
def corpus(tmp_path, words, sentences, write_rows):
    (folder := tmp_path / "corpus").mkdir()
    for name, parts in {"mon.word": words, "mon.sentence": sentences, "xx.word": words}.items():
        for part, data in {"train": parts.train, "dev": parts.dev, "test.gold": parts.test}.items():
            write_rows(data, folder / f"{name}.{part}.tsv")
    (folder / "mon.text").write_text("extra extra")
    return folder


def test_an_experiment_runs_in_parts_and_reports(tmp_path, corpus):
    (experiment := tmp_path / "tiny.toml").write_text(EXPERIMENT)
    out = tmp_path / "run"
    for systems in (["A", "D"], ["tagger"]):
        status = run_experiment(
            experiment, Request(out, corpus, systems=systems), Resources(jobs=1)
        )
        assert not status.failed
    results = json.loads((out / "results.json").read_text())
    rows = {(row["system"], row["language"], row["task"]): row for row in results["results"]}
    assert len(rows) == 8 and ("A", "xx", "word") not in rows
    assert len(results["differences"]) == 3
    assert rows["A", "mon", "word"]["training_files"] == ["mon.word", "mon.sentence"]
    guesses = out / "segmentations" / "tagger" / "mon.word.tsv"
    (scored,) = score_files(corpus / "mon.word.test.gold.tsv", [guesses])
    assert scored["f1"] == rows["tagger", "mon", "word"]["f1"]
    assert load_canonical(out / "systems" / "D" / "mon.sentence").task == "sentence"
    assert not (out / "checkpoints").exists()
    tables = {table.name: table for table in describe_run(out).tables}
    published = [row.cells[0].value for row in tables["table-4"].rows if row.published]
    assert published == [82.19, 71.82]
    assert tables["table-5"].rows[1].cells[0].value == 87.16
    assert all(stage.cached for stage in preview(experiment, Request(out, corpus)))


def test_the_shipped_experiment_shares_stages(tmp_path, corpus):
    labels = [stage.label for stage in preview("auuh2022", Request(tmp_path / "run", corpus))]
    assert labels.count("Morfessor mon") == 1
    assert labels.count("gru for xx words") == 1


def test_faults_are_named_before_any_work(tmp_path, corpus):
    out = tmp_path / "run"
    with pytest.raises(InputError, match="needs --corpus"):
        preview("auuh2022", Request(out))
    with pytest.raises(InputError, match="holds no set of files"):
        preview("auuh2022", Request(out, tmp_path))
    (experiment := tmp_path / "bad.toml").write_text(EXPERIMENT.replace("layers", "layer"))
    with pytest.raises(InputError, match="systems.A: unknown key 'layer'; did you mean 'layers'"):
        preview(experiment, Request(out, corpus))
    (corpus / "xx.word.dev.tsv").unlink()
    with pytest.raises(InputError, match="has no xx.word.dev.tsv"):
        preview("auuh2022", Request(out, corpus))
