"""Train a batch of systems, words and morphs at two training sizes, and write their report.

    python pipelines/batch.py RUN [CORPUS]

CORPUS is a folder of {train,dev,test}.LANG. Without it the model-written sample is used.
"""

import sys
from pathlib import Path

from smt_morph import Request, print_tables, run_experiment, show_progress, write_report

SAMPLE = Path(__file__).parent.parent / "europarl" / "sample"
EXPERIMENT = {
    "description": "Do morphs help more when there is less text?",
    "directions": ["sv-fi"],
    "baseline": "word",
    "sweep": {"train_size": [500, 2000]},
    "systems": {"word": {"units": "word"}, "morph": {"units": "morph"}},
}


def main(run: str, corpus: str | Path = SAMPLE) -> None:
    run_experiment(EXPERIMENT, Request(run, corpus))
    print_tables(run)
    print("Report:", write_report(run))


if __name__ == "__main__":
    show_progress()
    main(*sys.argv[1:])
