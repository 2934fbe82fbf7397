"""Morfessor Baseline for boundary features, with its corpus weight chosen by EMMA-2."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from smt_morph.canonical.rows import BOUNDARY, Dataset
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.segmenter import Segmenter, train_segmenter
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.support.progress import log
from smt_morph.support.ragged import row_of_items
from smt_morph.support.storage import stored
from smt_morph.support.threads import thread_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@stored("morfessor-features")
class Enrichment(NamedTuple):
    segmenter: Segmenter
    corpus_weight: float
    emma2_f: float
    words: int


def search_corpus_weight(
    words: Corpus, dev: Dataset, weights: Sequence[float], seed: int, jobs: int | None = None
) -> Enrichment:
    """The Baseline model of `words` whose morphs map best onto the morphemes of `dev`."""
    analyses = {token.lower(): analysis for pairs in dev.sentences() for token, analysis in pairs}
    gold = Corpus.from_sentences(analysis.lower().split(BOUNDARY) for analysis in analyses.values())

    def attempt(weight: float) -> Enrichment:
        settings = SegmenterSettings(method="baseline", corpus_weight=weight)
        segmenter = train_segmenter(words, settings, seed, jobs=1)
        morphs = ([morph.text for morph in word] for word in segmenter.segment(list(analyses)))
        precision, recall = emma2(gold, Corpus.from_sentences(morphs))
        f = 200 * precision * recall / (precision + recall)
        log.info("Morfessor with corpus weight %g: EMMA-2 F %.2f", weight, f)
        return Enrichment(segmenter, weight, f, len(words.tokens))

    return max(thread_map(attempt, weights, jobs), key=lambda found: found.emma2_f)


def emma2(gold: Corpus, guess: Corpus) -> tuple[float, float]:
    """EMMA-2's precision and recall (Virpioja and others, 2011). A sentence is a word's analysis.

    Equal to `morphoeval.emma2`, the paper's tool, whose dense matrices take gigabytes on the larger
    development sets.
    """
    right, guessed = _label_counts(gold), _label_counts(guess)
    return _mapped_recall(guessed, right), _mapped_recall(right, guessed)


def _label_counts(analyses: Corpus) -> "csr_array":
    from scipy.sparse import csr_array

    places = row_of_items(analyses.offsets), analyses.tokens
    return csr_array((np.ones(len(analyses.tokens)), places))  # words, labels


def _mapped_recall(wanted: "csr_array", found: "csr_array") -> float:
    """Each wanted label is mapped to the found one that goes with it most often. This is the mean
    share of a word's wanted labels that is made up by the labels mapped to its found ones."""
    partners = (wanted.T @ found).tocsr().sorted_indices().argmax(axis=1)
    mapped = found @ np.bincount(partners, minlength=found.shape[1])
    return float(np.mean(np.minimum(mapped / wanted.sum(axis=1), 1)))
