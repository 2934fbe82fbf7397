"""Writing a phrase table as Moses' text tables. The lines of a source phrase stand together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import repeat

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.lookup import find_matches
from smt_morph.moses.escapes import escaped_words
from smt_morph.phrases.lookup import (
    inner_alignments,
    pair_counts,
    source_nodes,
    source_phrases,
    target_phrases,
)
from smt_morph.phrases.table import Evidence, PhraseTable
from smt_morph.phrases.trie import Spans, number_phrases
from smt_morph.support.progress import task
from smt_morph.support.ragged import take_rows
from smt_morph.support.threads import chunks

BLOCK_ENTRIES = 50_000


def entries_for(table: PhraseTable, sentences: Corpus) -> np.ndarray:
    """The entries whose source phrase occurs in `sentences`."""
    return take_rows(table.trie.first_entry, np.unique(find_matches(table, sentences).node))[0]


def phrase_lines(table: PhraseTable, entries: np.ndarray) -> Iterator[str]:
    """A trained table's lines also have the inner alignment and the three counts."""
    counts = _counts(table, table.evidence, entries) if table.evidence else None
    for part, pairs in _blocks(table, entries, "writing the phrase table"):
        fields = [pairs, _probabilities(table.entries.scores[entries[part]])]
        if table.evidence and counts is not None:
            fields.append(inner_alignments(table, table.evidence, entries[part]).lines())
            fields.append(map("{} {} {} ||| |||".format, *counts[:, part].tolist()))
        yield "\n".join(map(" ||| ".join, zip(*fields)))


def reordering_lines(table: PhraseTable, entries: np.ndarray) -> Iterator[str]:
    for part, pairs in _blocks(table, entries, "writing the reordering table"):
        yield "\n".join(map(" ||| ".join, zip(pairs, _reordering(table, entries[part]))))


def merged_lines(table: PhraseTable, entries: np.ndarray) -> Iterator[str]:
    """Both tables in one, as Moses2's probing table is made from.

    Moses2 prepares in advance the source phrases with the highest counts, so the count given is
    what that saves: the number of translations.
    """
    line = "{} ||| {} ||| ||| 1 {} 1 ||| ||| {{{{LexRO {}}}}}".format
    for part, pairs in _blocks(table, entries, "writing the phrase table"):
        block, first_entry = entries[part], table.trie.first_entry
        nodes = source_nodes(table, block)
        counts = (first_entry[nodes + 1] - first_entry[nodes]).tolist()
        scores = _probabilities(table.entries.scores[block])
        yield "\n".join(map(line, pairs, scores, counts, _reordering(table, block)))


def _blocks(
    table: PhraseTable, entries: np.ndarray, name: str
) -> Iterator[tuple[slice, Iterable[str]]]:
    """Parts of `entries`, each with its pairs spelt as `source ||| target`."""
    table = replace(
        table,
        source_vocabulary=escaped_words(table.source_vocabulary),
        target_vocabulary=escaped_words(table.target_vocabulary),
    )
    with task(name, len(entries)) as report:
        for start, end in chunks(len(entries), BLOCK_ENTRIES):
            block = entries[start:end]
            sides = source_phrases(table, block).lines(), target_phrases(table, block).lines()
            yield slice(start, end), map(" ||| ".join, zip(*sides))
            report(len(block))


def _probabilities(scores: np.ndarray) -> Iterable[str]:
    template = " ".join(["%.6g"] * scores.shape[1])
    return map(str.__mod__, repeat(template), zip(*np.exp(scores.T, dtype=float).tolist()))


def _reordering(table: PhraseTable, entries: np.ndarray) -> Iterable[str]:
    rows, row_of_entry = np.unique(table.entries.reordering_row[entries], return_inverse=True)
    spelt = list(_probabilities(table.entries.reordering[rows]))
    return map(spelt.__getitem__, row_of_entry.tolist())


def _counts(table: PhraseTable, evidence: Evidence, entries: np.ndarray) -> np.ndarray:
    """How often each entry's target phrase, source phrase and pair were extracted."""
    everything = np.arange(len(table.entries.scores), dtype=np.int32)
    together = pair_counts(table, evidence, everything)
    spans = Spans(table.entries.target_start, table.entries.target_length)
    phrases = (
        number_phrases(table.entries.target_pool, [spans])[1][0],
        source_nodes(table, everything),
    )
    alone = [np.bincount(side, together).astype(np.int32)[side[entries]] for side in phrases]
    return np.array([*alone, together[entries]])
