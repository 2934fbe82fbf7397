"""Giving each span its own options, chosen and ranked with the source tokens around it."""

import numpy as np

from smt_morph.context.scorer import NO_HISTORY, ContextScorer, score_option
from smt_morph.decode.records import OPTION, Options, set_ceiling
from smt_morph.support.heap import HEAP, keep_best, pop
from smt_morph.support.jit import inline, kernel


def place_options(
    options: Options, context: ContextScorer, offsets: np.ndarray, limit: int
) -> Options:
    """The best `limit` options of each run of tokens, whichever table they came from."""
    room = np.sum(options.spans["end_option"] - options.spans["first_option"])
    placed = options._replace(
        spans=np.empty_like(options.spans),
        sentence_spans=np.zeros_like(options.sentence_spans),
        records=np.empty(room, OPTION),
    )
    spans, records = _place(options, context, offsets, np.empty(limit, HEAP), placed)
    return placed._replace(spans=placed.spans[:spans], records=placed.records[:records])


@kernel
def _place(
    options: Options, context: ContextScorer, offsets: np.ndarray, best: np.ndarray, placed: Options
) -> tuple[int, int]:
    spans = records = kept = 0
    for sentence in range(len(offsets) - 1):
        first, last = offsets[sentence], offsets[sentence + 1] - 1
        end_span = options.sentence_spans[sentence + 1]
        for number in range(options.sentence_spans[sentence], end_span):
            span = options.spans[number]
            for choice in range(span.first_option, span.end_option):
                option = options.records[choice]
                score = score_option(context, option, first + span.start, last, NO_HISTORY)[0]
                kept = keep_best(best, kept, option.estimate + context.weight * score, choice)
            if number + 1 < end_span:
                following = options.spans[number + 1]
                if following.start == span.start and following.end == span.end:
                    continue
            placed.spans[spans] = span
            placed.spans[spans].first_option = records
            placed.spans[spans].end_option = records = records + kept
            _copy_best(options, best, kept, placed, records)
            spans, kept = spans + 1, 0
        placed.sentence_spans[sentence + 1] = spans
    return spans, records


@inline
def _copy_best(options: Options, best: np.ndarray, kept: int, placed: Options, end: int) -> None:
    for number in range(end - 1, end - 1 - kept, -1):
        estimate = -best[0].key
        choice, kept = pop(best, kept)
        placed.records[number] = options.records[choice]
        placed.records[number].estimate = estimate
        set_ceiling(placed.records, number, number == end - 1)
