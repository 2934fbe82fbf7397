"""Numbering phrases in the order in which a trie stores them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.phrases.table import ROOT, SourceTrie


class Spans(NamedTuple):
    start: np.ndarray  # int32, into the tokens of a corpus
    length: np.ndarray  # uint8


class Branches(NamedTuple):
    """A `SourceTrie` that has no entries yet."""

    token: np.ndarray
    first_child: np.ndarray

    def with_entries(self, entries_of_node: np.ndarray) -> SourceTrie:
        return SourceTrie(self.token, self.first_child, _starts(0, [entries_of_node]))


def number_phrases(
    tokens: np.ndarray, batches: Sequence[Spans]
) -> tuple[Branches, list[np.ndarray]]:
    """The trie of the spans' phrases and, for each batch, the node of each of its spans.

    Level by level, a phrase is the node of its prefix and one more token, so one sort of
    integers a level numbers them all.
    """
    reach = np.zeros(len(tokens), np.uint8)
    for spans in batches:
        np.maximum.at(reach, spans.start, spans.length)
    nodes = [np.full(len(spans.start), ROOT, np.int32) for spans in batches]
    last_tokens, children = [np.full(1, -1, np.int32)], []
    starts = np.arange(len(tokens), dtype=np.int32)
    node_at = np.full(len(tokens), ROOT, np.int32)
    first_parent, first_node = ROOT, ROOT + 1
    for length in range(1, int(reach.max(initial=0)) + 1):
        starts = starts[reach[starts] >= length]
        keys = (node_at[starts].astype(np.int64) << 32) | tokens[starts + (length - 1)]
        keys, ranks = np.unique(keys, return_inverse=True)
        node_at[starts] = ranks + first_node
        for spans, node_of_span in zip(batches, nodes):
            chosen = np.flatnonzero(spans.length == length)
            node_of_span[chosen] = node_at[spans.start[chosen]]
        last_tokens.append(keys.astype(np.int32))
        siblings = np.bincount((keys >> 32) - first_parent, minlength=first_node - first_parent)
        children.append(siblings.astype(np.int32))
        first_parent, first_node = first_node, first_node + len(keys)
    children.append(np.zeros_like(last_tokens[-1]))
    return Branches(np.concatenate(last_tokens), _starts(ROOT + 1, children)), nodes


def _starts(first: int, sizes: list[np.ndarray]) -> np.ndarray:
    starts = np.concatenate([[first], *sizes], dtype=np.int32)
    return np.cumsum(starts, out=starts)
