"""The stages of a morph-aware model."""

from smt_morph.align.links import Alignment
from smt_morph.aware.allomorphs import (
    allomorph_classes,
    as_classes,
    ending_classes,
    suffix_variants,
)
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.links import as_stems, project
from smt_morph.aware.model import aware_model, train_aware_phrases
from smt_morph.aware.neighbours import find_neighbours
from smt_morph.aware.rare import RARE_SCORES, RareWords, rare_words
from smt_morph.decode.model import Model, TargetModel, TokenClasses
from smt_morph.morphs.units import join_morphs, split_words
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import Stage, stage
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pair_up
from smt_morph.system.text_plan import Side, TextPlan, UnitText, plan_links

ENDING_MODEL = NgramSettings(order=7)


def plan_aware_model(
    source: Side,
    target: Side,
    text: TextPlan,
    morph_lm: Stage[NgramModel],
    settings: SystemSettings,
) -> tuple[Stage[Alignment], Stage[PhraseTable], Stage[Model], Stage[RareWords] | None]:
    levers, name = settings.aware, text.name
    sides = (source, text.source), (target, text.target)
    stems = [
        stage(f"stems {words.language}", as_stems, words.train, side.segmenter, levers.stem_letters)
        for words, side in sides
    ]
    word_links = plan_links(text, "stems", stems[0], stems[1], settings.alignment)
    projected = stage(f"projecting word links {name}", project, word_links, text.bitext)

    allomorphs = [_plan_allomorphs(words, side, settings) for words, side in sides]
    morphs = [
        stage(f"classes {side.language}", as_classes, side.train, known) if known else side.train
        for (_, side), known in zip(sides, allomorphs)
    ]
    guide = projected if levers.guided_alignment else None
    links = plan_links(text, "morphs", morphs[0], morphs[1], settings.alignment, guide)
    word_pairs, stem_pairs, class_pairs = (
        stage(f"training pairs {name}", pair_up, *texts, text.clean_rows)
        for texts in ((source.train, target.train), stems, morphs)
    )
    views = 2 if levers.allomorphs else 1
    levels = [(links, [text.bitext, class_pairs][:views])]
    if levers.word_phrases:
        levels.append((word_links, [word_pairs, stem_pairs][:views]))
    extracting = text.bitext, levels, levers.word_boundaries, settings.phrases
    table = stage(f"phrases {name}", train_aware_phrases, *extracting)

    rare = None
    if levers.backoff or levers.cognates:
        helps = (
            stage(f"neighbours {name}", find_neighbours, table) if levers.backoff else None,
            stage(f"cognates {name}", train_letters, word_pairs, word_links)
            if levers.cognates
            else None,
        )
        counted = source.train, text.source.train, levers.rare
        rare = stage(f"rare words {name}", rare_words, *counted, *helps, text.target.segmenter)

    models = _plan_target_models(text.target, morph_lm, allomorphs[1], settings)
    parts = table, models, (text.source.fronted, text.target.fronted), RARE_SCORES if rare else {}
    return links, table, stage(f"model {name}", aware_model, *parts), rare


def _plan_allomorphs(
    words: Side, side: UnitText, settings: SystemSettings
) -> Stage[TokenClasses] | None:
    if not settings.aware.allomorphs:
        return None
    language, letters = side.language, settings.aware.stem_letters
    unfronted = stage(f"segmenting train.{language}", split_words, words.train, side.segmenter)
    variants = stage(f"suffix variants {language}", suffix_variants, unfronted)
    return stage(f"allomorphs {language}", allomorph_classes, side.train, variants, letters)


def _plan_target_models(
    target: UnitText,
    morph_lm: Stage[NgramModel],
    allomorphs: Stage[TokenClasses] | None,
    settings: SystemSettings,
) -> list[Stage[TargetModel]]:
    language = target.language
    models = [stage(f"morph model {language}", TargetModel, morph_lm)]
    if settings.aware.word_lm:
        # Spelt with the morphs in the order in which the decoder places them.
        words = stage(f"words {language}", join_morphs, target.train)
        ngrams = stage(f"language model of words {language}", train_ngrams, words, settings.lm)
        models.append(stage(f"word model {language}", TargetModel, ngrams, None, True))
    if settings.aware.ending_lm:
        endings = stage(f"endings {language}", ending_classes, target.train, allomorphs)
        text = stage(f"text of endings {language}", as_classes, target.train, endings)
        ngrams = stage(f"language model of endings {language}", train_ngrams, text, ENDING_MODEL)
        models.append(stage(f"ending model {language}", TargetModel, ngrams, endings))
    return models
