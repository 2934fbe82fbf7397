"""Sentence alignment, on parallel text that is damaged at known places."""

import numpy as np
import pytest
from helpers import SHARED, needs_shared

from smt_morph.corpus.europarl.sentences import Proceedings, align_sentences
from smt_morph.corpus.europarl.sittings import SENTENCE, SPEECH
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.support.settings import shipped_folder

SAMPLE = shipped_folder("europarl") / "sample"


def proceedings(lines, opens=None, sittings=None):
    opens = np.array(opens or [SENTENCE] * len(lines), np.int64)
    bounds = np.array(sittings or [0, len(lines)])
    return Proceedings(
        Corpus.from_lines(lines), Corpus.from_lines([""] * len(lines)), opens, bounds
    )


def damage(count, rate, random):
    """The numbers of the original lines in each new one: `rate` are dropped, and as many merged."""
    groups = []
    for number in range(count):
        if random.random() < rate:
            continue
        if groups and random.random() < rate:
            groups[-1].append(number)
        else:
            groups.append([number])
    return groups


def precision_and_recall(texts, groups):
    """A passage is right if it holds the very same original lines in every language."""
    sides = [
        proceedings([" ".join(lines[n] for n in group) for group in side])
        for lines, side in zip(texts, groups)
    ]
    right = []
    passages = align_sentences(sides, jobs=1)
    for passage in passages:
        held = {tuple(sum(side[start:end], [])) for side, (start, end) in zip(groups, passage)}
        right += held if len(held) == 1 else []
    surviving = set.intersection(*({n for group in side for n in group} for side in groups))
    return len(right) / len(passages), sum(map(len, right)) / len(surviving)


def common_test_set(language):
    folder = SHARED / "data" / "europarl-39k"
    return [
        line for part in ("dev", "test") for line in read_lines(folder / f"{part}.{language}.gz")
    ]


def sample(language):
    return list(read_lines(SAMPLE / f"train.{language}.gz"))[:1000]


@pytest.mark.parametrize("languages", ["fi sv", "da fi", "da sv", "da fi sv"])
@pytest.mark.parametrize("read", [sample, pytest.param(common_test_set, marks=needs_shared)])
def test_pairs_are_right_when_lines_are_dropped_and_merged(read, languages):
    texts, random = list(map(read, languages.split())), np.random.default_rng(1)
    precision, recall = precision_and_recall(texts, [damage(len(t), 0.05, random) for t in texts])
    assert precision >= 0.98
    assert recall >= 0.75


@pytest.mark.parametrize("missing", [range(400), range(300, 700), range(600, 1000)])
@pytest.mark.parametrize("side", [0, 1])
def test_a_missing_chapter_is_passed_over(missing, side):
    groups = [[[n] for n in range(1000) if k != side or n not in missing] for k in (0, 1)]
    precision, recall = precision_and_recall([sample("fi"), sample("sv")], groups)
    assert precision >= 0.98
    assert recall >= 0.9


def test_speeches_decide_where_lengths_and_words_cannot():
    first, second = ["a" * 60] * 5, ["b" * 60] * 4
    sides = [
        proceedings(first, [SPEECH, SENTENCE, SPEECH, SPEECH, SENTENCE]),
        proceedings(second, [SPEECH, SPEECH, SPEECH, SENTENCE]),
    ]
    passages = align_sentences(sides).tolist()
    assert passages[-3:] == [[[2, 3], [1, 2]], [[3, 4], [2, 3]], [[4, 5], [3, 4]]]


def test_no_passage_leaves_its_sitting_and_an_empty_sitting_gives_none():
    fi, sv = sample("fi")[:60], sample("sv")[:60]
    sides = [
        proceedings(fi, sittings=[0, 20, 40, 60]),
        proceedings(sv[:20] + sv[40:], sittings=[0, 20, 20, 40]),
    ]
    passages = align_sentences(sides)
    assert len(passages) > 30
    assert set((passages[:, 0] - passages[:, 1]).ravel()) == {0, 20}
    assert not len(align_sentences([proceedings(fi), proceedings([])]))
