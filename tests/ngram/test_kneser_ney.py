from collections import Counter, defaultdict
from math import log

import numpy as np
import pytest
from helpers import SHARED, needs_shared
from numba import typeof

from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.ngram.arpa import read_arpa, write_arpa
from smt_morph.ngram.kneser_ney import FALLBACK_DISCOUNTS, modified_discounts
from smt_morph.ngram.model import UNIGRAMS, UNKNOWN
from smt_morph.ngram.score import score_text
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.support.errors import InputError
from smt_morph.support.storage import digest, load, save


def textbook_model(sentences, order):
    """p(word | history), straight from the definition."""
    occurrences = Counter(
        tuple(marked[start : start + length])
        for marked in (["<s>", *sentence, "</s>"] for sentence in sentences)
        for length in range(1, order + 1)
        for start in range(len(marked) - length + 1)
    )
    del occurrences["<s>",]
    left_neighbours = Counter(ngram[1:] for ngram in occurrences)
    following, having = defaultdict(dict), Counter()
    for ngram, count in occurrences.items():
        count = count if len(ngram) == order or ngram[0] == "<s>" else left_neighbours[ngram]
        following[ngram[:-1]][ngram[-1]] = count
        having[len(ngram), count] += 1

    def probability(history, word):
        lower = probability(history[1:], word) if history else 1 / (len(following[()]) + 1)
        if history not in following:
            return lower
        counts = following[history]
        discounts = (0, *modified_discounts([having[len(history) + 1, c] for c in (1, 2, 3, 4)]))
        taken = sum(discounts[min(count, 3)] for count in counts.values())
        own = counts.get(word, 0)
        return (own - discounts[min(own, 3)] + taken * lower) / sum(counts.values())

    return probability


@pytest.mark.parametrize("order", [1, 2, 3, 5, 9])
def test_scores_follow_the_definition(chain_text, order):
    text, new = chain_text(1, 300), chain_text(2, 40)
    probability = textbook_model(text.sentences(), order)
    expected = [
        log(probability(tuple(marked[max(0, place - order + 1) : place]), marked[place]))
        for marked in (["<s>", *sentence, "</s>"] for sentence in new.sentences())
        for place in range(1, len(marked))
    ]
    scores = score_text(train_ngrams(text, NgramSettings(order=order)), new)
    assert scores.unknown.any()
    np.testing.assert_allclose(scores.log_probabilities, expected, atol=1e-5)


@needs_shared
def test_equals_lmplz(tmp_path):
    def entries(path):
        rows = (line.split("\t") for line in read_lines(path) if "\t" in line)
        # BEGIN is never predicted, and toolkits write what they like for it.
        return {w: (float(p) * (w != "<s>"), float(b[0] if b else 0)) for p, w, *b in rows}

    small = SHARED / "reference/small"
    write_arpa(train_ngrams(read_corpus(small / "train.fi.gz"), NgramSettings()), tmp_path / "a")
    ours, theirs = entries(tmp_path / "a"), entries(small / "lm.arpa.gz")
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose([ours[key] for key in theirs], list(theirs.values()), atol=1e-5)


@pytest.mark.parametrize("settings", [{"order": 4}, {"size_of_order": 2}, {"scale": 1e-3}])
@pytest.mark.parametrize("lines", [["a"], ["a b c"] * 50, ["a " * 300], ["a b", "b a", "", "c"]])
def test_tiny_or_repetitive_text_sums_to_one(total_probabilities, lines, settings):
    model = train_ngrams(Corpus.from_lines(lines), NgramSettings(**settings))
    np.testing.assert_allclose(total_probabilities(model), 1, atol=1e-5)


def test_discounts_fall_back_where_the_formula_fails():
    assert modified_discounts([100, 50, 20, 10]) == pytest.approx((0.5, 1.4, 2.0))
    assert modified_discounts([100, 0, 20, 10]) == FALLBACK_DISCOUNTS
    assert modified_discounts([100, 5, 200, 10]) == FALLBACK_DISCOUNTS


def test_empty_lines_are_never_seen():
    clean = train_ngrams(Corpus.from_lines(["a b", "b c a"]), NgramSettings())
    gappy = train_ngrams(Corpus.from_lines(["", "a b", " ", "", "b c a", ""]), NgramSettings())
    assert digest(gappy) == digest(clean)
    with pytest.raises(InputError, match="every line is empty"):
        train_ngrams(Corpus.from_lines(["", " "]), NgramSettings())


def test_a_word_of_the_vocabulary_that_never_occurs_is_unknown():
    model = train_ngrams(Corpus.from_lines(["a b", "c"]).select(np.array([1])), NgramSettings())
    ids = model.ids(["a", "c"])
    assert ids.tolist() == [UNKNOWN, 0]
    unknown, known = model.index.arcs["log_probability"][ids + UNIGRAMS]
    assert unknown < known < 0


def test_the_order_stops_at_the_longest_sentence():
    assert train_ngrams(Corpus.from_lines(["a b"]), NgramSettings(order=10**6)).sizes == (
        5,
        3,
        2,
        1,
    )


def test_every_index_has_one_numba_type(chain_text, tmp_path):
    model = train_ngrams(chain_text(1, 50), NgramSettings())
    save(model, tmp_path / "model")
    write_arpa(model, tmp_path / "model.arpa")
    others = [
        load(tmp_path / "model"),
        read_arpa(tmp_path / "model.arpa"),
        train_ngrams(chain_text(1, 50), NgramSettings(order=1)),
    ]
    assert {typeof(other.index) for other in others} == {typeof(model.index)}
