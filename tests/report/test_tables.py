"""What a report says, from made-up results."""

from itertools import permutations

import pytest
from helpers import refusal

from smt_morph.experiment.results import Results
from smt_morph.report import published
from smt_morph.report.html import write_document
from smt_morph.report.runs import describe_run
from smt_morph.report.terminal import print_tables
from smt_morph.support.errors import InputError

NORDIC = published.DIRECTIONS
UNITS = {"word": {"units": "word"}, "morph": {"units": "morph"}}


def result(system, direction, bleu=20.0, seeds=1, **changes):
    figures = {"bleu": bleu, "chrf": 50, "untranslated_sentences": 50 if system == "word" else 10}
    return {
        "system": system,
        "source": direction[0],
        "target": direction[1],
        "seeds": [{"seed": seed, **figures} for seed in range(seeds)],
        "test_sentences": 203,
        "training_pairs": 5000,
        **figures,
        **changes,
    }


def difference(direction, gain, p=0.5, holm=1.0):
    return {
        "source": direction[0],
        "target": direction[1],
        "bleu": gain,
        "chrf": gain,
        "wilcoxon_p_better": p if gain > 0 else 1 - p,
        "wilcoxon_p_worse": 1 - p if gain > 0 else p,
        "holm_wilcoxon_p": holm,
        **dict.fromkeys(["bootstrap_p", "chrf_bootstrap_p", "holm_bootstrap_p"], p),
        **dict.fromkeys(["bleu_interval", "chrf_interval"], (gain - 1, gain + 1)),
    }


def compared(differences, system="morph", baseline="word", **changes):
    return {"system": system, "baseline": baseline, "differences": differences, **changes}


@pytest.fixture
def describe(tmp_path):
    def describe(directions=NORDIC, systems=UNITS, note="", **fields):
        fields.setdefault("results", [result(s, d) for s in systems for d in directions])
        corpus = {"path": "/data/text", "note": note}
        results = Results(experiment="made-up", corpus=corpus, systems=systems, **fields)
        (tmp_path / "results.json").write_text(results.model_dump_json(), "utf-8")
        return describe_run(tmp_path)

    return describe


def rows_of(document, name):
    (table,) = (table for table in document.tables if table.name == name)
    return {" ".join(row.labels): [c.whole_text + c.mark for c in row.cells] for row in table.rows}


def test_the_published_table_7_is_the_difference_of_table_6():
    for direction, change in published.CHANGES[7].items():
        word, morph = (published.BLEU[unit][direction] for unit in ("word", "morph"))
        assert morph - word == pytest.approx(change)


def test_marks_and_finding_follow_the_wilcoxon_test_on_the_side_of_the_change(describe):
    tests = [(2, 0.001, 0.006), (1, 0.04, 0.16), (-1, 0.01, 0.05), (1, 0.05), (-0.3,), (0.3, 0.99)]
    differences = [difference(direction, *test) for direction, test in zip(NORDIC, tests)]
    document = describe(comparisons=[compared(differences)])
    assert rows_of(document, "table-7") == {
        "morph − word": ["+2.00**", "+1.00*", "−1.00*", "+1.00", "−0.30", "+0.30", "+0.50"],
        "published": ["−0.60", "−0.52", "−1.23", "−2.14", "−0.46", "−1.14", "−1.01"],
    }
    assert document.finding == (
        "The morph system scores 0.50 BLEU above the word system on average over 6 directions "
        "(significantly better in 2 and worse in 1), and leaves words untranslated in 4.9% of "
        "sentences, against 25%."
    )


def test_the_grid_fills_all_ten_tables(describe):
    differences = [difference(direction, 1) for direction in NORDIC]
    own = {"language": "fi", "system": "morph"}
    document = describe(
        comparisons=[compared(differences, paper_table=table) for table in (2, 3, 4, 5, 7)],
        unit_counts=[own | {"unit": "morph", "sentences": 9, "types": 1234, "tokens": 56789}],
        boundary_scores=[own | {"words": 835, "precision": 70, "recall": 60, "f": 64.6}],
    )
    for number in range(1, 11):
        assert any("published" in label for label in rows_of(document, f"table-{number}"))
    assert rows_of(document, "table-8")["fi morph morph"] == ["1,234", "56,789"]
    assert rows_of(document, "table-10")["fi morph"] == ["835", "70.00", "60.00", "64.60"]


