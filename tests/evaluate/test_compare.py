import gzip
import json
from unicodedata import normalize

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, SHARED, needs_shared, refusal, smt_morph
from sacrebleu import BLEU, CHRF, TER

from smt_morph.evaluate.compare import compare_files
from smt_morph.report.comparison import comparison_tables
from smt_morph.support.errors import InputError

WORDS = [*"päivä yö talo år hus än ja on".split(), *AWKWARD_TOKENS]


def text(error_rate, seed=0, sentences=53):
    words = np.random.default_rng(0).choice(WORDS, (sentences, 9))
    words[np.random.default_rng(seed).random(words.shape) < error_rate] = "väärä"
    return "".join(" ".join(row) + " .\n" for row in words)


@pytest.fixture
def files(tmp_path):
    contents = {"ref": text(0), "base": text(0.4, 1), "good": text(0.1, 2), "bad": text(0.7, 3)}
    for name, content in contents.items():
        (tmp_path / name).write_text(content, "utf-8")
    return [tmp_path / name for name in contents]


def test_the_command_gives_sacrebleus_scores_and_both_tests(files):
    found = json.loads(smt_morph("compare", *files, "--json").stdout)
    reference, *outputs = (file.read_text("utf-8").splitlines() for file in files)
    for system, lines in zip(found["systems"], outputs, strict=True):
        for key, metric in (("bleu", BLEU(tokenize="none")), ("chrf", CHRF())):
            assert system[key] == pytest.approx(metric.corpus_score(lines, [reference]).score)
            assert found["signatures"][key] == str(metric.get_signature())
    better, worse = (system["tests"]["bleu"] for system in found["systems"][1:])
    assert better["wilcoxon_p"] == worse["wilcoxon_p_worse"] == 1 / 1024
    assert better["holm_p"] == worse["holm_p"] == 2 * better["p_value"] == 4 / 1001
    assert found["blocks"] == "10 blocks of 5 or 6 sentences"


def test_equal_systems_print_p_of_one_and_no_warning(files):
    reference, baseline, *_ = files
    done = smt_morph("compare", reference, baseline, "-", stdin=baseline.read_bytes())
    assert done.stderr == ""
    assert "1.000" in done.stdout
    assert "nan" not in done.stdout.lower().replace(str(baseline).lower(), "")


def test_commas_join_the_seeds_of_a_system(files):
    reference, baseline, good, bad = files
    printed = smt_morph("compare", reference, baseline, f"{good},{bad}").stdout
    apart = [system.scores["bleu"] for system in compare_files(reference, [good, bad]).systems]
    assert f"{np.mean(apart):.2f} ±{np.std(apart, ddof=1):.2f}" in printed
    assert "good,bad" in printed


SAVED = {
    "windows": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "decomposed": lambda text: normalize("NFD", text).encode(),
    "spaces": lambda text: text.replace(" ", "\t\u00a0 ").replace("\n", " \n ")[:-1].encode(),
    "other-breaks": lambda text: text.replace(" ", "\r\u2028\x85\f").encode(),
    "packed.gz": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("way", SAVED)
def test_files_as_users_save_them_score_as_clean_ones(files, way):
    reference, baseline, good, _ = files
    saved = good.with_name(way)
    saved.write_bytes(SAVED[way](good.read_text("utf-8")))
    clean, other = compare_files(reference, [baseline, good, saved]).systems[1:]
    assert other.differences == clean.differences


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_other_encodings_are_named_and_never_guessed(files, encoding):
    expected = compare_files(files[0], files[1:])
    for file in files:
        file.write_text(file.read_text("utf-8"), encoding)
    with pytest.raises(InputError, match=r"ref, line \d+.*not utf-8"):
        compare_files(files[0], files[1:])
    assert compare_files(files[0], files[1:], encoding) == expected


@pytest.mark.parametrize("lowercase", [False, True])
def test_raw_text_is_tokenised_as_sacrebleu_does(tmp_path, lowercase):
    reference = ["Hyvä puhemies, EU (eli me) &amp; te olemme täällä."] * 10
    output = ["hyvä puhemies, EU (eli te) &amp; me olemme täällä!", ""] * 5
    for name, lines in (("ref", reference), ("out", output)):
        (tmp_path / name).write_text("\n".join(lines) + "\n", "utf-8")
    found = compare_files(tmp_path / "ref", [tmp_path / "out"], lowercase=lowercase)
    for key, metric in (("bleu", BLEU(lowercase)), ("chrf", CHRF(lowercase=lowercase))):
        expected = metric.corpus_score(output, [reference]).score
        assert found.systems[0].scores[key] == pytest.approx(expected)
        assert found.signatures[key] == str(metric.get_signature())
    assert len(comparison_tables(found)) == 1


def test_a_system_that_wrote_only_empty_lines_scores_zero(files):
    files[2].write_text("\n" * 53)
    scores = compare_files(files[0], files[1:3]).systems[1].scores
    assert scores == {"bleu": 0, "chrf": 0, "chrf++": 0, "ter": 100}


def test_unequal_lengths_name_both_files_and_counts(files):
    files[2].write_text(text(0.1, sentences=52), "utf-8")
    assert f"{files[0]} has 53 lines but {files[2]} has 52" in refusal("compare", *files)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has no text"),
        (b"a b\n" * 9, "9 lines, too few"),
        (b"\0\1\2", "binary"),
        (b"a" * 1_100_000, "1 MB"),
    ],
    ids=["empty", "short", "binary", "long"],
)
def test_unusable_files_are_refused(tmp_path, content, cause):
    (file := tmp_path / "text").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        compare_files(file, [file, file])


