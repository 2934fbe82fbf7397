"""The stages of a morph-aware model."""

import sys
from typing import Any, NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware import consensus, overlap
from smt_morph.aware.analyses import AnalysedWords, analyse_words
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.loans import learn_loans
from smt_morph.aware.neighbours import find_neighbours
from smt_morph.aware.parts import linked_words, train_parts
from smt_morph.aware.rare import RareWords, rare_scores, rare_words
from smt_morph.aware.relatives import Relatives
from smt_morph.aware.settings import AwareSettings
from smt_morph.aware.views import Views, as_endings, view_words
from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.model import Model
from smt_morph.decode.targets import TargetModel
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.phrases.origins import PairOrigins
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import Classes, train_phrases
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import Side
from smt_morph.system.language_models import plan_ngrams
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import attribute
from smt_morph.system.text_plan import TextPlan, plan_links, plan_segmenter

ENDING_MODEL = NgramSettings(order=7)
LEAST_ORIGIN_WEIGHT = 0.1


class ModelPlan(NamedTuple):
    links: Stage[Alignment]
    table: Stage[PhraseTable]
    model: Stage[Model]
    segmenters: list[Any]
    analysers: list[Stage[AnalysedWords]] = []
    """Those that the context model is to use."""
    rare: Stage[RareWords] | None = None


def plan_aware_model(
    sides: tuple[Side, Side],
    text: TextPlan,
    word_models: Stage[list[TargetModel]],
    settings: SystemSettings,
) -> ModelPlan:
    aware, name, target = settings.aware, text.name, sides[1]
    letters = aware.stem_letters if aware.allomorphs else None
    segmenters = [plan_segmenter(side, settings) for side in sides]
    analysers, views = [], []
    for side, segmenter in zip(sides, segmenters):
        language, words = side.language, side.text
        analysers.append(stage(f"analysing {language}", analyse_words, words, segmenter, letters))
        views.append(stage(f"stems and endings {language}", view_words, words, analysers[-1]))

    votes = _plan_votes(sides, text, analysers, settings)
    links = stage(f"agreed links {name}", consensus.majority_links, text.bitext, votes)
    shared = token_scores = None
    if aware.overlap:
        learning = text.bitext, votes, links, analysers, text.origins, target.shares
        learnt = stage(f"overlap of letters {name}", _learn_overlap, *learning)
        shared = stage(f"model of overlap {name}", attribute, learnt, "model")
        token_scores = stage(f"overlap of tokens {name}", attribute, learnt, "token_scores")
    classes = stage(f"classes of words {name}", _classes, *views) if aware.pooling else None
    extracting = text.bitext, links, settings.phrases, classes, text.origins, token_scores
    table = stage(f"phrases {name}", train_phrases, *extracting)

    ending_lm = None
    if aware.ending_lm:
        endings = target.mapped(f"text of endings {target.language}", as_endings, views[1])
        label = f"language model of endings {target.language}"
        ending_lm = plan_ngrams(label, endings, ENDING_MODEL)

    guessers, rare = _plan_guessers(text, links, table, analysers, shared, aware), None
    if guessers:
        reach = {"morphs": aware.common, "relatives": aware.common, "loans": sys.maxsize}
        guessing = sides[0].train, aware.rare, guessers, reach, shared
        rare = stage(f"rare words {name}", rare_words, *guessing)
    scores = rare_scores(list(guessers))
    model = stage(f"model {name}", _model, table, word_models, ending_lm, views[1], scores)
    return ModelPlan(links, table, model, segmenters, analysers * aware.morph_context, rare)


def _plan_votes(
    sides: tuple[Side, Side],
    text: TextPlan,
    analysers: list[Stage[AnalysedWords]],
    settings: SystemSettings,
) -> Stage[consensus.Votes]:
    first = "stems" if settings.aware.stem_alignment else "words"
    alignments = []
    for kind in [first, "morphs", "beginnings"] if settings.aware.consensus else [first]:
        parts, texts = [], []
        for side, words in zip(sides, analysers):
            label = f"{kind} of {side.language}"
            parts.append(stage(label, consensus.parts_of_words, kind, side.text, words))
            texts.append(stage(f"text in {label}", consensus.as_parts, side.train, parts[-1]))
        links = plan_links(text, kind, texts[0], texts[1], settings.alignment)
        label = f"links by {kind} {text.name}"
        alignments.append(stage(label, consensus.links_of_words, links, text.bitext, *parts))
    return stage(f"votes for links {text.name}", consensus.count_votes, text.bitext, alignments)


def _learn_overlap(
    words: Bitext,
    votes: consensus.Votes,
    links: Alignment,
    analysers: list[AnalysedWords],
    origins: PairOrigins | None,
    shares: np.ndarray | None,
) -> overlap.LearntOverlap:
    """A pair weighs more, the more of the development text its origin explains for its size."""
    weights = np.ones(len(words))
    if origins and shares is not None:
        bounds, shares = np.append(0, origins.ends), shares[: len(origins.ends)]
        density = shares / (np.diff(words.target.offsets[bounds]) + 1)
        typical = np.average(density, weights=shares + 1e-9)
        relative = np.clip(np.sqrt(density / (typical + 1e-12)), LEAST_ORIGIN_WEIGHT, 1)
        weights = np.repeat(relative, np.diff(bounds))
    return overlap.learn_overlap(words, votes, links, analysers, weights)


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
    models = (*words, *([TargetModel(endings, target.endings)] if endings else []))
    return Model(
        table, models, supplement_scores=rare_scores, score_weights=overlap.STARTING_WEIGHTS
    )


def _plan_guessers(
    text: TextPlan,
    links: Stage[Alignment],
    table: Stage[PhraseTable],
    analysers: list[Stage[AnalysedWords]],
    shared: Stage[overlap.TwoWayOverlap] | None,
    aware: AwareSettings,
) -> dict[str, Stage[Any]]:
    name, pairs = text.name, text.bitext
    guessers: dict[str, Stage[Any]] = {}
    if aware.backoff:
        if aware.guided_alignment:
            pairs = stage(f"linked words {name}", linked_words, text.bitext, links)
        learning = pairs, *analysers, aware.word_lm
        guessers["morphs"] = stage(f"morph model {name}", train_parts, *learning)
    if aware.cognates:
        guessers["letters"] = stage(f"cognates {name}", train_letters, text.bitext, links)
    if aware.neighbours:
        guessers["neighbours"] = stage(f"neighbours {name}", find_neighbours, table)
    if aware.relatives and shared:
        direct = stage(f"direct overlap {name}", attribute, shared, "direct")
        guessers["relatives"] = stage(f"relatives {name}", Relatives, direct)
    if aware.loans:
        guessers["loans"] = stage(f"loans {name}", learn_loans, text.bitext, links)
    return guessers