def test_the_terminal_gets_tables_6_7_and_9_with_what_readers_must_know(describe, tmp_path, capsys):
    describe(note="Model-written.", comparisons=[compared([difference(NORDIC[0], 1)])])
    print_tables(tmp_path)
    printed = capsys.readouterr().out
    titles = [line[:7] for line in printed.splitlines() if line.startswith("Table")]
    assert titles == ["Table 6", "Table 7", "Table 9"]
    assert "The corpus differs: 5,000 training pairs" in printed
    assert "10 blocks of 20 or 21 sentences" in printed
    assert printed.endswith("Model-written.\n")


def test_other_languages_and_a_lone_system_quote_no_paper(describe):
    document = describe([("de", "en")], {"word": UNITS["word"]})
    assert document.finding == "The word system scores 20.00 BLEU in de→en."
    assert rows_of(document, "table-6") == {"word": ["20.00"]}
    assert rows_of(document, "base-forms") == {"word": ["–"]}
    assert not any(row.published for table in document.tables for row in table.rows)


def test_many_directions_become_rows(describe):
    rows = rows_of(describe(list(permutations("abcde", 2))), "table-6")
    assert len(rows) == 21
    assert rows["a→b"] == rows["mean"] == ["20.00", "20.00"]


def test_the_morph_aware_system_leads_and_seeds_show_their_spread(describe):
    systems = UNITS | {"aware": {"units": "morph-aware"}}
    results = [result(system, NORDIC[0], seeds=3, bleu_spread=0.25) for system in systems]
    comparisons = [compared([difference(NORDIC[0], 2)], name) for name in ("morph", "aware")]
    document = describe(systems=systems, results=results, comparisons=comparisons)
    assert document.finding.startswith("The aware system scores 2.00 BLEU above the word system")
    assert rows_of(document, "table-6")["aware"] == ["20.00 ±0.25"]
    assert len(rows_of(document, "seeds")) == 9
    assert list(rows_of(document, "inner-boundaries")) == ["morph"]


def test_a_sweep_of_training_sizes_gives_learning_curves(describe):
    sweep = {f"{u}@train_size={n}": (u, n) for u in UNITS for n in (20_000, 5000)}
    systems = {name: {"units": unit, "train_size": size} for name, (unit, size) in sweep.items()}
    results = [
        result(name, direction, size / 1000, training_pairs=size)
        for name, (_, size) in sweep.items()
        for direction in NORDIC[:2]
    ]
    comparisons = [
        compared([difference(NORDIC[0], -1)], f"morph@train_size={n}", f"word@train_size={n}")
        for n in (5000, 20_000)
    ]
    document = describe(systems=systems, results=results, comparisons=comparisons)
    assert document.finding.startswith("With train_size=20000, the morph system scores 1.00 BLEU b")
    assert "morph − word (train_size=5000)" in rows_of(document, "table-7")
    (table,) = (table for table in document.tables if table.name == "learning-curves")
    assert [(*row.labels, row.cells[1].value) for row in table.rows] == [
        (unit, bleu) for unit in UNITS for bleu in (5, 20)
    ]
    assert [plot.name for plot in document.plots[2:]] == ["learning-curves", "direction-curves"]
    assert not describe().plots


def test_failures_are_shown_and_their_systems_get_no_mean(describe):
    failure = {"system": "morph", "source": "da", "target": "sv", "stage": "align", "cause": "Why"}
    results = [result("word", NORDIC[0]), result("word", NORDIC[1]), result("morph", NORDIC[0])]
    document = describe(results=results, failures=[failure])
    assert rows_of(document, "table-6")["morph"] == ["20.00", "–", "–"]
    assert rows_of(document, "failures") == {"morph da→sv align Why": []}
    assert document.cautions == ["1 of 4 systems did not finish; the figures cover the rest."]


def test_a_run_in_which_nothing_finished_has_a_report(describe, tmp_path):
    failure = {"system": "word", "source": "da", "target": "sv", "stage": "x", "cause": "<Why>"}
    page = write_document(describe(results=[], failures=[failure]), tmp_path).read_text("utf-8")
    assert "<h1>No system finished.</h1>" in page
    assert "&lt;Why&gt;" in page

    (tmp_path / "tables" / "mine.tex").write_text("edited")
    write_document(describe(results=[], note="Made up."), tmp_path)
    assert not list((tmp_path / "tables").glob("failures.*"))
    assert (tmp_path / "tables" / "mine.tex").read_text() == "edited"
    assert "Made up." in (tmp_path / "tables" / "systems.tex").read_text("utf-8")


def test_what_is_no_run_is_refused(tmp_path):
    assert "not a run" in refusal("report", tmp_path)
    (tmp_path / "results.json").write_text('{"format_version": 1, "resul')
    with pytest.raises(InputError, match="damaged"):
        print_tables(tmp_path)
