"""Words seen through their morphs: what they share with their other forms, and how they end."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from smt_morph.corpus.text import Corpus
from smt_morph.morphs.allomorphs import suffix_variants
from smt_morph.morphs.units import Segmenter
from smt_morph.support.storage import stored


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
            for morphs in self.segmenter.segment(words)
        ]


def learn_analyser(text: Corpus, segmenter: Segmenter, stem_letters: int | None) -> Analyser:
    """Without `stem_letters`, neither stems nor suffixes have variants."""
    variants = suffix_variants(segmenter.segment(text.vocabulary.words)) if stem_letters else {}
    return Analyser(segmenter, variants, stem_letters)
