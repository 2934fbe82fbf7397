"""Corpora as users have them, and scores that sacreBLEU gives on the saved files."""

import csv
import shutil

import pytest
import sacrebleu
from experiment.trial import UNTUNED, as_raw, cautions, cells
from helpers import SHARED, needs_shared

from smt_morph import InputError, Request, Resources, Run, Translator, run_experiment
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.experiment.runner import load_plan


@pytest.fixture
def run_on(tmp_path):
    def run_on(corpus, experiment=UNTUNED, **request):
        status = run_experiment(
            experiment, Request(tmp_path / "run", corpus, **request), Resources(1)
        )
        assert not status.failed
        return Run(tmp_path / "run")

    return run_on


def lines(path):
    return list(read_lines(path))


def assert_sacrebleu_agrees(run):
    """With the settings of each signature, on the saved files."""
    for row in run.results.results:
        way = row.source, row.target
        output, references = run.output(row.system, *way), run.references(*way)
        kept = [n for n, wanted in enumerate(zip(*references)) if any(map(str.strip, wanted))]
        references = [[reference[n] for n in kept] for reference in references]
        text = run.results.text(*way)
        signed = {
            key: dict(part.split(":") for part in s.split("|"))
            for key, s in text.signatures.items()
        }
        lower = {key: fields["case"] == "lc" for key, fields in signed.items()}
        metrics = {
            "bleu": sacrebleu.BLEU(lower["bleu"], force=True, tokenize=signed["bleu"]["tok"]),
            "chrf": sacrebleu.CHRF(lowercase=lower["chrf"]),
            "chrf++": sacrebleu.CHRF(word_order=2, lowercase=lower["chrf++"]),
            "ter": sacrebleu.TER(case_sensitive=not lower["ter"]),
        }
        for key, metric in metrics.items():
            for found, given in (row.scores, output), (text.copy_scores, run.source(*way)):
                score = metric.corpus_score([given[n] for n in kept], references).score
                assert found[key] == pytest.approx(score, abs=1e-9), key
            assert str(metric.get_signature()) == text.signatures[key]


def test_a_tokenised_corpus_is_scored_with_true_signatures(run_on, corpus):
    run = run_on(corpus, directions="sv-fi")
    assert_sacrebleu_agrees(run)
    assert run.results.metric == "bleu"
    assert (
        "case:lc" in run.results.signatures["bleu"] and "tok:none" in run.results.signatures["bleu"]
    )


def test_a_raw_corpus_saves_what_translate_prints(run_on, corpus):
    for path in corpus.iterdir():
        write_lines(path, as_raw(path))
    write_lines(corpus / "test.sv", [*lines(corpus / "test.sv"), "  NATO, 10:30.  Ja!", "Nej."])
    write_lines(corpus / "test.fi", [*lines(corpus / "test.fi"), "NATO,  10:30. Kyllä!", ""])
    run = run_on(corpus, directions="sv-fi")
    system = Translator.load(run.system_path("word", "sv", "fi"))
    assert run.output("word", "sv", "fi") == system.translate(lines(corpus / "test.sv"))
    assert run.test_path("fi").read_bytes() == (corpus / "test.fi").read_bytes()
    assert_sacrebleu_agrees(run)
    assert run.results.metric == "chrf++" and "case:mixed" in run.results.signatures["bleu"]
    assert run.results.text("sv", "fi").empty_references == 1 and "empty reference" in cautions(run)
    assert len(run.translations("word", "sv", "fi")) == 25


@pytest.fixture
def pair_folders(corpus, tmp_path):
    """sv-fi has half of its training text in a table."""
    folder = tmp_path / "pairs"
    for pair in ("sv", "fi"), ("sv", "da"):
        for part in "train", "dev", "test":
            for language in pair:
                own = lines(corpus / f"{part}.{language}")
                own = own[:100] if pair[1] == "fi" else own[-12:] if part == "test" else own
                write_lines(folder / "-".join(pair) / f"{part}.{language}.gz", own)
    rows = zip(*(lines(corpus / f"train.{language}")[100:] for language in ("sv", "fi")))
    write_lines(folder / "sv-fi/extra.tsv", (f"more\t{sv}\t{fi}" for sv, fi in rows))
    return folder


