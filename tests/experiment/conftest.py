from itertools import islice

import pytest
from experiment.trial import EXPERIMENT

from smt_morph import Request, Resources, Run, run_experiment
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.support.settings import shipped_folder


@pytest.fixture
def corpus(tmp_path):
    """The start of the sample, as plain files that a test may change."""
    folder = tmp_path / "corpus"
    for part, size in {"train": 200, "dev": 20, "test": 23}.items():
        for language in ("da", "fi", "sv"):
            lines = read_lines(shipped_folder("europarl") / "sample" / f"{part}.{language}.gz")
            write_lines(folder / f"{part}.{language}", islice(lines, size))
    return folder


@pytest.fixture
def experiment(tmp_path, corpus):
    path = tmp_path / "trial.toml"
    path.write_text(EXPERIMENT)
    return path


@pytest.fixture
def run(experiment, tmp_path):
    """Runs the experiment, with `extra` lines in its last system's table."""

    def run(extra="", out="run", jobs=1, **request):
        experiment.write_text(EXPERIMENT + extra)
        run_experiment(experiment, Request(tmp_path / out, **request), Resources(jobs))
        return Run(tmp_path / out)

    return run
