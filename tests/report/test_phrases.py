import json
import re
from dataclasses import replace
from functools import cache
from unicodedata import normalize

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, refusal, smt_morph
from sacrebleu import CHRF

from smt_morph import train
from smt_morph.morphs.labels import parse_label
from smt_morph.phrases.lookup import source_phrases, target_phrases
from smt_morph.report.boxes import print_matches, print_study
from smt_morph.report.excerpt import used_entries
from smt_morph.report.search import search_phrases, segmentation_tree, why_no_match
from smt_morph.report.traces import study_phrases, trace_lines
from smt_morph.support.errors import InputError
from smt_morph.system.translator import Translator

EVERYTHING = 10**9


@pytest.fixture(scope="module")
def systems(small_run):
    paths = {name: small_run.system_path(name, "sv", "fi") for name in ("word", "morph")}
    return {name: Translator.load(path) for name, path in paths.items()}


@cache
def all_phrases(system, target):
    table = system.model.table
    entries = np.arange(len(table.entries.scores))
    return list((target_phrases if target else source_phrases)(table, entries).sentences())


@cache
def letters(label):
    morph, ends_word = parse_label(label)
    return morph.text + " " * ends_word


def spelt(labels):
    return "".join(map(letters, labels)).strip()


def only_just(run, shorter, pattern):
    return re.fullmatch(pattern, spelt(run)) and not re.fullmatch(pattern, spelt(shorter))


QUERIES = [
    ("word", False, "rådet", lambda run: run == ["rådet"]),
    ("word", False, "* råd*", lambda run: len(run) == 2 and run[1].startswith("råd")),
    ("word", True, "*ssa .", lambda run: run[0].endswith("ssa") and run[1:] == ["."]),
    ("morph", False, "regeringarna", lambda run: spelt(run) == "regeringarna"),
    ("morph", True, "neuvoston", lambda run: spelt(run) == "neuvoston"),
    ("morph", False, "regeringarn*", lambda run: only_just(run, run[:-1], r"regeringarn\S*")),
    ("morph", True, "*ossa", lambda run: only_just(run, run[1:], r"\S*ossa")),
    ("morph", True, "*/SUF", lambda run: len(run) == 1 and "/SUF" in run[0][-5:]),
    ("morph", False, "*/STM+", lambda run: len(run) == 1 and run[0].endswith("/STM+")),
]


@pytest.mark.parametrize(("name", "target", "query", "fits"), QUERIES, ids=[q[2] for q in QUERIES])
def test_search_finds_what_a_scan_of_the_table_finds(systems, name, target, query, fits):
    phrases = all_phrases(systems[name], target)
    holding = [
        phrase
        for phrase in phrases
        if any(fits(phrase[n : n + size]) for n in range(len(phrase)) for size in (1, 2, 3, 4))
    ]
    equal = sorted(filter(fits, holding))
    assert equal
    assert search_phrases(systems[name], query, target).total == len(holding)
    found = search_phrases(systems[name], query, target, exact=True, limit=EVERYTHING).pairs
    assert sorted(pair[target] for pair in found) == equal
    counts = [pair.extractions for pair in found]
    assert counts == sorted(counts, reverse=True)
    best = search_phrases(systems[name], query, target, limit=1).pairs[0]
    assert fits(best[target]) and best.extractions == counts[0]


def test_a_pair_has_its_scores_and_stands_in_its_example(systems):
    pairs = search_phrases(systems["morph"], "kommission*", limit=50).pairs
    assert len(pairs) == 50
    for pair in pairs:
        seen = pair.example
        assert seen.source[seen.source_start :][: len(pair.source)] == pair.source
        assert seen.target[seen.target_start :][: len(pair.target)] == pair.target
        assert 0 < pair.scores["p(e|f)"] <= 1


