from collections import Counter

import numpy as np
import pytest
from sacrebleu import BLEU

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.analysis import assess_lines, plain_words
from smt_morph.evaluate.breakdown import mean_breakdown
from smt_morph.evaluate.pairing import Scoring

FREQUENCIES = {"<1": 0, "1": 1, "2": 2, "3": 3, "4": 4, "[5,10)": 9, "[10,100)": 10, ">=1000": 1000}


def lines(seed, longest=45):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(list(FREQUENCIES), random.integers(longest))) for _ in range(99)]


def breakdown(output, reference):
    training = [word for word, count in FREQUENCIES.items() for _ in range(count)]
    return assess_lines(output, [reference], Scoring(), "und", training).breakdown


def test_words_match_within_their_sentence_and_go_by_training_frequency():
    """Each word is spelt as the label of its bucket."""
    output, reference = lines(1), lines(2)
    pairs = [(Counter(a.split()), Counter(b.split())) for a, b in zip(output, reference) if b]
    found = {bucket.label: bucket for bucket in breakdown(output, reference).by_frequency}
    assert (found["[100,1000)"].size, found["[100,1000)"].scores) == (0, {})
    for word in FREQUENCIES:
        produced, wanted, matched = np.sum([[c[word] for c in (a, b, a & b)] for a, b in pairs], 0)
        precision, recall = 100 * matched / produced, 100 * matched / wanted
        f = 2 * precision * recall / (precision + recall)
        assert found[word].size == wanted
        assert found[word].scores == pytest.approx(
            {"precision": precision, "recall": recall, "f": f}
        )


def test_sentences_go_by_their_references_length():
    output, reference = lines(1), lines(2)
    found = {bucket.label: bucket for bucket in breakdown(output, reference).by_length}
    assert sum(bucket.size for bucket in found.values()) == sum(map(bool, reference))
    chosen, wanted = zip(*((a, b) for a, b in zip(output, reference) if 10 <= len(b.split()) < 20))
    expected = BLEU(tokenize="none").corpus_score(chosen, [wanted]).score
    assert found["[10,20)"].scores["bleu"] == pytest.approx(expected)
    assert found[">=60"].scores == {}


def test_seeds_are_averaged_and_training_text_is_optional():
    perfect, silent = (breakdown(output, lines(2)) for output in (lines(2), [""] * 99))
    assert mean_breakdown([perfect, silent]).by_frequency[0].scores["f"] == 50
    assert assess_lines(lines(1), [lines(2)], Scoring(), "und").breakdown.by_frequency == []


def test_raw_words_lose_their_case_and_outer_punctuation_only():
    words = plain_words(Corpus.from_lines(["¿M+xari (EU:n), 'apo' … »ja«"]), Scoring("13a"))
    assert list(words.lines()) == ["¿ m+xari ( eu:n ) , 'apo' … » ja «"]
