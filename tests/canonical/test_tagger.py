import subprocess
import sys

import pytest
from helpers import AWKWARD_TOKENS, refusal, smt_morph

from smt_morph.canonical.models import load_canonical
from smt_morph.canonical.recipe import train_canonical
from smt_morph.canonical.rows import Dataset
from smt_morph.canonical.scoring import row_statistics, scores
from smt_morph.canonical.settings import system_settings
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.morphs.units import join_morphs, split_words
from smt_morph.support.errors import InputError
from smt_morph.support.storage import digest, save

pytest.importorskip("torch")


def test_new_words_are_analysed(tagger, words):
    assert scores(row_statistics(words.test.analyses, tagger.analyse(words.test.inputs))).f1 > 97


def test_a_training_word_gets_its_training_analysis(words, small):
    odd = Dataset.of([("went", "go @@ed")])
    model = train_canonical(
        [words.train, odd], words.dev, small.model_copy(update={"epochs": 1}), jobs=1
    )
    assert model.analyse(["went"]) == ["go @@ed"]


def test_context_decides_between_analyses(words, sentences, small):
    model = train_canonical([sentences.train, words.train], sentences.dev, small, jobs=1)
    assert model.analyse(["she rose", "a rose", ""]) == ["she rise @@ed", "a rose", ""]


def test_no_line_is_lost(tagger):
    lines = ["", " ", "x" * 1000, "漢字", "İß", *AWKWARD_TOKENS]
    found = tagger.analyse(lines)
    assert found[:3] == ["", "", "x" * 1000]
    assert [analysis.replace(" @@", "") for analysis in found[3:]] == lines[3:]
    assert tagger.analyse([]) == tagger.segment([]) == []


def test_threads_change_nothing(tagger, words):
    lines = [f"{a[:2]}{b}" for a in words.train.inputs[:80] for b in words.test.inputs]
    assert tagger.analyse(lines, jobs=1) == tagger.analyse(lines, jobs=3)


def test_a_tagger_segments_for_translation(tagger, words, tmp_path):
    save(tagger, tmp_path / "model")
    lines = [" ".join(words.test.inputs), " ".join(AWKWARD_TOKENS)]
    labels = split_words(Corpus.from_lines(lines), load_segmenter(tmp_path / "model"))
    assert "ness/SUF" in labels.vocabulary.words
    assert list(join_morphs(labels).lines()) == lines


def test_resumed_training_equals_unbroken_training(tagger, words, small, tmp_path, monkeypatch):
    from smt_morph.canonical import fitting

    steps, step = [], fitting._step

    def counted(*arguments):
        steps.append(1)
        if len(steps) == 40:
            raise KeyboardInterrupt
        step(*arguments)

    monkeypatch.setattr(fitting, "_step", counted)
    with pytest.raises(KeyboardInterrupt):
        train_canonical([words.train], words.dev, small, checkpoints=tmp_path, jobs=1)
    resumed = train_canonical([words.train], words.dev, small, checkpoints=tmp_path, jobs=1)
    assert digest(resumed) == digest(tagger)
    assert len(steps) < 20 * (small.epochs + 1)


def test_the_smallest_data_gives_a_model(small):
    data = Dataset.of([("cats", "cat @@s"), ("a", "the")])
    model = train_canonical([data], None, small, jobs=1)
    assert model.analyse(["cats", "a"]) == ["cat @@s", "the"]
    assert all(model.analyse(["dogs", "b"]))


def test_commands_train_on_morpho_challenge_files_and_segment(tagger, words, tmp_path):
    morphs = [[morph.text for morph in word] for word in tagger.segment(words.train.inputs)]
    (tmp_path / "gold").write_text("".join(f"{''.join(m)}\t{' '.join(m)}\n" for m in morphs))
    small = ["--set", "width=32", "--set", "layers=2", "--set", "epochs=6", "--jobs", 1]
    done = smt_morph("canonical", "train", tmp_path / "gold", "--out", tmp_path / "model", *small)
    assert "epoch 6 of 6" in done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["gold", "model"]
    lines = "\ufeffbabaiful\tgold\t100\r\n\nbokokness"
    done = smt_morph("canonical", "segment", tmp_path / "model", stdin=lines)
    assert done.stdout == "babaiful\tbabai @@ful\n\nbokokness\tbokok @@ness\n"


def test_faults_are_named_before_training(words, write_rows, tmp_path):
    rows = write_rows(words.train, tmp_path / "rows")
    assert "is a file" in refusal("canonical", "train", rows, "--out", rows)
    with pytest.raises(InputError, match="did you mean 'epochs'"):
        system_settings("F", changes={"epoch": 3})
    with pytest.raises(InputError, match="no system is named 'G'"):
        system_settings("G")
    with pytest.raises(InputError, match="no such model"):
        load_canonical(tmp_path / "absent")


def test_without_pytorch_the_command_says_what_to_install(tagger, tmp_path):
    save(tagger, tmp_path / "model")
    script = "import sys; sys.modules['torch'] = None; from smt_morph.cli.main import main; main()"
    command = [sys.executable, "-c", script, "canonical", "segment", tmp_path / "model"]
    done = subprocess.run(command, input="", capture_output=True, text=True)
    assert done.returncode == 2 and "smt-morph[neural]" in done.stderr
