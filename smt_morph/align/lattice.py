"""Candidate links, each with the place of its two words in a table of counts."""

from typing import NamedTuple

import numpy as np

from smt_morph.align.candidates import WINDOW, IndexedText, locate, lowest_bit, word_chunks
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import offsets_of
from smt_morph.support.threads import thread_map


class LinkLattice(NamedTuple):
    """The links of a pair follow one another by source, then target. Training drops some."""

    masks: np.ndarray  # int64 a source token: its links
    guided: np.ndarray  # int64 a source token: the links of the guide
    offsets: np.ndarray  # int64 a pair: its first link
    columns: np.ndarray  # int32 a link: its entry in the source word's row
    shares: np.ndarray  # uint16 a link: its expected count, in fixed point
    row_offsets: np.ndarray  # int64 a source word: its first entry in the table


def build_lattice(
    source: IndexedText,
    target: IndexedText,
    masks: np.ndarray,
    guided: np.ndarray,
    jobs: int | None,
) -> tuple[LinkLattice, np.ndarray]:
    """The lattice of these masks, and the target word of each entry of the table."""
    first_links = offsets_of(np.bitwise_count(masks.view(np.uint64)))
    columns = np.empty(first_links[-1], np.int32)
    row_lengths = np.zeros(len(source.word_offsets) - 1, np.int64)

    def number(words: tuple[int, int]) -> np.ndarray:
        entry_of = np.full(len(target.word_offsets) - 1, -1)
        # Pages of this upper bound that are never written cost nothing.
        tokens = source.word_offsets[words[1]] - source.word_offsets[words[0]]
        partners = np.empty(tokens * WINDOW, np.int32)
        _number_links(
            source, target, *words, masks, first_links, entry_of, columns, row_lengths, partners
        )
        return partners[: row_lengths[slice(*words)].sum()].copy()

    partners = np.concatenate([columns[:0], *thread_map(number, word_chunks(source), jobs)])
    shares = np.zeros(len(columns), np.uint16)
    offsets = first_links[source.offsets]
    return LinkLattice(masks, guided, offsets, columns, shares, offsets_of(row_lengths)), partners


@kernel
def _number_links(
    source: IndexedText,
    target: IndexedText,
    first_word: int,
    last_word: int,
    masks: np.ndarray,
    first_links: np.ndarray,
    entry_of: np.ndarray,
    columns: np.ndarray,
    row_lengths: np.ndarray,
    partners: np.ndarray,
) -> None:
    """Fill in the columns of these source words' links, and the target words of their rows."""
    entries = 0
    for word in range(first_word, last_word):
        row = entries
        for occurrence in range(source.word_offsets[word], source.word_offsets[word + 1]):
            token, window = locate(source, target, occurrence)
            mask = masks[token]
            for link in range(first_links[token], first_links[token + 1]):
                partner = target.tokens[window + lowest_bit(mask)]
                if entry_of[partner] < row:
                    entry_of[partner], partners[entries] = entries, partner
                    entries += 1
                columns[link] = entry_of[partner] - row
                mask &= mask - 1
        row_lengths[word] = entries - row
