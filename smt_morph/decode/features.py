"""The features that a model weighs, in the order of their columns. Names are those of Moses.

Starting weights are typical tuned ones, also in scale, so that tuning's first step is short.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from smt_morph.decode.boundaries import boundary_scorer
from smt_morph.decode.context_model import context_feature
from smt_morph.decode.language_model import language_model_scorer
from smt_morph.decode.records import BatchText
from smt_morph.decode.scoring import Scorer
from smt_morph.phrases.table import MOSES_SCORES

if TYPE_CHECKING:
    from smt_morph.decode.model import Model

CONTEXT = "Context0"
ORIENTATIONS = [
    f"{orientation} with the {neighbour} phrase"
    for neighbour in ("previous", "next")
    for orientation in ("monotone", "swap", "discontinuous")
]


class Feature(NamedTuple):
    name: str
    columns: dict[str, float]
    """Each column's name and starting weight."""
    scorer: Callable[[BatchText], Scorer] | None = None
    """Makes a stateful feature ready for a batch. The others have their values in the options."""


class Typical(NamedTuple):
    tokens: float
    phrases: float
    distortion: float
    reordering: tuple[float, ...]
    moses_scores: tuple[float, ...]
    language_model: float


PLAIN = Typical(-2.2, 0.6, 1.0, (0.9, 0.4, 0.9, 0.8, 0.3, 0.8), (0.9, 0.6, 1.0, 0.3), 1.3)
BESIDE_CONTEXT = Typical(-2.6, 1.0, 1.7, (1.1, 0.6, 1.4, 1.1, 0.6, 1.3), (0.8, 0.7, 0.7, 0.7), 1.1)
POOLED_SCORES = {"stems(f|e)": 0.4, "stems(e|f)": 0.8, "endings(f|e)": 0.8, "endings(e|f)": -0.2}
CLASS_MODEL = 0.6
WORD_MODEL = {"log-probability": 0.4, "words": 1.0, "unknown words": -2.0}


def phrase_features(model: "Model") -> Iterator[Feature]:
    typical = BESIDE_CONTEXT if model.context else PLAIN
    known = dict(zip(MOSES_SCORES, typical.moses_scores)) | POOLED_SCORES | model.score_weights
    yield Feature("UnknownWordPenalty0", {"copied tokens": 1.0})
    yield Feature("WordPenalty0", {"tokens": typical.tokens})
    yield Feature("PhrasePenalty0", {"phrases": typical.phrases})
    yield Feature("Distortion0", {"jumps": typical.distortion})
    yield Feature("LexicalReordering0", dict(zip(ORIENTATIONS, typical.reordering)))
    yield Feature("TranslationModel0", {n: known.get(n, 0.0) for n in model.table.score_names})
    if model.supplement_scores:
        yield Feature("Supplement0", model.supplement_scores)


def language_models(model: "Model") -> Iterator[Feature]:
    typical = BESIDE_CONTEXT if model.context else PLAIN
    # Several models of the same tokens tell much the same, and share one model's weight.
    plain = sum(not (lm.classes or lm.whole_words) for lm in model.language_models)
    for number, target in enumerate(model.language_models):
        columns = {"log-probability": typical.language_model / max(plain, 1)}
        if target.whole_words:
            columns = dict(WORD_MODEL)
        elif target.classes:
            columns = {"log-probability": CLASS_MODEL}
        if target.weight is not None:
            columns["log-probability"] = target.weight
        yield Feature(f"LM{number}", columns, partial(language_model_scorer, number))


def context_model(model: "Model") -> Iterator[Feature]:
    if model.context:
        columns = {"prior": 2.1, "network": 3.2}
        yield Feature(CONTEXT, columns, partial(context_feature, model.context))


def word_boundaries(model: "Model") -> Iterator[Feature]:
    if model.boundaries:
        columns = {"log-probability": 0.7, "bad joins": -15.0, "stray morphs": -15.0}
        yield Feature("WordBoundaries0", columns, partial(boundary_scorer, model.boundaries))


def features_of(model: "Model") -> tuple[Feature, ...]:
    return tuple(feature for kind in FEATURES for feature in kind(model))


FEATURES: list[Callable[["Model"], Iterator[Feature]]] = [
    phrase_features,
    language_models,
    context_model,
    word_boundaries,
]
"""Each gives the features of its kind that a model has. A new kind goes last."""
