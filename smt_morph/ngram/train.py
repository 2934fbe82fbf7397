"""From text to a language model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from smt_morph.corpus.lines import Lines
from smt_morph.corpus.text import Corpus, as_corpus
from smt_morph.ngram.counts import count_ngrams
from smt_morph.ngram.kneser_ney import smoothed_listing
from smt_morph.ngram.listing import Listing, build_model
from smt_morph.ngram.model import UNIGRAMS, NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.varigram import VarigramBudget, choose_ngrams, storage_cost
from smt_morph.support.errors import InputError


def train_ngrams(
    text: Corpus | Lines,
    settings: NgramSettings | Mapping[str, Any] | None = None,
    jobs: int | None = None,
) -> NgramModel:
    """A Kneser-Ney model of the sentences of `text` that are not empty. It takes one thread."""
    text, settings = as_corpus(text), NgramSettings.of(settings)
    if not len(text.tokens):
        raise InputError("a language model needs text, and every line is empty")
    if not text.counts().all():
        text = text.compact()
    if settings.is_varigram:
        return build_model(text.vocabulary, _varigram(text, settings))
    return build_model(text.vocabulary, smoothed_listing(count_ngrams(text, settings.order)))


def _varigram(text: Corpus, settings: NgramSettings) -> Listing:
    """Discounts are tuned with a twin model, whose text lacks the part that they are tuned on."""
    from smt_morph.ngram.held_out import hold_out, tune_smoothing  # SciPy is slow to import

    budget = _budget(text, settings)
    most, held_out = hold_out(text)
    longer = budget.size - len(text.vocabulary) - UNIGRAMS
    twin_size = len(most.vocabulary) + UNIGRAMS + longer * len(most.tokens) // len(text.tokens)
    twin_budget = budget._replace(size=twin_size)
    tuned = tune_smoothing(most, *choose_ngrams(most, settings.order, twin_budget), held_out)
    ngrams, smoothing = choose_ngrams(text, settings.order, budget)
    smoothing[: len(tuned)] = tuned[: len(smoothing)]
    return smoothed_listing(ngrams, smoothing)


def _budget(text: Corpus, settings: NgramSettings) -> VarigramBudget:
    if settings.size_of_order:
        return VarigramBudget(len(count_ngrams(text, settings.size_of_order).counts), 0.0)
    if settings.scale:
        return VarigramBudget(np.iinfo(np.int32).max, settings.scale * storage_cost(text))
    unigrams = len(text.vocabulary) + UNIGRAMS - 1
    if settings.size is None or settings.size < unigrams:
        raise InputError(
            f"a varigram of size {settings.size} cannot hold the text's {unigrams} unigrams"
        )
    return VarigramBudget(settings.size + 1, 0.0)
