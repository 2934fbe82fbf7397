"""The Moses engine's plan from end to end, with our own code standing in for Moses' programs."""

import shutil

import pytest

from smt_morph import SystemSettings, train
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.text import read_corpus
from smt_morph.decode.decoder import decode
from smt_morph.moses import training
from smt_morph.moses.programs import Workshop
from smt_morph.moses.read_model import read_model
from smt_morph.ngram.arpa import write_arpa
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.train import train_phrases
from smt_morph.support.graph import evaluate
from smt_morph.support.settings import shipped_folder
from smt_morph.system.pair_data import PairData
from smt_morph.system.text_lines import TextLines
from smt_morph.training import plan_system

MOSES = {"aligner": "fast_align", "decoder": "moses", "rounds": 1, "nbest": 5}


def run_stand_in(shop, name, *arguments, output=None, threads=1):
    folder = shop.folder
    if name == "build_binary":
        shutil.copy(folder / arguments[0], folder / arguments[1])
    elif name == "lmplz":
        ngrams = train_ngrams(read_corpus(folder / "text"), NgramSettings(order=arguments[1]))
        write_arpa(ngrams, folder / "lm.arpa")
    elif name == "fast_align":
        sizes = (
            [len(side.split()) for side in line.split("|||")]
            for line in read_lines(folder / "text")
        )
        write_lines(
            folder / output, (" ".join(f"{j * m // n}-{j}" for j in range(n)) for m, n in sizes)
        )
    else:
        model, weights, search = read_model(folder / "moses.ini")
        lists = decode(model, weights, read_corpus(folder / "input"), search, 5, jobs=1)
        write_lines(folder / "lists", lists.moses_lines(model))
        write_lines(folder / output, (marked(lists, row) for row in lists.offsets[:-1]))


def marked(lists, row):
    words, parts, trace = lists.target.sentence(row), [str(lists.scores[row])], lists.trace
    for phrase in range(*trace.offsets[row : row + 2]):
        parts += [words.pop(0) for _ in range(trace.target_length[phrase])]
        parts.append(f"|{trace.source_start[phrase]}-{trace.source_end[phrase] - 1}|")
    return " ".join(parts)


@pytest.fixture
def root(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    for name in *training.PHRASE_PROGRAMS, "fast_align", "lmplz", "build_binary", "moses":
        (tmp_path / "bin" / name).symlink_to(shutil.which("true"))
    monkeypatch.setattr(Workshop, "run", run_stand_in)
    monkeypatch.setattr(
        training,
        "train_tables",
        lambda text, links, *_: train_phrases(text, links, PhraseSettings()),
    )
    return tmp_path


def sample(part, language, size):
    return list(read_lines(shipped_folder("europarl") / "sample" / f"{part}.{language}.gz"))[:size]


def raw(part, size):
    return tuple(
        [
            line.capitalize().replace(" .", ".").replace(" ,", ",")
            for line in sample(part, code, size)
        ]
        for code in ("sv", "fi")
    )


def test_train_gives_moses_each_language_model_and_tunes_it_on_chrf(root):
    write_lines(root / "news.txt", raw("test", 30)[1])
    settings = {"engine": "moses", "moses": MOSES, "lm": ["3gram", {"text": root / "news.txt"}]}
    more = {"monolingual": [raw("train", 200)[1]], "moses_root": root, "jobs": 1}
    system = train(*raw("train", 100), raw("dev", 10), settings, **more)
    assert [model.ngrams.order for model in system.model.language_models] == [3, 4]
    assert "LM1" in system.named_weights


def test_a_raw_test_set_gets_ordinary_lines_and_a_trace_for_each(root):
    texts = (tuple(map(TextLines.of, raw(part, 100))) for part in ("train", "dev"))
    settings = SystemSettings.parse({"engine": "moses", "moses": MOSES, "tuning": {"rounds": 0}})
    _, plan = plan_system(PairData(("sv", "fi"), *texts), "sv", settings, 0, root, root.joinpath)
    lines = [" ".join(raw("train", 2)[0]), "\tOkänt."]
    output = plan.output("test", TextLines.of(lines))
    written = list(evaluate(output.lines, 1).lines())
    assert written == evaluate(plan.translator, 1).translate(lines)
    assert len(evaluate(output.trace, 1)) == 2
