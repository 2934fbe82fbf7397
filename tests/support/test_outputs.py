"""We record what we wrote, and remove only that."""

import os
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import refusal, smt_morph

from smt_morph import Corpus, InputError, load_ngrams, train_ngrams
from smt_morph.ngram.model import NgramModel
from smt_morph.support import files, storage

LINES = ["a b c", "a b", "c a"]


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text").write_text("\n".join(LINES))
    return tmp_path / "text"


@pytest.fixture
def model(tmp_path):
    storage.save(train_ngrams(LINES), tmp_path / "model")
    return tmp_path / "model"


def contents(folder):
    return {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def write_export(folder, **texts):
    with files.replacing(folder, "export") as draft:
        (draft / "sub").mkdir(parents=True)
        for name, content in texts.items():
            (draft / "sub" / name).write_text(content)


def python(script, **streams):
    return subprocess.run([sys.executable, "-c", script], **streams)


@pytest.mark.parametrize("name", ["index/edited.txt", "checksum", "99-arcs.npy", ".hidden/a/b"])
def test_a_users_file_in_a_model_refuses_the_command_whatever_its_name(model, name):
    (model / name).parent.mkdir(parents=True, exist_ok=True)
    (model / name).write_text("mine")
    before = contents(model)
    with pytest.raises(InputError, match=f"holds {name.partition('/')[0]}, no part"):
        storage.save(train_ngrams(["x"]), model)
    assert contents(model) == before


def test_a_model_gives_way_only_to_its_own_kind(model, text):
    assert "another kind of model (ngram-model)" in refusal("morphs", "train", text, "--out", model)
    storage.save(train_ngrams(["x"]), model)
    assert load_ngrams(model).vocabulary.words == ["x"]


def test_an_output_is_never_an_input(model, text, tmp_path):
    (tmp_path / "link").symlink_to(model)
    for given in (model, tmp_path / "link", model / "model.json"):
        with pytest.raises(InputError, match="would replace the input"):
            storage.check_destination(model, NgramModel, [None, ["a line"], given])
    os.link(text, tmp_path / "same.arpa")
    assert "would replace" in refusal("lm", "train", text, "--out", tmp_path / "same.arpa")
    with pytest.raises(InputError, match="is part of"):
        files.check_output(model / "model.json")


def test_an_output_is_never_redirected_standard_input(text):
    script = f"from smt_morph.support.files import *; check_output({str(text)!r}, ['-'])"
    with text.open() as stream:
        assert b"would replace standard input" in python(script, stdin=stream, stderr=-1).stderr


@pytest.mark.parametrize("name, stream", [("-", "stdout"), ("/dev/stderr", "stderr")])
def test_a_redirected_stream_is_added_to(text, name, stream):
    script = f"from smt_morph import write_lines; write_lines({name!r}, ['ä'])"
    with text.open("a") as log:
        assert python(script, **{stream: log}, cwd=text.parent).returncode == 0
    assert text.read_text() == "\n".join(LINES) + "ä\n"
    assert os.listdir(text.parent) == ["text"]


def test_a_pipe_stays_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    files.check_output(pipe)
    with files.writing(pipe) as stream:
        stream.write("a\n")
    assert os.read(reader, 9) == b"a\n" and pipe.is_fifo()
    os.close(reader)


def test_a_language_model_goes_to_standard_output_as_arpa(text):
    printed = smt_morph("lm", "train", text, "--out", "-").stdout
    assert printed.startswith("\\data\\") and printed.endswith("\\end\\\n")


def test_the_current_folder_stays_where_the_shell_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for order in (2, 3):
        storage.save(train_ngrams(LINES, {"order": order}), ".")
        assert Path.cwd() == tmp_path and load_ngrams(".").order == order
    assert set(os.listdir()) == files.written(tmp_path).files


def test_replacing_and_removing_a_folder_spare_the_users_files(tmp_path):
    write_export(out := tmp_path / "out", old="1", both="1")
    (out / "sub" / "notes").write_text("mine")
    with pytest.raises(InputError, match="holds sub/notes"):
        files.check_folder(out, "export")
    with pytest.raises(InputError, match="holds sub/notes"):
        write_export(out, notes="ours")
    write_export(out, both="2")
    assert contents(out / "sub") == {"both": b"2", "notes": b"mine"}
    files.remove_written(out)
    assert contents(tmp_path) == {"out/sub/notes": b"mine"}


def test_a_record_cannot_name_files_outside_its_folder(tmp_path, text):
    write_export(tmp_path / "out", a="1")
    (tmp_path / "out" / files.RECORD).write_text('{"kind": "export", "files": ["../text"]}')
    files.remove_written(tmp_path / "out")
    assert text.exists()


@pytest.mark.parametrize("with_note", [False, True])
@pytest.mark.parametrize("step", [1, 2])
def test_an_interrupt_while_swapping_keeps_the_old_folder(tmp_path, monkeypatch, with_note, step):
    write_export(tmp_path / "out", a="old")
    if with_note:
        (tmp_path / "out" / "note").write_text("mine")
    before, rename, done = contents(tmp_path), Path.rename, []

    def interrupted(source, target):
        done.append(rename(source, target))
        if len(done) == step:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_export(tmp_path / "out", a="new")
    assert contents(tmp_path) == before


WAITING_COMMAND = """
import time
from smt_morph.cli import main
from smt_morph.support.files import writing

def app(prog_name):
    with writing("out"):
        {}

main.app = app
main.main()
"""


def test_termination_leaves_no_scratch(tmp_path):
    script = WAITING_COMMAND.format("time.sleep(60)")
    process = subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path)
    while not list(tmp_path.glob("*/out")) and process.poll() is None:
        time.sleep(0.01)
    process.terminate()
    assert process.wait() == 128 + signal.SIGTERM
    assert not os.listdir(tmp_path)


def test_running_out_of_memory_is_one_line(tmp_path):
    done = python(WAITING_COMMAND.format("bytes(1 << 60)"), cwd=tmp_path, stderr=-1, text=True)
    assert done.returncode == 2 and done.stderr.startswith("smt-morph: out of memory")
    assert done.stderr.count("\n") == 1 and not os.listdir(tmp_path)


def test_loaded_arrays_hold_no_descriptors(tmp_path):
    storage.save([np.full(2000, n) for n in range(300)], tmp_path / "many")
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        tails = [array[-2:] for array in storage.load(tmp_path / "many")]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert [tail[0] for tail in tails] == list(range(300))


def test_a_loaded_model_shares_its_files_with_a_copy(tmp_path):
    storage.save(Corpus.from_lines(LINES), tmp_path / "first")
    storage.save(storage.load(tmp_path / "first"), tmp_path / "second")
    assert {file.stat().st_nlink for file in (tmp_path / "second").glob("*.npy")} == {2}
