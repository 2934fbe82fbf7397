"""The few links of each token that are worth training on.

They come from Model 1 with Poisson fertilities: each token brings forth a Poisson number of every
word of the other language. That likelihood is a product over the words brought forth, so each word
is trained alone, in one dense row, and no table of all co-occurring words is ever built.

A token's candidates are the bits of one integer, over a window of the other sentence.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from smt_morph.support.bits import trailing_zeros
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.threads import chunks, thread_map

WINDOW = 64
ROUNDS = 3
LEAST_POSTERIOR = 0.02
RATE_SMOOTHING = 3.0
"""Sightings added to each word, so that a rare one does not explain all that stands beside it."""
DIAGONAL_SHARPNESS = 30.0

TOKENS_A_CHUNK = 30_000
PAIRS_A_CHUNK = 1000


class IndexedText(NamedTuple):
    """One language's sentences, with an index of where each word stands."""

    tokens: np.ndarray  # int32
    offsets: np.ndarray  # int64
    occurrences: np.ndarray  # int64: sentence << 32 | place, grouped by word
    word_offsets: np.ndarray  # int64: where each word's occurrences start


def index_side(tokens: np.ndarray, offsets: np.ndarray, words: int) -> IndexedText:
    order = tokens.astype(np.int64) << 32 | np.arange(len(tokens))
    order.sort()
    order &= 0xFFFFFFFF
    sentences = row_of_items(offsets)[order].astype(np.int64)
    occurrences = sentences << 32 | order - offsets[sentences]
    return IndexedText(
        tokens, offsets, occurrences, offsets_of(np.bincount(tokens, minlength=words))
    )


