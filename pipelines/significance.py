"""Test every system of a run against a baseline of your choice, and print Markdown tables.

python pipelines/significance.py RUN BASELINE
"""

import sys

from smt_morph import Run, compare_files, comparison_tables, format_tables


def main(folder: str, baseline: str) -> None:
    run = Run(folder)
    for source, target in run.results.directions:
        finished = [
            name for name in run.results.systems if run.results.result(name, source, target)
        ]
        outputs = {
            name: run.translation_path(name, source, target) for name in [baseline, *finished]
        }
        found = compare_files(run.reference_paths(source, target), outputs, resamples=10_000)
        print(f"## {source}→{target}\n")
        print(format_tables(comparison_tables(found), "markdown"))
    print(run.results.corpus.note)


if __name__ == "__main__":
    main(*sys.argv[1:])
