"""The parts of a morph-aware model, put together."""

from smt_morph.align.links import Alignment
from smt_morph.aware.views import Views
from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.model import Model
from smt_morph.decode.targets import TargetModel
from smt_morph.ngram.model import NgramModel
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import train_phrases


def train_pooled_phrases(
    words: Bitext,
    links: Alignment,
    settings: PhraseSettings,
    source: Views,
    target: Views,
    jobs: int | None = None,
) -> PhraseTable:
    classes = {
        "stems": (source.stems.classes, target.stems.classes),
        "endings": (source.endings.classes, target.endings.classes),
    }
    return train_phrases(words, links, settings, classes, jobs)


def aware_model(
    table: PhraseTable,
    words: NgramModel,
    endings: NgramModel | None,
    target: Views,
    rare_scores: dict[str, float],
) -> Model:
    models = [TargetModel(words), *([TargetModel(endings, target.endings)] if endings else [])]
    return Model(table, tuple(models), supplement_scores=rare_scores)
