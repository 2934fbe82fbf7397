"""A word's segmentation tree, as in figure 1 of Virpioja and others (2007)."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from smt_morph.morphs.categories_map import CategoriesMap
from smt_morph.morphs.labels import CATEGORIES, Morph
from smt_morph.morphs.units import Segmenter


class Tree(NamedTuple):
    text: str
    category: str
    parts: tuple["Tree", ...]
    surface: bool
    """Whether this is one of the morphs that the word is segmented into."""

    def as_dict(self) -> dict[str, object]:
        return self._asdict() | {"parts": [part.as_dict() for part in self.parts]}

    def lines(self) -> Iterator[str]:
        """A drawing for the terminal, with the surface morphs starred."""
        yield f"{self.text}/{self.category}{' *' if self.surface else ''}"
        for number, part in enumerate(self.parts, 1):
            branch, trunk = ("└─ ", "   ") if number == len(self.parts) else ("├─ ", "│  ")
            for row, line in enumerate(part.lines()):
                yield (trunk if row else branch) + line


def word_tree(segmenter: Segmenter, word: str) -> Tree:
    """The morphs of `word`, with the lexicon entries that join them above and those that they are
    made of below. Only Categories-MAP has such entries; other trees are flat."""
    return _above(segmenter, segmenter.segment(word))


def word_trees(segmenter: Segmenter, words: Sequence[str]) -> list[Tree]:
    return [_above(segmenter, morphs) for morphs in segmenter.segment(words)]


def _parts(segmenter: Segmenter, text: str) -> list[Morph]:
    if not isinstance(segmenter, CategoriesMap) or text not in segmenter.pairs.index:
        return []
    entry = segmenter.pairs.index[text]
    cut, (first, second) = segmenter.first_lengths[entry], segmenter.part_tags[entry]
    return [Morph(text[:cut], CATEGORIES[first]), Morph(text[cut:], CATEGORIES[second])]


def _below(segmenter: Segmenter, morph: Morph, surface: bool) -> Tree:
    parts = tuple(_below(segmenter, part, False) for part in _parts(segmenter, morph.text))
    return Tree(morph.text, morph.category, parts, surface)


def _above(segmenter: Segmenter, morphs: list[Morph]) -> Tree:
    if len(morphs) == 1:
        return _below(segmenter, morphs[0], True)
    categories = {morph.category for morph in morphs}
    category = categories.pop() if len(categories) == 1 else "STM"
    parts = tuple(_above(segmenter, group) for group in _groups(segmenter, morphs))
    return Tree(_spelling(morphs), category, parts, False)


def _groups(segmenter: Segmenter, morphs: list[Morph]) -> Iterator[list[Morph]]:
    """The two parts of the entry that `morphs` spell, or else the longest entries among them."""
    parts = _parts(segmenter, _spelling(morphs))
    ends = list(accumulate(len(morph.text) for morph in morphs))
    if parts and len(parts[0].text) in ends:
        middle = ends.index(len(parts[0].text)) + 1
        yield from (morphs[:middle], morphs[middle:])
        return
    rest = morphs
    while rest:
        sizes = range(min(len(rest), len(morphs) - 1), 1, -1)
        size = next((n for n in sizes if _parts(segmenter, _spelling(rest[:n]))), 1)
        yield rest[:size]
        rest = rest[size:]


def _spelling(morphs: list[Morph]) -> str:
    return "".join(morph.text for morph in morphs)
