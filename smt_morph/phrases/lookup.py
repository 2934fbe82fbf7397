"""Reading a phrase table from Python: finding entries, spelling them, and their evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.text import Corpus
from smt_morph.phrases.table import ROOT, Evidence, PhraseTable, child
from smt_morph.support.ragged import offsets_of, row_of_items, spans


class Example(NamedTuple):
    """One occurrence of an entry. Positions count from the start of the sentence."""

    sentence: int
    """Its number in the training text, and so in `evidence.bitext`."""
    source_start: int
    target_start: int
    links: list[tuple[int, int]]
    """The inner alignment, counted from the start of each phrase."""


def find_entries(table: PhraseTable, source_phrase: Sequence[str]) -> np.ndarray:
    """The numbers of the entries that translate these tokens."""
    node = ROOT
    for token in table.source_vocabulary.ids(source_phrase):
        if (node := child(table.trie, node, token)) < 0:
            return np.arange(0)
    return np.arange(*table.trie.first_entry[node : node + 2])


def source_nodes(table: PhraseTable, entries: np.ndarray) -> np.ndarray:
    return _containing(table.trie.first_entry, entries)


def source_phrases(table: PhraseTable, entries: np.ndarray) -> Corpus:
    """A corpus with one sentence for each of these entries."""
    nodes, from_the_end = source_nodes(table, entries), []
    while nodes.any():
        from_the_end.append(table.trie.token[nodes])
        nodes = np.maximum(_containing(table.trie.first_child, nodes), ROOT)
    padded = np.array(from_the_end[::-1], np.int32).reshape(len(from_the_end), len(entries)).T
    present = padded >= 0
    return Corpus(table.source_vocabulary, padded[present], offsets_of(present.sum(axis=1)))


def target_phrases(table: PhraseTable, entries: np.ndarray) -> Corpus:
    lengths = table.entries.target_length[entries].astype(np.int64)
    positions, offsets = spans(table.entries.target_start[entries], lengths)
    return Corpus(table.target_vocabulary, table.entries.target_pool[positions], offsets)


def pair_counts(table: PhraseTable, evidence: Evidence, entries: np.ndarray) -> np.ndarray:
    """How often each entry was extracted."""
    return evidence.row_count[table.entries.reordering_row[entries]]


def inner_alignments(table: PhraseTable, evidence: Evidence, entries: np.ndarray) -> Alignment:
    """Each entry's most frequent links, counted from the start of its phrases."""
    sentences, source_starts, target_starts = _places(table, evidence, entries)
    links = evidence.alignment.select(sentences)
    entry_of_link = row_of_items(links.offsets)
    target = links.target - target_starts[entry_of_link]
    inside = np.flatnonzero(
        (target >= 0) & (target < table.entries.target_length[entries][entry_of_link])
    )
    source = links.source[inside] - source_starts[entry_of_link[inside]]
    return Alignment(source, target[inside], np.searchsorted(inside, links.offsets))


def example(table: PhraseTable, evidence: Evidence, entry: int) -> Example:
    entries = np.array([entry])
    sentence, source_start, target_start = (
        int(place[0]) for place in _places(table, evidence, entries)
    )
    inner = inner_alignments(table, evidence, entries)
    links = list(zip(inner.source.tolist(), inner.target.tolist()))
    return Example(sentence, source_start, target_start, links)


def _places(
    table: PhraseTable, evidence: Evidence, entries: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sentence of each entry's example, and where in it the two phrases start."""
    source, target = evidence.bitext.source.offsets, evidence.bitext.target.offsets
    sentences = _containing(source, evidence.source_start[entries])
    return (
        sentences,
        (evidence.source_start[entries] - source[sentences]).astype(np.int32),
        (table.entries.target_start[entries] - target[sentences]).astype(np.int32),
    )


def _containing(starts: np.ndarray, items: np.ndarray) -> np.ndarray:
    # Of one type, or NumPy would convert all of `starts` for each search.
    return np.searchsorted(starts, np.asarray(items, starts.dtype), side="right") - 1
