import numpy as np
import pytest
from helpers import AWKWARD_TOKENS
from sacrebleu import BLEU, CHRF

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate import metrics, overlap
from smt_morph.evaluate.metrics import (
    bleu,
    bleu_statistics,
    chrf,
    corpus_scores,
    sentence_statistics,
    signatures,
)
from smt_morph.support.errors import InputError

ORACLES = {"bleu": BLEU(tokenize="none"), "chrf": CHRF()}


def random_lines(seed, count, words, longest):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(words, random.integers(longest))) for _ in range(count)]


@pytest.mark.parametrize("words", [["a", "b"], ["ää", "ä", "öä", "𝄞", "talo"], AWKWARD_TOKENS])
@pytest.mark.parametrize("longest", [3, 6, 30])
def test_scores_of_sentences_and_corpora_are_sacrebleus(words, longest, monkeypatch):
    monkeypatch.setattr(metrics, "SENTENCES_A_TASK", 64)
    hypotheses = random_lines(1, 150, [*words, "unseen"], longest)
    references = random_lines(2, 150, words, longest)
    statistics = sentence_statistics(Corpus.from_lines(hypotheses), Corpus.from_lines(references))
    for key, score in (("bleu", bleu), ("chrf", chrf)):
        oracle = ORACLES[key]
        each = [oracle.corpus_score([h], [[r]]).score for h, r in zip(hypotheses, references)]
        assert score(statistics[key]) == pytest.approx(each)
        whole = oracle.corpus_score(hypotheses, [references]).score
        assert corpus_scores(statistics)[key] == pytest.approx(whole)


def test_hypotheses_can_share_references_with_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(overlap, "SENTENCES_A_TASK", 7)
    hypotheses = Corpus.from_lines(random_lines(1, 200, list("abc"), 15))
    references = Corpus.from_lines(random_lines(2, 20, list("cba"), 15))
    rows = np.sort(np.random.default_rng(3).integers(20, size=200))
    expected = bleu_statistics(hypotheses, references.select(rows), jobs=1)
    assert np.array_equal(bleu_statistics(hypotheses, references, rows, jobs=2), expected)


def test_signatures_are_sacrebleus():
    for oracle in ORACLES.values():
        oracle.corpus_score(["a"], [["a"]])
    assert signatures() == {key: str(oracle.get_signature()) for key, oracle in ORACLES.items()}


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="has 2 lines but the translation has 1"):
        sentence_statistics(Corpus.from_lines(["a"]), Corpus.from_lines(["a", "b"]))