def test_missing_files_folders_and_unknown_tokenisers_are_refused(files, tmp_path):
    with pytest.raises(InputError, match="No such file"):
        compare_files(files[0], [tmp_path / "absent"])
    with pytest.raises(InputError, match="directory"):
        compare_files(tmp_path, files[1:])
    with pytest.raises(InputError, match="did you mean '13a'"):
        compare_files(files[0], files[1:], tokenize="13")


def test_the_command_takes_several_references_and_a_choice_of_metrics(files):
    first, second, output = files[0], files[2], files[1]
    arguments = f"{first},{second}", output, "--metric", "TER", "--metric", "chrF++", "--json"
    found = json.loads(smt_morph("compare", *arguments).stdout)
    lines, *references = (file.read_text("utf-8").splitlines() for file in (output, first, second))
    oracles = {"ter": TER(), "chrf++": CHRF(word_order=2)}
    for key, metric in oracles.items():
        assert found["systems"][0][key] == pytest.approx(
            metric.corpus_score(lines, references).score
        )
    assert found["signatures"] == {key: str(m.get_signature()) for key, m in oracles.items()}


@pytest.mark.parametrize(
    ("form", "start"), [("latex", r"\begin{table}"), ("markdown", "| system"), ("csv", '"system"')]
)
def test_the_command_writes_tables_for_papers(files, form, start):
    printed = smt_morph("compare", *files, "--format", form, "--metric", "bleu").stdout
    assert printed.count(start) == 2
    assert "TER" not in printed


def test_lists_of_lines_and_strings_for_paths_give_the_same(files):
    reference, baseline, good, bad = (file.read_text("utf-8").splitlines() for file in files)
    expected = compare_files(str(files[0]), {"a": str(files[1]), "<b>": list(map(str, files[2:]))})
    found = compare_files(reference, {"a": baseline, "<b>": [good, bad]})
    assert found == expected
    assert found.systems[1].seeds == 2
    assert len(repr(found)) < 100
    assert "&lt;b&gt;" in found._repr_html_()
    assert compare_files(reference, [baseline]).systems[0].name == "system 1"


def test_empty_references_are_left_out_of_scores_and_tests(files):
    reference, *outputs = (file.read_text("utf-8").splitlines() for file in files)
    found = compare_files(["", *reference, " "], [["a", *lines, "b c"] for lines in outputs])
    assert found.systems == compare_files(reference, outputs).systems
    assert (found.sentences, found.empty_references) == (53, 2)
    assert "2 lines have an empty reference, and are left out." in comparison_tables(found)[0].notes


def test_a_figure_that_composing_changes_is_given_as_sacrebleu_has_it(files):
    reference = files[0].read_text("utf-8").splitlines()
    decomposed = [normalize("NFD", line) for line in reference]
    found = compare_files(reference, [decomposed], metrics=["chrf"])
    assert found.systems[0].scores == {"chrf": 100}
    assert f"chrF {CHRF().corpus_score(decomposed, [reference]).score:.2f}" in found.notes[0]
    assert compare_files(decomposed, [decomposed]).notes == []


def test_chinese_against_itself_scores_100():
    found = compare_files(
        ["我们今天开会。", "谢谢主席先生。"], [["我们今天开会。", "谢谢主席先生。"]]
    )
    assert found.systems[0].scores["bleu"] == pytest.approx(100)
    assert "tok:zh" in found.signatures["bleu"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"side": "beter"}, "did you mean 'better'"),
        ({"blocks": 0}, "blocks: should be at least 2"),
        ({"systems": []}, "one system or more"),
        ({"systems": "word.fi"}, "one system or more"),
        ({"systems": [["a.0.fi", "a.1.fi"]]}, "system 1 .*a.0.fi.* has 2"),
    ],
)
def test_unusable_options_are_refused(files, options, cause):
    with pytest.raises(InputError, match=cause):
        compare_files(**{"reference": files[0], "systems": files[1:], **options})


@needs_shared
def test_moses_translations_get_their_recorded_bleu():
    folder = SHARED / "reference" / "translations"
    outputs = [folder / f"word-{aligner}.sv-fi.gz" for aligner in ("mgiza", "fast-align")]
    found = compare_files(SHARED / "data" / "europarl-39k" / "test.fi.gz", outputs)
    assert [round(system.scores["bleu"], 2) for system in found.systems] == [11.71, 12.13]
