"""What a report says, from made-up results."""

from functools import partial
from itertools import permutations

import pytest
from helpers import refusal
from matplotlib.figure import Figure
from report import made_up
from report.made_up import NORDIC, SPANISH, UNITS, compared, difference, directed, result

from smt_morph.report.html import write_document
from smt_morph.report.plots import spaced_ticks
from smt_morph.report.published import Paper, text_hash
from smt_morph.report.terminal import print_tables
from smt_morph.support.errors import InputError

PAPER = {"published": "virpioja2007"}


@pytest.fixture
def describe(tmp_path):
    return partial(made_up.describe, tmp_path)


def table_of(document, name):
    return next((table for table in document.tables if table.stem == name), None)


def rows_of(document, name):
    rows = table_of(document, name).rows
    return {" ".join(row.labels): [c.whole_text + c.mark for c in row.cells] for row in rows}


def panels_of(document, name, narrow=False):
    figure = Figure()
    next(plot for plot in document.plots if plot.name == name).draw(figure, narrow)
    return figure.axes


def test_the_published_table_7_is_the_difference_of_table_6():
    paper = Paper.named("virpioja2007")
    word, morph = map(paper.table("bleu").figures, ("word", "morph"))
    changes = {direction: morph[direction] - word[direction] for direction in word}
    assert changes == pytest.approx(paper.table("changes").figures("change"))


@pytest.mark.parametrize("name", ["virpioja2007", "auuh2022", "americasnlp"])
def test_each_published_row_has_a_figure_for_each_column(name):
    tables = list(map(Paper.named(name).table, Paper.named(name).tables))
    assert {len(row) - len(table.columns) for table in tables for row in table.rows.values()} == {0}


def test_headline_table_and_plot_follow_one_rule(describe):
    tests = [(2, 0.001, 0.006), (1, 0.04, 0.16), (-1, 0.01, 0.05), (1, 0.06), (-0.3,), (0.3, 0.99)]
    differences = [difference(direction, *test) for direction, test in zip(NORDIC, tests)]
    document = describe(comparisons=[compared(differences, paper_table=7)], **PAPER)
    assert rows_of(document, "table-7") == {
        "morph − word": ["+2.00**", "+1.00*", "−1.00*", "+1.00", "−0.30", "+0.30", "+0.50"],
        "published": ["−0.60", "−0.52", "−1.23", "−2.14", "−0.46", "−1.14", "−1.01"],
    }
    assert document.result == (
        "The morph system scores 0.50 BLEU above the word system on average over 6 directions "
        "(significantly better in 2 and worse in 1). It writes 1.02 times as many letters as the "
        "reference, against 0.98, and leaves words untranslated in 4.9% of sentences, against 25%."
    )
    dots = panels_of(document, "main-differences")[0].collections[1]
    assert [min(colour) < 1 for colour in dots.get_facecolors()] == [True] * 3 + [False] * 3
    tests = rows_of(document, "bleu-tests")
    assert tests["morph − word fi→sv"] == ["+1.00", "+0.00", "+2.00", "0.060", "–", "0.060"]


def test_one_sided_tests_are_shown_only_where_declared_and_are_named(describe):
    plain = describe(comparisons=[compared([difference(NORDIC[0], 1, 0.06)])])
    assert table_of(plain, "bleu-tests").header[5:] == ["p", "Wilcoxon p"]
    assert "one-sided" not in str(plain.figures())
    paper = describe(comparisons=[compared([difference(NORDIC[0], 1, 0.06)], paper_test=True)])
    assert table_of(paper, "bleu-tests").header[-1] == "paper's one-sided p"
    assert rows_of(paper, "bleu-tests")["morph − word da→fi"][::5] == ["+1.00", "0.030"]
    sided = describe(comparisons=[compared([difference(NORDIC[0], 1, 0.06, side="better")])])
    assert "(a significant difference, by a one-sided test)" in sided.finding
    assert "declared beforehand" in table_of(sided, "changes").notes[0]


def test_the_papers_grid_fills_all_ten_tables(describe):
    differences = [difference(direction, 1) for direction in NORDIC]
    own = {"language": "fi", "system": "morph"}
    figures = {
        "comparisons": [compared(differences, paper_table=table) for table in (2, 3, 4, 5, 7)],
        "unit_counts": [own | {"unit": "morph", "sentences": 9, "types": 1234, "tokens": 56789}],
        "boundary_scores": [own | {"words": 835, "precision": 70, "recall": 60, "f": 64.6}],
    }
    document = describe(**figures, **PAPER)
    for number in range(1, 11):
        assert any("published" in label for label in rows_of(document, f"table-{number}"))
    assert rows_of(document, "table-8")["fi morph morph"] == ["1,234", "56,789"]
    assert rows_of(document, "table-10")["fi morph"] == ["835", "70.00", "60.00", "64.60"]
    own_experiment = describe(**figures)
    assert not any(table.number for table in own_experiment.tables)
    assert "ublished" not in str(own_experiment.figures())


