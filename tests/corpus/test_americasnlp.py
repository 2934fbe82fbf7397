"""`data fetch americasnlp`, against a server of the test's own on loopback, with made-up lines."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from helpers import SHARED, needs_shared, refusal, smt_morph

from smt_morph.corpus.americasnlp import LANGUAGES, _files, fetch_americasnlp
from smt_morph.corpus.lines import read_lines
from smt_morph.support.errors import InputError

SIZES = {place: size for code in LANGUAGES for _, place, size in _files(code)}


class Mirror(BaseHTTPRequestHandler):
    """It gives no length, so only the count of lines shows a download that broke off."""

    def do_GET(self):
        self.server.requests.append(self.path)
        size = SIZES[self.path.removeprefix("/AmericasNLP/")]
        size //= 2 if self.path.endswith(self.server.cut) else 1
        self.send_response(200)
        self.end_headers()
        name = self.path.rpartition("/")[2]
        self.wfile.write("".join(f"{name} a\u0301 {n}\n" for n in range(size)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.cut, server.url = [], (), f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def names_in(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def test_pairs_are_fetched_as_published_and_only_once(server, tmp_path):
    fetch = "data", "fetch", "americasnlp", "--out", tmp_path, "--url", server.url, "--languages"
    assert smt_morph(*fetch, "hch,bzd").stdout == f"{tmp_path}\n"
    assert names_in(tmp_path) == ["es-bzd", "es-hch"]
    assert len(names_in(tmp_path / "es-hch")) == 8
    lines = list(read_lines(tmp_path / "es-hch" / "dev.hch.gz", compose=False))
    assert (len(lines), lines[0]) == (994, "dev.hch a\u0301 0")
    server.requests.clear()
    fetch_americasnlp(tmp_path, ["hch"], server.url)
    assert server.requests == []
    assert "did you mean 'shp'" in refusal(*fetch, "ship")


def test_a_download_that_breaks_off_keeps_only_the_finished_pairs(server, tmp_path):
    server.cut = "test.hch"
    with pytest.raises(InputError, match="test.hch: gave 501 lines, not 1003"):
        fetch_americasnlp(tmp_path, ["bzd", "hch"], server.url)
    assert [path.name for path in tmp_path.iterdir()] == ["es-bzd"]


def test_a_users_folder_is_refused_before_any_download(server, tmp_path):
    (tmp_path / "es-hch").mkdir()
    (tmp_path / "es-hch" / "train.es").write_text("mine")
    with pytest.raises(InputError, match="holds train.es"):
        fetch_americasnlp(tmp_path, ["bzd", "hch"], server.url)
    assert server.requests == []


@needs_shared
def test_the_expected_files_are_those_of_the_benchmark():
    for code in LANGUAGES:
        folder = SHARED / "data" / "americasnlp" / f"es-{code}"
        sizes = {path.stem: sum(1 for _ in read_lines(path)) for path in folder.glob("*.gz")}
        assert sizes == {name: size for name, _, size in _files(code)}
