import gzip
import json
import unicodedata

import numpy as np
import pytest
from helpers import SHARED, needs_shared, refusal, smt_morph

from smt_morph.canonical.rows import Dataset, read_dataset, read_examples
from smt_morph.canonical.scoring import compare_f1, row_statistics, score_files, scores
from smt_morph.support.errors import InputError

CLEAN = (
    'kočky\tkočk @@y\t100\nNA\tNA\t000\nnull\tnull\t000\n"a\t"a\t000\nice ages\tice age @@s\t100\n'
)


def columns(data):
    return data.task, data.inputs, data.analyses, data.categories


def test_rows_are_plain_tab_separated_text(tmp_path):
    (path := tmp_path / "ces.word.dev.tsv").write_text(CLEAN, "utf-8")
    data = read_examples(path)
    assert (data.language, data.task) == ("ces", "word")
    assert data.inputs == ["kočky", "NA", "null", '"a', "ice ages"]
    assert list(data.sentences())[-1] == [("ice", "ice"), ("ages", "age\ts")]


@pytest.mark.parametrize(
    "name, content, encoding",
    [
        ("a.tsv", b"\xef\xbb\xbf" + CLEAN.replace("\n", "\r\n").encode(), "utf-8"),
        ("a.tsv", CLEAN.rstrip().replace("\n", " \n\n").encode(), "utf-8"),
        ("a.tsv", unicodedata.normalize("NFD", CLEAN).encode(), "utf-8"),
        ("a.tsv.gz", gzip.compress(CLEAN.encode()), "utf-8"),
        ("a.tsv", CLEAN.encode("utf-16"), "utf-16"),
    ],
)
def test_a_file_as_users_save_it_equals_the_clean_one(tmp_path, name, content, encoding):
    (tmp_path / "clean").write_text(CLEAN, "utf-8")
    (tmp_path / name).write_bytes(content)
    assert columns(read_examples(tmp_path / name, encoding)) == columns(
        read_examples(tmp_path / "clean")
    )


@pytest.mark.parametrize(
    "content, cause",
    [
        (b"", "has no rows"),
        (b"cats\tcat @@s\rdogs\tdog @@s", "ended by CR alone"),
        (b"cats\tcat @@s\ndogs\n", "line 2: has no analysis"),
        ("kočky\tkočk @@y\n".encode("cp1250"), "line 1: not utf-8.*--encoding"),
        (b"the cats\tthe cat s\n", "differ in their number of words"),
        (b"cats\tcat +s\n", "not spell"),
    ],
)
def test_unusable_training_files_are_refused(tmp_path, content, cause):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_examples(tmp_path / "bad")


def test_morpho_challenge_files_are_recognised(tmp_path):
    (tmp_path / "gold").write_text(
        "talot\ttalo:talo_N t:+PL\nalta\talta:alta, al:ala ta:+ABL ~:+X\n"
    )
    assert read_examples(tmp_path / "gold").analyses == ["talo @@t", "alta", "al @@ta"]


def test_tokens_pair_with_their_analyses():
    rows = [("a @@ cats", "a @@ cat @@s"), ("xs y", "x  @@ @@s y"), ("one two", "onetwo")]
    assert list(Dataset.of(rows).sentences()) == [
        [("a", "a"), ("@@", "@@"), ("cats", "cat\ts")],
        [("xs", "x\t\ts"), ("y", "y")],
    ]


def test_scores_sum_over_the_file():
    found = scores(row_statistics(["un @@do @@ing", "a cat @@s"], ["undo @@ing", "a cat @@s"]))
    assert found == pytest.approx((80, 400 / 6, 800 / 11, 0.5, 2))


def test_equal_systems_do_not_differ():
    statistics = row_statistics(["a @@b", "c", "d"], ["ab", "c", "d"])
    test = compare_f1([statistics], [statistics])
    assert (test.difference, test.bootstrap_p) == (0, 1)


@needs_shared
@pytest.mark.parametrize(
    "name, official",
    {
        "ces.word": (94.36, 93.34, 93.85, 0.17),
        "mon.word": (98.38, 98.24, 98.31, 0.06),
        "eng.word": (92.88, 93.52, 93.20, 0.20),
        "ces.sentence": (91.89, 89.00, 90.42, 3.96),
        "eng.sentence": (96.82, 95.79, 96.31, 1.39),
        "mon.sentence": (83.74, 81.46, 82.59, 5.16),
    }.items(),
)
def test_the_official_figures_of_published_predictions(name, official):
    folder = SHARED / "data" / "sigmorphon2022"
    gold, guess = folder / f"data/{name}.test.gold.tsv", folder / f"predictions/AUUH_B.{name}.tsv"
    (found,) = score_files(gold, [guess])
    figures = [found[key] for key in ("precision", "recall", "f1", "distance")]
    assert np.round(figures, 2).tolist() == list(official)


def test_score_command(tmp_path, words, write_rows):
    gold = write_rows(words.test, tmp_path / "gold")
    copied = write_rows(Dataset.of(zip(*[words.test.inputs] * 2)), tmp_path / "copied")
    found = json.loads(smt_morph("canonical", "score", gold, copied, gold, "--json").stdout)
    assert [found["categories"][name]["f1"] for name in ("000", "100")] == [100, 0]
    assert found["others"][0]["f1"] == 100 and found["others"][0]["bootstrap_p"] < 0.01
    assert "100.00" in smt_morph("canonical", "score", gold, copied, gold).stdout
    longer = write_rows(words.train, tmp_path / "longer")
    assert f"has 40 lines but {longer} has {len(words.train)}" in refusal(
        "canonical", "score", gold, longer
    )


def test_guesses_for_other_inputs_are_refused(tmp_path, words, write_rows):
    gold, other = write_rows(words.test, tmp_path / "a"), write_rows(words.dev, tmp_path / "b")
    assert len(read_dataset(gold)) == len(read_dataset(other))
    with pytest.raises(InputError, match="has other inputs"):
        score_files(gold, [other])


@pytest.mark.parametrize("analysis", [unicodedata.normalize("NFD", "kočk @@y"), "kočk @@y "])
def test_a_score_that_differs_from_the_official_one_says_so(analysis, caplog):
    gold = ["kočky\tkočk @@y"]
    (clean,) = score_files(gold, [gold])
    assert "as_written" not in clean and not caplog.text
    (found,) = score_files(gold, [[f"kočky\t{analysis}"]])
    assert found["f1"] == 100 and found["as_written"]["f1"] in (50, 80)
    assert f"gives F1 {found['as_written']['f1']:.2f}" in caplog.text
