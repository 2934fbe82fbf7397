"""A made-up language whose stems in -y have -i before a suffix, and small models of it."""

import random
from types import SimpleNamespace

import pytest

from smt_morph.canonical.rows import Dataset
from smt_morph.canonical.settings import system_settings


def made_up_rows(seed=0, stems=90):
    draw, rows = random.Random(seed), {}
    while len(rows) < 5 * stems:
        stem = "".join(draw.choice("bkmprt") + draw.choice("aou") for _ in range(2))
        stem += draw.choice(["y", "k", "m"])
        rows[stem] = (stem, stem, "000")
        for suffix in ("es", "ed", "ness", "ful"):
            word = stem.replace("y", "i") + suffix
            rows[word] = (word, f"{stem} @@{suffix}", "100")
    return draw.sample(list(rows.values()), len(rows))


@pytest.fixture(scope="session")
def words():
    rows = made_up_rows()
    parts = {"train": rows[80:], "dev": rows[:40], "test": rows[40:80]}
    return SimpleNamespace(**{name: Dataset.of(part, "word", "xx") for name, part in parts.items()})


@pytest.fixture(scope="session")
def sentences():
    """ "rose" is a verb after "she" and a noun after "a"."""
    draw, vocabulary = random.Random(1), made_up_rows()[80:]

    def sentence():
        pairs = [row[:2] for row in draw.sample(vocabulary, 2)]
        pairs.insert(1, draw.choice([("she rose", "she rise @@ed"), ("a rose", "a rose")]))
        return tuple(" ".join(side) for side in zip(*pairs))

    sizes = {"train": 300, "dev": 40, "test": 20}
    parts = {name: [sentence() for _ in range(size)] for name, size in sizes.items()}
    return SimpleNamespace(**{n: Dataset.of(part, "sentence", "xx") for n, part in parts.items()})


@pytest.fixture(scope="session")
def small():
    return system_settings(
        "tagger", changes={"width": 32, "layers": 2, "epochs": 6, "learning_rate": 0.02}
    )


@pytest.fixture(scope="session")
def tagger(words, small):
    pytest.importorskip("torch")
    from smt_morph.canonical.recipe import train_canonical

    return train_canonical([words.train], words.dev, small, jobs=1)


@pytest.fixture(scope="session")
def write_rows():
    def write(data, path):
        rows = zip(data.inputs, data.analyses, data.categories)
        path.write_text("".join("\t".join(filter(None, row)) + "\n" for row in rows), "utf-8")
        return path

    return write
