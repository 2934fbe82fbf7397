"""The Python examples of today's docs, and those of the first release, as they stand."""

import ast
import re
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import pytest
from canonical.conftest import made_up_rows
from helpers import ROOT

import smt_morph
from smt_morph import read_lines, write_lines
from smt_morph.support.settings import shipped_folder


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def runnable(page):
    return [code for code in examples(page) if "canonical" not in code or find_spec("torch")]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    """Those that the examples name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: {0}, raising=False)  # tests share cores
    for part, size in {"train": 300, "dev": 20, "test": 20}.items():
        for language in ("sv", "fi"):
            lines = read_lines(shipped_folder("europarl") / "sample" / f"{part}.{language}.gz")
            write_lines(name := f"{part}.{language}", islice(lines, size))
            write_lines(f"corpus/{name}", read_lines(name))
    for name, text in {"word": "test.sv", "morph.0": "test.fi", "morph.1": "dev.fi"}.items():
        write_lines(f"{name}.fi", read_lines(text))
    rows = ["\t".join(row) for row in made_up_rows(stems=12)]
    write_lines("train.tsv", rows[10:])
    write_lines("dev.tsv", rows[:10])


def test_the_api_page_runs_from_top_to_bottom():
    names = {}
    for code in runnable(ROOT / "docs" / "api.md"):
        exec(code, names)
    assert len(names["output"]) == 20 and Path("runs/mine/report.html").is_file()
    for name in ("system", "segmenter", "labels", "parts", "run"):
        assert len(repr(names[name])) < 300, name
    assert "<table" in names["run"]._repr_html_() and "<table" in names["found"]._repr_html_()


def test_the_examples_of_the_first_release_run_unchanged():
    names = []
    for code in runnable(Path(__file__).with_name("released-examples.txt")):
        exec(code, found := {})
        names += [
            (name.name, node.module, found[name.name].__module__)
            for node in ast.parse(code).body
            if isinstance(node, ast.ImportFrom) and node.module.startswith("smt_morph.")
            for name in node.names
        ]
    assert len(names) > 20
    assert [name for name, asked, home in names if asked != home] == [], "these are now aliases"


@pytest.mark.parametrize("page", ["alignment", "canonical", "language-models", "morphs"])
def test_the_example_of_a_tools_page_runs(page):
    assert examples(ROOT / "docs" / f"{page}.md")
    for code in runnable(ROOT / "docs" / f"{page}.md"):
        exec(code, {})


def test_every_export_is_listed_and_documented():
    page = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert {"train", "Translator", "InputError"} < set(dir(smt_morph))
    assert all(getattr(smt_morph, name) for name in dir(smt_morph))
    assert [name for name in dir(smt_morph) if not re.search(rf"\b{name}\b", page)] == []
