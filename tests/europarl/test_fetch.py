"""`europarl fetch`, against a server of the test's own on loopback."""

import io
import random
import socket
import tarfile
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import pytest
from helpers import refusal, smt_morph

from smt_morph.corpus.europarl import fetch
from smt_morph.support.errors import InputError


def archive():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as zipped:
        zipped.writestr(
            zipfile.ZipInfo("europarl_raw/finnish/ep-00-01-17.fi"), "Kiitos .\n" * 300_000
        )
    return content.getvalue()


def tar(compression):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{compression}") as packed:
        for day in range(10, 20):
            member = tarfile.TarInfo(f"txt/fi/ep-00-01-{day}.txt")
            member.size = 19_968
            packed.addfile(member, io.BytesIO(random.Random(day).randbytes(member.size)))
    return content.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if "silent" in self.path:
            self.server.released.wait(30)
            return
        body = b"<html>Log in first</html>" if "portal" in self.path else archive()
        self.send_response(404 if "absent" in self.path else 200)
        if "unmeasured" in self.path:
            body = tar({"tgz": "gz", "tar": "", "xz": "xz"}[self.path.rpartition(".")[2]])
            body = body[: 5 * 20_480] if "half" in self.path else body
        else:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if "absent" not in self.path:
            self.wfile.write(body[:1000] if "broken" in self.path else body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.released = Event()
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.released.set()
        server.shutdown()


def test_the_archive_is_downloaded_once(server, tmp_path):
    url = f"{server.url}/europarl_raw.zip"
    done = smt_morph("europarl", "fetch", "sample", "--out", tmp_path / "new", "--url", url)
    assert done.stdout == f"{tmp_path / 'new' / 'europarl_raw.zip'}\n"
    assert fetch.fetch_europarl("sample", tmp_path / "new", url).read_bytes() == archive()
    assert server.requests == ["/europarl_raw.zip"]


def test_progress_counts_megabytes(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(fetch.URLS, "sample", f"{server.url}/europarl_raw.zip")
    monkeypatch.setattr("smt_morph.support.progress.SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level("INFO", "smt_morph"):
        fetch.fetch_europarl("sample", tmp_path)
    assert caplog.messages == [f"megabytes of europarl_raw.zip: {n} of 3" for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "answered 404"), ("portal", "not an archive of Europarl"), ("broken", "broke off")],
)
def test_a_failed_download_leaves_nothing(name, cause, server, tmp_path):
    with pytest.raises(InputError, match=cause):
        fetch.fetch_europarl("sample", tmp_path, f"{server.url}/{name}.zip")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("ending", ["tgz", "tar", "tar.xz"])
def test_half_an_archive_is_refused_though_the_server_gives_no_length(ending, server, tmp_path):
    with pytest.raises(InputError, match="broke off"):
        fetch.fetch_europarl("release", tmp_path, f"{server.url}/unmeasured-half.{ending}")
    assert not list(tmp_path.iterdir())
    assert fetch.fetch_europarl("release", tmp_path, f"{server.url}/unmeasured.{ending}").exists()


def test_a_silent_server_is_given_up(server, tmp_path, monkeypatch):
    monkeypatch.setattr("smt_morph.corpus.download.PATIENCE", 0.1)
    with pytest.raises(InputError, match="timed out"):
        fetch.fetch_europarl("sample", tmp_path, f"{server.url}/silent.zip")


def test_another_file_of_that_name_is_kept(server, tmp_path):
    (tmp_path / "notes.zip").write_text("mine")
    with pytest.raises(InputError, match="notes.zip: .*remove it"):
        fetch.fetch_europarl("sample", tmp_path, f"{server.url}/notes.zip")
    assert (tmp_path / "notes.zip").read_text() == "mine"


def test_being_offline_is_said_in_one_line(tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/europarl.tgz"
        assert "offline" in refusal("europarl", "fetch", "--out", tmp_path, "--url", url)


def test_a_misspelt_name_gets_its_near_match(server, tmp_path):
    with pytest.raises(InputError, match="did you mean 'sample'"):
        fetch.fetch_europarl("sampel", tmp_path, f"{server.url}/europarl_raw.zip")
