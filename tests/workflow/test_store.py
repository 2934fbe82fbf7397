import errno
import json
import os
import shutil

import numpy as np
import pytest
from helpers import smt_morph
from workflow import toy

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.lines import write_lines
from smt_morph.experiment.folder import (
    check_run_folder,
    is_running,
    locked,
    remove_unused_stages,
    status_of,
)
from smt_morph.support.errors import InputError
from smt_morph.support.graph import stage
from smt_morph.workflow import nodes, store, versions
from smt_morph.workflow.nodes import Graph
from smt_morph.workflow.workers import LocalWorkers


def folder_of(bench, label):
    (record,) = (
        path
        for path in bench.store.folder.glob("*/stage.json")
        if json.loads(path.read_text())["label"] == label
    )
    return record.parent


def test_a_shared_stage_is_built_once_and_a_repeated_run_builds_nothing(bench):
    def goals():
        return {"double": bench.chain(5, 2), "triple": bench.chain(5, 3)}

    bench.run(goals())
    assert bench.values == {"double": 20, "triple": 30}
    assert bench.called() == ["numbers", "scaled-1", "scaled-1", "total", "total"]
    written = (bench.out / "results.json").stat().st_mtime_ns
    bench.run(goals())
    assert bench.called() == []
    assert (bench.out / "results.json").stat().st_mtime_ns == written


def test_stages_whose_inputs_prove_equal_are_built_once(bench):
    direct = bench.stage(toy.total, bench.stage(toy.numbers, 5))
    bench.run({"direct": direct, "times one": bench.chain(5, 1)}, LocalWorkers(2, None))
    assert bench.called().count("total") == 1
    assert bench.values == {"direct": 10, "times one": 10}


def test_changed_code_rebuilds_its_stages(bench, monkeypatch):
    bench.run({"sum": bench.chain(5, 2)})
    bench.called()
    monkeypatch.setattr(nodes, "code_version", lambda module: "edited")
    bench.run({"sum": bench.chain(5, 2)})
    assert bench.called() == ["numbers", "scaled-1", "total"]


def test_the_version_of_code_follows_imports_inside_functions(monkeypatch):
    def version_after_editing(edited):
        monkeypatch.setattr(versions, "_source", lambda name: source(name) + "#" * (name == edited))
        return versions.code_version.__wrapped__("smt_morph.experiment.runner")

    source = versions._source
    before = version_after_editing(None)
    assert version_after_editing("smt_morph.experiment.translation") != before
    assert version_after_editing("smt_morph.support.ragged") != before
    assert version_after_editing("smt_morph.cli.main") == before


def test_a_file_is_known_by_its_content_and_encoding(tmp_path):
    def key(name, content, encoding="utf-8"):
        (tmp_path / name).write_text(content)
        file = InputFile.of(tmp_path / name, encoding)
        return Graph().node(stage("read", toy.total, file)).key([])

    assert key("a", "text") == key("b", "text")
    assert len({key("a", "text"), key("a", "other"), key("a", "text", "latin-1")}) == 3


def test_a_file_that_changes_during_the_run_is_refused(tmp_path):
    (tmp_path / "a").write_text("before")
    file = InputFile.of(tmp_path / "a")
    (tmp_path / "a").write_text("after")
    with pytest.raises(InputError, match="changed during the run"):
        list(file.lines())