def test_queries_are_prepared_like_text_and_odd_tokens_are_ordinary(systems):
    word = systems["word"]
    assert search_phrases(word, normalize("NFD", " RÅDET\t")) == search_phrases(word, "rådet")
    for token in AWKWARD_TOKENS:
        for system, spell in ((word, " ".join), (systems["morph"], spelt)):
            if "/STM" not in token:
                best = search_phrases(system, token.replace("*", r"\*"), limit=1).pairs[0]
                assert spell(best.source) == token
    assert search_phrases(word, "xyzzy") == search_phrases(word, "xyzzy*", True) == (0, [])
    with pytest.raises(InputError, match="empty"):
        search_phrases(word, " ")


def test_a_query_finds_words_with_capitals_and_is_split_as_input_is():
    source = ["das Haus ist klein .", "İzmir ist groß .", "das ist klein ."] * 5
    target = ["the house is small .", "İzmir is big .", "that is small ."] * 5
    system = train(
        source, target, (source[:3], target[:3]), {"units": "word", "tuning": {"rounds": 0}}, jobs=1
    )
    for query, phrase in {
        "Haus": "Haus",
        "HAU*": "Haus",
        "izmir": "İzmir",
        "groß.": "groß .",
    }.items():
        assert search_phrases(system, query, limit=1).pairs[0].source == phrase.split()
    assert "whole words" in why_no_match(system, "us/SUF")
    assert "but target phrases do" in why_no_match(system, "house")
    assert not why_no_match(system, "xyzzy")


def test_pages_of_a_search_join_up(systems):
    pages = [search_phrases(systems["word"], "*en", limit=7, skip=n).pairs for n in range(0, 70, 7)]
    assert sum(pages, []) == search_phrases(systems["word"], "*en", limit=70).pairs


def test_guesses_are_marked_and_an_outside_system_is_studied(raw_run, capsys):
    studied = study_phrases(raw_run.folder, "sv-he", "aware", "perfect", only="guessed")[0]
    assert any(studied.outputs["aware"].guessed)
    assert studied.outputs["perfect"].translation == studied.reference
    print_study(studied)
    assert " guessed" in capsys.readouterr().out


def test_results_show_as_html_in_which_text_stays_text(small_run, systems, markup):
    studied = study_phrases(small_run.folder, "sv-fi")[0]
    found = search_phrases(systems["word"], "<s>")
    for value in (small_run, small_run.results, studied, studied.outputs["word"], found):
        shown = value._repr_html_()
        assert "<table" in shown and "&lt;" in shown
        assert not re.search("<(script|s|img|b>\\$)\\b", shown)


def test_explain_prints_an_object_a_line(small_run, systems, tmp_path):
    folder, lines = small_run.system_path("morph", "sv", "fi"), ["Rådet stöder жж.", ""]
    text, reference = "\n".join([*lines, ""]), tmp_path / "reference.fi"
    reference.write_text("Neuvosto xyzzy.\r\n\r\n", "utf-8")
    command = "phrases", "explain", folder, "--reference", reference
    found = list(map(json.loads, smt_morph(*command, "--json", stdin=text).stdout.splitlines()))
    assert [each["translation"] for each in found] == systems["morph"].translate(lines)
    assert sum(found[0]["contributions"].values()) == pytest.approx(found[0]["score"], abs=0.001)
    assert found[0]["reference"]["missing"] == ["xyzzy"]
    assert "language model" in smt_morph(*command[:3], stdin=text).stdout
    assert "reference.fi" in refusal(*command, stdin="One line.\n")


def test_a_table_without_training_text_is_searched_by_probability(systems, capsys):
    model = systems["word"].model
    bare = replace(model, table=replace(model.table, evidence=None))
    found = search_phrases(replace(systems["word"], model=bare), "rådet", exact=True)
    chances = [pair.scores["p(e|f)"] for pair in found.pairs]
    assert chances == sorted(chances, reverse=True)
    print_matches(found, bare, examples=True)
    assert "rådet  →  neuvosto\n" in capsys.readouterr().out


