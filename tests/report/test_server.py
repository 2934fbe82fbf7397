"""`smt-morph serve`, on servers that these tests start."""

import signal
import subprocess
import sys
from contextlib import contextmanager
from threading import Thread

import httpx
import pytest
from helpers import refusal
from report.browsing import choose, click, labels, texts, type_in

from smt_morph import Translator, search_phrases
from smt_morph.report.answers import Answers
from smt_morph.report.server import listen, web_server

ASKED = {"system": "morph", "direction": "sv-fi"}


@contextmanager
def serving(folder):
    with listen(0) as listening:
        server = web_server(Answers(folder))
        thread = Thread(target=server.run, args=[[listening]])
        thread.start()
        try:
            yield "http://{}:{}/".format(*listening.getsockname())
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def address(small_run):
    with serving(small_run.folder) as address:
        yield address


@pytest.fixture(scope="module")
def client(address):
    with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture(scope="module")
def morph(small_run):
    return Translator.load(small_run.system_path("morph", "sv", "fi"))


def submit(page, text, wanted=""):
    page.fill("#text", text)
    page.fill("#wanted", wanted)
    click(page, "#send")


def test_a_typed_sentence_is_translated_and_explained(visit, address, morph, markup):
    page = visit(f"{address}?direction=sv-fi")
    submit(page, "Rådet stöder förslaget.", "Neuvosto xyzzy.")
    assert texts(page, "#typed .words") == morph.translate(["Rådet stöder förslaget."])
    assert texts(page, "#typed h4") == ["Why not that?", "Why this?"]
    assert "xyzzy" in page.inner_text("#typed p:has-text('No phrase gives')")
    click(page, "#typed .box")
    assert page.locator("#panel .alignment").count() == 1
    assert visit(page.url).inner_text("#typed") == page.inner_text("#typed")
    submit(page, markup)
    assert "<script>" in page.inner_text("#typed .words")
    assert page.evaluate("window.ran") is None
    submit(page, "a " * 201)
    assert "at most 200 words" in page.inner_text("#typed")


def test_the_whole_table_is_behind_the_search_and_any_sentence_is_explained(visit, address, morph):
    page = visit(f"{address}?direction=sv-fi&query=*/SUF&hits=3&sentence=77&open=not:77:word")
    found = search_phrases(morph, "*/SUF", limit=45)
    assert page.inner_text("#pair-count") == f"31–45 of {found.total:,}"
    assert labels(page.locator("#pair-list tbody td").first) == found.pairs[30].source
    assert page.inner_text("#sentence-77 .verdict")
    choose(page, **{"tree-language": "target:morph"})
    type_in(page, "tree-word", "neuvostoneuvostossa")
    assert "".join(texts(page, "#tree b")) == "neuvostoneuvostossa"


def test_a_system_is_served_without_a_run(visit, raw_run):
    folder = raw_run.system_path("aware", "sv", "he")
    with serving(folder) as address:
        page = visit(address)
        assert texts(page, "h2") == ["Translate and explain", "Phrase search", "Segmentation trees"]
        submit(page, raw_run.source("sv", "he")[1])
        assert texts(page, "#typed .words") == [raw_run.output("aware", "sv", "he")[1]]
        assert page.get_attribute("#typed .words", "dir") == "rtl"
        assert page.locator("#pair-list tbody").count()


def test_only_requests_for_this_machine_are_answered(client, address):
    assert address.startswith("http://127.0.0.1:")
    assert client.get("/", headers={"Host": "localhost:8000"}).status_code == 200
    foreign = {"Host": "elsewhere.example"}
    assert client.get("/", headers=foreign).status_code == 400
    assert (
        client.post("/api/explain", json=ASKED | {"text": "a"}, headers=foreign).status_code == 400
    )
    assert client.post("/api/explain", data=ASKED).status_code == 415


@pytest.mark.parametrize(
    ("kind", "values", "status", "cause"),
    [
        ("explain", {"text": "a" * 2001}, 400, "2000 characters"),
        ("explain", {"text": "a" * 40_000}, 413, "32,768 bytes"),
        ("explain", {"system": "morphs"}, 400, "morphs has no model"),
        ("explain", {"txt": "a"}, 400, "did you mean 'text'"),
        ("explain-test", {"sentence": 78}, 400, "no test sentence 79"),
        ("search", {"query": " "}, 400, "empty"),
        ("search", {"query": "a", "count": 101}, 400, "count"),
        ("tree", {"query": "två ord"}, 400, "not one word"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(client, kind, values, status, cause):
    answer = client.post(f"/api/{kind}", json=ASKED | values)
    assert answer.status_code == status
    assert cause in answer.text and len(answer.text) < 300


def test_what_is_not_a_question_is_refused(client):
    for body in (
        b"{",
        b"[]",
        b"\xff",
        b'{"system": "morph", "direction": "sv-fi", "text": "\\ud800"}',
    ):
        answer = client.post(
            "/api/explain", content=body, headers={"Content-Type": "application/json"}
        )
        assert answer.status_code == 400


def test_the_command_serves_until_it_is_interrupted(small_run, tmp_path):
    system = small_run.system_path("word", "sv", "fi")
    command = [sys.executable, "-m", "smt_morph", "serve", system, "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(word for word in server.stdout.readline().split() if "://" in word)
            assert "Translate and explain" in httpx.get(address, trust_env=False, timeout=60).text
            assert "another --port" in refusal("serve", system, "--port", httpx.URL(address).port)
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    assert "not a model" in refusal("serve", tmp_path, "--port", 0)