def test_a_folder_of_pair_folders_is_one_run(run_on, pair_folders):
    run = run_on(pair_folders)
    assert cells(run) == ["word da-sv", "word fi-sv", "word sv-da", "word sv-fi"]
    assert [row.test_sentences for row in run.results.results] == [12, 23, 12, 23]
    assert run.results.result("word", "fi", "sv").training_pairs > 190
    assert {counts.pair for counts in run.results.unit_counts} == {"sv-fi", "sv-da"}
    assert "sv-fi/extra.pairs" in run.results.corpus.hashes
    assert_sacrebleu_agrees(run)
    assert run_on(pair_folders / "sv-fi").results.results == run.results.results


def test_the_columns_of_a_table_are_found_in_a_folder_of_any_name(run_on, pair_folders, tmp_path):
    named = run_on(pair_folders / "sv-fi", directions="fi-sv").output("word", "fi", "sv")
    shutil.rmtree(tmp_path / "run")
    folder = (pair_folders / "sv-fi").rename(tmp_path / "mine")
    assert run_on(folder, directions="fi-sv").output("word", "fi", "sv") == named


def test_americasnlp_takes_whichever_pairs_it_finds(pair_folders, tmp_path):
    plan, _ = load_plan("americasnlp", Request(tmp_path / "run", pair_folders))
    assert {slot.system for slot in plan.goals} == {"word", "morph", "morph-aware"}
    assert {slot.place for slot in plan.goals} == {"sv-fi", "fi-sv", "sv-da", "da-sv"}
    tunings = {
        (g.settings["tuning"]["metric"], g.settings["context"]["epochs"])
        for g in plan.goals.values()
    }
    assert len(tunings) == 1 and plan.heading.metric == "chrf++"
    (pair_folders / "sv-da/train.da.gz").unlink()
    with pytest.raises(InputError, match="sv-da: needs train.sv and train.da"):
        load_plan("americasnlp", Request(tmp_path / "run", pair_folders))


def test_a_spreadsheet_is_a_corpus_and_its_held_out_lines_are_named(run_on, corpus, tmp_path):
    rows = list(zip(*(as_raw(corpus / f"train.{language}") for language in ("sv", "fi"))))
    with open(table := tmp_path / "pairs.csv", "w", newline="", encoding="utf-8-sig") as stream:
        csv.writer(stream).writerows(rows)
    unnamed, _ = load_plan(UNTUNED, Request(tmp_path / "run", table))
    assert [slot.place for slot in unnamed.goals] == ["source-target", "target-source"]
    run = run_on(table, languages="sv,fi", directions="sv-fi")
    assert "held out of the training text as dev and test" in cautions(run)
    ranges = [part.split("-") for part in run.results.data[0].held_out["test"].split(", ")]
    numbers = [n for ends in ranges for n in range(int(ends[0]), int(ends[-1]) + 1)]
    assert run.references("sv", "fi") == [[rows[n - 1][1] for n in numbers]]
    assert run.results.results[0].training_pairs <= len(rows) - 2 * len(numbers)


@pytest.mark.parametrize(
    ("folder", "header", "direction"),
    [("sv-fi", [], "fi-sv"), ("my-data", [], "source-target"), ("new-set", ["sv\tfi"], "fi-sv")],
)
def test_a_folders_name_gives_languages_only_if_it_can(corpus, folder, header, direction):
    rows = map("\t".join, zip(lines(corpus / "train.sv"), lines(corpus / "train.fi")))
    write_lines(corpus / folder / "train.tsv", [*header, *rows])
    plan, _ = load_plan(UNTUNED, Request(corpus / "run", corpus / folder))
    assert next(iter(plan.goals)).place == direction


