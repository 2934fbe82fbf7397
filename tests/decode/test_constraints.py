"""Forced spans and walls, against exhaustive search."""

import numpy as np
import pytest
from toy_decoding import WORDS, derivations, draw, toy

from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import Constraints, Forced
from smt_morph.decode.decoder import decode
from smt_morph.decode.settings import SearchSettings
from smt_morph.support.errors import InputError

WIDE = SearchSettings(beam=2000, distortion_limit=4)


def produced(model, weights, sentence, constraints, settings=WIDE):
    """The sentence comes second in its batch."""
    text = Corpus.from_sentences([sentence[:1], sentence])
    lists = decode(model, weights, text, settings, 5000, jobs=1, constraints=constraints)
    assert lists.features @ weights == pytest.approx(lists.scores, abs=1e-4)
    return list(model.join(lists.target).lines())[lists.offsets[1] :]


def line(derivation):
    return " ".join(token for phrase in derivation for token in phrase[2])


@pytest.mark.parametrize("seed", range(8))
def test_nothing_moves_across_a_wall(seed):
    model, pairs, weights = toy(seed, False)
    sentence = draw(np.random.default_rng(seed), WORDS[0], 4, 4)
    wall = 1 + seed % 3

    def keeps_the_wall(derivation):
        sides = [start >= wall for start, *_ in derivation]
        return sides == sorted(sides) and not any(s < wall < e for s, e, *_ in derivation)

    allowed = set(map(line, filter(keeps_the_wall, derivations(sentence, pairs, 4))))
    assert set(produced(model, weights, sentence, Constraints(walls=[(1, wall)]))) == allowed


@pytest.mark.parametrize("alone", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_a_forced_span_becomes_one_of_its_targets(seed, alone):
    model, pairs, weights = toy(seed, False)
    sentence = draw(np.random.default_rng(seed), WORDS[0], 4, 4)
    start, end, targets = 1, 2 + seed % 2, [["u"], ["new", "v"]]
    marked = [*sentence[:start], *["#"] * (end - start), *sentence[end:]]
    own = [((marked[start:end], target), np.zeros(4), np.zeros(6)) for target in targets]

    def is_whole(derivation):
        return all("#" not in phrase[2] for phrase in derivation)

    def holds_a_target(derivation):
        return any(s <= start and end <= e and "u" in t for s, e, t, *_ in derivation)

    allowed = set(map(line, filter(is_whole, derivations(marked, pairs + own, 4))))
    if not alone:
        allowed |= set(map(line, filter(holds_a_target, derivations(sentence, pairs, 4))))
    forced = Forced(1, start, end, targets, alone)
    assert set(produced(model, weights, sentence, Constraints([forced]))) == allowed


def test_a_forced_span_of_morphs_is_a_word_of_its_own():
    model, _, weights = toy(2, True)
    sentence = ["a/STM", "b/STM+", "c/SUF", "b/STM+", "c/SUF", "a/STM"]
    forced = [Forced(1, 1, 3), Forced(1, 3, 5, [["q/STM+", "u/STM"]])]
    lines = produced(model, weights, sentence, Constraints(forced), SearchSettings())
    assert len(set(lines)) == len(lines) > 1
    assert all({"bc", "qu"} <= set(words.split()) for words in lines)


def test_a_forced_span_outside_its_sentence_is_refused():
    model, _, weights = toy(0, False)
    with pytest.raises(InputError, match="forced span"):
        produced(model, weights, ["a"], Constraints([Forced(1, 0, 2)]))
