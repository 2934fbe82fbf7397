import gzip
from itertools import product

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS

from smt_morph.corpus.text import Corpus
from smt_morph.ngram import arpa
from smt_morph.ngram.arpa import read_arpa, write_arpa
from smt_morph.ngram.score import score_text
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.support.errors import InputError

CLEAN = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-2\t<unk>
-99\t<s>\t-0.5
-0.7\t</s>
-0.5\tä\t-0.25
-0.6\tb

\\2-grams:
-0.1\t<s> ä
-0.2\tä b
-0.3\tb </s>

\\end\\
"""
TEXT = Corpus.from_lines(["ä b", "b ä", "x", ""])
CLEAN_SCORES = [-0.6, -1.1 - 0.5 - 0.95, -2.5 - 0.7, -1.2]


@pytest.fixture
def read(tmp_path):
    def read_text(text, encoding="utf-8", **options):
        (tmp_path / "lm.arpa").write_bytes(text.encode(encoding))
        return read_arpa(tmp_path / "lm.arpa", encoding, **options)

    return read_text


def totals(model, text=TEXT):
    return score_text(model, text).sentence_log10_probabilities()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("\n", "\r\n"),
        ("\n", " \n\n"),
        ("\t", " "),
        ("\t", " \t "),
        ("\n\n", "\n"),
        ("\\data", "\ufeff\\data"),
        ("\\data", "Made by a toolkit.\nngram 1=7\n\n\\data"),
        ("ngram 1=5", "ngram  1=       5"),
        ("\\end\\\n", "\\end\\"),
        ("<unk>", "<UNK>"),
        ("-99", "-inf"),
        ("-99", "0"),
        ("-0.25", "-2.5E-01"),
        ("-0.25", "-.25"),
        ("-2\t", "-0.2e+1\t"),
        ("ä b\n", "ä b\t-5\n"),
        ("ä", "a\u0308"),
    ],
)
def test_other_toolkits_spellings(read, old, new):
    np.testing.assert_allclose(totals(read(CLEAN.replace(old, new))), CLEAN_SCORES, atol=1e-6)


def test_another_encoding(read):
    np.testing.assert_allclose(totals(read(CLEAN, "latin-1")), CLEAN_SCORES, atol=1e-6)


def test_without_unk_an_unknown_word_costs_what_it_does_in_kenlm(read):
    model = read(CLEAN.replace("1=5", "1=4").replace("-2\t<unk>\n", ""))
    assert totals(model)[2] == pytest.approx(-100.5 - 0.7)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (CLEAN, "", "not an ARPA file"),
        ("\\data", "iARPA\n\\data", "line 1: iARPA"),
        ("ngram 1=5\n", "", "line 2: expected 'ngram 1=COUNT'"),
        ("\\end\\\n", "", "cut short"),
        ("-0.3\tb </s>\n\n\\end\\\n", "-0.3\tb <", "line 15"),
        ("2=3", "2=999999999999", "cut short"),
        ("2=3", "2=4", "line 17: there are fewer 2-grams"),
        ("1=5", "1=6", "line 12: there are fewer 1-grams"),
        ("2=3", "2=2", r"line 15: expected \\end\\"),
        ("ä b", "ä c", "line 14: .* words that have unigrams"),
        ("ä b", "ä", "line 14"),
        ("ä b", "ä b b", "line 14"),
        ("-0.2\t", "-0,2\t", "line 14"),
        ("-0.2\t", "nan\t", "line 14"),
        ("-0.2\t", "-\t", "line 14"),
        ("</s>", "end", "has no </s>"),
    ],
)
def test_damage_is_refused_by_line(read, old, new, message):
    with pytest.raises(InputError, match=f"lm.arpa.*{message}"):
        read(CLEAN.replace(old, new))


@pytest.mark.parametrize("seed", range(12))
def test_any_subset_of_ngrams_backs_off_exactly(read, tmp_path, seed):
    """Prefixes and suffixes are missing at random, whole orders too, and so are back-offs."""
    random, order = np.random.default_rng(seed), 2 + seed % 4
    words = ["<s>", "</s>", "<unk>", "a", "b", "c"]
    entries, header, body = {}, ["\\data\\"], []
    for length in range(1, order + 1):
        share = 1 if length == 1 else random.choice([0, 0.1, 0.5])
        ngrams = [ngram for ngram in product(words, repeat=length) if random.random() < share]
        header.append(f"ngram {length}={len(ngrams)}")
        body.append(f"\\{length}-grams:")
        for number in random.permutation(len(ngrams)):
            backoff = random.normal() if length < order and random.random() < 0.6 else 0
            entries[ngrams[number]] = (probability := -random.random(), backoff)
            body.append(f"{probability} {' '.join(ngrams[number])} {backoff or ''}")

    def backed_off(ngram):
        if ngram in entries:
            return entries[ngram][0]
        return entries.get(ngram[:-1], (0, 0))[1] + backed_off(ngram[1:])

    sentences = [list(random.choice(words[2:], random.integers(9))) for _ in range(200)]
    expected = [
        sum(backed_off(marked[: end + 1]) for end in range(1, len(marked)))
        for marked in (("<s>", *sentence, "</s>") for sentence in sentences)
    ]
    model, text = read("\n".join([*header, *body, "\\end\\"])), Corpus.from_sentences(sentences)
    np.testing.assert_allclose(totals(model, text), expected, atol=1e-4)
    write_arpa(model, tmp_path / "again")
    np.testing.assert_allclose(totals(read_arpa(tmp_path / "again"), text), expected, atol=1e-4)


def test_awkward_tokens_survive(tmp_path, monkeypatch):
    monkeypatch.setattr(arpa, "BLOCK_LINES", 7)
    monkeypatch.setattr(arpa, "BLOCK_BYTES", 100)
    words = [*AWKWARD_TOKENS, "\\<s>", "\\\\<unk>", "<UNK>", "\\end\\", "-0.5", "\x01", "x" * 1000]
    text = Corpus.from_sentences(np.random.default_rng(0).choice(words, (60, 5)).tolist())
    model = train_ngrams(text, NgramSettings())
    write_arpa(model, tmp_path / "lm.arpa.gz")
    again = read_arpa(tmp_path / "lm.arpa.gz")
    assert (again.vocabulary.words, again.sizes) == (text.vocabulary.words, model.sizes)
    np.testing.assert_allclose(totals(again, text), totals(model, text), atol=1e-4)


def test_a_spelling_is_applied_and_undone(tmp_path):
    model = train_ngrams(TEXT, NgramSettings())
    write_arpa(model, tmp_path / "lm.gz", str.upper)
    assert "Ä B" in gzip.decompress((tmp_path / "lm.gz").read_bytes()).decode()
    again = read_arpa(tmp_path / "lm.gz", unspell=str.lower)
    np.testing.assert_allclose(totals(again), totals(model), atol=1e-5)


def test_of_two_spellings_of_a_word_the_likelier_counts(read):
    doubled = CLEAN.replace("1=5", "1=6").replace("-0.6\tb\n", "-0.6\tb\n-3\tB\t-1\n")
    np.testing.assert_allclose(totals(read(doubled, unspell=str.lower)), CLEAN_SCORES, atol=1e-6)


@pytest.mark.parametrize(
    "settings", [{"order": 1}, {"order": 3}, {"order": 6}, {"order": 6, "size": 2000}]
)
def test_kenlm_scores_our_files_as_we_do(chain_text, tmp_path, settings):
    kenlm = pytest.importorskip("kenlm")
    model, new = train_ngrams(chain_text(1, 1000), NgramSettings(**settings)), chain_text(2, 200)
    write_arpa(model, tmp_path / "lm.arpa")
    theirs = kenlm.Model(str(tmp_path / "lm.arpa"))
    np.testing.assert_allclose(totals(model, new), list(map(theirs.score, new.lines())), atol=1e-4)


def test_a_file_of_varikn_scores_as_in_varikn(chain_text, tmp_path):
    varikn = pytest.importorskip("varikn")
    text, lm = tmp_path / "text", str(tmp_path / "lm.arpa")
    text.write_text("".join(f"<s> {line} </s>\n" for line in chain_text(1, 1000).lines()))
    trainer = varikn.VarigramTrainer(True, False)
    trainer.set_datacost_scale(0.02)
    trainer.set_datacost_scale2(0.04)
    trainer.initialize(str(text), 0, 0, -1, "", "<s>", False, "")
    trainer.grow(1)
    trainer.write_file(lm, True)
    model, new = read_arpa(lm), chain_text(2, 100)
    known = [sentence for sentence in new.sentences() if min(model.ids(sentence)) >= 0]
    theirs, expected = varikn.Perplexity(lm, 0, "", "", "", "", 0, True), []
    for sentence in known:
        theirs.clear_history()
        theirs.token_logprob("<s>")
        expected.append(sum(map(theirs.token_logprob, [*sentence, "</s>"])))
    assert model.order > 3
    np.testing.assert_allclose(totals(model, Corpus.from_sentences(known)), expected, atol=1e-3)
