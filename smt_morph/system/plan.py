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
from smt_morph.system.settings import SystemSettings
from smt_morph.system.text_lines import Given, Text, TextLines
from smt_morph.system.text_plan import TextPlan
from smt_morph.system.translator import Translator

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


def plan_output(data: DataPlan, translate: Translate) -> Callable[[str, Text], Output]:
    """`SystemPlan.output` for an engine that translates prepared words."""

    def output(name: str, lines: Text) -> Output:
        label = f"reading {name}.{data.source.language}"
        trace = translate(stage(label, prepare_words, data.source.preparation, lines, None))
        return Output(stage(f"writing {name}.{data.target.language}", _words, trace), trace)

    return output


def _words(translations: Translations) -> TextLines:
    return TextLines.of(translations.words.lines())
