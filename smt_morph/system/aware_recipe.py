"""The stages of a morph-aware model."""

from smt_morph.align.links import Alignment
from smt_morph.aware.allomorphs import allomorph_classes, as_classes, ending_classes, stem_classes
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.links import as_stems, project
from smt_morph.aware.model import aware_model, train_aware_phrases
from smt_morph.aware.neighbours import train_lexicon
from smt_morph.aware.rare import RARE_SCORES, RareWords, rare_words
from smt_morph.decode.model import Model, TargetModel, TokenClasses
from smt_morph.ngram.model import NgramModel
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import Stage, stage
from smt_morph.system.settings import SystemSettings
from smt_morph.system.steps import pair_up
from smt_morph.system.text_plan import Side, TextPlan, UnitText, plan_links

ENDING_ORDER = 7


def plan_aware_model(
    source: Side,
    target: Side,
    text: TextPlan,
    morph_lm: Stage[NgramModel],
    settings: SystemSettings,
) -> tuple[Stage[Alignment], Stage[PhraseTable], Stage[Model], Stage[RareWords] | None]:
    levers, name, sides = settings.aware, text.name, (text.source, text.target)
    source_stems, target_stems = (
        stage(f"stems {side.language}", as_stems, words.train, side.segmenter, levers.stem_letters)
        for words, side in zip((source, target), sides)
    )
    word_links = plan_links(text, "stems", source_stems, target_stems, settings.alignment)
    projected = stage(f"projecting word links {name}", project, word_links, text.bitext)

    allomorphs = [
        stage(f"allomorphs {side.language}", allomorph_classes, side.train, levers.stem_letters)
        if levers.allomorphs
        else None
        for side in sides
    ]
    source_morphs, target_morphs = (
        stage(f"classes {side.language}", as_classes, side.train, classes)
        if classes
        else side.train
        for side, classes in zip(sides, allomorphs)
    )
    guide = projected if levers.guided_alignment else None
    links = plan_links(text, "morphs", source_morphs, target_morphs, settings.alignment, guide)
    pooled = [links, projected] if levers.word_phrases else [links]
    extracting = text.bitext, pooled, allomorphs, levers.word_boundaries, settings.phrases
    table = stage(f"phrases {name}", train_aware_phrases, *extracting)

    rare = None
    if levers.backoff or levers.cognates:
        words = stage(
            f"training pairs {name}", pair_up, source.train, target.train, text.clean_rows
        )
        lexicon = stage(f"lexicon {name}", train_lexicon, words, word_links, text.target.segmenter)
        letters = stage(f"cognates {name}", train_letters, words, word_links)
        helps = lexicon if levers.backoff else None, letters if levers.cognates else None
        known = source.train, text.source.train, levers.rare
        rare = stage(f"rare words {name}", rare_words, *known, *helps, text.target.segmenter)

    models = _plan_target_models(target, text.target, morph_lm, allomorphs[1], settings)
    model = stage(f"model {name}", aware_model, table, models, RARE_SCORES if rare else {})
    return links, table, model, rare


def _plan_target_models(
    words: Side,
    morphs: UnitText,
    morph_lm: Stage[NgramModel],
    allomorphs: Stage[TokenClasses] | None,
    settings: SystemSettings,
) -> list[Stage[TargetModel]]:
    language = words.language
    models = [stage(f"morph model {language}", TargetModel, morph_lm)]
    if settings.aware.word_lm:
        ngrams = stage(f"language model word {language}", train_ngrams, words.train, settings.lm)
        models.append(stage(f"word model {language}", TargetModel, ngrams, None, True))
    for on, make, order in (
        (settings.aware.ending_lm, ending_classes, ENDING_ORDER),
        (settings.aware.stem_lm, stem_classes, 4),
    ):
        if on:
            endings = stage(f"endings {language}", make, morphs.train, allomorphs)
            text = stage(f"text of endings {language}", as_classes, morphs.train, endings)
            label = f"language model of endings {language}"
            ngrams = stage(label, train_ngrams, text, NgramSettings(order=order))
            models.append(stage(f"ending model {language}", TargetModel, ngrams, endings))
    return models
