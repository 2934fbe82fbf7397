"""Decoding sentences of tokens, in batches on several threads."""

from collections.abc import Callable
from math import log

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import NO_CONSTRAINTS, Constraints
from smt_morph.decode.lattice import empty_agenda, empty_graph
from smt_morph.decode.model import DISTORTION, Model
from smt_morph.decode.nbest import NbestLists, read_paths
from smt_morph.decode.options import OptionBatch, collect_options
from smt_morph.decode.paths import Paths, Tails, add_best_paths, empty_paths, empty_tails
from smt_morph.decode.records import sentence_of
from smt_morph.decode.search import OUT_OF_ROOM, BeamSearch, SearchRules, fill_graph
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.stack import empty_stack
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.errors import InputError
from smt_morph.support.jit import kernel
from smt_morph.support.threads import chunks, job_count, thread_map

BATCH = 1000
"""Sentences that share their options. The result does not depend on it."""

MOST_NBEST = 10_000

SPARE_POPS = 256
"""Added to the pop limit: in a narrow beam, the options of a few spans alone would use it up."""
ARCS, EDGES, TAILS = 32, 64, 16
"""The room to start with: a stack's arcs and edges for each place in the beam, and tails for each
token of an n-best list. It suits nearly all sentences, and is doubled for one that needs more."""


def decode(
    model: Model,
    weights: np.ndarray,
    sentences: Corpus,
    settings: SearchSettings,
    nbest: int = 1,
    supplement: PhraseTable | None = None,
    jobs: int | None = None,
    advance: Callable[[int], None] = lambda sentences: None,
    constraints: Constraints = NO_CONSTRAINTS,
) -> NbestLists:
    """The `nbest` best translations of each sentence that differ as words.

    `supplement` holds phrases made for these sentences alone, with the scores of the model's table.
    """
    if not 1 <= nbest <= MOST_NBEST:
        raise InputError(f"an n-best list holds 1 to {MOST_NBEST:,} translations, not {nbest}")

    def decode_rows(rows: tuple[int, int]) -> NbestLists:
        text = sentences.select(np.arange(*rows)).compact()
        own = constraints.select(range(*rows))
        batch = collect_options(model, weights, text, settings, supplement, own)
        lists = read_paths(batch, best_paths(batch, settings, nbest))
        advance(len(text))
        return lists

    size = min(BATCH, len(sentences) // job_count(jobs) + 1)
    batches = chunks(len(sentences), size) or [(0, 0)]
    return NbestLists.concatenate(thread_map(decode_rows, batches, jobs))


def best_paths(batch: OptionBatch, settings: SearchSettings, nbest: int) -> Paths:
    lengths, beam, starts = batch.text.sentences.lengths, settings.beam, batch.start_states()
    # Context can raise a phrase's score by several nats. A wider beam waits for more of that.
    slack = sum(abs(model.weights[0]) for model in batch.text.language_models) * log(beam)
    distortion = settings.distortion_limit, float(batch.weights[DISTORTION])
    rules = SearchRules(*distortion, slack, settings.pop_limit > 0, nbest > 1)
    paths, longest, done, room = empty_paths(lengths, nbest), int(lengths.max(initial=0)), 0, 1
    while done < len(lengths):
        arcs = (settings.pop_limit or room * ARCS) * beam + SPARE_POPS
        search = BeamSearch(
            batch.options,
            batch.features,
            rules,
            empty_graph(longest, beam, arcs if rules.all_arcs else beam, starts),
            empty_stack(beam, arcs, len(starts)),
            empty_agenda(longest, room * EDGES * beam),
        )
        tails = empty_tails(beam + room * TAILS * nbest * longest)
        done = _search_sentences(search, done, batch.text.spelling, nbest, tails, paths)
        room *= 2
    return paths


@kernel
def _search_sentences(
    search: BeamSearch, first: int, spelling: np.ndarray, nbest: int, tails: Tails, paths: Paths
) -> int:
    """Go on from sentence `first`. Return the number of the one that needs more room, if any."""
    options, graph = search.options, search.graph
    for number in range(first, len(paths.sentence_offsets) - 1):
        sentence, count = sentence_of(options, number), paths.sentence_offsets[number]
        if not sentence.length:
            paths.scores[count], paths.offsets[count + 1] = 0.0, paths.offsets[count]
            paths.sentence_offsets[number + 1] = count + 1
            continue
        if sentence.first_span == sentence.end_span:  # forced decoding may leave no option
            paths.sentence_offsets[number + 1] = count
            continue
        paths.outcomes[number] = fill_graph(search, sentence)
        if paths.outcomes[number] == OUT_OF_ROOM:
            return number
        if not add_best_paths(graph, options, spelling, nbest, tails, paths, number):
            return number
    return len(paths.sentence_offsets) - 1
