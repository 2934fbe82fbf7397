"""Training and translating, on part of the sample with awkward tokens mixed in."""

import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, refusal, smt_morph

from smt_morph.aware.settings import AwareSettings
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.scoring import Scoring, score_lines
from smt_morph.report.search import search_phrases
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.settings import shipped_folder
from smt_morph.system.settings import SystemSettings
from smt_morph.system.translator import Translator
from smt_morph.training import train

KINDS = {
    "word": {"units": "word"},
    "morph": {"units": "morph"},
    "source": {"units": "morph", "segment": "source"},
    "target": {"units": "morph", "segment": "target"},
    "context": {"units": "morph", "context": {"epochs": 1}},
    "aware": {"units": "morph-aware"},
}


def sample(name, count=None):
    return list(read_lines(shipped_folder("europarl") / "sample" / f"{name}.gz"))[:count]


def bleu(output, reference):
    return score_lines(output, [reference], Scoring(), ["bleu"]).scores["bleu"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text")
    for language in ("sv", "fi"):
        lines = sample(f"train.{language}", 1000)
        awkward = [f"{token} {line}" for token, line in zip(AWKWARD_TOKENS * 3, lines)]
        write_lines(folder / f"train.{language}", [*lines, "", *awkward, *AWKWARD_TOKENS * 5])
        write_lines(folder / f"dev.{language}", [*sample(f"dev.{language}", 60), ""])
    return folder / "train.sv", folder / "train.fi", (folder / "dev.sv", folder / "dev.fi")


def trained(files, kind, **options):
    return train(*files, SystemSettings.parse(KINDS[kind] | {"tuning": {"rounds": 2}}), **options)


@pytest.fixture(scope="module", params=KINDS)
def system(request, files):
    return trained(files, request.param)


@pytest.fixture(scope="module")
def saved(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "sv fi"
    smt_morph("train", *files[:2], "--dev", *files[2], "--units", "morph", "--out", folder)
    return folder


def test_a_system_translates_unseen_sentences_the_same_after_saving(system, tmp_path):
    lines = system.translate(sample("test.sv"), tokenized=True)
    assert bleu(lines, sample("test.fi")) > 25
    assert not any(tag in line for line in lines for tag in ("/STM", "/SUF", "/PRE", "+"))
    system.save(tmp_path / "system")
    loaded = Translator.load(tmp_path / "system")
    assert loaded.translate(sample("test.sv"), tokenized=True, jobs=3) == lines
    assert [loaded.translate([s], tokenized=True)[0] for s in sample("test.sv", 30)] == lines[:30]


def test_a_saved_system_opens_in_a_process_that_has_trained_nothing(system, tmp_path):
    system.save(tmp_path / "system")
    code = "import sys, smt_morph; smt_morph.Translator.load(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", code, tmp_path / "system"]).returncode == 0


def test_awkward_tokens_empty_lines_and_long_tokens_survive(system):
    lines = [*AWKWARD_TOKENS, "", "q" * 1000, "ж/SUF+"]
    assert system.translate(lines, tokenized=True) == lines


def test_the_trace_marks_what_was_left_untranslated(system):
    known = sample("train.sv", 1)[0]
    translations = system.translate_corpus(Corpus.from_lines([known, f"жж {known}", ""]))
    assert translations.untranslated().tolist() == [False, True, False]
    phrases = translations.phrases(1)
    assert [t for phrase in phrases for t in phrase.target] == translations.target.sentence(1)


def test_raw_text_is_prepared_like_the_training_text_and_comes_back_ordinary(system):
    prepared = next(line for line in sample("test.sv") if "ä" in line and line.endswith(" ."))
    raw = unicodedata.normalize("NFD", prepared.capitalize().replace(" .", ".").replace(" ,", ","))
    expected = system.translate([prepared], tokenized=True)[0].replace(" .", ".").replace(" ,", ",")
    assert system.translate([raw, "km/h", " "]) == [expected.capitalize(), "km/h", ""]


