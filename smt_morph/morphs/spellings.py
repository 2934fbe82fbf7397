"""Words as one array of letters, in which any substring has an integer key in constant time.

A segmentation of them is an array of `tags`, one a letter: the category of the morph that starts
at that letter, or INSIDE.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from smt_morph.morphs.labels import CATEGORIES, STM, Morph
from smt_morph.support.jit import inline
from smt_morph.support.ragged import offsets_of, row_sums, spans
from smt_morph.support.strings import code_points, running_hashes, text_of

INSIDE = -1
FORBIDDEN, FREE, FORCED = range(3)
LONGEST_WORD = 100
"""Longer tokens are no words. They stay whole, which keeps the time linear."""

_FIRST_PICTOGRAPH = 0x2300
_JOINERS = "\u200c\u200d"


class Spellings(NamedTuple):
    letters: np.ndarray
    """Code points."""
    offsets: np.ndarray
    cuts: np.ndarray
    """Whether a morph may start at each letter, and at the end: FORBIDDEN, FREE or FORCED."""
    sums: np.ndarray
    scales: np.ndarray
    """The `running_hashes` of the letters."""


def spell(
    words: Sequence[str], whole_numbers: bool = False, marks_as_letters: bool = True
) -> Spellings:
    """With `whole_numbers`, a cut needs a letter on one side or, in a word with letters, two marks
    such as the `+` and `'` that some languages write as letters."""
    letters = code_points("".join(words))
    offsets = offsets_of(np.fromiter(map(len, words), np.int64, len(words)))
    return Spellings(
        letters,
        offsets,
        _cuts(letters, offsets, whole_numbers, marks_as_letters),
        *running_hashes(letters),
    )


@inline
def substring_key(words: Spellings, start: Any, end: Any) -> Any:
    """63 bits that stand for the letters from `start` to `end`, which may be arrays."""
    return np.int64(((words.sums[end] - words.sums[start]) * words.scales[start]) >> np.uint64(1))


def is_combining(letter: str) -> bool:
    return letter in _JOINERS or unicodedata.category(letter)[0] == "M"


def morph_spans(tags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each morph starts and ends."""
    edges = np.append(np.flatnonzero(tags != INSIDE), len(tags))
    return edges[:-1], edges[1:]


def tags_at(words: Spellings, lengths: Iterable[int]) -> np.ndarray:
    """The segmentation into stems of these lengths, less the cuts that are forbidden."""
    tags = np.full(len(words.letters), INSIDE, np.int8)
    tags[offsets_of(np.fromiter(lengths, np.int64))[:-1]] = STM
    tags[words.cuts[:-1] == FORBIDDEN] = INSIDE
    return tags


def fixed(words: Spellings, tags: np.ndarray) -> Spellings:
    """`words` with no choice left but the cuts of `tags`."""
    cuts = np.where(np.append(tags, STM) == INSIDE, FORBIDDEN, FORCED)
    return words._replace(cuts=cuts.astype(np.int8))


def substrings(words: Spellings, starts: np.ndarray, ends: np.ndarray) -> list[str]:
    text = text_of(words.letters)
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist())]


def morphs_of(words: Spellings, tags: np.ndarray) -> list[list[Morph]]:
    starts, ends = morph_spans(tags)
    categories = map(CATEGORIES.__getitem__, tags[starts].tolist())
    morphs = list(map(Morph, substrings(words, starts, ends), categories))
    return [morphs[a:b] for a, b in pairwise(np.searchsorted(starts, words.offsets).tolist())]


def count_letters(words: Spellings, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How often each code point occurs in these substrings."""
    chosen = words.letters[spans(starts, ends - starts)[0]]
    return np.bincount(chosen, minlength=words.letters.max() + 1)


def spelling_costs(letter_counts: np.ndarray, morphs: int) -> tuple[np.ndarray, float]:
    """The cost of each code point, and of the end mark, in a lexicon that spells out `morphs`."""
    total = letter_counts.sum() + morphs
    return np.log(total / np.maximum(letter_counts, 0.5)), float(np.log(total / morphs))


def opens_word(words: Spellings, places: np.ndarray) -> np.ndarray:
    """Whether each place is the start of a word, or the end of the last."""
    marks = np.zeros(len(words.cuts), np.bool_)
    marks[words.offsets] = True
    return marks[places]


def _cuts(
    letters: np.ndarray, offsets: np.ndarray, whole_numbers: bool, marks_as_letters: bool
) -> np.ndarray:
    """Cuts fall around each hyphen that touches a letter, and never before a combining mark."""
    present = np.bincount(letters)
    kinds = np.zeros(len(present), np.uint8)
    for code in np.flatnonzero(present).tolist():
        kinds[code] = ord("M" if is_combining(chr(code)) else unicodedata.category(chr(code))[0])
    kinds = kinds[letters]
    is_mark = kinds == ord("M")
    in_word = is_mark | (kinds == ord("L"))
    cuts = np.zeros(len(letters) + 1, np.int8)
    cuts[1:-1] = in_word[:-1] | in_word[1:]
    cuts[offsets] = FORBIDDEN
    hyphens = np.flatnonzero(letters == ord("-"))
    hyphens = hyphens[(cuts[hyphens] | cuts[hyphens + 1]) == FREE]
    lengths = np.diff(offsets)
    if not whole_numbers:
        cuts[:] = FREE
    elif marks_as_letters:
        has_letters = np.repeat(row_sums(in_word, offsets) > 0, lengths)
        like_letter = has_letters & np.isin(kinds, list(b"PS")) & (letters < _FIRST_PICTOGRAPH)
        cuts[1:-1] |= like_letter[:-1] & like_letter[1:]
    cuts[hyphens] = cuts[hyphens + 1] = FORCED
    cuts[:-1][is_mark | np.repeat(lengths > LONGEST_WORD, lengths)] = FORBIDDEN
    cuts[offsets] = FORCED
    return cuts