def test_the_terminal_gets_the_cautions_and_then_the_main_tables(describe, tmp_path, capsys):
    comparisons = [compared([difference(NORDIC[0], 1)])]
    describe(note="Model-written.", cautions=["Unfinished."], comparisons=comparisons, **PAPER)
    print_tables(tmp_path)
    printed = capsys.readouterr().out
    titles = [line[:7] for line in printed.splitlines() if line.startswith(("Table", "Ratio"))]
    assert titles == ["Table 6", "Ratio o", "Table 7", "Table 9"]
    assert "The corpus differs: 5,000 training pairs" in printed
    assert printed.startswith("Model-written.\n\nUnfinished.\n")


def test_a_lone_system_has_no_table_of_dashes(describe):
    document = describe([("de", "en")], {"word": UNITS["word"]}, **PAPER)
    assert document.finding == "The word system scores 20.00 BLEU in de→en."
    assert rows_of(document, "table-6") == {"word": ["20.00"]}
    assert not table_of(document, "base-forms")
    assert not any(row.published for table in document.tables for row in table.rows)


def test_systems_are_ranked_on_the_directions_that_they_share(describe):
    words = [result("word", direction, 30 if direction[1] != "fi" else 10) for direction in NORDIC]
    document = describe(results=[*words, result("morph", ("sv", "fi"), 11)])
    assert document.finding == (
        "The morph system scores 11.00 BLEU in sv→fi, the best of 2 systems on what all of them "
        "finished."
    )
    assert rows_of(document, "causes")["word"] == rows_of(document, "causes")["morph"]
    apart = describe(results=[words[0], result("morph", ("sv", "fi"))])
    assert "none is ranked" in apart.finding


def test_the_experiments_metric_leads_and_lower_can_be_better(describe):
    results = [result("word", NORDIC[0], 60), result("morph", NORDIC[0], 55)]
    assert describe(results=results, metric="ter").finding.startswith(
        "The morph system scores 55.00 TER"
    )
    comparisons = [compared([difference(direction, -5, 0.01) for direction in NORDIC])]
    document = describe(comparisons=comparisons, metric="ter")
    assert "5.00 TER below" in document.finding and "better in all" in document.finding
    headlines = [table.stem for table in document.tables if table.headline]
    assert headlines == ["ter", "length", "changes", "bleu", "untranslated"]


def test_pairs_with_one_language_are_read_from_it_and_into_it(describe):
    tests = [difference(key, 2 if key[0] == "es" else -1, 0.01) for key in SPANISH]
    document = describe(SPANISH, comparisons=[compared(tests)], metric="chrf++", raw=True)
    assert table_of(document, "chrfpp").header == ["system", "direction", *made_up.OTHERS, "mean"]
    assert rows_of(document, "changes") == {
        "morph − word from es": ["+2.00*"] * 6 + ["+2.00"],
        "morph − word into es": ["−1.00*"] * 6 + ["−1.00"],
    }
    assert rows_of(document, "chrfpp")["copying the source into es"] == ["11.00"] * 7
    assert document.finding == (
        "The morph system scores 2.00 chrF++ above the word system on average over 6 directions "
        "from es (significantly better in all), and 1.00 chrF++ below it on average over 6 "
        "directions into es (significantly worse in all)."
    )


def test_a_record_is_quoted_only_for_the_published_test_set(describe, monkeypatch):
    settings = {"directions": SPANISH, "metric": "chrf++", "published": "americasnlp", "raw": True}
    assert "ublished" not in str(describe(**settings).figures())
    paper = Paper.named("americasnlp")
    paper.references["es-shp"] = text_hash([" A  line.\r"])
    monkeypatch.setattr(Paper, "named", lambda name: paper)
    document = describe(**settings)
    assert rows_of(document, "chrfpp")["record, published from es"] == [*"–" * 5, "30.21", "–"]
    assert "forbids training on the development set" in table_of(document, "chrfpp").notes[-1]
    assert not any(table.number for table in document.tables)


