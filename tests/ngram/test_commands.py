import json

import pytest
from helpers import refusal, smt_morph
from typer.testing import CliRunner

from smt_morph.cli.lm import app
from smt_morph.support.errors import InputError
from smt_morph.support.storage import digest, load

TEXT = "hyvää päivää\nhyvää <s> yötä\npäivää\n"


@pytest.fixture
def lm(tmp_path, monkeypatch):
    """The commands, run in this process, in a folder that holds `text`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_text(TEXT, "utf-8")
    return lambda line: CliRunner().invoke(app, line.split(), catch_exceptions=False).stdout


def test_from_a_pipe_to_a_perplexity(tmp_path):
    sizes = smt_morph("lm", "train", "-", "--order", 2, "--out", tmp_path / "m", stdin=TEXT).stdout
    assert sizes == "1-grams\t7\n2-grams\t7\n"
    scores = smt_morph("lm", "score", tmp_path / "m", "-", stdin="hyvää iltaa\n").stdout
    assert "sentences\t1\ntokens\t3\nunknown tokens\t1\n" in scores
    assert "no-such" in refusal("lm", "score", tmp_path / "no-such", "-", stdin=TEXT)


def test_folders_and_arpa_files_agree(lm, tmp_path):
    figures = []
    for out in ("model", "model.arpa", "model.arpa.gz"):
        lm(f"train text --out {out}")
        assert (tmp_path / out).is_dir() == (out == "model")
        figures.append(json.loads(lm(f"score {out} text --json")))
    assert figures[1] == figures[2] == pytest.approx(figures[0], abs=1e-4)


def test_a_score_for_every_line(lm, tmp_path):
    (tmp_path / "new").write_text("päivää\n\nyötä")
    lm("train text --out model")
    totals = list(map(float, lm("score model new --sentences").split()))
    assert len(totals) == 3
    assert totals == json.loads(lm("score model new --sentences --json"))
    figures = json.loads(lm("score model new --json"))
    assert (figures["sentences"], figures["tokens"]) == (2, 4)
    assert figures["log10_probability"] == pytest.approx(totals[0] + totals[2], abs=1e-5)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (b"\xef\xbb\xbf" + TEXT.replace("\n", "\r\n").encode()[:-2], ""),
        (TEXT.replace(" ", "\t\u00a0\u2028 ").replace("ä", "a\u0308").encode(), ""),
        (TEXT.replace("\n", "\n\n").encode(), ""),
        (TEXT.encode("latin-1"), "--encoding latin-1"),
    ],
)
def test_text_as_users_save_it(lm, tmp_path, content, options):
    (tmp_path / "saved").write_bytes(content)
    lm("train text --out clean")
    lm(f"train saved --out model {options}")
    assert digest(load("model")) == digest(load("clean"))


def test_options_override_a_recipe(lm):
    assert json.loads(lm("train text --recipe 4gram --order 2 --out m --json"))["order"] == 2
    assert json.loads(lm("train text --recipe varigram --size 9 --out m --json"))["size"] == 9


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train empty --out m", "empty: has no text"),
        ("train missing --out m", "missing: No such file"),
        ("train folder --out m", "folder: Is a directory"),
        ("train latin --out m", "latin, line 1: .*--encoding"),
        ("train missing --out text", "text: is a file"),
        ("train missing --out text/m.arpa", "cannot write"),
        ("train text --order 0 --out m", "order: .* not 0"),
        ("train text --size 9 --scale 1 --out m", "give only one"),
        ("train text --recipe typo.toml --out m", "unknown key 'ordr'; did you mean 'order'"),
        ("score text text", "text: not an ARPA file"),
        ("score latin text", "latin, line 1: .*--model-encoding"),
        ("score folder text", "folder: not a model"),
    ],
)
def test_refusals(lm, tmp_path, line, message):
    (tmp_path / "empty").write_text("\n \n")
    (tmp_path / "latin").write_text(TEXT, "latin-1")
    (tmp_path / "typo.toml").write_text("ordr = 3")
    (tmp_path / "folder").mkdir()
    with pytest.raises(InputError, match=message):
        lm(line)
    assert not (tmp_path / "m").exists()
