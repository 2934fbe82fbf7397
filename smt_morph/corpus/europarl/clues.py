"""Words that show two sentences to be translations: spelt alike, or learnt from sure pairs."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from smt_morph.corpus.text import Corpus, Vocabulary

STEM_LETTERS = 4
COMMONEST = 0.15
"""A stem in a larger share of the sentences says too little to be worth its time."""
LEAST_MEETINGS = 3
LEAST_DICE = 0.2
WEIGHT = 0.5
"""Each language's clues are sought in the other, and the two scores are averaged."""


class Stems(NamedTuple):
    vocabulary: Vocabulary
    presence: sparse.csr_array  # 1 where a sentence has a stem


class Clues(NamedTuple):
    """Clue `n` is a stem of each language. Scores are log-likelihood ratios against chance."""

    source: sparse.csr_array  # 1 where a sentence has a clue
    target: sparse.csr_array
    source_misses: np.ndarray  # a sentence: its score if none of its clues were met
    target_misses: np.ndarray
    gains: np.ndarray  # a clue: what meeting it adds to that


def stems_of(text: Corpus) -> Stems:
    stems = text.respelt([word[:STEM_LETTERS] for word in text.vocabulary.words])
    ones = np.ones(len(text.tokens), np.float32)
    shape = (len(text), len(stems.vocabulary))
    presence = sparse.csr_array((ones, stems.tokens, text.offsets.copy()), shape)
    presence.sum_duplicates()
    presence.data[:] = 1
    return Stems(stems.vocabulary, presence)


def find_clues(
    source: Stems, target: Stems, source_rows: np.ndarray, target_rows: np.ndarray
) -> Clues:
    """The clues, given the numbers of sentences known to translate each other, if any."""
    everywhere = source.presence.sum(axis=0), target.presence.sum(axis=0)
    usable = [
        counts <= max(LEAST_MEETINGS, COMMONEST * stems.presence.shape[0])
        for counts, stems in zip(everywhere, (source, target))
    ]
    known = source.presence[source_rows] * usable[0], target.presence[target_rows] * usable[1]
    known = known[0].tocsc(), known[1].tocsc()
    first, second = _best_partners(*known)
    usable[0][first] = usable[1][second] = False

    namesakes = target.vocabulary.ids(source.vocabulary.words)
    alike = np.flatnonzero(usable[0] & (namesakes >= 0))
    alike = alike[usable[1][namesakes[alike]]]
    first, second = np.append(first, alike), np.append(second, namesakes[alike])

    # Two imagined sightings stand for what the frequencies alone allow.
    counts = everywhere[0][first], everywhere[1][second]
    sure = known[0][:, first], known[1][:, second]
    meetings = (sure[0] * sure[1]).sum(axis=0)
    kept = [
        (meetings + 1.4 * np.minimum(*counts) / count) / (seen.sum(axis=0) + 2)
        for count, seen in zip(counts, sure)
    ]
    chance = counts[1] / target.presence.shape[0], counts[0] / source.presence.shape[0]
    misses = [WEIGHT * np.log1p(-share) for share in kept]
    gains = sum(WEIGHT * np.log1p(share / (1 - share) / odds) for share, odds in zip(kept, chance))
    clues = source.presence[:, first], target.presence[:, second]
    return Clues(*clues, clues[0] @ misses[0], clues[1] @ misses[1], np.asarray(gains, np.float64))


def _best_partners(source: sparse.csc_array, target: sparse.csc_array) -> tuple[np.ndarray, ...]:
    """The stems that each stand with the other more than with any third, by Dice's coefficient."""
    meetings = (source.T @ target).tocoo()
    often = meetings.data >= LEAST_MEETINGS
    first, second = meetings.row[often], meetings.col[often]
    dice = 2 * meetings.data[often] / (source.sum(axis=0)[first] + target.sum(axis=0)[second])
    order = np.argsort(-dice, kind="stable")[: np.sum(dice >= LEAST_DICE)]
    first, second = first[order], second[order]
    tops = [np.unique(stems, return_index=True)[1] for stems in (first, second)]
    best = np.intersect1d(tops[0], tops[1])
    return first[best], second[best]
