"""The stages of a morph-aware model."""

from typing import Any, NamedTuple

from smt_morph.align.links import Alignment
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.neighbours import find_neighbours
from smt_morph.aware.parts import linked_words, train_parts
from smt_morph.aware.rare import RareWords, rare_scores, rare_words
from smt_morph.aware.views import Views, as_endings, as_parts, links_of_words, view_words
from smt_morph.decode.model import Model
from smt_morph.decode.targets import TargetModel
from smt_morph.morphs.analysis import Analyser, learn_analyser
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import Classes
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import Side
from smt_morph.system.language_models import plan_ngrams
from smt_morph.system.settings import SystemSettings
from smt_morph.system.text_plan import TextPlan, plan_links, plan_segmenter, plan_table

ENDING_MODEL = NgramSettings(order=7)


class ModelPlan(NamedTuple):
    links: Stage[Alignment]
    table: Stage[PhraseTable]
    model: Stage[Model]
    segmenters: list[Any]
    analysers: list[Stage[Analyser]] = []
    """Those that the context model is to use."""
    rare: Stage[RareWords] | None = None


def plan_aware_model(
    sides: tuple[Side, Side],
    text: TextPlan,
    word_models: Stage[list[TargetModel]],
    settings: SystemSettings,
) -> ModelPlan:
    levers, name, target = settings.aware, text.name, sides[1]
    letters = levers.stem_letters if levers.allomorphs else None
    segmenters = [plan_segmenter(side, settings) for side in sides]
    analysers, views, parts = [], [], []
    for side, segmenter in zip(sides, segmenters):
        language, words = side.language, side.text
        analysers.append(stage(f"allomorphs {language}", learn_analyser, words, segmenter, letters))
        views.append(stage(f"stems and endings {language}", view_words, words, analysers[-1]))
        parts.append(stage(f"text of stems {language}", as_parts, side.train, views[-1]))

    if levers.stem_alignment:
        links = plan_links(text, "stems", parts[0], parts[1], settings.alignment)
        links = stage(f"links of words {name}", links_of_words, links, text.bitext, *views)
    else:
        links = plan_links(text, "word", sides[0].train, target.train, settings.alignment)
    classes = stage(f"classes of words {name}", _classes, *views) if levers.pooling else None
    table = plan_table(text, links, settings.phrases, classes)

    ending_lm = None
    if levers.ending_lm:
        endings = target.mapped(f"text of endings {target.language}", as_endings, views[1])
        label = f"language model of endings {target.language}"
        ending_lm = plan_ngrams(label, endings, ENDING_MODEL)

    guessers, rare = _plan_guessers(text, links, table, segmenters, settings), None
    if guessers:
        rare = stage(f"rare words {name}", rare_words, sides[0].train, levers.rare, guessers)
    scores = rare_scores(list(guessers))
    model = stage(f"model {name}", _model, table, word_models, ending_lm, views[1], scores)
    return ModelPlan(links, table, model, segmenters, analysers * levers.morph_context, rare)


def _classes(source: Views, target: Views) -> Classes:
    return {
        "stems": (source.stems.classes, target.stems.classes),
        "endings": (source.endings.classes, target.endings.classes),
    }


def _model(
    table: PhraseTable,
    words: list[TargetModel],
    endings: NgramModel | None,
    target: Views,
    rare_scores: dict[str, float],
) -> Model:
    models = [*words, *([TargetModel(endings, target.endings)] if endings else [])]
    return Model(table, tuple(models), supplement_scores=rare_scores)


def _plan_guessers(
    text: TextPlan,
    links: Stage[Alignment],
    table: Stage[PhraseTable],
    segmenters: list[Any],
    settings: SystemSettings,
) -> dict[str, Stage[Any]]:
    levers, name, pairs = settings.aware, text.name, text.bitext
    guessers: dict[str, Stage[Any]] = {}
    if levers.backoff:
        if levers.guided_alignment:
            pairs = stage(f"linked words {name}", linked_words, text.bitext, links)
        learning = pairs, *segmenters, levers.word_lm
        guessers["morphs"] = stage(f"morph model {name}", train_parts, *learning)
    if levers.cognates:
        guessers["letters"] = stage(f"cognates {name}", train_letters, text.bitext, links)
    if levers.neighbours:
        guessers["neighbours"] = stage(f"neighbours {name}", find_neighbours, table)
    return guessers
