"""The context model as a feature. It gives each span its own options, ranked in source context."""

from typing import NamedTuple

import numpy as np

from smt_morph.context.network import ContextModel
from smt_morph.context.scorer import FIRST_HISTORY, NO_HISTORY, Projections, project, score_tokens
from smt_morph.decode.records import (
    OPTION,
    BatchText,
    Options,
    place_phrase,
    sentence_of,
    set_ceilings,
)
from smt_morph.decode.scoring import PlacedPhrase, Weighted, score_phrase
from smt_morph.support.heap import HEAP, keep_best, pop
from smt_morph.support.jit import inline, kernel


class ContextScorer(NamedTuple):
    projections: Projections
    start: int = FIRST_HISTORY

    def score(self, state: int, phrase: PlacedPhrase) -> tuple[tuple[float, ...], int]:
        source = phrase.source_start, phrase.sentence_end
        network, state = score_tokens(self.projections, phrase.first, phrase.end, source, state)
        return (0.0, network), state  # the prior is stateless


def context_feature(model: ContextModel, text: BatchText) -> ContextScorer:
    options = text.target_tokens, text.tokens, text.anchors
    return ContextScorer(project(model, text.sentences, *options))


def rank_in_context(options: Options, context: Weighted, limit: int) -> Options:
    """The best `limit` options of each run of tokens, whichever table they came from."""
    room = np.sum(options.spans["end_option"] - options.spans["first_option"])
    ranked = options._replace(
        spans=np.empty_like(options.spans),
        sentence_spans=np.zeros_like(options.sentence_spans),
        records=np.empty(room, OPTION),
    )
    states = np.full((2, 1), NO_HISTORY)
    spans, records = _rank(options, (context,), states, np.empty(limit, HEAP), ranked)
    ranked = ranked._replace(spans=ranked.spans[:spans], records=ranked.records[:records])
    set_ceilings(ranked.records, ranked.spans["end_option"].copy())
    return ranked


@kernel
def _rank(
    options: Options,
    context: tuple[Weighted],
    states: np.ndarray,
    best: np.ndarray,
    ranked: Options,
) -> tuple[int, int]:
    spans = records = kept = 0
    before, after = states[0], states[1]
    for number in range(len(options.sentence_offsets) - 1):
        sentence = sentence_of(options, number)
        for place in range(sentence.first_span, sentence.end_span):
            span = options.spans[place]
            for choice in range(span.first_option, span.end_option):
                phrase = place_phrase(options, sentence, span, choice, False)
                estimate = options.records[choice].estimate
                score = score_phrase(context, phrase, before, after, None, estimate)
                kept = keep_best(best, kept, score, choice)
            if place + 1 < sentence.end_span:
                following = options.spans[place + 1]
                if following.start == span.start and following.end == span.end:
                    continue
            ranked.spans[spans] = span
            ranked.spans[spans].first_option = records
            ranked.spans[spans].end_option = records = records + kept
            _copy_best(options, best, kept, ranked, records)
            spans, kept = spans + 1, 0
        ranked.sentence_spans[number + 1] = spans
    return spans, records


@inline
def _copy_best(options: Options, best: np.ndarray, kept: int, ranked: Options, end: int) -> None:
    for number in range(end - 1, end - 1 - kept, -1):
        estimate = -best[0].key
        choice, kept = pop(best, kept)
        ranked.records[number] = options.records[choice]
        ranked.records[number].estimate = estimate
