import bz2
import gzip
import lzma
import os
import pickle
import threading
import unicodedata

import pytest

from smt_morph.corpus.batches import ready_batches
from smt_morph.corpus.lines import MAX_LINE_LENGTH, FileError, read_lines, write_lines
from smt_morph.corpus.text import read_corpus
from smt_morph.support.errors import EncodingError, InputError

CLEAN = "hyvää päivää .\n\nså är det\n"

SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "no-final-newline": CLEAN[:-1].encode(),
    "nfd": unicodedata.normalize("NFD", CLEAN).encode(),
    "text.gz": gzip.compress(CLEAN.encode()),
    "text.bz2": bz2.compress(CLEAN.encode()),
    "text.xz": lzma.compress(CLEAN.encode()),
    "edge-spaces": CLEAN.replace("\n", " \n\t")[:-1].encode(),
    **{
        f"separator-{ord(mark[0]):x}": CLEAN.replace(" ", mark).encode()
        for mark in ("\r", "\u2028", "\x85", "\f", "\t", "\xa0", "  ")
    },
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_as_users_save_it_reads_as_the_clean_one(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name])
    assert list(read_corpus(tmp_path / name).lines()) == CLEAN.splitlines()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding):
    path = tmp_path / "text"
    path.write_bytes(f"ok\n{CLEAN}".encode(encoding))
    line = 2 if encoding == "latin-1" else 1
    with pytest.raises(InputError, match=f"text, line {line}: .*--encoding"):
        read_corpus(path, "utf-8")
    assert list(read_lines(path, encoding)) == ["ok", *CLEAN.splitlines()]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("long", b"a\n" + b"a " * MAX_LINE_LENGTH, "line 2: .*1 MB"),
        ("binary", bytes(range(256)), "binary"),
        ("empty", b" \n\n", "no text"),
        ("cut.gz", SAVED["text.gz"][:-9], "damaged"),
        ("plain.xz", b"not packed at all", "damaged"),
        ("missing", None, "No such file"),
        ("", None, "Is a directory"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_are_refused_by_name(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_corpus(tmp_path / name)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def failing():
        yield "new"
        raise OSError("disk full")

    write_lines(tmp_path / "out.gz", ["old"])
    with pytest.raises(OSError, match="disk full"):
        write_lines(tmp_path / "out.gz", failing())
    assert list(read_lines(tmp_path / "out.gz")) == ["old"]
    assert os.listdir(tmp_path) == ["out.gz"]


def test_a_batch_does_not_wait_for_the_next_line():
    answered = threading.Event()

    def conversation():
        yield "first"
        assert answered.wait(30)
        yield from map(str, range(5000))

    batches = ready_batches(conversation())
    assert next(batches) == ["first"]
    answered.set()
    assert [line for batch in batches for line in batch] == list(map(str, range(5000)))


def test_a_list_of_lines_reads_as_a_file_does():
    lines = unicodedata.normalize("NFD", CLEAN).replace("\n", "\r\n").splitlines(keepends=True)
    assert list(read_lines(lines)) == CLEAN.splitlines()
    for line, cause in (("a\nb", "line feed"), ("\udc80", "no text"), (None, "a string")):
        with pytest.raises(InputError, match=f"the given lines, line 2: .*{cause}"):
            list(read_lines(["ok", line]))


def test_a_file_whose_every_line_ends_with_cr_has_those_lines(tmp_path):
    (tmp_path / "text").write_bytes(CLEAN.replace("\n", "\r").encode())
    assert list(read_lines(tmp_path / "text")) == CLEAN.splitlines()


def test_the_advice_on_an_encoding_names_the_option_that_there_is(tmp_path):
    (tmp_path / "text").write_bytes(CLEAN.encode("latin-1"))
    with pytest.raises(FileError, match="line 1: .*save it as UTF-8") as caught:
        list(read_lines(tmp_path / "text"))
    assert pickle.loads(pickle.dumps(caught.value)).line == 1
    with pytest.raises(EncodingError, match="klingon: no such encoding.*--encoding"):
        list(read_lines(tmp_path / "text", "klingon"))
