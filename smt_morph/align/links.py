"""Links between the tokens of sentence pairs, and their `i-j` text."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from smt_morph.corpus.lines import Lines, check_parallel, display_name, read_lines
from smt_morph.corpus.parallel import Bitext
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import join_offsets, offsets_of, row_of_items, take_rows
from smt_morph.support.storage import stored
from smt_morph.support.threads import chunks

_LINKS = re.compile(r"\s*+(?:[0-9]{1,6}-[0-9]{1,6}(?:\s++|$))*+")
_PAIRS_A_BLOCK = 10_000


@stored("alignment")
@dataclass(frozen=True, eq=False)
class Alignment:
    """Pair `n` has the links from `offsets[n]` to the next, sorted by source, then target."""

    source: np.ndarray  # int32, in tokens from the start of the sentence
    target: np.ndarray  # int32
    offsets: np.ndarray  # int64

    @classmethod
    def of(cls, source: np.ndarray, target: np.ndarray, offsets: np.ndarray) -> "Alignment":
        """The alignment with these links, which may come in any order and more than once."""
        if not len(source):
            return cls(source.astype(np.int32), target.astype(np.int32), offsets)
        shape = (len(offsets) - 1, int(source.max()) + 1, int(target.max()) + 1)
        keys = np.ravel_multi_index((row_of_items(offsets), source, target), shape)
        keys.sort()
        keys = keys[np.append(True, keys[1:] != keys[:-1])]
        return cls(
            (keys // shape[2] % shape[1]).astype(np.int32),
            (keys % shape[2]).astype(np.int32),
            np.searchsorted(keys, np.arange(len(offsets)) * (shape[1] * shape[2])),
        )

    @classmethod
    def from_lines(cls, lines: Iterable[str], name: str = "the alignment") -> "Alignment":
        places, lengths = array("i"), []
        for number, line in enumerate(lines, 1):
            if not _LINKS.fullmatch(line):
                raise InputError(f"{name}, line {number}: expected links such as '0-0 1-2'")
            places.extend(map(int, line.replace("-", " ").split()))
            lengths.append(line.count("-"))
        links = np.array(places, np.int32)
        return cls.of(links[::2], links[1::2], offsets_of(lengths))

    @classmethod
    def concatenate(cls, parts: Sequence["Alignment"]) -> "Alignment":
        nothing = np.zeros(0, np.int32)
        return cls(
            np.concatenate([nothing, *(part.source for part in parts)]),
            np.concatenate([nothing, *(part.target for part in parts)]),
            join_offsets([np.zeros(1, np.int64), *(part.offsets for part in parts)]),
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Alignment of {len(self):,} pairs with {len(self.source):,} links>"

    def pair(self, number: int) -> list[tuple[int, int]]:
        """The links of one pair."""
        part = slice(*self.offsets[number : number + 2])
        return list(zip(self.source[part].tolist(), self.target[part].tolist()))

    def transposed(self) -> "Alignment":
        """The same links, for the bitext with its sides exchanged."""
        return Alignment.of(self.target, self.source, self.offsets)

    def select(self, rows: np.ndarray) -> "Alignment":
        positions, offsets = take_rows(self.offsets, rows)
        return Alignment(self.source[positions], self.target[positions], offsets)

    def lines(self) -> Iterator[str]:
        """One line of `source-target` links for each pair, as Moses and fast_align write them."""
        for first, last in chunks(len(self), _PAIRS_A_BLOCK):
            offsets = self.offsets[first : last + 1]
            block = slice(offsets[0], offsets[-1])
            keys = self.source[block].astype(np.int64) << 32 | self.target[block]
            distinct, kinds = np.unique(keys, return_inverse=True)
            spelt = np.array([f"{k >> 32}-{k & 0xFFFFFFFF}" for k in distinct.tolist()], object)
            links = spelt[kinds].tolist()
            for start, end in pairwise((offsets - offsets[0]).tolist()):
                yield " ".join(links[start:end])

    def check_fits(self, bitext: Bitext, name: str = "the alignment") -> None:
        """Refuse links that were made for another text."""
        check_parallel((name, self), ("the text that it aligns", bitext))
        pairs = row_of_items(self.offsets)
        sources, targets = bitext.source.lengths, bitext.target.lengths
        outside = np.flatnonzero((self.source >= sources[pairs]) | (self.target >= targets[pairs]))
        if len(outside):
            link, pair = outside[0], pairs[outside[0]]
            raise InputError(
                f"{name}, line {pair + 1}: link {self.source[link]}-{self.target[link]} lies "
                f"outside a pair of {sources[pair]} and {targets[pair]} tokens; "
                "links count from 0 and name the source first"
            )


def read_alignment(path: Lines, bitext: Bitext, encoding: str = "utf-8") -> Alignment:
    """A file of `source-target` links, one line for each pair of `bitext`."""
    alignment = Alignment.from_lines(read_lines(path, encoding), display_name(path))
    alignment.check_fits(bitext, display_name(path))
    return alignment