@pytest.mark.parametrize("damage", ["cut", "lost", "record", "silent"])
def test_a_damaged_stage_is_rebuilt(bench, damage):
    bench.run({"sum": bench.chain(500, 2)})
    bench.called()
    home = folder_of(bench, "numbers")
    (array,) = home.glob("value/*.npy")
    content, stat = array.read_bytes(), array.stat()
    if damage == "cut":
        array.write_bytes(content[:-8])
    elif damage == "lost":
        array.unlink()
    elif damage == "record":
        (home / "stage.json").write_text("")
    else:
        array.write_bytes(content[:-1] + b"\1")
        os.utime(array, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    store._load_recent.cache_clear()
    bench.run({"sum": bench.chain(500, 3)})
    assert bench.values == {"sum": 3 * sum(range(500))}
    assert bench.called() == ["numbers", "scaled-1", "total"]


def test_a_large_result_stays_open_until_its_last_stage(bench, monkeypatch):
    read, opened = store.Store._read, []
    monkeypatch.setattr(store, "BYTES_TO_REMEMBER", 0)
    monkeypatch.setattr(store.Store, "_read", lambda s, e: opened.append(e.step) or read(s, e))
    bench.run({str(n): bench.chain(5, n) for n in range(2, 5)})
    assert (opened.count("numbers"), store._in_use) == (1, {})


def test_a_copied_run_keeps_its_stages(bench, tmp_path):
    bench.run({"sum": bench.chain(5, 2)})
    copy = toy.Bench(tmp_path / "copy")
    shutil.copytree(bench.out, copy.out, copy_function=shutil.copyfile)
    copy.run({"sum": copy.chain(5, 2)})
    assert copy.called() == []
    assert remove_unused_stages(copy.out).stages == 0


def test_a_failure_stops_only_what_depends_on_it(bench):
    status = bench.run({"bad": bench.chain(5, -1), "good": bench.chain(5, 2)})
    assert bench.values == {"good": 20}
    assert status.failed == {"bad a-b": "scaled: the factor is negative"}
    assert status == status_of(bench.out)


def test_a_failed_check_refuses_the_run(bench):
    with pytest.raises(InputError, match="^the factor is negative$"):
        bench.run({"good": bench.chain(7, 2)}, checks=[bench.chain(5, -1)])
    assert bench.called() == ["numbers", "scaled-1"]


def test_a_full_disk_ends_the_run_and_the_same_command_goes_on(bench, monkeypatch):
    def save_until_full(path, array, **options):
        save(path, array[:1] if array[-1] == 8 else array, **options)
        if array[-1] == 8:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    save = np.save
    with monkeypatch.context() as patch, pytest.raises(InputError, match="No space left"):
        patch.setattr(np, "save", save_until_full)
        bench.run({"sum": bench.chain(5, 2)})
    assert bench.called() == ["numbers", "scaled-1"]
    bench.run({"sum": bench.chain(5, 2)})
    assert (bench.called(), bench.values) == (["scaled-1", "total"], {"sum": 20})


def test_a_second_run_into_the_folder_is_refused(bench):
    bench.run({"sum": bench.chain(5, 2)})
    with locked(bench.out):
        assert is_running(bench.out)
        with pytest.raises(InputError, match="a run is at work"):
            bench.run({"sum": bench.chain(5, 2)})
    assert not is_running(bench.out)


def test_a_folder_with_other_peoples_results_is_refused(tmp_path):
    (tmp_path / "notes.txt").touch()
    check_run_folder(tmp_path)
    (tmp_path / "translations").mkdir()
    with pytest.raises(InputError, match="holds translations but is not a run"):
        check_run_folder(tmp_path)


def test_independent_stages_run_side_by_side(bench):
    status = bench.run({n: bench.stage(toy.meet, n) for n in "ab"}, LocalWorkers(2, None))
    assert status.finished == ["a a-b", "b a-b"]


def test_a_stage_that_runs_alone_gets_every_thread(bench):
    bench.run({"sum": bench.chain(5, 2)}, LocalWorkers(3, None))
    assert "scaled-3" in bench.called()


def test_an_unshared_stage_waits_for_the_whole_machine(bench):
    goals = {str(n): bench.stage(toy.alone, bench.chain(5, n)) for n in range(4)}
    bench.run(goals, LocalWorkers(3, None))
    assert bench.called().count("alone-3") == 4


def test_stages_that_do_not_fit_in_memory_together_take_turns(bench):
    text = bench.stage(toy.text, 100)
    bench.run({n: bench.stage(toy.company, n, text) for n in "abc"}, LocalWorkers(3, 300_000))
    assert bench.values == {"a": 0, "b": 0, "c": 0}


def test_cleaning_removes_only_what_no_run_uses(bench, tmp_path):
    other = toy.Bench(tmp_path / "other")
    other.store = bench.store
    bench.run({"a": bench.chain(5, 2), "b": bench.chain(5, 3), "c": bench.chain(5, 4)})
    other.run({"b": other.chain(5, 3)})
    bench.run({"a": bench.chain(5, 2)})
    assert remove_unused_stages(bench.out).stages == 0
    bench.run({"a": bench.chain(5, 2)}, prune=True)
    (bench.store.folder / "mine.txt").touch()
    assert remove_unused_stages(bench.out, dry_run=True) == remove_unused_stages(bench.out)
    assert (bench.store.folder / "mine.txt").exists()
    bench.called()
    bench.run({"a": bench.chain(5, 2), "b": bench.chain(5, 3), "c": bench.chain(5, 4)})
    assert (bench.called(), other.called()) == (["scaled-1", "total"], [])


def test_cleaning_a_store_that_is_the_working_folder(bench, tmp_path):
    bench.out, bench.store = tmp_path / "runs/toy", store.Store(tmp_path)
    write_lines(tmp_path / ("d" * 32) / "thesis.tex", ["mine"])
    bench.run({"sum": bench.chain(5, 2)})
    bench.run({"sum": bench.chain(5, 3)})
    assert json.loads(smt_morph("clean", "runs/toy", "--json", cwd=tmp_path).stdout)["stages"] == 2
    assert (tmp_path / ("d" * 32) / "thesis.tex").exists()
    bench.called()
    bench.run({"sum": bench.chain(5, 3)})
    assert bench.called() == []


def test_a_lock_that_the_file_system_refuses_is_named(bench, monkeypatch):
    def refuse(*arguments):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr("fcntl.flock", refuse)
    with pytest.raises(InputError, match=r"run/\.lock: cannot be locked: No locks available"):
        bench.run({"sum": bench.stage(toy.numbers, 5)})
