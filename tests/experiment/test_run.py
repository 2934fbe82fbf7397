import gzip
import json
import os
import signal
import subprocess
import sys
import time
from unicodedata import normalize

import pytest
import sacrebleu
from experiment.trial import EXPERIMENT, PUBLISHED, as_raw, cells, files
from helpers import AWKWARD_TOKENS, SHARED, needs_shared, refusal, smt_morph

from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.experiment.plan import Request
from smt_morph.experiment.results import Run
from smt_morph.experiment.runner import preview
from smt_morph.support.errors import InputError
from smt_morph.system.translator import Translator
from smt_morph.workflow.workers import LocalWorkers


def keys(run):
    return {stage.key: stage.label for stage in run.results.stages}


def test_a_run_leaves_results_translations_and_systems_that_agree(run, corpus):
    (corpus / "gold.fi").write_text("talossa\ttalo ssa\nkomission\tkomissio n\n")
    done = run("seeds = [4, 5]")
    assert cells(done) == ["word fi-sv", "word sv-fi", "morph fi-sv", "morph sv-fi"]
    row, references = done.results.result("morph", "sv", "fi"), [*read_lines(corpus / "test.fi")]
    outputs = [
        [*read_lines(done.folder / "translations/morph" / name)]
        for name in ("sv-fi.txt", "seed-5/sv-fi.txt")
    ]
    scores = [sacrebleu.corpus_bleu(o, [references], tokenize="none").score for o in outputs]
    assert [seed.bleu for seed in row.seeds] == pytest.approx(scores)
    assert row.bleu == pytest.approx(sum(scores) / 2)
    assert (row.training_pairs, row.test_sentences) == (200, 23)
    system = Translator.load(done.folder / "systems/morph/sv-fi")
    assert system.translate(read_lines(corpus / "test.sv"), tokenized=True) == outputs[0]
    assert [*done.translations("morph", "sv", "fi").words.lines()] == outputs[0]

    exact = sum(output == reference for output, reference in zip(outputs[0], references))
    assert (sum(row.causes.values()), row.causes["same"]) == (23, exact)

    (comparison,) = done.results.comparisons
    gain = row.bleu - done.results.result("word", "sv", "fi").bleu
    assert comparison.differences[1].metrics["bleu"].difference == pytest.approx(gain)
    words = (corpus / "train.fi").read_text().split()
    counts = next(c for c in done.results.unit_counts if (c.system, c.language) == ("word", "fi"))
    assert (counts.types, counts.tokens) == (len(set(words)), len(words)) and counts.ngrams
    assert [(b.system, b.language, b.words) for b in done.results.boundary_scores] == [
        ("morph", "fi", 2)
    ]
    assert sum(stage.step == "align" for stage in done.results.stages) == 2


def test_threads_do_not_change_a_byte(run):
    one, three = run(out="one"), run(out="three", jobs=3)
    published = "translations", "systems", "traces"
    assert files(one.folder, *published) == files(three.folder, *published)
    assert one.results.results == three.results.results


@pytest.mark.parametrize("raw", [False, True])
def test_decoding_in_shards_changes_no_byte(run, corpus, monkeypatch, raw):
    """The development set has fewer lines than there are shards."""
    for path in corpus.iterdir():
        lines = as_raw(path) if raw else [*read_lines(path)]
        write_lines(path, lines[:3] if path.stem == "dev" else lines)
    whole = run(out="whole", systems="morph", directions="sv-fi")
    monkeypatch.setattr(LocalWorkers, "machines", lambda workers: 4)
    cut = run(out="cut", systems="morph", directions="sv-fi")
    assert files(cut.folder, *PUBLISHED) == files(whole.folder, *PUBLISHED)
    records = [path.read_text() for path in cut.folder.glob("stages/*/stage.json")]
    assert sum('part 2 of 4"' in record for record in records) >= 3


def test_narrowed_runs_add_up_to_the_whole(run):
    run(systems=["word"])
    run(systems=["morph"], directions=["sv-fi"])
    parts = run(systems=["morph"], directions=["fi-sv"])
    whole = run(out="whole")
    for key in ("results", "comparisons", "unit_counts", "systems", "corpus"):
        assert getattr(parts.results, key) == getattr(whole.results, key)
    assert len(keys(parts)) >= len(keys(whole))


def test_a_changed_file_rebuilds_just_what_depends_on_it(run, corpus, experiment):
    before = keys(run())
    assert all(stage.cached for stage in preview(experiment, Request(corpus.parent / "run")))
    write_lines(corpus / "test.sv", sorted(read_lines(corpus / "test.sv")))
    rebuilt = [label for key, label in keys(run()).items() if key not in before]
    assert "translating word sv-fi" in rebuilt and "scoring word fi-sv" in rebuilt
    assert not any(label.startswith(("tuning", "translating word fi")) for label in rebuilt)


def test_files_saved_in_other_ways_give_the_same_translations(run, corpus):
    clean = files(run(out="clean").folder, "translations", "test")
    for path in [*corpus.iterdir()]:
        text = normalize("NFD", path.read_text()).rstrip().replace(" ", " \t").replace("\n", "\r\n")
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(text.encode("utf-16")))
        path.unlink()
    with pytest.raises(InputError, match=r"\.gz, line 1: not utf-8.*--encoding"):
        run()
    assert files(run(encoding="utf-16").folder, "translations", "test") == clean


