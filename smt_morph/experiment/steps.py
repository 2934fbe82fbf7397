"""The small stages around a system. Most take a figure from a result too large to load each run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import Translations
from smt_morph.evaluate.analysis import Assessment
from smt_morph.evaluate.metrics import Statistics
from smt_morph.ngram.model import NgramModel
from smt_morph.text.preparation import Preparation

BYTES_A_TOKEN = 250
"""Working memory for each token of a stage's input text. Phrase extraction needs the most."""


def working_memory(value: object) -> int:
    texts = (value.source, value.target) if isinstance(value, Bitext) else (value,)
    return BYTES_A_TOKEN * sum(len(text.tokens) for text in texts if isinstance(text, Corpus))


def renumber(translations: Translations) -> Translations:
    """Number tokens as they appear: the decoder's numbers depend on how it shared out the work."""
    source, target, words = (
        Corpus.from_sentences(text.sentences())
        for text in (translations.source, translations.target, translations.words)
    )
    return replace(translations, source=source, target=target, words=words)


def count_units(text: Corpus, model: NgramModel | None) -> dict[str, int | None]:
    return {
        "sentences": len(text),
        "types": int(np.count_nonzero(text.counts())),
        "tokens": len(text.tokens),
        "ngrams": sum(model.sizes) if model else None,
    }


def learnt_letters(*preparations: Preparation) -> dict[str, str]:
    return {found.language: found.letters for found in preparations if found.letters}


def gather_statistics(assessments: Sequence[Assessment]) -> list[Statistics]:
    return [assessment.statistics for assessment in assessments]
