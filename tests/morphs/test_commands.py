import gzip
import json
import unicodedata

import pytest
from helpers import AWKWARD_TOKENS, refusal, smt_morph

from smt_morph.corpus.lines import write_lines
from smt_morph.morphs.files import segmentation_lines
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.support.storage import digest, save


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("morphs") / "model"
    save(model, folder)
    return folder


def test_an_untidy_file_trains_the_same_model(text, model, tmp_path):
    untidy = "\ufeff" + "\r\n\r\n".join(line.replace(" ", "\t\u00a0") for line in text.lines())
    path = tmp_path / "text.gz"
    path.write_bytes(gzip.compress(unicodedata.normalize("NFD", untidy).encode()))
    done = smt_morph("morphs", "train", path, "--out", tmp_path / "model", "--json")
    assert json.loads(done.stdout)["word_types"] == len(text.vocabulary)
    assert digest(load_segmenter(tmp_path / "model")) == digest(model)


def test_segmenting_and_joining_keep_every_line_and_token(text, saved):
    lines = [" ".join(AWKWARD_TOKENS), "", "ä" * 1000, " ".join(text.sentence(0)), ""]
    given = "".join(f"{line}\n" for line in lines)
    labels = smt_morph(
        "morphs", "segment", saved, "--encoding", "latin-1", stdin=given.encode("latin-1")
    )
    assert "/SUF" in labels.stdout
    assert smt_morph("morphs", "join", stdin=labels.stdout).stdout == given


def test_an_annotated_sample_is_scored(text, gold, saved, tmp_path):
    drawn = smt_morph("morphs", "sample", "-", "--size", 40, stdin="\n".join(text.lines())).stdout
    instruction, *rows = drawn.splitlines()
    right = {"".join(morphs): " ".join(morphs) for morphs in gold.analyses.sentences()}
    words = [row.split("\t")[0] for row in rows]
    write_lines(tmp_path / "gold", [instruction, *(f"{word}\t{right[word]}" for word in words)])
    score = json.loads(smt_morph("morphs", "score", saved, tmp_path / "gold", "--json").stdout)
    assert score["words"] == 40 and score["precision"] > 50


def test_a_model_is_exported_and_its_trees_are_drawn(model, saved, tmp_path):
    assert smt_morph("morphs", "export", saved).stdout.splitlines() == list(
        segmentation_lines(model)
    )
    write_lines(tmp_path / "list", ["1 kylä/STM + n/SUF"])
    drawn = smt_morph("morphs", "tree", tmp_path / "list", "kyla\u0308n").stdout
    assert drawn == "kylän/STM\n├─ kylä/STM *\n└─ n/SUF *\n"


def test_bad_input_is_refused_in_one_line(saved, tmp_path):
    latin, out = tmp_path / "latin", tmp_path / "out"
    latin.write_bytes("kylän\tkylä n\n".encode("latin-1"))
    assert "has no text" in refusal("morphs", "train", "-", "--out", out)
    assert "is a file" in refusal("morphs", "train", "-", "--out", latin)
    assert "threshold" in refusal("morphs", "train", "-", "--out", out, "--threshold", 0)
    assert "--gold-encoding" in refusal("morphs", "train", "-", "--out", out, "--gold", latin)
    assert "line 1" in refusal("morphs", "score", saved, latin)
    assert "no such model" in refusal("morphs", "segment", out)
    assert "not one word" in refusal("morphs", "tree", saved, "")
    assert not out.exists()
