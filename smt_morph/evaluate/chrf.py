"""chrF and chrF++ (Popović 2015, 2017), as sacreBLEU computes them.

The statistics are three columns for each order: the n-grams of hypothesis, reference and both.
"""

from functools import partial
from string import punctuation

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.overlap import SENTENCES_A_TASK, ngram_matches, ngram_totals
from smt_morph.evaluate.pairing import Pairing, Scoring, ratio, sacrebleu_signature, split_tokens
from smt_morph.support.threads import chunks, thread_map

LETTER_ORDER = 6
WORD_ORDER = 2
BETA = 2


def chrf_statistics(pairing: Pairing) -> np.ndarray:
    return pairing.once(_letter_counts)


def chrf_plus_statistics(pairing: Pairing) -> np.ndarray:
    words = pairing.mapped(partial(split_tokens, parts=_without_one_mark))
    return np.hstack([chrf_statistics(pairing), _counts(words, WORD_ORDER)])


def chrf(sums: np.ndarray) -> np.ndarray:
    """Over the orders that both sides have."""
    produced, expected, matches = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    orders = np.sum((produced > 0) & (expected > 0), axis=-1)
    precision = ratio(ratio(matches, produced).sum(axis=-1), orders)
    recall = ratio(ratio(matches, expected).sum(axis=-1), orders)
    return 100 * ratio((1 + BETA**2) * precision * recall, BETA**2 * precision + recall)


def chrf_signature(scoring: Scoring, word_order: int = 0) -> str:
    return sacrebleu_signature("CHRF", word_order=word_order, lowercase=scoring.lowercase)


def _letter_counts(pairing: Pairing) -> np.ndarray:
    hypotheses, [reference] = pairing.hypotheses, pairing.references
    spellings = [Corpus.from_sentences(text.vocabulary.words) for text in (hypotheses, reference)]

    def count(chunk: tuple[int, int]) -> np.ndarray:
        """Spelt out a part at a time, since letters take many times the memory of words."""
        needed, rows = np.unique(pairing.rows[slice(*chunk)], return_inverse=True)
        letters = hypotheses.select(np.arange(*chunk)).rewrite(spellings[0])
        wanted = reference.select(needed).rewrite(spellings[1])
        return _counts(Pairing(letters, (wanted,), rows, jobs=1), LETTER_ORDER)

    return np.vstack(thread_map(count, chunks(len(hypotheses), SENTENCES_A_TASK), pairing.jobs))


def _counts(pairing: Pairing, order: int) -> np.ndarray:
    expected = ngram_totals(pairing.reference_lengths[:, 0], order)
    produced = ngram_totals(pairing.hypotheses.lengths, order) * (expected > 0)
    counts = np.stack([produced, expected, ngram_matches(pairing, order)], axis=-1, dtype=np.int32)
    return counts.reshape(len(counts), -1)


def _without_one_mark(word: str) -> list[str]:
    """chrF++ parts one ASCII mark from a word: the last character, or else the first."""
    if len(word) > 1 and word[-1] in punctuation:
        return [word[:-1], word[-1]]
    if len(word) > 1 and word[0] in punctuation:
        return [word[0], word[1:]]
    return [word]
