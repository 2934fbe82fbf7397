"""A trained system."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

import numpy as np

from smt_morph.aware.rare import RareWords
from smt_morph.canonical import models as _  # noqa: F401  a stored system may hold a tagger
from smt_morph.corpus.text import Corpus
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.nbest import NbestLists
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.translations import Translations
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.morphs.units import split_words, word_places
from smt_morph.support import storage
from smt_morph.support.progress import task
from smt_morph.support.ragged import places_in_rows
from smt_morph.system.preparation import Preparation


@storage.stored("translator")
@dataclass(frozen=True, eq=False)
class Translator:
    source: Preparation
    target: Preparation
    source_segmenter: Segmenter | None
    target_segmenter: Segmenter | None
    """Not needed to translate, but to inspect how the target's words were segmented."""
    model: Model
    weights: np.ndarray
    search: SearchSettings
    rare_words: RareWords | None = None

    @classmethod
    def load(cls, folder: str | Path) -> "Translator":
        return storage.load(folder, cls)

    def save(self, folder: str | Path) -> None:
        storage.save(self, folder)

    def with_search(self, **changes: object) -> "Translator":
        """The same system with other search settings, such as `beam=200`."""
        return replace(self, search=SearchSettings.parse(self.search.model_dump() | changes))

    def translate(
        self, lines: Iterable[str], tokenized: bool = False, jobs: int | None = None
    ) -> list[str]:
        """One translation for each line: ordinary text, or text as in a prepared corpus."""
        return self.translate_nbest(lines, 1, tokenized, jobs)[0]

    def translate_nbest(
        self, lines: Iterable[str], nbest: int, tokenized: bool = False, jobs: int | None = None
    ) -> tuple[list[str], NbestLists]:
        """The same, and each line's `nbest` best distinct translations with their features."""
        if isinstance(lines, str):
            raise TypeError("give a list of lines, not one string")
        composed = (normalize("NFC", line) for line in lines)
        source = list(map(str.split if tokenized else self.source.tokenize, composed))
        words = Corpus.from_sentences(source if tokenized else map(self.source.fold, source))
        lists = self._decode(self.split(words), nbest, jobs)
        best = self.model.join(lists.target.select(lists.offsets[:-1]))
        if tokenized:
            return list(best.lines()), lists
        return list(map(self.target.restore, best.sentences(), source)), lists

    def translate_corpus(self, words: Corpus, jobs: int | None = None) -> Translations:
        """Translate prepared text, keeping the trace of the phrases used."""
        units = self.split(words)
        with task("translating", len(units)) as advance:
            return translations_of(self.model, units, self._decode(units, 1, jobs, advance))

    def split(self, words: Corpus) -> Corpus:
        """Prepared source text in the system's units."""
        if self.model.source_morphs and self.source_segmenter:
            return split_words(words, self.source_segmenter)
        return words

    def _decode(
        self,
        units: Corpus,
        nbest: int,
        jobs: int | None,
        advance: Callable[[int], None] = lambda sentences: None,
    ) -> NbestLists:
        more = self.rare_words.phrases(units, self.model, jobs) if self.rare_words else None
        return decode(self.model, self.weights, units, self.search, nbest, more, jobs, advance)


def translate_corpus(
    translator: Translator, words: Corpus, jobs: int | None = None
) -> Translations:
    """`Translator.translate_corpus` as a stage."""
    return translator.translate_corpus(words, jobs)


def translations_of(model: Model, units: Corpus, best: NbestLists) -> Translations:
    """`best` has one translation for each sentence of `units`."""
    places = [
        word_places(text) if morphs else places_in_rows(text.offsets)
        for text, morphs in ((units, model.source_morphs), (best.target, model.target_morphs))
    ]
    words = model.join(best.target)
    return Translations(units, best.target, words, best.trace, best.scores, *places)
