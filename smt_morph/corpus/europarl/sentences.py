"""Sentence alignment of sittings in two or more languages."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.europarl.beads import SPAN, Sentences, sure_beads
from smt_morph.corpus.europarl.clues import find_clues, stems_of
from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import row_sums
from smt_morph.support.threads import thread_map

PASSES = 2


class Proceedings(NamedTuple):
    """Some sittings in one language."""

    text: Corpus
    labels: Corpus
    """For each sentence, words that are not part of it but help to place it: a speaker's name."""
    opens: np.ndarray  # int64 a sentence: SENTENCE, PARAGRAPH, SPEECH or CHAPTER
    sittings: np.ndarray  # offsets, in sentences


def align_sentences(languages: Sequence[Proceedings], jobs: int | None = None) -> np.ndarray:
    """The passages that surely translate one another: [passage, language, start and end].

    Each language is aligned with the first. Sentences in doubt are left out.
    """
    first, *others = map(_Side, languages)
    pairs = [np.zeros((0, 4), np.int64)] * len(others)
    for _ in range(PASSES):
        pairs = [_improve(first, other, beads, jobs) for other, beads in zip(others, pairs)]
    return np.array(list(_common_passages(pairs)), np.int64).reshape(-1, len(languages), 2)


class _Side:
    """What the search needs to know of one language."""

    def __init__(self, proceedings: Proceedings) -> None:
        text, labels, self.opens, bounds = proceedings
        self.sittings = [slice(*span) for span in pairwise(bounds.tolist())]
        lengths = np.fromiter(map(len, text.vocabulary.words), np.int64) + 1
        self.letters = row_sums(lengths[text.tokens], text.offsets)
        in_turn = np.arange(2 * len(text)).reshape(2, len(text)).T.ravel()
        both = Corpus.concatenate([text, labels]).select(in_turn)
        self.stems = stems_of(Corpus(both.vocabulary, both.tokens, both.offsets[::2]))

    def letters_in(self, rows: np.ndarray) -> float:
        """Of these sentences and an average one, so that it is something when there are none."""
        return self.letters[rows].sum() + self.letters.mean()


def _improve(source: _Side, target: _Side, earlier: np.ndarray, jobs: int | None) -> np.ndarray:
    """The sure beads, with clues and a ratio of lengths learnt from the `earlier` ones."""
    sittings = [
        (i, j)
        for i, j in zip(source.sittings, target.sittings)
        if i.start < i.stop and j.start < j.stop
    ]
    if not sittings:
        return earlier
    single = earlier[(earlier[:, 1::2] - earlier[:, ::2] == 1).all(axis=1)]
    clues = find_clues(source.stems, target.stems, single[:, 0], single[:, 2])
    scaled = target.letters * source.letters_in(single[:, 0]) / target.letters_in(single[:, 2])

    def align_sitting(rows: tuple[slice, slice]) -> np.ndarray:
        i, j = rows
        corner = np.array([i.start, i.start, j.start, j.start])
        return corner + sure_beads(
            Sentences.of(
                source.letters[i], source.opens[i], clues.source[i], clues.source_misses[i]
            ),
            Sentences.of(scaled[j], target.opens[j], clues.target[j], clues.target_misses[j]),
            clues.gains,
            earlier[(earlier[:, 0] >= i.start) & (earlier[:, 0] < i.stop)] - corner,
        )

    return np.concatenate(thread_map(align_sitting, sittings, jobs))


def _common_passages(pairs: list[np.ndarray]) -> Iterator[list[list[int]]]:
    """The shortest runs of sure beads that start and end together in the first language."""
    starting_at = [{bead[0]: bead for bead in beads.tolist()} for beads in pairs]
    done = 0
    for start in starting_at[0]:
        if start < done or not all(start in beads for beads in starting_at):
            continue
        runs = [list(beads[start]) for beads in starting_at]
        while (done := max(run[1] for run in runs)) - start <= SPAN:
            behind = next((k for k, run in enumerate(runs) if run[1] < done), None)
            if behind is None:
                yield [[start, done], *(run[2:] for run in runs)]
                break
            following = starting_at[behind].get(runs[behind][1])
            if following is None or following[2] != runs[behind][3]:
                break
            runs[behind][1], runs[behind][3] = following[1], following[3]
