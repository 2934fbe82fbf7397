"""Gold segmentations, and boundary precision, recall and F against them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.lines import Lines, display_name, read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.units import Segmenter
from smt_morph.support.errors import InputError
from smt_morph.support.storage import stored

_QUOTED = re.compile(r'^"(.+)"$')  # as a spreadsheet saves a cell
_LABEL = re.compile(r"(?<!\\):.*")


@stored("gold-segmentations")
@dataclass(frozen=True, eq=False)
class Gold:
    analyses: Corpus
    """Each sentence is one right way to cut a word into morphs. A word may have several."""

    @cached_property
    def boundaries(self) -> dict[str, list[frozenset[int]]]:
        alternatives: dict[str, list[frozenset[int]]] = {}
        for morphs in self.analyses.sentences():
            alternatives.setdefault("".join(morphs), []).append(boundaries_of(morphs))
        return alternatives

    @property
    def words(self) -> list[str]:
        return list(self.boundaries)

    def without(self, other: "Gold") -> "Gold":
        kept = [m for m in self.analyses.sentences() if "".join(m) not in other.boundaries]
        if not kept:
            raise InputError("every gold word is excluded, so none is left to score")
        return Gold(Corpus.from_sentences(kept))


@stored("boundary-score")
class BoundaryScore(NamedTuple):
    """Percentages of the boundaries inside words, summed over words."""

    precision: float
    recall: float
    f: float
    words: int


def boundaries_of(morphs: Iterable[str]) -> frozenset[int]:
    return frozenset(list(accumulate(map(len, morphs)))[:-1])


def closest(found: frozenset[int], alternatives: list[frozenset[int]]) -> frozenset[int]:
    """The alternative against which `found` has the best F, or else the fewest errors."""
    return max(
        alternatives,
        key=lambda right: (len(found & right) / (len(found) + len(right) or 1), -len(right)),
    )


def score_segmenter(segmenter: Segmenter, gold: Gold | Lines) -> BoundaryScore:
    gold = gold if isinstance(gold, Gold) else read_gold(gold)
    segmented = segmenter.segment(gold.words)
    return score_boundaries([boundaries_of(m.text for m in morphs) for morphs in segmented], gold)


def score_boundaries(proposed: Sequence[frozenset[int]], gold: Gold) -> BoundaryScore:
    """Score one set of boundaries for each of `gold.words`."""
    hits = found = right = 0
    for boundaries, alternatives in zip(proposed, gold.boundaries.values(), strict=True):
        best = closest(boundaries, alternatives)
        hits, found, right = (
            hits + len(boundaries & best),
            found + len(boundaries),
            right + len(best),
        )
    return BoundaryScore(
        100 * hits / (found or 1),
        100 * hits / (right or 1),
        200 * hits / (found + right or 1),
        len(proposed),
    )


def sample_lines(text: Corpus, size: int, seed: int) -> list[str]:
    """A gold file of word types drawn evenly, for a person to segment. Numbers are left out."""
    words = sorted(word for word in text.compact().vocabulary.words if any(map(str.isalpha, word)))
    chosen = np.random.default_rng(seed).permutation(len(words))[:size]
    instruction = (
        "# In the second column, put spaces between the morphs and ', ' between alternatives."
    )
    return [instruction, *(f"{words[number]}\t{words[number]}" for number in chosen)]


def read_gold(path: Lines, encoding: str = "utf-8") -> Gold:
    """Lines of `word morph morph, morph morph`, where a morph may be Morpho Challenge's
    `surface:label`."""
    name, analyses = display_name(path), []
    for number, line in enumerate(read_lines(path, encoding), 1):
        line = "\t".join(_QUOTED.sub(r"\1", cell) for cell in line.split("\t"))
        if not line.strip() or line.startswith("# "):
            continue
        word, *fields = line.split()
        alternatives = [fields] if "".join(fields) == word else _alternatives(word, fields)
        for morphs in alternatives:
            if "".join(morphs) != word:
                raise InputError(
                    f"{name}, line {number}: '{' '.join(morphs)}' does not spell '{word}'; "
                    "write the word, a tab, and its morphs with spaces between them"
                )
        analyses += alternatives
    if all(len(morphs) == 1 for morphs in analyses):
        raise InputError(f"{name}: no word in it is segmented; put spaces between the morphs")
    return Gold(Corpus.from_sentences(analyses))


def _alternatives(word: str, fields: list[str]) -> list[list[str]]:
    separator = ", " if "," in word else ","
    listed = " ".join(fields).removesuffix(",")
    alternatives = [analysis.split() for analysis in listed.split(separator)]
    return [morphs if "".join(morphs) == word else _surfaces(morphs) for morphs in alternatives]


def _surfaces(labelled: list[str]) -> list[str]:
    surfaces = (_LABEL.sub("", morph).replace("\\:", ":") for morph in labelled)
    return [surface for surface in surfaces if surface not in ("~", "")]
