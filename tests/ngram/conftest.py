import numpy as np
import pytest

from smt_morph.corpus.text import Corpus


@pytest.fixture(scope="session")
def chain_text():
    """Random text with Zipfian words and recurring phrases, as (seed, sentences) -> Corpus."""

    def zipf(random, size, count):
        weights = 1 / np.arange(1, size + 1)
        return random.choice(size, count, p=weights / weights.sum())

    random = np.random.default_rng(0)
    phrases = [[f"w{w}" for w in zipf(random, 400, random.integers(1, 7))] for _ in range(600)]

    def sample(seed, sentences):
        random = np.random.default_rng(seed)
        picks = zipf(random, len(phrases), (sentences, 4))
        return Corpus.from_sentences(
            [word for pick in row[: random.integers(1, 5)] for word in phrases[pick]]
            for row in picks
        )

    return sample


@pytest.fixture(scope="session")
def total_probabilities():
    """For each state of a model, the sum of the probabilities of all tokens."""
    from numba import njit

    from smt_morph.ngram.model import END, UNKNOWN, advance

    @njit
    def add_up(index, tokens, totals):
        for state in range(len(totals)):
            for token in tokens:
                totals[state] += np.exp(advance(index, state, token)[0])

    def totals_of(model):
        totals = np.zeros(len(model.index.states))
        add_up(model.index, np.array([END, UNKNOWN, *range(len(model.vocabulary))]), totals)
        return totals

    return totals_of
