"""Words seen through their morphs: what they share with their other forms, and how they end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from smt_morph.corpus.text import Corpus
from smt_morph.morphs.allomorphs import suffix_variants
from smt_morph.morphs.labels import Morph
from smt_morph.morphs.units import Segmenter
from smt_morph.support.storage import stored


@runtime_checkable
class CanonicalSegmenter(Protocol):
    def canonical_morphs(self, words: Sequence[str]) -> list[list[Morph]]:
        """The morphemes of each word, each in one form for all its variants."""


def underlying_morphs(segmenter: Segmenter, words: Sequence[str]) -> list[list[Morph]]:
    """Canonical morphemes, if the segmenter knows them, and otherwise morphs."""
    if isinstance(segmenter, CanonicalSegmenter):
        return segmenter.canonical_morphs(words)
    return segmenter.segment(words)


class Analysis(NamedTuple):
    stems: list[str]
    """One, or those of a compound."""
    plain: str
    """The word with each suffix in its commonest variant."""


@stored("word-analyser")
@dataclass(frozen=True, eq=False)
class Analyser:
    segmenter: Segmenter
    variants: dict[str, str]
    stem_letters: int | None
    """Stems are cut to so many letters, because most of them vary only towards their end."""

    def analyse(self, words: Sequence[str]) -> list[Analysis]:
        letters, plain = self.stem_letters, self.variants.get
        return [
            Analysis(
                [text[:letters] for text, category in morphs if category != "SUF"]
                or [morphs[0].text],
                "".join([plain(text, text) if kind == "SUF" else text for text, kind in morphs]),
            )
            for morphs in underlying_morphs(self.segmenter, words)
        ]


def learn_analyser(text: Corpus, segmenter: Segmenter, stem_letters: int | None) -> Analyser:
    """Without `stem_letters`, neither stems nor suffixes have variants."""
    words = text.vocabulary.words
    variants = suffix_variants(underlying_morphs(segmenter, words)) if stem_letters else {}
    return Analyser(segmenter, variants, stem_letters)
