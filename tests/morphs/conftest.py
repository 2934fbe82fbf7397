import pytest

from smt_morph.corpus.text import read_corpus
from smt_morph.morphs.gold import read_gold
from smt_morph.morphs.segmenter import train_segmenter
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.support.settings import shipped_folder

SAMPLE = shipped_folder("europarl") / "sample"


@pytest.fixture(scope="session")
def text():
    return read_corpus(SAMPLE / "train.fi.gz")


@pytest.fixture(scope="session")
def gold():
    return read_gold(SAMPLE / "gold.fi.gz")


@pytest.fixture(scope="session")
def model(text):
    return train_segmenter(text, SegmenterSettings(), seed=0)
