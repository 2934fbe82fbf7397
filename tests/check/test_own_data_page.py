"""The commands of docs/own-data.md, on the model-written sample as a spreadsheet saves it."""

import csv
import json
import re
import shlex

from helpers import ROOT, smt_morph

from smt_morph.corpus.lines import read_lines
from smt_morph.support.settings import shipped_folder

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / "own-data.md").read_text("utf-8"), re.S)
TRANSLATION = "Hän puhuu direktiivistä."


def test_the_page_leads_from_a_spreadsheet_to_a_translator_and_a_report(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    files = (shipped_folder("europarl") / "sample" / f"train.{k}.gz" for k in ("sv", "fi"))
    sides = ([re.sub(r" (\W)", r"\1", line.capitalize()) for line in read_lines(f)] for f in files)
    rows = [("Han talar om direktivet.", TRANSLATION)] * 2 + list(zip(*sides))[:400]
    with open("pairs.csv", "w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows([("Swedish", "Finnish"), *rows, ("Tack.", "")])
    printed = []
    for kind, block in BLOCKS:
        if kind == "toml":
            (tmp_path / "mine.toml").write_text(block)
        elif kind == "python":
            exec(block, {})
        else:
            for line in block.splitlines():
                text, _, command = line.rpartition("smt-morph ")
                stdin = "".join(shlex.split(text)[1:2])
                printed.append(smt_morph(*shlex.split(command), "--jobs", 1, stdin=stdin).stdout)
    assert printed[0].startswith("sv-fi: training on 402 of 403 pairs")
    assert printed[2] == f"{TRANSLATION}\n"
    assert TRANSLATION in capsys.readouterr().out
    results = json.loads((tmp_path / "runs" / "mine" / "results.json").read_bytes())["results"]
    assert len(results) == 4
    assert all(row["scores"]["chrf++"] > 30 for row in results)
    assert (tmp_path / "runs" / "mine" / "report.html").is_file()
