import random

import pytest

from smt_morph.corpus.held_out import gist, hold_out, line_ranges
from smt_morph.corpus.pairs import read_pairs
from smt_morph.support.errors import InputError


def repetitive(seed):
    draw = random.Random(seed)
    numbers = [draw.randrange(400) for _ in range(300)]
    shapes = ["Line {}.", "line {} !", "LINE  {}"]
    return read_pairs(
        [(draw.choice(shapes).format(n), f"rivi {n + (draw.random() < 0.1)}") for n in numbers]
    )


@pytest.mark.parametrize("seed", range(5))
def test_no_held_out_line_stands_anywhere_else(seed):
    pairs, other = repetitive(seed), repetitive(seed + 10).select(range(50))
    sets = hold_out(pairs, ("dev", "test"), [other], 40)
    for part in ("dev", "test"):
        rest = [other, *(sets[name] for name in sets if name != part)]
        elsewhere = {gist(line) for text in rest for line in text.source + text.target}
        assert len(set(map(gist, sets[part].source))) == 40
        assert elsewhere.isdisjoint(map(gist, sets[part].source + sets[part].target))
        assert sets[part].source == [pairs.source[line - 1] for line in sets[part].lines]
    kept = {gist(line) for text in sets.values() for line in text.source}
    assert kept == set(map(gist, pairs.source))


def test_both_directions_hold_out_the_same_tenth():
    pairs = read_pairs([(f"line {n}", f"rivi {n}") for n in range(200)])
    forward, backward = hold_out(pairs), hold_out(pairs.reversed())
    assert forward["dev"].lines == backward["dev"].lines
    assert (len(forward["dev"]), len(forward["train"])) == (20, 180)


def test_too_few_pairs_are_refused():
    with pytest.raises(InputError, match="too few to hold out 1 for dev"):
        hold_out(read_pairs([("a", "b")] * 30))


def test_line_numbers_are_shown_as_ranges():
    assert line_ranges([3, 7, 8, 9, 11]) == "3, 7-9, 11"
