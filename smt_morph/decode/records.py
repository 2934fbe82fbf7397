"""Translation options as the search reads them."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.language_model import TokenAutomaton
from smt_morph.decode.scoring import PlacedPhrase
from smt_morph.phrases.table import NEXT
from smt_morph.support.jit import inline, kernel

SPAN = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("wall", np.int32),  # all tokens before this one must be translated first
        ("first_option", np.int32),
        ("end_option", np.int32),
    ]
)
OPTION = np.dtype(
    [
        ("score", np.float64),  # of the stateless features
        ("next_key", np.int64),  # equal for options that reorder the next phrase alike
        ("estimate", np.float32),  # with the stateful features out of context
        ("first_token", np.int32),
        ("end_token", np.int32),
        ("row", np.int32),  # in `features`
        ("next_best", np.float32),  # the best that reordering the next phrase can score
        ("enters", np.int32),  # see below
        ("reordering", np.float64, 6),
        ("ceiling", np.float32, 3),  # by orientation, the most for this option or a later one
        ("leaves", np.int32),
    ],
    align=True,
)
"""In forced decoding, an option follows only one that `leaves` the point of the reference where it
`enters`. The start is 0, and the end is negative. In ordinary search all points are 0."""


class Options(NamedTuple):
    spans: np.ndarray
    """Sorted by sentence, length and start. Spans of the same phrase may share their options."""
    sentence_spans: np.ndarray
    sentence_offsets: np.ndarray  # in source tokens
    records: np.ndarray
    tokens: np.ndarray
    features: np.ndarray  # [options, features]; the reordering columns hold all six scores


class BatchText(NamedTuple):
    """What a stateful feature may read to make its scorer."""

    sentences: Corpus
    target_tokens: list[str]
    """The table's, and after them those that only this batch has."""
    spelling: np.ndarray
    language_models: tuple[TokenAutomaton, ...]
    tokens: np.ndarray
    """Option `n` has those from `offsets[n]` to the next, as numbers of `target_tokens`."""
    offsets: np.ndarray
    anchors: np.ndarray
    """For each of `tokens`, the source token that it translates, from the start of the span."""
    estimates: np.ndarray
    """A feature may add its weighted score of each option out of context, to guide the pruning."""


class SourceSentence(NamedTuple):
    first_span: int
    end_span: int
    offset: int
    length: int


@inline
def sentence_of(options: Options, number: int) -> SourceSentence:
    spans, tokens = options.sentence_spans, options.sentence_offsets
    length = tokens[number + 1] - tokens[number]
    return SourceSentence(spans[number], spans[number + 1], tokens[number], length)


@inline
def place_phrase(
    options: Options, sentence: SourceSentence, span: np.void, choice: int, is_last: bool
) -> PlacedPhrase:
    option, offset = options.records[choice], sentence.offset
    source = offset + span["start"], offset + span["end"], offset + sentence.length
    return PlacedPhrase(option.first_token, option.end_token, *source, is_last)


@kernel
def set_ceilings(records: np.ndarray, span_ends: np.ndarray) -> None:
    last_of_span = np.zeros(len(records), np.bool_)
    for end in span_ends:
        last_of_span[end - 1] = True
    for number in range(len(records) - 1, -1, -1):
        option = records[number]
        for orientation in range(NEXT):
            ceiling = option.estimate + option.reordering[orientation] + option.next_best
            if not last_of_span[number] and number + 1 < len(records):
                ceiling = max(ceiling, records[number + 1].ceiling[orientation])
            option.ceiling[orientation] = ceiling
