"""Clipped n-gram matches of sentences with their references: the counts behind BLEU and chrF."""

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.hashing import EMPTY, IntTable, int_table, intern, lookup, pack
from smt_morph.support.jit import kernel
from smt_morph.support.threads import chunks, thread_map

SENTENCES_A_TASK = 5000


def ngram_totals(lengths: np.ndarray, order: int) -> np.ndarray:
    """[sentences, order]: how many n-grams sentences of these lengths have."""
    return np.maximum(lengths[:, None] - np.arange(order), 0)


def ngram_matches(
    hypotheses: Corpus, references: Corpus, rows: np.ndarray, order: int, jobs: int | None = None
) -> np.ndarray:
    """[hypotheses, order]: the n-grams that hypothesis `h` shares with reference `rows[h]`."""
    unmatched = len(references.vocabulary)
    tokens = references.vocabulary.ids(hypotheses.vocabulary.words, unmatched)[hypotheses.tokens]
    rows = rows.astype(np.int64)
    matches = np.zeros((len(hypotheses), order), np.int32)
    nodes = order * int(references.lengths.max(initial=0)) + 1

    def count(chunk: tuple[int, int]) -> None:
        start, end = chunk
        _count_matches(
            tokens,
            hypotheses.offsets[start : end + 1],
            references.tokens,
            references.offsets,
            rows[start:end],
            int_table(2 * nodes),
            np.zeros((3, nodes), np.int32),
            matches[start:end],
        )

    thread_map(count, chunks(len(hypotheses), SENTENCES_A_TASK), jobs)
    return matches


@kernel
def _count_matches(
    tokens: np.ndarray,
    offsets: np.ndarray,
    reference_tokens: np.ndarray,
    reference_offsets: np.ndarray,
    rows: np.ndarray,
    space: IntTable,
    tallies: np.ndarray,
    matches: np.ndarray,
) -> None:
    """A reference's n-grams form a trie, which serves all its hypotheses that follow each other."""
    order = matches.shape[1]
    occurrences, unclaimed, claimant = tallies[0], tallies[1], tallies[2]
    trie = IntTable(space.keys[:1], space.values)
    for sentence in range(len(rows)):
        if sentence == 0 or rows[sentence] != rows[sentence - 1]:
            start, end = reference_offsets[rows[sentence]], reference_offsets[rows[sentence] + 1]
            slots = 1
            while slots <= 2 * order * (end - start):
                slots *= 2
            trie = IntTable(space.keys[:slots], space.values)
            for slot in range(slots):
                trie.keys[slot] = EMPTY
            nodes = 1
            for first in range(start, end):
                node = 0
                for last in range(first, min(first + order, end)):
                    node = intern(trie, pack(node, reference_tokens[last]), nodes)
                    if node == nodes:
                        occurrences[node], claimant[node] = 0, -1
                        nodes += 1
                    occurrences[node] += 1
        start, end = offsets[sentence], offsets[sentence + 1]
        for first in range(start, end):
            node = 0
            for last in range(first, min(first + order, end)):
                node = lookup(trie, pack(node, tokens[last]))
                if node < 0:
                    break
                if claimant[node] != sentence:
                    unclaimed[node], claimant[node] = occurrences[node], sentence
                if unclaimed[node] > 0:
                    unclaimed[node] -= 1
                    matches[sentence, last - first] += 1
