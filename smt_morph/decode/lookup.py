"""Finding the phrases of some sentences in a table, and choosing their best translations."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import TABLE, TOKENS
from smt_morph.decode.scorers import Scorer, isolated_state, step, weigh
from smt_morph.decode.settings import WINDOW
from smt_morph.phrases.table import ROOT, Entries, PhraseTable, SourceTrie, child
from smt_morph.support.heap import HEAP, pop, push, sift_down
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import offsets_of


class Matches(NamedTuple):
    """Runs of tokens that a table can translate."""

    start: np.ndarray  # counted from the start of the corpus
    length: np.ndarray
    node: np.ndarray


def find_matches(table: PhraseTable, sentences: Corpus) -> Matches:
    tokens = table.source_vocabulary.ids(sentences.vocabulary.words)[sentences.tokens]
    found = _walk(table.trie, tokens, sentences.offsets)
    return Matches(*found.T)


def best_entries(
    trie: SourceTrie,
    entries: Entries,
    nodes: np.ndarray,
    weights: np.ndarray,
    scorers: tuple[Scorer, ...],
    limit: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's best entries by their score out of context, best first, and their offsets."""
    offsets = offsets_of(np.minimum(trie.first_entry[nodes + 1] - trie.first_entry[nodes], limit))
    chosen = np.empty(offsets[-1], np.int64)
    # A language model with a positive weight can only lower a score, which allows a short cut.
    only_lowers = all(s.weight >= 0 and not s.whole_words for s in scorers)
    _choose(
        trie.first_entry,
        entries,
        nodes,
        weights,
        scorers,
        only_lowers,
        np.empty(limit, HEAP),
        chosen,
    )
    return chosen, offsets


@kernel
def _walk(trie: SourceTrie, tokens: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    depth, level = 0, trie.first_child[ROOT]
    while level < len(trie.token) and depth < WINDOW:
        depth, level = depth + 1, trie.first_child[level]
    found, count = np.empty((len(tokens) * depth, 3), np.int64), 0
    for sentence in range(len(offsets) - 1):
        for start in range(offsets[sentence], offsets[sentence + 1]):
            node = ROOT
            for last in range(start, min(start + depth, offsets[sentence + 1])):
                node = child(trie, node, tokens[last])
                if node < 0:
                    break
                if trie.first_entry[node + 1] > trie.first_entry[node]:
                    found[count, 0], found[count, 1] = start, last + 1 - start
                    found[count, 2] = node
                    count += 1
    return found[:count]


@kernel
def _choose(
    first_entry: np.ndarray,
    entries: Entries,
    nodes: np.ndarray,
    weights: np.ndarray,
    scorers: tuple[Scorer, ...],
    only_lowers: bool,
    worst: np.ndarray,
    chosen: np.ndarray,
) -> None:
    """`worst` is a heap of the entries kept so far, keyed by their negated scores."""
    written = 0
    for node in nodes:
        size = 0
        for entry in range(first_entry[node], first_entry[node + 1]):
            start, length = entries.target_start[entry], entries.target_length[entry]
            score = -weights[TOKENS] * length
            for column in range(entries.scores.shape[1]):
                score += weights[TABLE + column] * entries.scores[entry, column]
            if only_lowers and size == len(worst) and -score >= worst[0].key:
                continue
            for scorer in scorers:
                state = isolated_state(scorer, entries.target_pool[start])
                for place in range(start, start + length):
                    taken = step(scorer, state, entries.target_pool[place])
                    score, state = score + weigh(scorer, taken), taken.state
            if size < len(worst):
                size = push(worst, size, -score, entry)
            elif -score < worst[0].key:
                sift_down(worst, size, 0, -score, entry)
        written += size
        for rank in range(size):
            chosen[written - 1 - rank], size = pop(worst, size)
