"""A trained system."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from smt_morph.aware.rare import RareWords
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.pairs import PairSource, read_glossary
from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import Constraints
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.nbest import NbestLists
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.translations import Translations
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.morphs.units import word_places
from smt_morph.support import storage
from smt_morph.support.errors import InputError
from smt_morph.support.graph import splittable
from smt_morph.support.progress import task
from smt_morph.support.ragged import places_in_rows
from smt_morph.system.forcing import constraints_of, split_document
from smt_morph.system.lines import TranslatedLines, chosen, lists_by_line, written
from smt_morph.text.document import Document
from smt_morph.text.glossary import Glossary
from smt_morph.text.languages import UNNAMED_LANGUAGE
from smt_morph.text.preparation import Preparation
from smt_morph.text.xml_input import parse_markup, with_markup

Terms = Glossary | PairSource | None
"""A glossary: a file, a mapping from terms to translations, or rows of the two."""


@storage.stored("translator")
@dataclass(frozen=True, eq=False)
class Translator:
    source: Preparation
    target: Preparation
    source_segmenter: Segmenter | None
    target_segmenter: Segmenter | None
    """For forced terms, and to show how the target's words were segmented."""
    model: Model
    named_weights: dict[str, list[float]]
    search: SearchSettings
    rare_words: RareWords | None = None

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        weights = fields.pop("weights")
        return fields | {"named_weights": fields["model"].by_group(weights)}

    @classmethod
    def load(cls, folder: str | Path) -> "Translator":
        return storage.load(folder, cls)

    def save(self, folder: str | Path) -> None:
        storage.save(self, folder)

    def __repr__(self) -> str:
        morphs = self.model.source_morphs or self.model.target_morphs
        units = "morph-aware" if self.rare_words else "morph" if morphs else "word"
        return f"<Translator {self.source.language}→{self.target.language}, {units}>"

    @cached_property
    def weights(self) -> np.ndarray:
        """In the order of the model's columns."""
        return self.model.weights_from(self.named_weights)

    def with_search(self, **changes: object) -> "Translator":
        """The same system with other search settings, such as `beam=200`."""
        return replace(self, search=SearchSettings.parse(self.search.model_dump() | changes))

    def translate(
        self,
        lines: Iterable[str],
        tokenized: bool = False,
        jobs: int | None = None,
        *,
        glossary: Terms = None,
        xml: bool = False,
    ) -> list[str]:
        """One translation for each line: ordinary text, or text as in a prepared corpus."""
        return self.translate_document(self.read(lines, tokenized, glossary, xml), 1, jobs)[0].lines

    def translate_nbest(
        self,
        lines: Iterable[str],
        nbest: int,
        tokenized: bool = False,
        jobs: int | None = None,
        *,
        glossary: Terms = None,
        xml: bool = False,
    ) -> tuple[list[str], NbestLists]:
        """The same, and each line's `nbest` best distinct translations with their features."""
        document = self.read(lines, tokenized, glossary, xml)
        best, lists = self.translate_document(document, nbest, jobs)
        return best.lines, lists

    def translate_corpus(self, words: Corpus, jobs: int | None = None) -> Translations:
        """Translate prepared text, keeping the trace of the phrases used."""
        with task("translating", len(words)) as advance:
            return self.translate_document(Document.of_words(words), 1, jobs, advance)[
                0
            ].translations

    def read(
        self,
        lines: Iterable[str],
        tokenized: bool = False,
        glossary: Terms = None,
        xml: bool = False,
        first_number: int = 1,
    ) -> Document:
        """Lines as prepared sentences, with the terms and walls that hold for them."""
        if isinstance(lines, str):
            raise InputError("give a list of lines, not one string")
        lines = list(read_lines(lines))
        if xml:
            marked = [parse_markup(line, number) for number, line in enumerate(lines, first_number)]
            lines = [line.text for line in marked]
        document = self.source.read(lines, tokenized)
        if xml:
            document = with_markup(document, marked, self.target, first_number)
        if glossary:
            document = self.glossary(glossary, tokenized).applied(document)
        return document

    def glossary(
        self, terms: Glossary | PairSource, tokenized: bool = False, encoding: str | None = None
    ) -> Glossary:
        """A glossary made ready for this system, to use in many calls."""
        if isinstance(terms, Glossary):
            return terms
        named = UNNAMED_LANGUAGE not in (self.source.language, self.target.language)
        languages = (self.source.language, self.target.language) if named else ("", "")
        rows = read_glossary(terms, languages, encoding)
        return Glossary.of(rows.source, rows.target, self.source, self.target, tokenized)

    def translate_document(
        self,
        document: Document,
        nbest: int = 1,
        jobs: int | None = None,
        advance: Callable[[int], None] = lambda sentences: None,
    ) -> tuple[TranslatedLines, NbestLists]:
        """The best translation of each line, and its n-best list."""
        units = self.units(document)
        lists = self.nbest_lists(document, units, nbest, jobs, advance)
        best = translations_of(self.model, units, chosen(lists, lists.offsets[:-1]))
        by_line = lists_by_line(lists, document, units, nbest, self.model.target_morphs)
        return self.write(document, best), by_line

    def split(self, words: Corpus) -> Corpus:
        """Prepared source text in the system's units."""
        return self.units(Document.of_words(words))

    def units(self, document: Document) -> Corpus:
        """The document's sentences in the system's units."""
        if self.model.source_morphs and self.source_segmenter:
            return split_document(document, self.source_segmenter)
        return document.words

    def constraints(self, document: Document, units: Corpus) -> Constraints:
        morphs = units is not document.words, self.model.target_morphs
        return constraints_of(document, units, *morphs, self.target_segmenter)

    def nbest_lists(
        self,
        document: Document,
        units: Corpus,
        nbest: int,
        jobs: int | None = None,
        advance: Callable[[int], None] = lambda sentences: None,
    ) -> NbestLists:
        """A list for each sentence of `document`, whose words are `units` to this system."""
        more = self.rare_words.phrases(units, self.model, jobs) if self.rare_words else None
        searching = self.model, self.weights, units, self.search, nbest, more, jobs, advance
        return decode(*searching, self.constraints(document, units))

    def write(self, document: Document, translations: Translations) -> TranslatedLines:
        """The document's lines, from a translation of each of its sentences."""
        return written(self.source, self.target, document, translations)


