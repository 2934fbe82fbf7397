"""Decoding sentences of tokens, in batches on several threads."""

from collections.abc import Callable
from math import log

import numpy as np

from smt_morph.context.scorer import ContextScorer
from smt_morph.corpus.text import Corpus
from smt_morph.decode import lattice as lattices
from smt_morph.decode import paths as best_paths
from smt_morph.decode.lattice import Lattice, Sentence, Stack
from smt_morph.decode.model import DISTORTION, Model
from smt_morph.decode.nbest import NbestLists, read_paths
from smt_morph.decode.options import collect_options
from smt_morph.decode.paths import Paths, Tails, add_best_paths
from smt_morph.decode.records import Options
from smt_morph.decode.scorers import Scorer
from smt_morph.decode.search import Rules, search
from smt_morph.decode.settings import SearchSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.errors import InputError
from smt_morph.support.jit import kernel
from smt_morph.support.threads import chunks, job_count, thread_map

BATCH = 1000
"""Sentences that share their options. The result does not depend on it."""

MOST_NBEST = 10_000


def decode(
    model: Model,
    weights: np.ndarray,
    sentences: Corpus,
    settings: SearchSettings,
    nbest: int = 1,
    supplement: PhraseTable | None = None,
    jobs: int | None = None,
    advance: Callable[[int], None] = lambda sentences: None,
) -> NbestLists:
    """The `nbest` best translations of each sentence that differ as words.

    `supplement` holds phrases made for these sentences alone, with the scores of the model's table.
    """
    if not 1 <= nbest <= MOST_NBEST:
        raise InputError(f"an n-best list holds 1 to {MOST_NBEST:,} translations, not {nbest}")

    def decode_rows(rows: tuple[int, int]) -> NbestLists:
        batch = sentences.select(np.arange(*rows)).compact()
        lists = _decode_batch(model, weights, batch, settings, nbest, supplement)
        advance(len(batch))
        return lists

    size = min(BATCH, len(sentences) // job_count(jobs) + 1)
    batches = chunks(len(sentences), size) or [(0, 0)]
    return NbestLists.concatenate(thread_map(decode_rows, batches, jobs))


def _decode_batch(
    model: Model,
    weights: np.ndarray,
    sentences: Corpus,
    settings: SearchSettings,
    nbest: int,
    supplement: PhraseTable | None,
) -> NbestLists:
    batch = collect_options(model, sentences, supplement, weights, settings)

    # Context can raise a phrase's score by several nats. A wider beam waits for more of that.
    optimism = sum(abs(scorer.weight) for scorer in batch.scorers) * log(settings.beam)
    rules = Rules(settings.distortion_limit, float(weights[DISTORTION]), optimism, nbest > 1)
    longest = int(sentences.lengths.max(initial=0))
    workspace = lattices.allocate(longest, settings.beam, len(batch.scorers), rules.all_arcs)
    tails, paths = best_paths.allocate(sentences.lengths, settings.beam, nbest)
    _search_sentences(
        batch.options,
        sentences.offsets,
        batch.scorers,
        batch.context,
        rules,
        *workspace,
        nbest,
        tails,
        paths,
    )
    return read_paths(batch, paths, sentences.offsets)


@kernel
def _search_sentences(
    options: Options,
    offsets: np.ndarray,
    scorers: tuple[Scorer, ...],
    context: ContextScorer,
    rules: Rules,
    lattice: Lattice,
    stack: Stack,
    sentence: Sentence,
    nbest: int,
    tails: Tails,
    paths: Paths,
) -> None:
    count = 0
    for number in range(len(offsets) - 1):
        first, length = offsets[number], offsets[number + 1] - offsets[number]
        spans = options.spans[options.sentence_spans[number] : options.sentence_spans[number + 1]]
        if length:
            search(options, spans, first, length, scorers, context, rules, lattice, stack, sentence)
            spelling = scorers[0].spelling
            count = add_best_paths(lattice, length, options, spelling, nbest, tails, paths, count)
        else:
            paths.scores[count], paths.offsets[count + 1] = 0.0, paths.offsets[count]
            count += 1
        paths.sentence_offsets[number + 1] = count
