"""Translation edit rate (Snover and others 2006), with the shifts and limits of sacreBLEU's.

A hypothesis is shifted greedily, a phrase at a time, while that lowers its edit distance from the
reference. The statistics are the shifts and edits together, and the reference's length.
"""

from dataclasses import replace

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.edit_distance import (
    WORD_BITS,
    Errors,
    band_for,
    banded_distance,
    bit_parallel_distance,
    find_errors,
)
from smt_morph.evaluate.pairing import Pairing, Scoring, lowercased, ratio, sacrebleu_signature
from smt_morph.support.jit import inline, kernel, routine
from smt_morph.support.threads import chunks, thread_map

LONGEST_SHIFT = 10
FARTHEST_SHIFT = 50
MOST_SHIFTS_TRIED = 1000
SENTENCES_A_TASK = 500


def ter_statistics(pairing: Pairing) -> np.ndarray:
    """Of several references, the edits are the fewest and the length is the mean."""
    pairing = pairing.mapped(lowercased)
    if pairing.scoring.unspaced:
        once = pairing.mapped(_normalised)  # sacreBLEU normalises references twice
        pairing = replace(once, references=tuple(map(_normalised, once.references)))
    lengths = pairing.reference_lengths
    edits = np.column_stack([_edits(single) for single in pairing.by_reference])
    fewest = edits.min(axis=1, where=lengths > 0, initial=edits.max())
    return np.column_stack([fewest, ratio(lengths.sum(axis=1), np.sum(lengths > 0, axis=1))])


def ter(sums: np.ndarray) -> np.ndarray:
    return 100 * ratio(sums[..., 0], sums[..., 1])


def ter_signature(scoring: Scoring) -> str:
    return sacrebleu_signature("TER", normalized=scoring.unspaced, asian_support=scoring.unspaced)


def _normalised(text: Corpus) -> Corpus:
    from sacrebleu import TER

    return Corpus.from_lines(map(TER(normalized=True, asian_support=True).tokenizer, text.lines()))


def _edits(pairing: Pairing) -> np.ndarray:
    tokens, reference = pairing.numbered_alike()
    offsets, rows = pairing.hypotheses.offsets, pairing.rows.astype(np.int64)

    def count(chunk: tuple[int, int]) -> np.ndarray:
        start, end = chunk
        places = np.zeros(len(reference.vocabulary) + 1, np.uint64)
        wanted = reference.tokens, reference.offsets, rows[start:end]
        return _count_edits(tokens, offsets[start : end + 1], *wanted, places)

    return np.concatenate(thread_map(count, chunks(len(rows), SENTENCES_A_TASK), pairing.jobs))


@kernel
def _count_edits(
    tokens: np.ndarray,
    offsets: np.ndarray,
    reference_tokens: np.ndarray,
    reference_offsets: np.ndarray,
    rows: np.ndarray,
    places: np.ndarray,
) -> np.ndarray:
    """`places` is room for each word's places in the reference, as bits."""
    edits = np.zeros(len(rows), np.int64)
    for sentence, row in enumerate(rows):
        words = tokens[offsets[sentence] : offsets[sentence + 1]].copy()
        reference = reference_tokens[reference_offsets[row] : reference_offsets[row + 1]]
        for place, word in enumerate(reference[:WORD_BITS]):
            places[word] |= np.uint64(1) << np.uint64(place)
        band = np.empty((len(words) + 1, 2 * band_for(len(words), len(reference))), np.int32)
        errors = Errors(np.empty_like(words), np.empty_like(reference), np.empty_like(reference))
        shifted, tried = np.empty_like(words), 0
        while True:
            distance = banded_distance(words, reference, band)
            find_errors(words, reference, band, errors)
            start, length, target, tried = _best_shift(
                words, reference, distance, errors, tried, places, band, shifted
            )
            if not length:
                break
            _shift(words, start, length, target, shifted)
            words, shifted = shifted, words
            edits[sentence] += 1
        edits[sentence] += distance
        for word in reference:
            places[word] = 0
    return edits


@routine
def _best_shift(
    words: np.ndarray,
    reference: np.ndarray,
    distance: int,
    errors: Errors,
    tried: int,
    places: np.ndarray,
    band: np.ndarray,
    shifted: np.ndarray,
) -> tuple[int, int, int, int]:
    """The start, length and target of the shift that saves most, and the count of those tried.

    A phrase may move to where the reference has it, if it is wrong here and that place is too.
    Ties go to the longest phrase, then the earliest. The length is 0 if no shift is to be made.
    """
    best = 1, 0, 0, 0
    for start in range(len(words)):
        last = min(len(reference) - 1, start + FARTHEST_SHIFT)
        for there in range(max(0, start - FARTHEST_SHIFT), last + 1):
            wrong_here = wrong_there = 0
            for length in range(
                1, min(LONGEST_SHIFT, len(words) - start, len(reference) - there) + 1
            ):
                if words[start + length - 1] != reference[there + length - 1]:
                    break
                wrong_here |= errors.in_hypothesis[start + length - 1]
                wrong_there |= errors.in_reference[there + length - 1]
                if not wrong_here & wrong_there or start <= errors.partner[there] < start + length:
                    continue
                target = -1
                for before in range(there - 1, there + length):
                    previous, target = target, errors.partner[before] + 1 if before >= 0 else 0
                    if target == previous:
                        continue
                    tried += 1
                    _shift(words, start, length, target, shifted)
                    # The exact distance is quick, and never more than the one within the band.
                    if len(reference) <= WORD_BITS:
                        at_most = distance - bit_parallel_distance(shifted, places, len(reference))
                        if (at_most, length, -start, -target) <= best:
                            continue
                    saved = distance - banded_distance(shifted, reference, band)
                    if (saved, length, -start, -target) > best:
                        best = saved, length, -start, -target
                if tried >= MOST_SHIFTS_TRIED:
                    return 0, 0, 0, tried
    return -best[2], best[1], -best[3], tried


@inline
def _shift(words: np.ndarray, start: int, length: int, target: int, shifted: np.ndarray) -> None:
    """Move a phrase to stand before `target`. One inside the phrase is where it is to start."""
    new_start = target - length if target > start + length else min(target, len(words) - length)
    for place in range(len(words)):
        if new_start <= place < new_start + length:
            shifted[place] = words[start + place - new_start]
        else:
            other = place if place < new_start else place - length
            shifted[place] = words[other if other < start else other + length]
