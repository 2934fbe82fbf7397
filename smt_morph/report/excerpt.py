"""The part of a phrase table that a translation used: small enough to go into the page."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.lookup import find_matches
from smt_morph.decode.translations import Translations
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.ragged import offsets_of, row_of_items, spans, take_rows

CONTEXT_TOKENS = 4
SIEVE_SIZE = 1 << 20
HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Contexts(NamedTuple):
    """Stretches of training sentences, each around one phrase."""

    text: Corpus
    phrase_start: np.ndarray


def used_entries(table: PhraseTable, translations: Translations) -> tuple[np.ndarray, np.ndarray]:
    """The distinct entries behind a trace, and the row of the trace where each is first used.

    Copies, and the guesses of a supplement, have no entry.
    """
    trace, source, target = translations.trace, translations.source, translations.target
    starts = source.offsets[row_of_items(trace.offsets)] + trace.source_start
    matches = find_matches(table, source)
    _, rows, matched = np.intersect1d(
        (starts << 32) + (trace.source_end - trace.source_start),
        (matches.start << 32) + matches.length,
        return_indices=True,
    )
    rows, nodes = np.sort(rows), matches.node[matched[np.argsort(rows)]]
    tokens = table.target_vocabulary.ids(target.vocabulary.words)[target.tokens]
    used = _keys(nodes, tokens, offsets_of(trace.target_length)[rows], trace.target_length[rows])

    nodes, entries = np.unique(nodes), table.entries
    options, offsets = take_rows(table.trie.first_entry, nodes)
    starts, lengths = entries.target_start[options], entries.target_length[options]
    offered = _keys(nodes[row_of_items(offsets)], entries.target_pool, starts, lengths)
    # A frequent phrase has thousands of translations; a sieve spares sorting them.
    sieve = np.zeros(SIEVE_SIZE, np.bool_)
    sieve[used % SIEVE_SIZE] = True
    likely = np.flatnonzero(sieve[offered % SIEVE_SIZE])
    _, first_uses, chosen = np.intersect1d(used, offered[likely], return_indices=True)
    order = np.argsort(first_uses)
    return options[likely[chosen[order]]], rows[first_uses[order]]


def _keys(
    nodes: np.ndarray, tokens: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """A 64-bit hash of each pair of a source node and a run of target tokens."""
    keys, longer = nodes.astype(np.uint64), np.arange(len(nodes))
    for place in range(int(lengths.max(initial=0))):
        longer = longer[lengths[longer] > place]
        keys[longer] = keys[longer] * HASH_BASE + tokens[starts[longer] + place].astype(np.uint64)
    return keys


def contexts(text: Corpus, starts: np.ndarray, lengths: np.ndarray) -> Contexts:
    """The phrases at these places of `text`, with a few tokens of their sentences on each side."""
    sentences = np.searchsorted(text.offsets, starts, side="right") - 1
    firsts = np.maximum(starts - CONTEXT_TOKENS, text.offsets[sentences])
    ends = np.minimum(starts + lengths + CONTEXT_TOKENS, text.offsets[sentences + 1])
    positions, offsets = spans(firsts, ends - firsts)
    return Contexts(Corpus(text.vocabulary, text.tokens[positions], offsets), starts - firsts)
