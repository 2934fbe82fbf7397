"""Explanations of whole systems of every kind."""

import json
import tarfile
from collections import Counter
from pathlib import Path

import pytest

from smt_morph import InputError, Translator
from smt_morph.explain.causes import count_causes
from smt_morph.explain.sentences import explain
from smt_morph.morphs.units import join_morphs
from smt_morph.support import storage


@pytest.fixture(scope="module", params=["word", "morph", "morph-aware"])
def example(request, tmp_path_factory):
    """A system, and some source lines."""
    folder = tmp_path_factory.mktemp("systems")
    with tarfile.open(Path(__file__).parents[1] / "system" / "format-1.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    source = storage.load(folder / request.param / "translations").source
    return Translator.load(folder / request.param / "system"), join_morphs(source)


def test_contributions_sum_to_the_nbest_score_of_what_translate_prints(example):
    system, words = example
    lines = list(words.lines())
    lines += ["", f"{lines[0].capitalize()}\t{lines[1]} <b> 10:30 Qzx"]
    printed, lists = system.translate_nbest(lines, 1)
    for found, line, score in zip(explain(system, lines), printed, lists.scores, strict=True):
        figures = json.loads(json.dumps(found.as_json(), allow_nan=False))
        assert figures["translation"] == line
        assert sum(figures["contributions"].values()) == pytest.approx(score, abs=1e-3)
        shares = [share for p in figures["phrases"] for share in p["contributions"].values()]
        assert sum(shares) == pytest.approx(score, abs=1e-3)
        assert all(found.source[p.start : p.end] == p.source for p in found.phrases)


def test_the_output_and_its_runner_up_are_judged_as_the_nbest_list_says(example):
    system, words = example
    lines = list(words.lines())
    printed, lists = system.translate_nbest(lines, 2, tokenized=True)
    last = lists.offsets[1:] - 1
    others = system.model.join(lists.target.select(last))
    assert {e.reference.cause for e in explain(system, lines, printed, tokenized=True)} == {"same"}
    found = explain(system, lines, others.lines(), tokenized=True)
    assert all(e.reference.score >= score - 1e-4 for e, score in zip(found, lists.scores[last]))
    causes = count_causes(system, words, others)
    assert Counter(causes) == Counter(e.reference.cause for e in found)
    assert causes["model"] > 0 == causes["unreachable"]
    assert sum(count_causes(system, words, words, sample=3).values()) == 3


def test_a_reference_is_read_as_ordinary_text_sentence_by_sentence(example):
    system, words = example
    lines = ["\t".join(list(words.lines())[:2]).capitalize()]
    [found] = explain(system, lines, system.translate(lines))
    assert found.reference.cause == "same"


def test_a_glossary_term_is_marked_and_text_stays_text(example):
    system, words = example
    first = words.sentence(0)[0]
    [found] = explain(system, [first], ["<i>x"], glossary={first: "<script>"})
    assert [phrase.kind for phrase in found.phrases] == ["forced"]
    assert "(forced)" in str(found) and len(repr(found)) < 100
    assert "<script" not in found._repr_html_() and "<i>" not in found._repr_html_()
    with pytest.raises(InputError, match="2 lines to explain, but 1"):
        explain(system, ["a", "b"], ["a"])


def test_a_guess_shows_what_made_it(example):
    system, words = example
    found = explain(system, words.lines(), tokenized=True)
    guesses = [phrase for one in found for phrase in one.phrases if phrase.kind == "guessed"]
    assert bool(guesses) == bool(system.rare_words) == any("Where from" in str(e) for e in found)
    for guess in guesses:
        supporters = {n.split(":")[0] for n, s in guess.scores.items() if "support" in n and s}
        assert {origin["guesser"] for origin in guess.origins} == supporters
        assert all(origin["parts"] for origin in guess.origins)
