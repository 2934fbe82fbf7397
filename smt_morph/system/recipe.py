"""How the built-in engine trains a system, as a graph of stages."""

from dataclasses import replace

from smt_morph.aware.rare import rare_phrases
from smt_morph.context.train import train_context
from smt_morph.corpus.text import Corpus
from smt_morph.decode.boundaries import WordBoundaries, learn_boundaries
from smt_morph.decode.model import Model, with_context
from smt_morph.decode.targets import TargetModel
from smt_morph.decode.translations import Translations
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import Stage, stage
from smt_morph.system.aware_recipe import ModelPlan, plan_aware_model
from smt_morph.system.data import DataPlan, Side
from smt_morph.system.language_models import plan_language_models, plan_ngrams
from smt_morph.system.plan import SystemPlan, by_language, plan_output
from smt_morph.system.settings import SystemSettings
from smt_morph.system.text_lines import Given
from smt_morph.system.text_plan import TextPlan, plan_links, plan_table, plan_text
from smt_morph.system.translator import make_translator, translate_corpus
from smt_morph.tune.rounds import plan_tuning

WORD_MODEL = NgramSettings(order=3)


def plan_builtin(data: DataPlan, settings: SystemSettings, seed: int) -> SystemPlan:
    source, target, text = data.source, data.target, plan_text(data, settings)
    name = text.name
    first, language_models = plan_language_models(text.target, settings)
    if settings.units == "morph-aware":
        plan = plan_aware_model((source, target), text, language_models, settings)
    else:
        plan = _plan_plain_model(text, target, language_models, settings)
    model, rare, supplement = plan.model, plan.rare, None
    if rare:
        supplement = stage(f"rare phrases {name}", rare_phrases, rare, text.source.dev, model)
    if settings.context.epochs:
        learning = text.bitext, plan.links, settings.context, *plan.analysers
        context = stage(f"context model {name}", train_context, *learning)
        model = stage(f"model with context {name}", with_context, model, context)
    tuning = settings.tuning.resolved(data.default_metric)
    weights = plan_tuning(name, model, text.dev, supplement, settings.search, tuning, seed)
    sides = source.preparation, target.preparation, *plan.segmenters
    translator = stage(
        f"system {name}", make_translator, *sides, model, weights, settings.search, rare
    )

    def translate(words: Given[Corpus]) -> Stage[Translations]:
        return stage(f"translating {name}", translate_corpus, translator, words)

    segmenters = by_language(data, plan.segmenters)
    parts = text, segmenters, first, plan.links, plan.table, model
    return SystemPlan(plan_output(data, translate, translator), translate, translator, *parts)


def _plan_plain_model(
    text: TextPlan, words: Side, language_models: Stage[list[TargetModel]], settings: SystemSettings
) -> ModelPlan:
    source, target = text.source, text.target
    links = plan_links(text, settings.units, source.train, target.train, settings.alignment)
    table = plan_table(text, links, settings.phrases)
    morphs = settings.segments_source, settings.segments_target
    model = stage(f"model {text.name}", assemble_model, table, language_models, *morphs)
    if settings.segments_target and settings.whole_words:
        learnt = stage(f"word boundaries {target.language}", learn_boundaries, target.genuine)
        ngrams = plan_ngrams(f"model of whole words {target.language}", words, WORD_MODEL)
        model = stage(f"model with words {text.name}", _with_words, model, learnt, ngrams)
    return ModelPlan(links, table, model, [source.segmenter, target.segmenter])


def assemble_model(
    table: PhraseTable, language_models: list[TargetModel], source_morphs: bool, target_morphs: bool
) -> Model:
    return Model(table, tuple(language_models), source_morphs, target_morphs)


def _with_words(model: Model, boundaries: WordBoundaries, words: NgramModel) -> Model:
    models = *model.language_models, TargetModel(words, whole_words=True)
    return replace(model, language_models=models, boundaries=boundaries)
