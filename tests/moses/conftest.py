import os
from itertools import islice
from pathlib import Path

import pytest
from helpers import AWKWARD_TOKENS

from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.support.graph import evaluate
from smt_morph.support.settings import shipped_folder
from smt_morph.system.data import DataPlan, Side
from smt_morph.system.recipe import plan_builtin
from smt_morph.system.settings import SystemSettings
from smt_morph.text.preparation import Preparation

AWKWARD = [*AWKWARD_TOKENS, "eu'n", '"', "|0-1|", "NULL", "({"]


def sample(part, language, size):
    lines = read_lines(shipped_folder("europarl") / "sample" / f"{part}.{language}.gz")
    return list(islice(lines, size))


@pytest.fixture(scope="session")
def sides():
    """The start of the offline sample, in which awkward tokens also translate as themselves."""
    return [
        Side(
            language,
            Preparation.moses(language),
            Corpus.from_lines(sample("train", language, 250) + AWKWARD * 3),
            Corpus.from_lines([*sample("dev", language, 20), ""]),
        )
        for language in ("sv", "fi")
    ]


@pytest.fixture(scope="session")
def test_lines():
    return [*sample("test", "sv", 20), "", "<okänt>|ord/STM+", *AWKWARD]


@pytest.fixture(scope="session")
def systems(sides):
    """Untuned systems of the built-in engine, with the model that Moses has by default."""
    kinds = {
        "word": {},
        "morph": {"units": "morph"},
        "source": {"units": "morph", "segment": "source"},
    }
    plain = {"phrases": {"smoothing": "none"}, "tuning": {"rounds": 0}, "search": {"beam": 500}}
    plain |= {"cleaning": {"drop_hopeless": False}, "whole_words": False}
    every = {name: SystemSettings.parse(values | plain) for name, values in kinds.items()}
    return {
        name: evaluate(plan_builtin(DataPlan.of(*sides, settings), settings, 0).translator, 1)
        for name, settings in every.items()
    }


@pytest.fixture
def moses_root():
    return Path(os.environ["MOSES_ROOT"])
