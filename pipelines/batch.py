"""Train a batch of systems, words and morphs at two training sizes, and write their report.

    python pipelines/batch.py RUN [CORPUS]

CORPUS is a folder of {train,dev,test}.LANG. Without it the model-written sample is used.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from smt_morph.experiment.plan import Request
from smt_morph.experiment.runner import run_experiment
from smt_morph.report.html import write_report
from smt_morph.report.terminal import print_tables
from smt_morph.support.progress import show_progress
from smt_morph.support.settings import shipped_folder

EXPERIMENT = """
description = "Do morphs help more when there is less text?"
directions = ["sv-fi"]
baseline = "word"

[sweep]
train_size = [500, 2000]

[systems.word]
units = "word"

[systems.morph]
units = "morph"
"""


def main(run: str, corpus: str | None = None) -> None:
    request = Request(Path(run), Path(corpus) if corpus else shipped_folder("europarl") / "sample")
    with TemporaryDirectory() as scratch:
        experiment = Path(scratch, "batch.toml")
        experiment.write_text(EXPERIMENT, "utf-8")
        run_experiment(experiment, request)
    print_tables(run)
    print("Report:", write_report(run))


if __name__ == "__main__":
    show_progress()
    main(*sys.argv[1:])
