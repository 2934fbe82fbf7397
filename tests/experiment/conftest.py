from itertools import islice

import pytest
from experiment.toy import Bench

from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.support.settings import shipped_folder


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)


@pytest.fixture
def corpus(tmp_path):
    """The start of the sample, as plain files that a test may change."""
    folder = tmp_path / "corpus"
    for part, size in {"train": 200, "dev": 20, "test": 23}.items():
        for language in ("da", "fi", "sv"):
            lines = read_lines(shipped_folder("europarl") / "sample" / f"{part}.{language}.gz")
            write_lines(folder / f"{part}.{language}", islice(lines, size))
    return folder