def test_traces_cover_each_line_and_filters_keep_line_numbers(systems):
    lines = ["Rådet stöder förslaget.", "", "Rådet stöder жж."]
    traced = trace_lines(systems["morph"], lines)
    assert [sentence.source for sentence in traced][:2] == ["rådet stöder förslaget .", ""]
    for sentence in traced:
        assert spelt(t for p in sentence.phrases for t in p.target) == sentence.translation
        assert spelt(t for p in sorted(sentence.phrases) for t in p.source) == sentence.source
    assert [s.number for s in trace_lines(systems["morph"], lines, only="untranslated")] == [3]
    assert not trace_lines(systems["word"], lines, only="inner")
    assert not trace_lines(systems["word"], ["a/STM+ a/STM"], tokenized=True)[0].source_morphs


def test_a_study_ranks_by_chrf_and_filters(small_run, capsys):
    def study(only):
        return study_phrases(small_run.folder, "sv-fi", only=only)

    def gain(sentence):
        old, new = (
            CHRF().sentence_score(output.translation, [sentence.reference]).score
            for output in sentence.outputs.values()
        )
        return round(new - old, 6)

    gains = sorted(map(gain, study("all")))
    assert list(map(gain, study("wins"))) == [g for g in gains[::-1] if g > 0]
    assert list(map(gain, study("losses"))) == [g for g in gains if g < 0]
    rescued = study("rescued")
    assert {tuple(o.untranslated for o in s.outputs.values()) for s in rescued} == {(True, False)}
    analysis = small_run.results.result("morph", "sv", "fi").analysis
    assert len(study("inner")) == analysis["split_word_sentences"] > 0
    print_study(rescued[0])
    assert " untranslated" in capsys.readouterr().out
    with pytest.raises(InputError, match="did you mean 'wins'"):
        study("win")
    with pytest.raises(InputError, match="did you mean 'morph'"):
        study_phrases(small_run.folder, "sv-fi", "morphs")


@pytest.mark.parametrize("name", ["word", "morph"])
def test_every_phrase_of_a_trace_is_found_in_the_table(small_run, systems, name):
    table, translations = systems[name].model.table, small_run.translations(name, "sv", "fi")
    phrases = [p for n in range(len(translations)) for p in translations.phrases(n)]
    first_uses = {}
    for row, phrase in enumerate(phrases):
        if not phrase.copied:
            first_uses.setdefault((" ".join(phrase.source), " ".join(phrase.target)), row)
    entries, rows = used_entries(table, translations)
    pairs = zip(source_phrases(table, entries).lines(), target_phrases(table, entries).lines())
    assert dict(zip(pairs, rows.tolist())) == first_uses


def test_trees_need_a_segmenter_and_one_word(systems):
    assert segmentation_tree(systems["morph"], "Neuvostossa", target=True).text == "neuvostossa"
    with pytest.raises(InputError, match="no segmenter"):
        segmentation_tree(systems["word"], "rådet")
    with pytest.raises(InputError, match="not one word"):
        segmentation_tree(systems["morph"], "två ord")


def test_the_commands(small_run):
    system = small_run.system_path("morph", "sv", "fi")
    found = json.loads(smt_morph("phrases", "search", system, "rådet", "--json").stdout)
    assert spelt(found["pairs"][0]["target"]) == "neuvosto"
    assert found["pairs"][0]["example"]["links"]
    assert "■" in smt_morph("phrases", "search", system, "rådet", "--grids").stdout
    text = "Rådet stöder жж.\r\n\r\n".encode("utf-16")
    boxes = smt_morph("phrases", "trace", system, "--encoding", "utf-16", stdin=text).stdout
    assert "1. rådet stöder жж .\n┌1─" in boxes
    assert " untranslated" in boxes
    assert "\n2. \n" in boxes
    assert smt_morph("phrases", "tree", system, "rådets").stdout.startswith("rådets/STM")
    studied = smt_morph("phrases", "study", small_run.folder, "fi-sv", "--limit", 2, "--json")
    assert [list(s["outputs"]) for s in json.loads(studied.stdout)] == [["word", "morph"]] * 2
    assert "not a model" in refusal("phrases", "search", small_run.folder, "rådet")
