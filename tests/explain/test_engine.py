"""Explanations against exhaustive search on small random models."""

from collections import Counter

import numpy as np
import pytest
from toy_decoding import MORPHS, WORDS, draw, exhaustive_scores, toy

from smt_morph.corpus.text import Corpus
from smt_morph.decode.decoder import decode
from smt_morph.decode.settings import SearchSettings
from smt_morph.explain import derivations
from smt_morph.explain.engine import explain_units, judge_references
from smt_morph.explain.problem import Problem
from smt_morph.explain.verdicts import by_sentence

KINDS = pytest.mark.parametrize("kind", ["words", "morphs", "whole words"])


def example(seed, kind, beam=50):
    model, pairs, weights = toy(seed, kind != "words", kind == "whole words")
    random = np.random.default_rng(seed)
    sentence = draw(random, [*(WORDS if kind == "words" else MORPHS)[0], "zz"], 3, 4)
    search = SearchSettings(beam=beam, distortion_limit=seed % 5)
    return Problem(model, weights, Corpus.from_sentences([sentence]), search), pairs


@KINDS
def test_the_three_causes_agree_with_exhaustive_search(kind):
    seen = Counter()
    for seed in range(20):
        problem, pairs = example(seed, kind, beam=1)
        sentence, random = problem.units.sentence(0), np.random.default_rng(seed)
        best = exhaustive_scores(*problem[:2], pairs, sentence, problem.search.distortion_limit)
        ranked = sorted(best, key=best.get, reverse=True)
        lines = [*ranked[:8], *random.choice(ranked, 8)]
        lines += [" ".join(random.permutation(line.split())) for line in lines]
        lines += [line.replace(" ", "", 1) for line in lines] + ["", "q", f"{ranked[0]} u"]
        many = problem._replace(units=Corpus.from_sentences([sentence] * len(lines)))
        found = explain_units(many)
        verdicts = judge_references(many, *found, list(map(str.split, lines)))
        for line, explained, verdict in zip(lines, found[0], verdicts):
            expected = "search" if best.get(line, -np.inf) > explained.score + 1e-6 else "model"
            expected = expected if line in best else "unreachable"
            assert verdict.cause == ("same" if line == explained.translation else expected)
            assert verdict.exact
            if line in best:
                assert verdict.score == pytest.approx(best[line], abs=1e-4)
                margin = sum(verdict.differences.values())
                assert margin == pytest.approx(explained.score - best[line], abs=1e-4)
                assert not verdict.missing and not verdict.unmatched
            seen[verdict.cause] += 1
    assert len(seen) == 4


@KINDS
def test_the_missing_words_are_named(kind):
    problem, _ = example(1, kind)
    [output], best = explain_units(problem)
    [verdict] = judge_references(
        problem, [output], best, [["q", *output.translation.split(), "uq"]]
    )
    assert verdict.missing == ["q", "uq"]
    assert "“q”, “uq”" in verdict.summary


@KINDS
@pytest.mark.parametrize("seed", range(5))
def test_shares_sum_to_the_score(seed, kind):
    problem, _ = example(seed, kind)
    lists, ([explained], _) = decode(*problem[:4]), explain_units(problem)
    assert [explained.translation] == list(problem.model.join(lists.target).lines())
    assert sum(explained.contributions.values()) == pytest.approx(lists.scores[0], abs=1e-6)
    for name, share in explained.contributions.items():
        assert sum(p.contributions[name] for p in explained.phrases) == pytest.approx(share)
        assert sum(explained.columns[name].values()) == pytest.approx(share)


@pytest.mark.parametrize("seed", range(6))
def test_a_rival_loses_what_the_sentence_would_lose_with_it(seed, monkeypatch):
    monkeypatch.setattr(derivations, "STEPS_AT_ONCE", 5)
    problem, pairs = example(seed, "words", beam=2000)
    [explained], _ = explain_units(problem)
    limit, sentence = problem.search.distortion_limit, explained.source
    scores = exhaustive_scores(*problem[:2], pairs, sentence, limit, by_phrases=True)
    chosen = [(p.start, p.end, tuple(p.target)) for p in explained.phrases]
    for place, phrase in enumerate(explained.phrases):
        own = sum(source == phrase.source for (source, _), *_ in pairs)
        assert len(phrase.rivals) == max(own - 1, 0)
        assert [r.margin for r in phrase.rivals] == sorted(r.margin for r in phrase.rivals)
        for rival in phrase.rivals:
            changed = [
                *chosen[:place],
                (*chosen[place][:2], tuple(rival.target)),
                *chosen[place + 1 :],
            ]
            left = pytest.approx(explained.score - rival.margin, abs=1e-4)
            assert any(score == left for score in scores[tuple(changed)])
            assert rival.differences[rival.decided_by] == max(rival.differences.values())


def test_a_reference_is_cut_where_the_sentences_of_its_line_end():
    outputs = [["a", "b", "."], ["c", "d", "."], ["e"]]
    cut = by_sentence("x a y z . c . e f".split(), outputs)
    assert list(map(" ".join, cut)) == ["x a y z .", "c .", "e f"]
    assert sum(by_sentence(["p", "q"], outputs), []) == ["p", "q"]
