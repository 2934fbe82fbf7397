"""Nothing that a user made or waited for is lost, and a run says what it lacks."""

import resource
import shutil

import pytest
from experiment.trial import PUBLISHED, cautions, cells, files

from smt_morph import InputError, Request, Resources, Run, Translator, run_experiment
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.experiment.folder import remove_unused_stages
from smt_morph.experiment.ledger import Ledger
from smt_morph.workflow.store import Store

ONE = {"systems": "word", "directions": "sv-fi"}


def test_a_rerun_that_fails_leaves_the_earlier_results(run):
    before = run(directions="sv-fi")
    published, rows = files(before.folder, *PUBLISHED), before.results.results
    after = run("cleaning.max_words = 1", directions="sv-fi")
    assert files(after.folder, *PUBLISHED) == published and after.results.results == rows
    assert after.results.systems["morph"]["cleaning"]["max_words"] == 80
    assert "no sentence pair is left" in after.results.failures[0].cause
    assert "morph failed in 1 of 2 directions" in cautions(after)
    assert "Earlier results are shown where a rerun failed: morph sv-fi" in cautions(after)
    assert remove_unused_stages(after.folder).stages == 0
    assert not run(directions="sv-fi").results.failures


def test_another_experiment_or_corpus_is_refused_before_any_change(run, experiment, corpus):
    folder = run(**ONE).folder
    before = files(folder)
    other = shutil.copy(experiment, experiment.with_name("other.toml"))
    with pytest.raises(InputError, match="holds results of the experiment 'trial'"):
        run_experiment(other, Request(folder))
    moved = shutil.copytree(corpus, corpus.with_name("moved"))
    write_lines(moved / "dev.fi", ["a"] * 20)
    with pytest.raises(InputError, match="holds results on another corpus"):
        run(corpus=moved)
    assert files(folder) == before
    shutil.copy(corpus / "dev.fi", moved)
    assert cells(run(corpus=moved, **ONE)) == ["word sv-fi"]


def test_a_narrowed_run_with_another_seed_keeps_the_other_direction(run):
    kept = run(systems="word").results.result("word", "fi", "sv")
    after = run(seed=1, **ONE)
    assert after.results.result("word", "fi", "sv") == kept
    assert after.results.result("word", "sv", "fi").seeds[0].seed == 1
    assert Translator.load(after.system_path("word", "fi", "sv"))
    assert "other settings (seeds) than the rest of their system are shown: word fi-sv" in cautions(
        after
    )


def test_a_system_that_leaves_the_file_stays_until_it_is_pruned(run):
    folder = run("[systems.old]\nseeds = [0, 1]", systems="old", directions="sv-fi").folder
    (folder / "systems/old/sv-fi/NOTES.txt").write_text("mine")
    kept = run(**ONE)
    assert cells(kept) == ["word sv-fi", "old sv-fi"] and "--prune: old sv-fi" in cautions(kept)
    assert cells(run(prune=True, **ONE)) == ["word sv-fi"]
    left = [str(name) for name in files(folder, "results", *PUBLISHED) if "old" in name.parts]
    assert left == ["systems/old/sv-fi/NOTES.txt"]


def test_a_users_files_stay_whatever_their_names(run):
    folder = run("seeds = [0, 1]", systems="morph", directions="sv-fi").folder
    names = [
        "systems/morph/sv-fi/NOTES.txt",
        "systems/morph/sv-fi/fi/edited.txt",
        "systems/morph/sv-fi/99-tokens.npy",
        "translations/morph/seed-1/best.txt",
        "results/morph/mine.json",
        ".unfinished-thoughts/draft",
        f"stages/{'a' * 32}/stage.json",
        f"stages/{'b' * 32}",
        f"stages/{'c' * 32}.lock",
        f"stages/{min(folder.glob('stages/*/stage.json')).parent.name}/value/note",
    ]
    for name in names:
        write_lines(folder / name, ["mine"])
    after = run("lm = '3gram'", systems="morph", directions="sv-fi")
    assert remove_unused_stages(folder).stages > 0
    assert [(folder / name).read_text() for name in names] == ["mine\n"] * len(names)
    assert not after.translation_path("morph", "sv", "fi", 1).exists()
    system = Translator.load(after.system_path("morph", "sv", "fi"))
    assert system.translate(after.source("sv", "fi"), True) == after.output("morph", "sv", "fi")


@pytest.mark.parametrize("name", ["translations/word/sv-fi.txt", "translations/morph/sv-fi.txt"])
def test_a_file_that_a_user_wrote_or_edited_in_our_place_is_not_replaced(run, name):
    folder = run(**ONE).folder
    write_lines(folder / name, ["corrected"])
    before = files(folder)
    with pytest.raises(InputError, match=f"{name}: is not as the run wrote it"):
        run(directions="sv-fi")
    assert files(folder) == before


def test_results_on_an_earlier_test_text_are_set_aside_and_never_compared(run, corpus):
    run(directions="sv-fi")
    lines = list(read_lines(corpus / "test.fi"))
    write_lines(corpus / "test.fi", [*lines[:-1], "uusi rivi ."])
    after = run(**ONE)
    assert cells(after) == ["word sv-fi"] and not after.results.comparisons
    assert "earlier test text are left out, though their files stay: morph sv-fi" in cautions(after)
    assert after.translation_path("morph", "sv", "fi").exists()
    write_lines(corpus / "test.fi", lines)
    assert cells(run(**ONE)) == ["word sv-fi", "morph sv-fi"]


def test_a_narrowed_or_stopped_run_says_so(run, monkeypatch):
    narrowed = run(**ONE)
    assert "narrowed, and lacks 3 of the experiment's 4 results" in cautions(narrowed)
    assert [f"{m.system} {m.direction}" for m in narrowed.results.missing][0] == "word fi-sv"

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(
        Store,
        "build",
        lambda store, cost, compute, build=Store.build: (
            interrupt() if cost.step == "train_segmenter" else build(store, cost, compute)
        ),
    )
    with pytest.raises(KeyboardInterrupt):
        run(directions="sv-fi")
    stopped = Run(narrowed.folder)
    assert not stopped.results.complete and cells(stopped) == ["word sv-fi"]
    assert "unfinished: 1 of the experiment's 4 results" in cautions(stopped)


def test_a_run_killed_between_a_file_and_its_record_goes_on(run, monkeypatch):
    def write_until_the_record(ledger, path, text, write=Ledger.write):
        if path.suffix == ".json":
            raise KeyboardInterrupt
        write(ledger, path, text)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Ledger, "write", write_until_the_record)
        run(**ONE)
    assert cells(run(seed=3, **ONE)) == ["word sv-fi"]


def test_a_refused_run_leaves_nothing_that_passes_for_a_run(run, corpus, tmp_path):
    (folder := tmp_path / "run").mkdir()
    lines = list(read_lines(corpus / "dev.fi"))
    write_lines(corpus / "dev.fi", lines[1:])
    for out in "run", "new/run":
        with pytest.raises(InputError, match="must match line by line"):
            run(out=out)
    assert not [*folder.iterdir(), *tmp_path.glob("new")]
    write_lines(corpus / "dev.fi", lines)
    write_lines(folder / "report.html", ["mine"])
    (folder / ".lock").touch()
    with pytest.raises(InputError, match="holds report.html but is not a run"):
        run()


def test_a_run_works_within_256_open_files(experiment, tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        status = run_experiment(experiment, Request(tmp_path / "run"), Resources(jobs=8))
        assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] == 256
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert len(status.finished) == 4