def test_odd_tokens_lines_and_names_are_ordinary_text(run, corpus):
    awkward, name = " ".join(AWKWARD_TOKENS), "<b>$(x) & 'y'"
    for path in corpus.iterdir():
        write_lines(path, ["", *[awkward] * 5, *read_lines(path)])
    done = run(f'[systems."{name}"]\nunits = "morph"', systems=[name], directions=["sv-fi"])
    output = [*read_lines(done.folder / "translations" / name / "sv-fi.txt")]
    assert (len(output), output[:2]) == (29, ["", awkward])
    assert done.results.results[0].training_pairs == 205


@pytest.mark.parametrize(
    ("names", "lines", "message"),
    [
        ("train.fi", ["a"], r"train.fi has 1 lines but \S+train.sv has 200"),
        ("test.sv", ["a"], r"test.fi has 23 lines but \S+test.sv has 1"),
        ("dev.fi", [], "dev.fi: has no text"),
        ("test.fi test.sv", ["a"] * 9, "9 lines, too few"),
        ("train.fi", ["a" * 1_000_001], "train.fi, line 1: is past the limit of 1 MB"),
        ("train.fi.gz", ["a"], "has both train.fi and train.fi.gz"),
        ("dev.sv", None, "dev.sv: no such file"),
    ],
)
def test_a_faulty_corpus_is_refused_before_any_training(run, corpus, names, lines, message):
    for name in names.split():
        (corpus / name).unlink() if lines is None else write_lines(corpus / name, lines)
    with pytest.raises(InputError, match=message):
        run()
    stages = (corpus.parent / "run").glob("stages/*/stage.json")
    assert not any("alignment" in record.read_text() for record in stages)


def test_a_users_segmentation_and_a_training_size_reach_the_system(run, tmp_path):
    (tmp_path / "mine.txt").write_text("1 komis + sio\n1 neu + vosto\n")
    done = run("segmenters.fi = 'mine.txt'\ntrain_size = 120", systems=["morph"])
    (morphs,) = Translator.load(done.system_path("morph", "fi", "sv")).source_segmenter.segment(
        ["komissio"]
    )
    assert [morph.text for morph in morphs] == ["komis", "sio"]
    assert {row.training_pairs for row in done.results.results} == {120}


@needs_shared
def test_europarl_as_published_is_prepared_first(run, tmp_path):
    for language in ("fi", "sv"):
        name = f"txt/{language}/ep-11-06-08-007.txt.gz"
        lines = read_lines(SHARED / "data/europarl-release" / name)
        write_lines(tmp_path / "release" / name, [*lines][:400])
    with pytest.raises(InputError, match="comes out empty.*2011-06-08"):
        run(corpus=tmp_path / "release")
    done = run(corpus=tmp_path / "release", split="held-out", systems=["word"])
    assert cells(done) == ["word fi-sv", "word sv-fi"]
    assert "Europarl" in done.results.corpus.note


def test_results_from_a_newer_release_are_neither_read_nor_replaced(run, tmp_path):
    path = run(systems=["word"]).folder / "results.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    with pytest.raises(InputError, match="format version 99"):
        run()
    path.write_text("{")
    assert len(cells(run())) == 4


def test_the_command_reports_a_failed_system_and_finishes_the_others(experiment, tmp_path):
    experiment.write_text(EXPERIMENT + "cleaning.max_words = 1")
    (tmp_path / "corpus/NOTE.txt").write_text("Model-written.")
    out = tmp_path / "run"
    done = smt_morph("run", experiment, "--out", out, "--jobs", 1, status=1)
    assert "BLEU" in done.stdout and "Model-written." in done.stdout
    assert "no sentence pair is left" in done.stderr and "Traceback" not in done.stderr
    assert "\x1b" not in done.stderr
    assert cells(Run(out)) == ["word fi-sv", "word sv-fi"]
    assert "no sentence pair is left" in (out / "report.html").read_text()
    status = json.loads(smt_morph("status", out, "--json").stdout)
    assert (status["state"], status["finished"]) == ("ended", ["word fi-sv", "word sv-fi"])
    assert "morph sv-fi" in status["failed"]
    assert "removed 0 unused stages" in smt_morph("clean", out).stdout


def test_the_command_goes_on_after_being_killed(run, experiment, tmp_path):
    undisturbed, out = run(out="undisturbed"), tmp_path / "run"
    arguments = ["run", str(experiment), "--out", str(out), "--jobs", "1"]
    for ending, stages in ((signal.SIGKILL, 20), (signal.SIGTERM, 40)):
        process = subprocess.Popen([sys.executable, "-m", "smt_morph", "--quiet", *arguments])
        while process.poll() is None and len([*out.glob("stages/*/stage.json")]) < stages:
            time.sleep(0.002)
        process.send_signal(ending)
        assert process.wait() in (-signal.SIGKILL, 130)
    smt_morph(*arguments)
    published = "translations", "systems"
    assert files(out, *published) == files(undisturbed.folder, *published)
    assert not [*out.rglob(".unfinished-*")]
    written = os.stat(out / "report.html").st_mtime_ns
    assert "0 were built now" in smt_morph(*arguments).stderr
    assert os.stat(out / "report.html").st_mtime_ns == written


def test_the_commands_refuse_in_one_line(tmp_path):
    assert "did you mean 'demo'" in refusal("run", "dem", "--out", tmp_path / "run")
    assert "not a run" in refusal("status", tmp_path)
    assert not [*tmp_path.iterdir()]
    (tmp_path / "file").touch()
    assert "is a file" in refusal("run", "demo", "--out", tmp_path / "file")
    assert "cannot write" in refusal("run", "demo", "--out", tmp_path / "file/run")
