"""`data check` and `data split`, on the model-written sample as a spreadsheet saves it."""

import csv
import json

import pytest
from helpers import refusal, smt_morph

from smt_morph.check.texts import check_pairs
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.support.settings import shipped_folder


@pytest.fixture
def rows():
    files = (shipped_folder("europarl") / "sample" / f"train.{k}.gz" for k in ("sv", "fi"))
    sides = ([line.capitalize().replace(" .", ".") for line in read_lines(f)] for f in files)
    return list(zip(*sides))[:600]


def save(rows, path):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Swedish", "Finnish"), *rows])
    return path


def test_faults_are_counted_and_listed_by_their_line_in_the_file(rows, tmp_path):
    rows[50:70] = [(rows[n][0], rows[n + 1][1]) for n in range(50, 70)]
    rows[100] = "=SUM(A1)", ""
    table, listed = save(rows, tmp_path / "pairs.csv"), tmp_path / "faults.csv"
    printed = smt_morph("data", "check", table, "--faults", listed, "--jobs", 1).stdout
    assert printed.startswith("sv-fi: training on 579 of 600 pairs\n")
    assert printed == f"{check_pairs(rows, languages=('sv', 'fi'))}\n".replace("51-70", "52-71")
    found = list(csv.DictReader(read_lines(listed)))
    assert [int(row["line"]) for row in found] == [*range(52, 72), 102]
    assert [found[0]["fault"], found[0]["target"]] == ["shifted", rows[50][1]]
    assert [found[-1]["fault"], found[-1]["source"]] == ["empty", " =SUM(A1)"]
    assert "would replace the input" in refusal("data", "check", table, "--faults", table)


def test_a_split_corpus_has_no_overlap(rows, tmp_path):
    out = tmp_path / "corpus"
    done = smt_morph(
        "data", "split", save(rows, tmp_path / "pairs.csv"), "--out", out, "--size", 40
    )
    assert done.stdout == "train: 520 lines\ndev: 40 lines\ntest: 40 lines\n"
    line = int(next(read_lines(out / "held-out-lines.txt")).split()[1].strip(",").split("-")[0])
    assert next(read_lines(out / "dev.fi")) == rows[line - 2][1]
    train, dev, test = ([out / f"{p}.sv", out / f"{p}.fi"] for p in ("train", "dev", "test"))
    done = smt_morph("data", "check", *train, "--dev", *dev, "--test", *test, "--json", "--jobs", 1)
    found = json.loads(done.stdout)
    assert found["languages"] == ["sv", "fi"]
    assert {f["kind"] for f in found["findings"] if f["part"] != "train"} == {"unseen-words"}


def test_splitting_asks_for_languages_that_it_cannot_tell(rows, tmp_path):
    write_lines(tmp_path / "pairs.tsv", map("\t".join, rows))
    assert "--languages" in refusal(
        "data", "split", tmp_path / "pairs.tsv", "--out", tmp_path / "c"
    )
