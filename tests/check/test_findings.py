"""What the check says of a corpus. The text is the model-written sample."""

import json
from functools import cache

import numpy as np
import pytest

from smt_morph.check.findings import DataCheck
from smt_morph.check.screening import screen_pairs
from smt_morph.check.summary import check_data
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.parallel import Bitext, CleaningSettings
from smt_morph.corpus.text import Corpus
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.settings import shipped_folder


@cache
def distinct_pairs():
    sides = (
        read_lines(shipped_folder("europarl") / "sample" / f"train.{k}.gz") for k in ("fi", "sv")
    )
    by_target = {target: source for source, target in dict(zip(*sides)).items()}
    return [(source, target) for target, source in by_target.items() if len(source.split()) > 4]


def bitext(pairs):
    return Bitext(*map(Corpus.from_lines, zip(*pairs)))


def check(train, origins=None, names=(), **held_out):
    text = bitext(train)
    screening = screen_pairs(text.source, text.target, CleaningSettings(), origins, 1)
    sets = {name: bitext(pairs) for name, pairs in held_out.items()}
    return check_data(text, screening, sets, ("fi", "sv"), origins, names, jobs=1)


@pytest.fixture
def train():
    return distinct_pairs()[:800]


@pytest.fixture
def dev():
    return distinct_pairs()[800:1000]


def test_each_fault_of_the_training_text_is_counted(train):
    train[100:130] = [(train[n][0], train[n + 1][1]) for n in range(100, 130)]
    train[5], train[6] = (train[5][0], ""), (train[6][0], "ja " * 90)
    train[300:303] = [(source, source) for source, _ in train[300:303]]
    train[400] = train[400][0], train[500][0]
    train += [(train[0][0].upper() + " !", train[0][1]), train[1]]
    found = check(train)
    assert {finding.kind: (finding.count, finding.dropped) for finding in found.findings} == {
        "empty": (1, True),
        "too-long": (1, True),
        "copy": (3, True),
        "wrong-language": (1, True),
        "shifted": (30, True),
        "duplicate": (2, False),
    }
    assert found.lines()[0] == "fi-sv: training on 766 of 802 pairs"
    assert "(such as lines 101-130)" in found.lines()[1]
    assert (len(found.lines()), found.warnings()) == (3, [])


def test_held_out_lines_that_stand_elsewhere_are_a_warning(train, dev):
    found = check(train, dev=dev[:100], test=train[:50] + dev[90:140])
    assert found.warnings() == [
        "in test, 50 lines (50.0%) stand in the training text",
        "in test, 10 lines (10.0%) stand in dev",
    ]


def test_unseen_words_and_letters_are_counted():
    found = check([("a b", "c d")], test=[("a b a , x", "c đ đ ŋd")])
    assert [(f.kind, f.count, f.total, f.examples) for f in found.findings] == [
        ("unseen-words", 1, 4, ["x"]),
        ("unseen-letters", 1, 4, ["x"]),
        ("unseen-words", 3, 4, ["đ", "ŋd"]),
        ("unseen-letters", 3, 4, ["đ", "ŋ"]),
    ]


def test_swapped_development_files_are_refused(train, dev):
    with pytest.raises(InputError, match="the two sides of the dev set are swapped"):
        check(train, dev=[pair[::-1] for pair in dev[:20]])
    same = [(source, source) for source, _ in train]
    assert check(same, dev=[(source, source) for source, _ in dev]).kept == 800


def test_a_shifted_test_set_is_a_warning(train, dev):
    shifted = dev[:100] + [(dev[n][0], dev[n + 1][1]) for n in range(100, 199)]
    assert check(train, test=dev).warnings() == []
    assert check(train, test=shifted).count("shifted", "test") == pytest.approx(99, abs=2)


def test_a_text_that_is_all_shifted_far_is_a_warning(train):
    found = check([(train[n][0], train[n - 7][1]) for n in range(len(train))])
    assert "would agree if one were moved by 7 lines" in found.warnings()[-1]


def test_a_larger_origin_with_swapped_columns_is_named(train):
    origins = np.repeat([0, 1], [300, 500])
    found = check(train[:300] + [pair[::-1] for pair in train[300:]], origins, ["train", "extra"])
    assert found.kept == 300
    assert any("500 pairs of extra have their two languages swapped" in w for w in found.warnings())


def test_a_check_is_stored_and_shown_as_text(train, dev, tmp_path):
    found = check(train, **{"<b>": dev + [("<i>", "")]})
    storage.save(found, tmp_path / "check")
    assert storage.load(tmp_path / "check") == found
    assert DataCheck.from_json(json.loads(json.dumps(found.as_json()))) == found
    assert "<b>" not in found._repr_html_()
    assert len(repr(found)) < 80
