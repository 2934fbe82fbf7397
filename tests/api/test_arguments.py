"""What the API takes, and how it refuses the rest."""

import pytest

from smt_morph import (
    Corpus,
    InputError,
    Morph,
    NgramSettings,
    SystemSettings,
    read_corpus,
    score_text,
    split_words,
    train,
    train_ngrams,
    train_segmenter,
    write_lines,
)
from smt_morph.align import align
from smt_morph.support.storage import digest

LINES = ["talo talossa talot", "", "auto autossa autot ja\u0308a\u0308"]


@pytest.fixture(scope="module")
def segmenter():
    return train_segmenter(LINES)


@pytest.mark.parametrize("learn", [train_ngrams, train_segmenter, lambda text: align((text, text))])
def test_a_string_a_path_a_list_and_a_corpus_give_the_same(learn, tmp_path):
    write_lines(path := tmp_path / "text", LINES)
    found = [learn(text) for text in (str(path), path, LINES, read_corpus(path))]
    assert len(set(map(digest, found))) == 1
    assert len(repr(found[0])) < 80


def test_one_word_gives_its_morphs(segmenter):
    assert segmenter.segment("talo") == segmenter.segment(["talo"])[0] == [Morph("talo")]
    assert segmenter.segment("ja\u0308a\u0308") == segmenter.segment("jää")
    assert segmenter.segment([]) == []


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda s: SystemSettings(unit="morph"), "did you mean 'units'"),
        (lambda s: SystemSettings(search={"beam": 0}), "search.beam"),
        (lambda s: NgramSettings(order=0), "order"),
        (lambda s: train_ngrams(LINES, {"ordr": 2}), "did you mean 'order'"),
        (lambda s: train_ngrams(LINES, "5gram.toml"), "dictionary"),
        (lambda s: train_ngrams([]), "needs text"),
        (lambda s: score_text(train_ngrams(LINES), [""]).perplexity, "no text"),
        (lambda s: align((LINES, LINES), jobs=0), "jobs"),
        (lambda s: align((LINES, LINES[1:])), "3 lines"),
        (lambda s: train(LINES, LINES, (LINES, LINES), jobs=0), "jobs"),
        (lambda s: s.segment("two words"), "not one word"),
        (lambda s: s.segment([""]), "not empty"),
        (lambda s: s.segment("a\udce4"), "surrogate"),
        (lambda s: split_words(["a\udce4"], s), "no text"),
        (lambda s: Corpus.from_lines(["a\udce4"]), "surrogate"),
        (lambda s: write_lines("out", ["a\udce4"]), "surrogate"),
    ],
)
def test_bad_input_raises_input_error(call, cause, segmenter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        call(segmenter)
    assert not list(tmp_path.iterdir())
