"""The stages of a morph-aware model."""

from typing import Any, NamedTuple

from smt_morph.align.links import Alignment
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.model import aware_model, train_pooled_phrases
from smt_morph.aware.neighbours import find_neighbours
from smt_morph.aware.parts import linked_words, train_parts
from smt_morph.aware.rare import RareWords, rare_scores, rare_words
from smt_morph.aware.views import as_endings, as_parts, links_of_words, view_words
from smt_morph.decode.model import Model
from smt_morph.morphs.analysis import Analyser, learn_analyser
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import train_phrases
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import Side
from smt_morph.system.settings import SystemSettings
from smt_morph.system.text_plan import TextPlan, plan_links, plan_segmenter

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
    sides: tuple[Side, Side], text: TextPlan, word_lm: Stage[NgramModel], settings: SystemSettings
) -> ModelPlan:
    levers, name, target = settings.aware, text.name, sides[1]
    letters = levers.stem_letters if levers.allomorphs else None
    segmenters = [plan_segmenter(side, settings) for side in sides]
    analysers, views, parts = [], [], []
    for side, segmenter in zip(sides, segmenters):
        language, words = side.language, side.train
        analysers.append(stage(f"allomorphs {language}", learn_analyser, words, segmenter, letters))
        views.append(stage(f"stems and endings {language}", view_words, words, analysers[-1]))
        parts.append(stage(f"text of stems {language}", as_parts, words, views[-1]))

    if levers.stem_alignment:
        links = plan_links(text, "stems", parts[0], parts[1], settings.alignment)
        links = stage(f"links of words {name}", links_of_words, links, text.bitext, *views)
    else:
        links = plan_links(text, "word", sides[0].train, target.train, settings.alignment)
    extracting = text.bitext, links, settings.phrases
    if levers.pooling:
        table = stage(f"phrases {name}", train_pooled_phrases, *extracting, *views)
    else:
        table = stage(f"phrases {name}", train_phrases, *extracting)

    ending_lm = None
    if levers.ending_lm:
        endings = stage(f"text of endings {target.language}", as_endings, target.train, views[1])
        label = f"language model of endings {target.language}"
        ending_lm = stage(label, train_ngrams, endings, ENDING_MODEL)

    guessers, rare = _plan_guessers(text, links, table, segmenters, settings), None
    if guessers:
        rare = stage(f"rare words {name}", rare_words, sides[0].train, levers.rare, guessers)
    scores = rare_scores(list(guessers))
    model = stage(f"model {name}", aware_model, table, word_lm, ending_lm, views[1], scores)
    return ModelPlan(links, table, model, segmenters, analysers * levers.morph_context, rare)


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