def make_translator(
    source: Preparation,
    target: Preparation,
    source_segmenter: Segmenter | None,
    target_segmenter: Segmenter | None,
    model: Model,
    weights: np.ndarray,
    search: SearchSettings,
    rare_words: RareWords | None = None,
) -> Translator:
    """A stage that takes the weights as tuning gives them."""
    sides = source, target, source_segmenter, target_segmenter
    return Translator(*sides, model, model.by_group(weights), search, rare_words)


@splittable(1, Translations.concatenate)
def translate_corpus(
    translator: Translator, words: Corpus, jobs: int | None = None
) -> Translations:
    """`Translator.translate_corpus` as a stage."""
    return translator.translate_corpus(words, jobs)


@splittable(1, TranslatedLines.concatenate)
def translate_lines(translator: Translator, lines: Any, jobs: int | None = None) -> TranslatedLines:
    """What `translate` prints, and its traces, as a stage. `lines` is a list, or has `lines()`."""
    document = translator.read(lines.lines() if hasattr(lines, "lines") else lines)
    with task("translating", len(document.words)) as advance:
        return translator.translate_document(document, 1, jobs, advance)[0]


def translations_of(model: Model, units: Corpus, best: NbestLists) -> Translations:
    """`best` has one translation for each sentence of `units`."""
    places = [
        word_places(text) if morphs else places_in_rows(text.offsets)
        for text, morphs in ((units, model.source_morphs), (best.target, model.target_morphs))
    ]
    words = model.join(best.target)
    return Translations(units, best.target, words, best.trace, best.scores, *places)