def test_several_test_sets_and_references(run_on, corpus):
    for language in "sv", "fi":
        write_lines(corpus / f"test-short.{language}", lines(corpus / f"test.{language}")[:11])
    write_lines(
        corpus / "test.fi.ref2",
        [" ".join(line.split()[::-1]) for line in lines(corpus / "test.fi")],
    )
    systems = {"word": {}, "short": {"phrases": {"max_length": 1}}}
    experiment = {"systems": systems, "baseline": "word", "defaults": {"tuning": {"rounds": 0}}}
    run = run_on(corpus, experiment, directions="sv-fi")
    short = run.on("test-short")
    assert run.results.test_sets == ["test", "test-short"]
    assert [each.results.signatures["bleu"][:7] for each in (run, short)] == ["nrefs:2", "nrefs:1"]
    assert short.output("word", "sv", "fi") == run.output("word", "sv", "fi")[:11]
    for each in run, short:
        assert_sacrebleu_agrees(each)
        word, other = each.results.results
        test = each.results.comparisons[0].differences[0].metrics["chrf"]
        assert test.difference == pytest.approx(other.chrf - word.chrf)
    write_lines(corpus / "test.fi.ref2", ["a"])
    with pytest.raises(InputError, match=r"23 lines but \S+test.fi.ref2 has 1"):
        run_on(corpus, experiment, directions="sv-fi")


def test_outside_systems_join_the_tables_and_tests(run_on, corpus, tmp_path):
    write_lines(tmp_path / "oracle.sv-fi.txt", as_raw(corpus / "test.fi"))
    outside = {"oracle": tmp_path / "oracle.{source}-{target}.txt"}
    experiment = UNTUNED | {"languages": ["sv", "fi"], "side": "worse"}
    run = run_on(corpus, experiment, outside=outside)
    row = run.results.result("oracle", "sv", "fi")
    assert cells(run) == ["word fi-sv", "word sv-fi", "oracle sv-fi"] and not cautions(run)
    assert (row.outside, row.bleu, row.training_pairs) == (True, pytest.approx(100), None)
    assert run.translations("oracle", "sv", "fi") is None
    (comparison,) = run.results.comparisons
    test = comparison.differences[0].metrics["bleu"]
    assert (comparison.baseline, test.side, test.significant) == ("oracle", "worse", True)
    assert test.p("bootstrap") == test.bootstrap_p_worse
    for path, message in {
        tmp_path / "oracle.sv-fi.txt": "cannot be for both fi-sv and sv-fi",
        tmp_path / "none.{target}": "fits no file",
        corpus / "dev.{target}": r"23 lines but \S+dev.\w+ has 20",
    }.items():
        with pytest.raises(InputError, match=message):
            run_on(corpus, experiment, outside={"other": path})


def test_test_lines_that_stand_in_training_are_said_before_the_scores(run_on, corpus):
    for language in "sv", "fi":
        write_lines(corpus / f"test.{language}", lines(corpus / f"train.{language}")[:23])
    assert "23 " in next(
        c for c in run_on(corpus, directions="sv-fi").results.cautions if "in test" in c
    )


def test_swapped_files_and_a_size_beyond_the_corpus_are_refused(run_on, corpus, tmp_path):
    with pytest.raises(InputError, match="train_size is 20,000, but .* has 200"):
        run_on(corpus, {"systems": {"word": {"train_size": 20_000}}}, directions="sv-fi")
    sv, fi = lines(corpus / "dev.sv"), lines(corpus / "dev.fi")
    write_lines(corpus / "dev.sv", fi)
    write_lines(corpus / "dev.fi", sv)
    with pytest.raises(InputError, match="swapped"):
        run_on(corpus, directions="sv-fi")
    assert not (tmp_path / "run").exists()


def test_the_api_takes_strings_and_shows_results_in_a_notebook(corpus, tmp_path):
    experiment = UNTUNED | {"corpus": corpus, "directions": ["sv-fi"], "metric": "chrF"}
    run_experiment(experiment, Request(str(tmp_path / "run")), Resources(jobs=1))
    run = Run(str(tmp_path / "run"))
    assert run.results.metric == run.results.systems["word"]["tuning"]["metric"] == "chrf"
    for shown in run, run.results:
        assert (
            f"{run.results.results[0].chrf:.2f}" in shown._repr_html_() and len(repr(shown)) < 200
        )


@needs_shared
def test_a_pair_of_americasnlp_is_scored_as_sacrebleu_scores_it(run_on, tmp_path):
    for part, size in {"train": 400, "dev": 30, "test": 150}.items():
        for language in "es", "nah":
            found = lines(SHARED / f"data/americasnlp/es-nah/{part}.{language}.gz")
            write_lines(tmp_path / f"es-nah/{part}.{language}", found[:size])
    run = run_on(tmp_path / "es-nah")
    assert run.references("es", "nah") == [lines(tmp_path / "es-nah/test.nah")]
    assert_sacrebleu_agrees(run)
