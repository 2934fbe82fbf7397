"""Sentence alignment of sittings in two or more languages."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.europarl.beads import SPAN, Sentences, sure_beads
from smt_morph.corpus.europarl.clues import Clues, Stems, find_clues, stems_of
from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import offsets_of
from smt_morph.support.threads import thread_map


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
    sides = [(side, _stems(side), _letters(side.text)) for side in languages]
    pairs = [_align_pair(sides[0], side, jobs) for side in sides[1:]]
    return np.array(list(_common_passages(pairs)), np.int64).reshape(-1, len(languages), 2)


def _stems(side: Proceedings) -> Stems:
    both = Corpus.concatenate([side.text, side.labels])
    count = len(side.text)
    in_turn = both.select(np.arange(2 * count).reshape(2, count).T.ravel())
    return stems_of(Corpus(in_turn.vocabulary, in_turn.tokens, in_turn.offsets[::2]))


def _letters(text: Corpus) -> np.ndarray:
    lengths = np.fromiter(map(len, text.vocabulary.words), np.int64) + 1
    return np.diff(offsets_of(lengths[text.tokens])[text.offsets])


def _align_pair(
    source: tuple[Proceedings, Stems, np.ndarray],
    target: tuple[Proceedings, Stems, np.ndarray],
    jobs: int | None,
) -> np.ndarray:
    """The sure beads. Those of a first pass teach the second its clues and its ratio of lengths."""
    sides, stems, letters = zip(source, target)
    bounds = [
        (slice(*first), slice(*second))
        for first, second in zip(*(pairwise(side.sittings.tolist()) for side in sides))
        if first[0] < first[1] and second[0] < second[1]
    ]

    def search(clues: Clues, ratio: float) -> np.ndarray:
        def align_sitting(rows: tuple[slice, slice]) -> np.ndarray:
            i, j = rows
            found = sure_beads(
                Sentences.of(
                    letters[0][i], sides[0].opens[i], clues.source[i], clues.source_misses[i]
                ),
                Sentences.of(
                    letters[1][j] * ratio,
                    sides[1].opens[j],
                    clues.target[j],
                    clues.target_misses[j],
                ),
                clues.gains,
            )
            return found + [i.start, i.start, j.start, j.start]

        return np.concatenate([beads[:0], *thread_map(align_sitting, bounds, jobs)])

    beads = np.zeros((0, 4), np.int64)
    for _ in range(2 if bounds else 0):
        single = beads[(beads[:, 1] - beads[:, 0] == 1) & (beads[:, 3] - beads[:, 2] == 1)]
        i, j = single[:, 0], single[:, 2]
        # Mean lengths, unlike totals, are not misled by a missing chapter.
        ratio = (letters[0][i].sum() + letters[0].mean()) / (
            letters[1][j].sum() + letters[1].mean()
        )
        beads = search(find_clues(*stems, i, j), ratio)
    return beads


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
