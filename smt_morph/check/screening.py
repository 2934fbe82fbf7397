"""Which training pairs are worth learning from."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from smt_morph.check.evidence import PairEvidence
from smt_morph.check.languages import foreign_lines
from smt_morph.check.shifts import IN_PLACE, NOWHERE, shift_posteriors
from smt_morph.corpus.parallel import Bitext, CleaningSettings, clean_pairs
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import row_sums
from smt_morph.support.storage import stored

LEAST_PAIRS = 50
"""Fewer cannot show what a good pair looks like."""
SAMPLE_RUNS, LINES_A_RUN = 10, 200
"""What is screened when nothing is to be dropped."""
MOST_PAIRS_WITH_ENDINGS = 15_000
"""Words' endings help a small corpus, and make the scoring four times as slow."""
MOST_GOOD_LOST = 0.01
SURE_OF_ENTRY = 0.9
"""An entry is dropped only inside a run of shifted sentences."""
MOST_DROPPED = 0.8


class PairFault(IntFlag):
    EMPTY = 1
    TOO_LONG = 2
    FOREIGN_SOURCE = 4
    FOREIGN_TARGET = 8
    SHIFTED = 16


@stored("screening")
@dataclass(frozen=True, eq=False)
class Screening:
    faults: np.ndarray  # uint8 a pair: its `PairFault`s
    screened: int
    """How many pairs were looked at for shifts and languages."""
    drops_hopeless: bool


def screen_pairs(
    source: Corpus,
    target: Corpus,
    settings: CleaningSettings,
    origins: np.ndarray | None = None,
    jobs: int | None = None,
) -> Screening:
    """The faults of each pair. Give it words, so that systems of all units share the choice."""
    pairs = Bitext(source, target)
    faults = np.full(len(pairs), PairFault.TOO_LONG, np.uint8)
    faults[np.minimum(source.lengths, target.lengths) == 0] = PairFault.EMPTY
    faults[clean_pairs(source, target, settings)] = 0
    rows = np.arange(len(pairs))
    if not settings.drop_hopeless:
        pairs = pairs.select(rows := sample_rows(len(pairs)))
    if np.sum(faults[rows] == 0) < LEAST_PAIRS:
        return Screening(faults, 0, settings.drop_hopeless)
    origins = np.zeros(len(rows), np.int32) if origins is None else origins[rows]
    with_endings = settings.drop_hopeless and len(rows) <= MOST_PAIRS_WITH_ENDINGS
    faults[rows] |= hopeless_pairs(pairs, origins, faults[rows] == 0, with_endings, jobs)
    return Screening(faults, len(rows), settings.drop_hopeless)


def sample_rows(size: int) -> np.ndarray:
    """Some runs of lines from all over a text, or all of a small one."""
    return np.concatenate(
        [run[:LINES_A_RUN] for run in np.array_split(np.arange(size), SAMPLE_RUNS)]
    )


def hopeless_pairs(
    pairs: Bitext, origins: np.ndarray, judged: np.ndarray, with_endings: bool, jobs: int | None
) -> np.ndarray:
    """For each of the `judged` pairs, whether a side is foreign, or else whether it is shifted."""
    foreign = foreign_lines(pairs.source, pairs.target, origins) & judged
    faults = (
        foreign[0] * PairFault.FOREIGN_SOURCE.value + foreign[1] * PairFault.FOREIGN_TARGET.value
    )
    faults[shifted_pairs(pairs, origins, judged & (faults == 0), with_endings, jobs)] = (
        PairFault.SHIFTED
    )
    return faults.astype(np.uint8)


def shifted_pairs(
    pairs: Bitext, origins: np.ndarray, judged: np.ndarray, with_endings: bool, jobs: int | None
) -> np.ndarray:
    """Which of the `judged` pairs are no translations of each other."""
    shorter, longer = np.sort([_word_counts(pairs.source), _word_counts(pairs.target)], axis=0)
    # A dictionary's entry is often its word's only sighting, and nothing can speak for it.
    in_dictionary = np.convolve(shorter <= 1, np.ones(11))[5:-5] > 7
    sentences = judged & (longer > 2) & ((shorter > 1) | ((longer > 4) & ~in_dictionary))
    if sentences.sum() < LEAST_PAIRS:
        return np.zeros_like(judged)
    posteriors = shift_posteriors(PairEvidence(pairs, origins, with_endings), sentences, jobs)
    displaced = 1 - posteriors[:, IN_PLACE] - posteriors[:, NOWHERE]
    doubt = displaced + posteriors[:, NOWHERE] * (longer > 3)
    sure = _threshold(doubt[sentences])
    return judged & np.where(sentences, doubt > sure, displaced > SURE_OF_ENTRY)


def _threshold(doubts: np.ndarray) -> float:
    """A half, or more if that would be expected to lose too many good pairs."""
    doubts = np.sort(doubts)[::-1]
    lost = np.cumsum(1 - doubts)
    return max(0.5, doubts[np.argmax(lost >= MOST_GOOD_LOST * lost[-1])])


def _word_counts(text: Corpus) -> np.ndarray:
    is_word = np.array([any(map(str.isalnum, word)) for word in text.vocabulary.words], bool)
    return row_sums(is_word[text.tokens], text.offsets)


def kept_rows(screening: Screening) -> np.ndarray:
    """The numbers of the pairs to train on."""
    unfit = (screening.faults & (PairFault.EMPTY | PairFault.TOO_LONG)) > 0
    if not screening.drops_hopeless:
        return np.flatnonzero(~unfit)
    hopeless = np.flatnonzero(~unfit & (screening.faults > 0))
    if len(hopeless) > MOST_DROPPED * np.sum(~unfit):
        raise InputError(
            f"{len(hopeless)} of {len(unfit)} training pairs, from pair {hopeless[0] + 1} on, are "
            "shifted or in the wrong language; make the two sides match line by line, or set "
            "cleaning.drop_hopeless = false to train on them all the same"
        )
    return np.flatnonzero(screening.faults == 0)


def foreign_rows(screening: Screening, side: int) -> np.ndarray:
    """The lines of the source (0) or the target (1) that no model of its language should see."""
    fault = (PairFault.FOREIGN_SOURCE, PairFault.FOREIGN_TARGET)[side]
    return np.flatnonzero((screening.faults & fault) * screening.drops_hopeless)
