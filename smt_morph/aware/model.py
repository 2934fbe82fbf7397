"""The parts of a morph-aware model, put together."""

from collections.abc import Sequence

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware.links import project
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model, TargetModel
from smt_morph.morphs.units import read_labels, word_offsets
from smt_morph.phrases.lexical import both_log_weights
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.sides import linked_sides
from smt_morph.phrases.table import PhraseTable
from smt_morph.phrases.train import train_phrases
from smt_morph.phrases.traits import TokenTraits


def train_aware_phrases(
    morphs: Bitext,
    levels: Sequence[tuple[Alignment, Sequence[Bitext]]],
    word_boundaries: bool,
    settings: PhraseSettings,
    jobs: int | None = None,
) -> PhraseTable:
    """One table over morphs, from the alignment of morphs and then perhaps that of words.

    A level is its links and views of the text that they fit, such as words and their stems. Each
    view gives lexical weights, counted at its own level: between the morphs of two linked words
    they would be mostly noise.
    """
    alignments: list[Alignment] = []
    weights = []
    for links, views in levels:
        alignments.append(project(links, morphs) if alignments else links)
        weights.append([both_log_weights(*linked_sides(view, links)) for view in views])
    traits = []
    for side, text in enumerate((morphs.source, morphs.target)):
        by_view = ([_for_morphs(level[side], text) for level in view] for view in zip(*weights))
        ends_word = read_labels(text.vocabulary)[2] if word_boundaries else None
        traits.append(TokenTraits(ends_word, tuple(map(np.concatenate, by_view))))
    return train_phrases(morphs, alignments, settings, traits[0], traits[1], jobs)


def _for_morphs(weights: np.ndarray, morphs: Corpus) -> np.ndarray:
    """A word's log weight is shared out among its morphs."""
    if len(weights) == len(morphs.tokens):
        return weights
    lengths = np.diff(word_offsets(morphs))
    return np.repeat(weights / lengths, lengths)


def aware_model(
    table: PhraseTable,
    language_models: Sequence[TargetModel],
    fronted: tuple[bool, bool],
    rare_scores: dict[str, float],
) -> Model:
    return Model(table, tuple(language_models), True, True, *fronted, rare_scores)
