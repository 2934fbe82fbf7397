"""The network as the search sees it: each input's share of the hidden layer is known in advance.

The target tokens of a batch are numbered afresh, as slots, so that a history fits in one integer.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.context.network import BIAS, EMBEDDING, HIDDEN, HISTORY, REACH, WINDOW, ContextModel
from smt_morph.corpus.text import Corpus, drop_unused
from smt_morph.support.jit import kernel, vectorised

SLOT_BITS = 63 // HISTORY
SLOT_MASK = (1 << SLOT_BITS) - 1
UNSEEN, EDGE, FIRST_TOKEN = range(3)
"""Slots: a token that is not chosen yet, and what stands before a sentence."""
NO_HISTORY = UNSEEN
FIRST_HISTORY = sum(EDGE << SLOT_BITS * place for place in range(HISTORY))


class Projections(NamedTuple):
    source: np.ndarray  # [source positions, HIDDEN]: the share of the window around each
    target: np.ndarray  # [slots, HISTORY + 1, HIDDEN]: the share at each place, then the output
    slots: np.ndarray  # for each token of each option
    anchors: np.ndarray  # likewise, counted from the start of the option's span


def project(
    model: ContextModel,
    sentences: Corpus,
    spellings: Sequence[str],
    tokens: np.ndarray,
    anchors: np.ndarray,
) -> Projections:
    """For options whose `tokens`, numbers of `spellings`, translate `sentences`."""
    words, tokens = drop_unused(spellings, tokens)
    network, rows = model.network, model.target.of(words)
    target = np.zeros((len(rows) + 1, HISTORY + 1, HIDDEN), np.float32)
    rows = np.roll(rows, 1, axis=0)
    _project_target(network.target[rows].sum(axis=1), network.hidden, rows, network.output, target)

    embedded = network.source[model.source.of(sentences.vocabulary.words)].sum(axis=1)
    source = np.zeros((len(sentences.tokens), HIDDEN), np.float32)
    _project_source(embedded, network.hidden, sentences.tokens, sentences.offsets, source)
    source[:, BIAS], target[:, :HISTORY, BIAS] = 1, 0
    return Projections(source, target, tokens + FIRST_TOKEN, anchors.astype(np.int32))


@vectorised
def score_tokens(
    known: Projections, first: int, end: int, source: tuple[int, int], history: int
) -> tuple[float, int]:
    """The score of an option's tokens, and the history after them. `source` has the start of the
    option's span and the end of its sentence."""
    total = 0.0
    for place in range(first, end):
        anchor, slot = min(source[0] + known.anchors[place], source[1] - 1), known.slots[place]
        score = np.float32(0)
        for unit in range(HIDDEN):
            active = known.source[anchor, unit]
            for back in range(HISTORY):
                active += known.target[history >> SLOT_BITS * back & SLOT_MASK, back, unit]
            score += max(active, np.float32(0)) * known.target[slot, HISTORY, unit]
        total += float(score)
        history = history >> SLOT_BITS | int(slot) << SLOT_BITS * (HISTORY - 1)
    return total, history


@kernel
def _project_target(
    embedded: np.ndarray,
    hidden: np.ndarray,
    rows: np.ndarray,
    output: np.ndarray,
    target: np.ndarray,
) -> None:
    for token in range(len(rows)):
        shares = target[EDGE + token]
        for place in range(HISTORY):
            _add_share(embedded, token, hidden, WINDOW + place, shares, place)
        for factor in rows[token]:
            for unit in range(HIDDEN):
                shares[HISTORY, unit] += output[factor, unit]


@kernel
def _project_source(
    embedded: np.ndarray,
    hidden: np.ndarray,
    tokens: np.ndarray,
    offsets: np.ndarray,
    source: np.ndarray,
) -> None:
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence], offsets[sentence + 1]
        for place in range(WINDOW):
            for anchor in range(first, end):
                seen = anchor + place - REACH
                token = tokens[seen] if first <= seen < end else len(embedded) - 1
                _add_share(embedded, token, hidden, place, source, anchor)


@vectorised
def _add_share(
    embedded: np.ndarray, token: int, hidden: np.ndarray, place: int, sums: np.ndarray, row: int
) -> None:
    """Not a matrix product from BLAS, whose rounding may depend on what else is in the batch."""
    for first in range(0, EMBEDDING, 8):
        for unit in range(HIDDEN):
            share = sums[row, unit]
            for n in range(8):
                share += embedded[token, first + n] * hidden[place * EMBEDDING + first + n, unit]
            sums[row, unit] = share
