"""Clipped n-gram matches of sentences with their references: the counts behind BLEU and chrF."""

import numpy as np

from smt_morph.evaluate.pairing import Pairing
from smt_morph.support.hashing import EMPTY, IntTable, int_table, intern, lookup, pack
from smt_morph.support.jit import inline, kernel
from smt_morph.support.threads import chunks, thread_map

SENTENCES_A_TASK = 5000
ALLOWED, SEEN, SEEN_IN = range(3)
"""What is tallied for an n-gram: the most that a reference has, and its count in which sentence."""


def ngram_totals(lengths: np.ndarray, order: int) -> np.ndarray:
    """[sentences, order]: how many n-grams sentences of these lengths have."""
    return np.maximum(lengths[:, None] - np.arange(order), 0)


def ngram_matches(pairing: Pairing, order: int) -> np.ndarray:
    """[hypotheses, order]: matches, of each n-gram at most as many as any one reference has."""
    tokens, references = pairing.numbered_alike()
    rows = pairing.rows.astype(np.int64)
    starts = references.offsets[:-1].reshape(len(pairing.references), -1)
    lengths = references.lengths.reshape(starts.shape)
    matches = np.zeros((len(rows), order), np.int32)
    nodes = order * int(lengths.sum(axis=0).max(initial=0)) + 1

    def count(chunk: tuple[int, int]) -> None:
        start, end = chunk
        _count_matches(
            tokens,
            pairing.hypotheses.offsets[start : end + 1],
            references.tokens,
            starts,
            lengths,
            rows[start:end],
            int_table(2 * nodes),
            np.zeros((nodes, 3), np.int32),
            matches[start:end],
        )

    thread_map(count, chunks(len(rows), SENTENCES_A_TASK), pairing.jobs)
    return matches


@kernel
def _count_matches(
    tokens: np.ndarray,
    offsets: np.ndarray,
    reference_tokens: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    rows: np.ndarray,
    space: IntTable,
    tallies: np.ndarray,
    matches: np.ndarray,
) -> None:
    """The references' n-grams form a trie, which serves all hypotheses of a row that follow."""
    order = matches.shape[1]
    trie = IntTable(space.keys[:1], space.values)
    for sentence, row in enumerate(rows):
        if sentence == 0 or row != rows[sentence - 1]:
            slots, nodes = 1, 1
            while slots <= 2 * order * lengths[:, row].sum():
                slots *= 2
            trie = IntTable(space.keys[:slots], space.values)
            for slot in range(slots):
                trie.keys[slot] = EMPTY
            for reference, start in enumerate(starts[:, row]):
                end = start + lengths[reference, row]
                for first in range(start, end):
                    node = 0
                    for last in range(first, min(first + order, end)):
                        node = intern(trie, pack(node, reference_tokens[last]), nodes)
                        if node == nodes:
                            tallies[node, ALLOWED] = tallies[node, SEEN] = 0
                            nodes += 1
                        seen = _tally(tallies, node, -1 - reference)
                        tallies[node, ALLOWED] = max(tallies[node, ALLOWED], seen)
        start, end = offsets[sentence], offsets[sentence + 1]
        for first in range(start, end):
            node = 0
            for last in range(first, min(first + order, end)):
                node = lookup(trie, pack(node, tokens[last]))
                if node < 0:
                    break
                seen = _tally(tallies, node, sentence)
                matches[sentence, last - first] += seen <= tallies[node, ALLOWED]


@inline
def _tally(tallies: np.ndarray, node: int, sentence: int) -> int:
    """Count an n-gram once more in `sentence`, and give its count there."""
    seen = tallies[node, SEEN] * (tallies[node, SEEN_IN] == sentence) + 1
    tallies[node, SEEN], tallies[node, SEEN_IN] = seen, sentence
    return seen
