"""What an engine gives for one system in one direction."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from smt_morph.align.links import Alignment
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model
from smt_morph.decode.translations import Translations
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.ngram.model import NgramModel
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan, prepare_words
from smt_morph.system.lines import TranslatedLines, written
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import attribute
from smt_morph.system.text_lines import Given, Readable, Text, TextLines, all_lines
from smt_morph.system.text_plan import TextPlan
from smt_morph.system.translator import Translator, translate_lines
from smt_morph.text.document import Document
from smt_morph.text.preparation import Preparation

Translate = Callable[[Given[Corpus]], Stage[Translations]]


class Output(NamedTuple):
    lines: Text
    """What `translate` prints for a raw corpus, and the words for a tokenised one."""
    trace: Stage[Translations] | None


@dataclass(frozen=True)
class SystemPlan:
    """A system that is known only by its translations has no more than `output`."""

    output: Callable[[str, Text], Output]
    """For a test set's name and its source lines as they were written."""
    translate: Translate | None = None
    """For prepared words."""
    translator: Stage[Translator] | None = None
    text: TextPlan | None = None
    segmenters: dict[str, Given[Segmenter]] = field(default_factory=dict)
    """By language."""
    language_model: Stage[NgramModel] | None = None
    """The first one, over the system's own tokens."""
    alignment: Stage[Alignment] | None = None
    table: Stage[PhraseTable] | None = None
    model: Stage[Model] | None = None


class Engine(Protocol):
    def __call__(self, data: DataPlan, settings: SystemSettings, seed: int) -> SystemPlan: ...


def by_language(
    data: DataPlan, segmenters: Sequence[Given[Segmenter] | None]
) -> dict[str, Given[Segmenter]]:
    sides = zip((data.source, data.target), segmenters)
    return {side.language: segmenter for side, segmenter in sides if segmenter}


def plan_output(
    data: DataPlan, translate: Translate, translator: Stage[Translator] | None = None
) -> Callable[[str, Text], Output]:
    """`SystemPlan.output` for an engine that can `translate` prepared words. A `translator` that
    decodes by itself takes raw lines, since it also keeps their protected spans whole."""
    source, target = data.source.preparation, data.target.preparation
    direction = f"{data.source.language}-{data.target.language}"

    def output(name: str, lines: Text) -> Output:
        reading, writing = f"reading {name}.{data.source.language}", f"writing {name} {direction}"
        if not data.raw:
            trace = translate(stage(reading, prepare_words, source, lines, None))
            return Output(stage(writing, _words, trace), trace)
        if translator:
            listed = stage(reading, all_lines, lines)
            both = stage(
                f"translating {name}, {translator.label}", translate_lines, translator, listed
            )
        else:
            document = stage(reading, _document, source, lines)
            sentences = translate(stage(f"{reading}: words", attribute, document, "words"))
            both = stage(writing, written, source, target, document, sentences)
        trace = stage(f"{writing}: traces", attribute, both, "translations")
        return Output(stage(f"{writing}: lines", _printed, both), trace)

    return output


def _document(preparation: Preparation, text: Readable) -> Document:
    return preparation.read(list(text.lines()))


def _words(translations: Translations) -> TextLines:
    return TextLines.of(translations.words.lines())


def _printed(translated: TranslatedLines) -> TextLines:
    return TextLines.of(translated.lines)