def test_many_directions_become_rows(describe):
    rows = rows_of(describe(list(permutations("abcde", 2))), "bleu")
    assert len(rows) == 21
    assert rows["a→b"] == rows["mean"] == ["20.00", "20.00"]


def test_a_further_test_set_gets_tables_of_its_own(describe):
    results = [result("word", NORDIC[0], 7), result("morph", NORDIC[0], 9)]
    news = {"results": results, "comparisons": [compared([difference(NORDIC[0], 2, 0.01)])]}
    document = describe(other_tests={"News 2011": news}, **PAPER)
    assert rows_of(document, "bleu-on-news-2011") == {"word": ["7.00"], "morph": ["9.00"]}
    assert rows_of(document, "changes-on-news-2011") == {"morph − word": ["+2.00*"]}
    assert len({table.stem for table in document.tables}) == len(document.tables)


def test_an_outside_system_has_scores_but_no_counts_of_ours(describe):
    unknown = {
        "outside": True,
        "untranslated_sentences": None,
        "training_pairs": None,
        "causes": {},
    }
    document = describe(
        systems={"word": UNITS["word"], "neural": {"engine": "outside"}},
        results=[result("word", NORDIC[0]), result("neural", NORDIC[0], 25, **unknown)],
        comparisons=[compared([difference(NORDIC[0], 5, 0.01)], "neural")],
    )
    assert (
        document.qualification
        == "It writes 1.02 times as many letters as the reference, against 0.98."
    )
    assert list(rows_of(document, "word-accuracy")) == ["word", "neural"]
    assert list(rows_of(document, "untranslated")) == list(rows_of(document, "causes")) == ["word"]


def test_gains_are_weighted_over_directions_and_causes_are_summed(describe):
    results = [result("word", NORDIC[0], 10), result("word", NORDIC[1], 20)]
    results[1]["breakdown"]["by_length"][0]["size"] = 30
    results[0]["breakdown"]["by_length"][2] |= {"size": 0, "scores": {}}
    document = describe(NORDIC[:2], {"word": UNITS["word"]}, results=results)
    assert rows_of(document, "sentence-length") == {"word": ["17.5", "15.0", "20.0"]}
    assert rows_of(document, "sentence-length-directions")["word da→fi"] == ["10.0", "10.0", "–"]
    assert rows_of(document, "causes") == {"word": ["6", "300", "80", "20", "406"]}
    assert [bar.get_height() for bar in panels_of(document, "gains")[1].patches] == [17.5, 15, 20]


def test_the_check_of_the_data_is_counted_and_listed(describe):
    found = {"part": "train", "kind": "wrong-language", "count": 2, "total": 90, "text": "2 pairs"}
    overlap = found | {"part": "test", "kind": "overlap", "examples": ["7: a ||| b"]}
    findings = [overlap, found | {"dropped": True}, found]
    check = {"languages": ["da", "fi"], "pairs": 90, "kept": 88, "findings": findings}
    document = describe(data=[{"languages": ["da", "fi"], "check": check}])
    assert table_of(document, "data-check").header[3:] == ["wrong language", "test lines in train"]
    assert rows_of(document, "data-check") == {"da–fi": ["90", "88", "4", "2"]}
    listed = list(rows_of(document, "data-findings"))
    assert listed[:2] == ["da–fi test 2 pairs 7: a ||| b", "da–fi train 2 pairs; dropped "]


def test_learnt_letters_and_spelling_rules_are_shown_once(describe):
    learnt = {
        "letters": {"shp": "'+", "es": ""},
        "spelling": {"shp": {"extra": ["qu → k"], "train": []}},
    }
    pair = [("es", "shp"), ("shp", "es")]
    document = describe(pair, results=[result(s, d, **learnt) for s in UNITS for d in pair])
    assert list(rows_of(document, "letters")) == ["shp ' + all systems"]
    assert list(rows_of(document, "spelling")) == ["es–shp shp extra qu → k all systems"]


def test_the_morph_aware_system_leads_and_seeds_show_their_spread(describe):
    systems = UNITS | {"aware": {"units": "morph-aware"}}
    results = [result(system, NORDIC[0], seeds=3, spread=0.25) for system in systems]
    comparisons = [compared([difference(NORDIC[0], 2)], name) for name in ("morph", "aware")]
    document = describe(systems=systems, results=results, comparisons=comparisons)
    assert document.finding.startswith("The aware system scores 2.00 BLEU above the word system")
    assert rows_of(document, "bleu")["aware"] == ["20.00 ±0.25"]
    assert len(rows_of(document, "seeds")) == 9
    assert list(rows_of(document, "inner-boundaries")) == ["morph"]


