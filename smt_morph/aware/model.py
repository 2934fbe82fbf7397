"""The parts of a morph-aware model, put together."""

from collections.abc import Sequence

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.model import Model, TargetModel, TokenClasses
from smt_morph.morphs.units import read_labels
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import train_phrases
from smt_morph.phrases.traits import TokenTraits


def train_aware_phrases(
    morphs: Bitext,
    alignments: Sequence[Alignment],
    allomorphs: Sequence[TokenClasses | None],
    word_boundaries: bool,
    settings: PhraseSettings,
    jobs: int | None = None,
) -> PhraseTable:
    source, target = (
        TokenTraits(
            read_labels(text.vocabulary)[2] if word_boundaries else None,
            classes.classes if classes else None,
        )
        for text, classes in zip((morphs.source, morphs.target), allomorphs)
    )
    return train_phrases(morphs, alignments, settings, source, target, jobs)


def aware_model(
    table: PhraseTable, language_models: Sequence[TargetModel], rare_scores: dict[str, float]
) -> Model:
    return Model(table, tuple(language_models), True, True, rare_scores)
