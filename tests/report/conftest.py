import gzip

import pytest
from helpers import AWKWARD_TOKENS

from smt_morph.experiment.plan import Request
from smt_morph.experiment.results import Run
from smt_morph.experiment.runner import Resources, run_experiment
from smt_morph.support.settings import shipped_folder

MARKUP = "<script>window.ran=1</script> <!-- <img/src=x/onerror=window.ran=1>"

EXPERIMENT = """
description = "<script>window.ran=1</script>"
directions = ["sv-fi", "fi-sv"]
baseline = "word"

[systems.word]
units = "word"

[systems.morph]
units = "morph"

[systems."<b>$x_1$ & [red]"]
units = "morph"
segment = "source"
"""


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def small_run(tmp_path_factory):
    """Three systems on part of the sample. The test set starts with markup and an empty line."""
    folder = tmp_path_factory.mktemp("report")
    awkward = [f"{token} ." for token in AWKWARD_TOKENS]
    parts = {"train": (600, awkward * 3), "dev": (30, []), "test": (60, [MARKUP, "", *awkward])}
    for part, (size, first) in parts.items():
        for language in ("sv", "fi"):
            packed = (shipped_folder("europarl") / "sample" / f"{part}.{language}.gz").read_bytes()
            lines = [*first, *gzip.decompress(packed).decode().splitlines()[:size]]
            (folder / f"{part}.{language}").write_text("\n".join(lines) + "\n", "utf-8")
    (folder / "small.toml").write_text(EXPERIMENT, "utf-8")
    status = run_experiment(folder / "small.toml", Request(folder / "run", folder), Resources(1))
    assert not status.failed
    return Run(folder / "run")
