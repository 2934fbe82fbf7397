"""A linear mixture of models of several texts, as one back-off model (Stolcke 2002).

Every n-gram of any text gets its exact mixed probability, and back-off weights make each context
sum to one again. A query then costs as much as with one text, however many there are.
"""

from collections.abc import Sequence

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.ngram.counts import Ngrams, count_ngrams
from smt_morph.ngram.kneser_ney import NEVER
from smt_morph.ngram.listing import ROOT, Listing, build_model
from smt_morph.ngram.model import BEGIN, UNIGRAMS, UNKNOWN, NgramIndex, NgramModel, advance
from smt_morph.ngram.score import score_text
from smt_morph.support.jit import kernel

EM_STEPS = 100
LEAST_MASS = 1e-7
"""What single precision can tell from nothing, when probabilities are taken from one."""


def mixture_weights(models: Sequence[NgramModel], words: Vocabulary, dev: Corpus) -> np.ndarray:
    """The shares that make `dev` likeliest, by EM. `words` are those of all the models."""
    scores = [score_text(model, dev) for model in models]
    known = ~np.all([score.unknown for score in scores], axis=0)
    probabilities = np.array(
        [
            np.exp(score.log_probabilities) / np.where(score.unknown, _unseen(model, words), 1)
            for model, score in zip(models, scores)
        ]
    )[:, known]
    weights = np.full(len(models), 1 / len(models))
    for _ in range(EM_STEPS):
        # One more token for each model, so that no text's words become impossible.
        tokens = weights * (probabilities / (weights @ probabilities)).sum(axis=1) + 1
        weights = tokens / tokens.sum()
    return weights


def mix(models: Sequence[NgramModel], weights: np.ndarray, text: Corpus) -> NgramModel:
    """`text` is all that the models were trained on, and has no unused word."""
    ngrams = count_ngrams(text, max(model.order for model in models))
    mixed, own = np.zeros(len(ngrams.tokens)), np.zeros(len(ngrams.tokens))
    for model, weight in zip(models, weights):
        ids = np.append(np.arange(-UNIGRAMS, 0, dtype=np.int32), model.ids(text.vocabulary.words))
        tokens = ids[ngrams.tokens + UNIGRAMS]
        _score_ngrams(model.index, ngrams.contexts, tokens, np.zeros_like(tokens), own)
        sharing = np.where(tokens == UNKNOWN, _unseen(model, text.vocabulary), 1)
        mixed += weight * np.exp(own) / sharing
    log_probabilities = np.log(mixed).astype(np.float32)
    log_probabilities[BEGIN + UNIGRAMS] = NEVER
    scores = log_probabilities, _backoffs(ngrams, mixed)
    listing = Listing(ngrams.contexts, ngrams.tokens, *scores, ngrams.starts)
    return build_model(text.vocabulary, listing)


def _unseen(model: NgramModel, words: Vocabulary) -> int:
    """How many share the model's probability of an unknown word: those that it lacks, and one."""
    return len(words) - len(model.vocabulary) + 1


def _backoffs(ngrams: Ngrams, probabilities: np.ndarray) -> np.ndarray:
    longer = slice(ngrams.starts[2], None)
    left, left_below = (
        np.maximum(1 - np.bincount(ngrams.contexts[longer], listed, len(probabilities)), LEAST_MASS)
        for listed in (probabilities[longer], probabilities[ngrams.suffixes[longer]])
    )
    return np.log(left / left_below).astype(np.float32)


@kernel
def _score_ngrams(
    index: NgramIndex,
    contexts: np.ndarray,
    tokens: np.ndarray,
    states: np.ndarray,
    log_probabilities: np.ndarray,
) -> None:
    """Each n-gram is one step from the state that its context left."""
    for ngram in range(ROOT + 1, len(tokens)):
        step = advance(index, states[contexts[ngram]], tokens[ngram])
        log_probabilities[ngram], states[ngram] = step