def test_a_sweep_of_training_sizes_gives_learning_curves_with_the_seeds_spread(describe):
    sweep = {f"{u}@train_size={n}": (u, n) for u in UNITS for n in (20_000, 5000)}
    systems = {name: {"units": unit, "train_size": size} for name, (unit, size) in sweep.items()}
    results = [
        result(name, direction, size / 1000, 3, 0.5, training_pairs=size)
        for name, (_, size) in sweep.items()
        for direction in NORDIC[:2]
    ]
    comparisons = [
        compared([difference(NORDIC[0], -1)], f"morph@train_size={n}", f"word@train_size={n}")
        for n in (5000, 20_000)
    ]
    document = describe(systems=systems, results=results, comparisons=comparisons)
    assert document.finding.startswith("With train_size=20000, the morph system scores 1.00 BLEU b")
    assert "morph − word (train_size=5000)" in rows_of(document, "changes")
    rows = table_of(document, "learning-curves").rows
    assert [(*row.labels, row.cells[1].whole_text) for row in rows] == [
        (unit, f"{bleu}.00 ±0.50") for unit in UNITS for bleu in (5, 20)
    ]
    bars = panels_of(document, "learning-curves")[0].collections[0].get_segments()
    assert [bar[:, 1].tolist() for bar in bars] == [[4.5, 5.5], [19.5, 20.5]]
    assert len(panels_of(document, "direction-curves", narrow=True)) == 2


def test_sizes_that_lie_close_share_a_label():
    assert spaced_ticks([480, 500, 5000, 30_000, 35_000, 38_860]) == [500, 5000, 39_000]
    assert spaced_ticks([700]) == [700]


def test_settings_that_differ_in_many_keys_are_listed_by_value(describe):
    networks = {name: {"network": {f"key{n}": n for n in range(9)}} for name in "AB"}
    document = describe(systems=networks | {"tagger": {"lm": [{"order": 3}, {"order": 4}]}})
    assert table_of(document, "systems").header == ["setting", "value", "systems"]
    assert {"network.key8 8 A, B", "lm.2.order 4 tagger"} < set(rows_of(document, "systems"))


def test_a_segmentation_run_quotes_its_paper_only_if_it_names_it(tmp_path):
    document = made_up.describe_segmentation(tmp_path, published="auuh2022")
    assert rows_of(document, "table-3")["A, published"][:3] == ["93.65", "92.32", "–"]
    assert rows_of(document, "table-6")["000 F, published"][1] == "72.59"
    assert rows_of(document, "differences")["A − B eng word"][0] == "+1.00*"
    assert len(table_of(document, "systems").header) == 3
    plain = made_up.describe_segmentation(tmp_path)
    assert list(rows_of(plain, "word-f1")) == [*"ABCDEF", "tagger"]
    assert not any(table.number for table in plain.tables)


def test_failures_are_shown_and_their_systems_get_no_mean(describe):
    failure = directed(NORDIC[1]) | {"system": "morph", "stage": "align", "cause": "Why"}
    results = [result("word", NORDIC[0]), result("word", NORDIC[1]), result("morph", NORDIC[0])]
    document = describe(results=results, failures=[failure])
    assert rows_of(document, "bleu")["morph"] == ["20.00", "–", "–"]
    assert rows_of(document, "failures") == {"morph da→sv align Why": []}


def test_a_run_in_which_nothing_finished_has_a_report(describe, tmp_path):
    failure = {"system": "word", "source": "da", "target": "sv", "stage": "x", "cause": "<Why>"}
    page = write_document(describe(results=[], failures=[failure]), tmp_path).read_text("utf-8")
    assert "<h1>No system finished.</h1>" in page
    assert "&lt;Why&gt;" in page

    (tmp_path / "tables" / "mine.tex").write_text("edited")
    write_document(describe(results=[], note="Made up."), tmp_path)
    assert not list((tmp_path / "tables").glob("failures.*"))
    assert (tmp_path / "tables" / "mine.tex").read_text() == "edited"
    for extension in ("tex", "md", "csv"):
        assert "Made up." in (tmp_path / "tables" / f"systems.{extension}").read_text("utf-8")


def test_what_is_no_run_is_refused(tmp_path):
    assert "not a run" in refusal("report", tmp_path)
    (tmp_path / "results.json").write_text('{"format_version": 1, "resul')
    with pytest.raises(InputError, match="damaged"):
        print_tables(tmp_path)
