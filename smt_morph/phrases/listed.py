"""A phrase table made from a list of scored pairs, such as another toolkit's."""

from collections.abc import Sequence

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.phrases.settings import LONGEST_PHRASE
from smt_morph.phrases.table import Entries, PhraseTable
from smt_morph.phrases.trie import Spans, number_phrases
from smt_morph.support.errors import InputError


def table_from_pairs(
    source: Corpus,
    target: Corpus,
    scores: np.ndarray,
    reordering: np.ndarray | None,
    score_names: Sequence[str],
    reordering_row: np.ndarray | None = None,
) -> PhraseTable:
    """Pair `n` is sentence `n` of both corpora, with row `n` of `scores` and of `reordering`.

    Scores are natural logarithms. The translations of one source phrase keep their order. Pairs
    can share rows of `reordering`, if `reordering_row` names the row of each.
    """
    lengths, starts = source.lengths, source.offsets[:-1]
    longest = max(lengths.max(initial=0), target.lengths.max(initial=0))
    if longest > LONGEST_PHRASE or not lengths.all():
        raise InputError(f"a phrase must have from 1 to {LONGEST_PHRASE} tokens")
    spans = Spans(starts.astype(np.int32), lengths.astype(np.uint8))
    branches, (nodes,) = number_phrases(source.tokens, [spans])
    trie = branches.with_entries(np.bincount(nodes, minlength=len(branches.token)))
    order = np.argsort(nodes, kind="stable")

    if reordering is None:
        reordering, reordering_row = np.zeros((1, 6)), np.zeros(len(order), np.int32)
    entries = Entries(
        target.offsets[order].astype(np.int32),
        target.lengths[order].astype(np.uint8),
        target.tokens,
        np.asarray(scores, np.float32).reshape(len(order), len(score_names))[order],
        (order if reordering_row is None else reordering_row[order]).astype(np.int32),
        np.ascontiguousarray(reordering, np.float32),
    )
    return PhraseTable(source.vocabulary, target.vocabulary, trie, entries, tuple(score_names))
