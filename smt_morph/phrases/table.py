"""The phrase table: a trie of source phrases, each with its scored translations."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Vocabulary
from smt_morph.support.jit import inline
from smt_morph.support.storage import stored

ROOT = 0
MONOTONE, SWAP, DISCONTINUOUS = range(3)
NEXT = 3
"""Added to an orientation for the column that scores it towards the next phrase."""
MOSES_SCORES = ("p(f|e)", "lex(f|e)", "p(e|f)", "lex(e|f)")
"""The first four scores of a trained table; f is the source phrase and e the target."""


@stored("source-trie")
class SourceTrie(NamedTuple):
    """Source phrases and their prefixes, shortest first; a node's children are sorted by token."""

    token: np.ndarray  # int32 [nodes]: the phrase's last token
    first_child: np.ndarray  # int32 [nodes + 1]
    first_entry: np.ndarray  # int32 [nodes + 1]


@stored("phrase-entries")
class Entries(NamedTuple):
    """Phrase pairs, grouped by source phrase."""

    target_start: np.ndarray  # int32 [entries], into target_pool
    target_length: np.ndarray  # uint8 [entries]
    target_pool: np.ndarray  # int32: for a trained table, the target side of the corpus itself
    scores: np.ndarray  # float32 [entries, scores]: natural logarithms
    reordering_row: np.ndarray  # int32 [entries]: few distinct rows serve all entries
    reordering: np.ndarray  # float32 [rows, 6]: natural logarithms; zeros where there is no model


@stored("phrase-evidence")
class Evidence(NamedTuple):
    """What a trained table was counted from. An entry's `target_start` and `source_start` are one
    occurrence of it, with its most frequent inner alignment."""

    source_start: np.ndarray  # int32 [entries], into the bitext's source tokens
    row_count: np.ndarray  # int32 [rows]: how often an entry with this reordering row was extracted
    bitext: Bitext
    alignment: Alignment


@stored("phrase-table")
@dataclass(frozen=True, eq=False)
class PhraseTable:
    source_vocabulary: Vocabulary
    target_vocabulary: Vocabulary
    trie: SourceTrie
    entries: Entries
    score_names: tuple[str, ...]
    evidence: Evidence | None = None


@inline
def child(trie: SourceTrie, node: int, token: int) -> int:
    """The node of the phrase `node` followed by `token`, or -1."""
    low, end = trie.first_child[node], trie.first_child[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if trie.token[middle] < token:
            low = middle + 1
        else:
            high = middle
    return low if low < end and trie.token[low] == token else -1