@pytest.mark.parametrize("kind", ["word", "aware"])
def test_any_number_of_threads_trains_the_same_bytes(files, kind):
    one, three = (storage.digest(trained(files, kind, jobs=jobs)) for jobs in (1, 3))
    assert one == three


@pytest.mark.parametrize("kind", KINDS)
def test_two_sentences_are_enough_to_train_on(tmp_path, kind):
    write_lines(tmp_path / "a", ["Ett hus.", "En bil."])
    write_lines(tmp_path / "b", ["Talo.", "Auto."])
    pair = tmp_path / "a", tmp_path / "b"
    system = trained((*pair, pair), kind)
    assert np.isfinite(system.weights).all()
    assert system.translate(["En bil."]) == ["Auto."]


def test_the_command_gives_a_line_for_each_line_and_nbest_lists(saved, tmp_path):
    lines = [*sample("test.sv", 3), "", " ".join(sample("test.sv", 90))]
    text = "\r\n".join(lines).encode("utf-16")
    options = "--tokenized", "--encoding", "utf-16", "--nbest", 5, tmp_path / "nbest"
    output = smt_morph("translate", saved, *options, stdin=text).stdout.splitlines()
    system = Translator.load(saved)
    assert output == system.translate(lines, tokenized=True)
    rows = [line.split(" ||| ") for line in read_lines(tmp_path / "nbest")]
    assert list({number: text for number, text, *_ in reversed(rows)}.values())[::-1] == output
    for _, _, features, total in rows:
        values = [float(value) for value in features.split() if not value.endswith("=")]
        assert np.dot(values, system.weights) == pytest.approx(float(total), rel=1e-4, abs=1e-3)


def test_the_command_answers_line_by_line_on_a_pipe(saved):
    command = [sys.executable, "-m", "smt_morph", "translate", saved, "--tokenized"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line in ("жж\n".encode(), b"\n"):
            process.stdin.write(line)
            process.stdin.flush()
            assert process.stdout.readline() == line
    assert process.returncode == 0


def test_bad_input_gets_one_line(files, saved, tmp_path):
    source, target, dev = files
    out = "--out", tmp_path / "out"
    assert "has 61" in refusal("train", source, dev[1], "--dev", *dev, *out)
    assert "No such file" in refusal("train", source, target, "--dev", "absent", dev[1], *out)
    assert "another name" in refusal("train", source, target, "--dev", *dev, "--out", source.parent)
    assert "line 2" in refusal("translate", saved, stdin="a\nä\n".encode("latin-1"))
    assert "not a model" in refusal("translate", tmp_path)
    assert not (tmp_path / "out").exists()


def test_settings_follow_the_units_and_name_a_near_match():
    assert SystemSettings(units="morph").phrases.max_length == 10
    assert SystemSettings.parse({"lm": "3gram"}).lm.order == 3
    with pytest.raises(InputError, match="search.bean.*'beam'"):
        SystemSettings.parse({"search": {"bean": 3}})
    with pytest.raises(InputError, match="search.beam: should be a number"):
        SystemSettings.parse({"search": {"beam": True}})


def test_a_morph_aware_system_translates_words_that_it_never_saw(files):
    known = Corpus.from_lines(read_lines(files[0])).vocabulary.index
    test = Corpus.from_lines(sample("test.sv", 100))
    unseen = sum(any(word not in known for word in words) for words in test.sentences())
    system = trained(files, "aware")
    assert system.translate_corpus(test).untranslated().sum() < unseen / 2
    assert "stems(e|f)" in search_phrases(system, "kommissionen").pairs[0].scores


@pytest.mark.parametrize("kept", ["pooling", "backoff", "neighbours"])
def test_a_morph_aware_system_works_with_its_other_parts_off(files, kept):
    parts = {name: name == kept for name, on in AwareSettings().model_dump().items() if on is True}
    settings = {"units": "morph-aware", "aware": parts, "tuning": {"rounds": 1}}
    system = train(*files, SystemSettings.parse(settings))
    source, reference = (Corpus.from_lines(sample(f"train.{code}", 50)) for code in ("sv", "fi"))
    assert bleu(system.translate_corpus(source).words, reference) > 50