def word_chunks(side: IndexedText) -> list[tuple[int, int]]:
    """Ranges of words with about equally many occurrences."""
    size = max(TOKENS_A_CHUNK, len(side.tokens) // 200)
    starts = np.searchsorted(side.word_offsets, np.arange(0, len(side.tokens), size))
    bounds = sorted({0, *starts.tolist(), len(side.word_offsets) - 1})
    return list(pairwise(bounds))


def propose_links(source: IndexedText, target: IndexedText, jobs: int | None) -> np.ndarray:
    """For each source token, the mask of target tokens that it wants or that want it."""
    masks, wishes = _wishes(source, target, jobs), _wishes(target, source, jobs)
    thread_map(
        lambda pairs: _add_wishes(source, target, *pairs, wishes, masks),
        chunks(len(source.offsets) - 1, PAIRS_A_CHUNK),
        jobs,
    )
    return masks


def mask_cognates(
    source: IndexedText,
    target: IndexedText,
    source_keys: np.ndarray,
    target_keys: np.ndarray,
    jobs: int | None,
) -> np.ndarray:
    """For each source token, the mask of target tokens whose word has the same key as its own."""
    masks = np.zeros(len(source.tokens), np.int64)
    keys = source_keys[source.tokens], target_keys[target.tokens]
    thread_map(
        lambda pairs: _mask_equal(source, target, *pairs, *keys, masks),
        chunks(len(source.offsets) - 1, PAIRS_A_CHUNK),
        jobs,
    )
    return masks


def mask_links(
    source: IndexedText, target: IndexedText, source_tokens: np.ndarray, target_tokens: np.ndarray
) -> np.ndarray:
    """For each source token, the mask of the given links, whose ends are token numbers."""
    pairs = row_of_items(source.offsets)[source_tokens]
    places = source_tokens - source.offsets[pairs]
    starts = window_start(places, np.diff(source.offsets)[pairs], np.diff(target.offsets)[pairs])
    bits = target_tokens - target.offsets[pairs] - starts
    inside = (bits >= 0) & (bits < WINDOW)
    masks = np.zeros(len(source.tokens), np.int64)
    np.bitwise_or.at(masks, source_tokens[inside], 1 << bits[inside])
    return masks


def _wishes(own: IndexedText, other: IndexedText, jobs: int | None) -> np.ndarray:
    masks = np.zeros(len(own.tokens), np.int64)
    rarity = (1 / (np.diff(other.word_offsets) + RATE_SMOOTHING)).astype(np.float32)

    def train(words: tuple[int, int]) -> None:
        rates, counts = np.ones_like(rarity), np.zeros_like(rarity)
        met, weights = np.empty(len(rarity) + 1, np.int32), np.empty(WINDOW, np.float32)
        _train_words(own, other, *words, rarity, rates, counts, met, weights, masks)

    thread_map(train, word_chunks(own), jobs)
    return masks


@inline
def window_start(place: Any, length: Any, other_length: Any) -> Any:
    """Where in the other sentence a token's window starts. It takes numbers or arrays."""
    centred = place * other_length // length - WINDOW // 2
    return np.maximum(0, np.minimum(centred, other_length - WINDOW))


@inline
def lowest_bit(mask: int) -> int:
    return trailing_zeros(mask)


@inline
def sentence_span(side: IndexedText, sentence: int) -> tuple[int, int]:
    """Where a sentence starts, and its length."""
    return side.offsets[sentence], side.offsets[sentence + 1] - side.offsets[sentence]


@inline
def locate(own: IndexedText, other: IndexedText, occurrence: int) -> tuple[int, int]:
    """An occurrence's token, and the token of the other side at which its window starts."""
    sentence, place = own.occurrences[occurrence] >> 32, own.occurrences[occurrence] & 0xFFFFFFFF
    start, length = sentence_span(own, sentence)
    other_start, other_length = sentence_span(other, sentence)
    return start + place, other_start + window_start(place, length, other_length)


@kernel
def _train_words(
    own: IndexedText,
    other: IndexedText,
    first_word: int,
    last_word: int,
    rarity: np.ndarray,
    rates: np.ndarray,
    counts: np.ndarray,
    met: np.ndarray,
    weights: np.ndarray,
    masks: np.ndarray,
) -> None:
    """For each word, estimate the rate at which each other word brings it forth; set its masks."""
    for word in range(first_word, last_word):
        occurrences = range(own.word_offsets[word], own.word_offsets[word + 1])
        words_met = 0
        # A rare word has only positions to learn from, and more rounds would trust them too far.
        for _ in range(min(ROUNDS, len(occurrences))):
            words_met = 0
            for occurrence in occurrences:
                _, window, width, total = _weigh(own, other, occurrence, rates, weights)
                scale = np.float32(1) / total
                for k in range(width):
                    partner = np.uint32(other.tokens[np.uint64(window + k)])
                    met[words_met] = partner
                    words_met += counts[partner] == 0
                    counts[partner] += weights[k] * scale + np.float32(1e-20)
            for partner in met[:words_met]:
                rates[partner], counts[partner] = counts[partner] * rarity[partner], 0
        for occurrence in occurrences:
            token, _, width, total = _weigh(own, other, occurrence, rates, weights)
            mask = 0
            for k in range(width):
                mask |= int(weights[k] > np.float32(LEAST_POSTERIOR) * total) << k
            masks[token] = mask
        for partner in met[:words_met]:
            rates[partner] = 1


@inline
def _weigh(
    own: IndexedText, other: IndexedText, occurrence: int, rates: np.ndarray, weights: np.ndarray
) -> tuple[int, int, int, np.float32]:
    """Weigh the window of an occurrence by rate and by nearness to the diagonal."""
    token, window = locate(own, other, occurrence)
    sentence = own.occurrences[occurrence] >> 32
    start, length = sentence_span(own, sentence)
    other_start, other_length = sentence_span(other, sentence)
    step = np.float32(1 / other_length)
    distance = np.float32((window - other_start + 0.5) * step - (token - start + 0.5) / length)
    width, total = min(WINDOW, other_length), np.float32(0)
    for k in range(width):
        rate = rates[np.uint32(other.tokens[np.uint64(window + k)])]
        weights[k] = rate / (np.float32(1) + np.float32(DIAGONAL_SHARPNESS) * distance * distance)
        total += weights[k]
        distance += step
    return token, window, width, total


@kernel
def _add_wishes(
    source: IndexedText,
    target: IndexedText,
    first: int,
    last: int,
    wishes: np.ndarray,
    masks: np.ndarray,
) -> None:
    """Add the links that target tokens want to the masks of source tokens."""
    for pair in range(first, last):
        source_start, source_length = sentence_span(source, pair)
        target_start, target_length = sentence_span(target, pair)
        for j in range(target_length):
            wish = wishes[target_start + j]
            while wish:
                i = window_start(j, target_length, source_length) + lowest_bit(wish)
                bit = j - window_start(i, source_length, target_length)
                if 0 <= bit < WINDOW:
                    masks[source_start + i] |= 1 << bit
                wish &= wish - 1


@kernel
def _mask_equal(
    source: IndexedText,
    target: IndexedText,
    first: int,
    last: int,
    source_keys: np.ndarray,
    target_keys: np.ndarray,
    masks: np.ndarray,
) -> None:
    for pair in range(first, last):
        source_start, source_length = sentence_span(source, pair)
        target_start, target_length = sentence_span(target, pair)
        for i in range(source_length):
            window = target_start + window_start(i, source_length, target_length)
            key, mask = source_keys[source_start + i], 0
            for k in range(min(WINDOW, target_length)):
                mask |= int(target_keys[np.uint64(window + k)] == key) << k
            masks[source_start + i] = mask
