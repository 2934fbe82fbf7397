"""Test every system of a run against a baseline of your choice, and print Markdown tables.

python pipelines/significance.py RUN BASELINE
"""

import sys
from pathlib import Path

from smt_morph.evaluate.compare import compare_files
from smt_morph.experiment.results import Run
from smt_morph.report.comparison import comparison_tables
from smt_morph.report.formats import markdown


def main(folder: str, baseline: str) -> None:
    run = Run(Path(folder))
    for source, target in run.results.directions:
        finished = [
            name for name in run.results.systems if run.results.result(name, source, target)
        ]
        systems = dict.fromkeys([baseline, *finished])
        files = [run.translation_path(system, source, target) for system in systems]
        found = compare_files(run.test_path(target), files, tokenize="none", resamples=10_000)
        print(f"## {source}→{target}\n")
        for table in comparison_tables(found):
            print(markdown(table))
    print(run.results.corpus.note)


if __name__ == "__main__":
    main(*sys.argv[1:])
