"""From text to a language model."""

from smt_morph.corpus.text import Corpus
from smt_morph.ngram.counts import count_ngrams
from smt_morph.ngram.kneser_ney import adjusted_counts, estimate_discounts, interpolate
from smt_morph.ngram.listing import build_model
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.support.errors import InputError


def train_ngrams(text: Corpus, settings: NgramSettings, jobs: int | None = None) -> NgramModel:
    """A Kneser-Ney model of the sentences of `text` that are not empty."""
    if not len(text.tokens):
        raise InputError("a language model needs text, and every line is empty")
    if not text.counts().all():
        text = text.compact()
    ngrams = count_ngrams(text, settings.order)
    adjusted = adjusted_counts(ngrams)
    listing = interpolate(ngrams, adjusted, estimate_discounts(adjusted, ngrams.starts))
    return build_model(text.vocabulary, listing)
