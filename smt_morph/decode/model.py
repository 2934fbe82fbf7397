"""What the decoder translates with, and the features that it weighs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise, starmap
from typing import Any

import numpy as np

from smt_morph.context.network import ContextModel
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.boundaries import WordBoundaries
from smt_morph.decode.features import Feature, features_of
from smt_morph.decode.language_model import TokenAutomaton
from smt_morph.decode.spelling import SPELLING, spell
from smt_morph.decode.targets import TargetModel
from smt_morph.morphs.labels import SUF, Morph, parse_label, word_labels
from smt_morph.morphs.units import join_morphs, read_labels
from smt_morph.ngram.model import NgramModel
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.storage import stored

# The first columns of every feature vector. The table's scores are followed by a supplement's.
COPIED, TOKENS, PHRASES, DISTORTION, REORDERING = range(5)
TABLE = REORDERING + 6

COPY_PENALTY = -100.0
"""The `COPIED` feature's value for each unknown token. Its weight is 1, and is never tuned."""
TUNED = slice(COPIED + 1, None)

UNCHANGED = "unchanged"
"""A supplement's score for phrases that leave an unknown word as it is. They count as copied."""


@stored("translation-model")
@dataclass(frozen=True, eq=False)
class Model:
    table: PhraseTable
    language_models: tuple[TargetModel, ...]
    source_morphs: bool = False
    """Whether source tokens are morph labels and not words."""
    target_morphs: bool = False
    supplement_scores: dict[str, float] = field(default_factory=dict)
    """The scores that a supplement has after the table's, with their untuned weights."""
    context: ContextModel | None = None
    """Trained on the same text and links as the table."""
    score_weights: dict[str, float] = field(default_factory=dict)
    """The starting weights of any further scores that the table has."""
    boundaries: WordBoundaries | None = None
    """Keeps words apart, if the target is in morphs."""

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return features_of(self)

    @cached_property
    def columns(self) -> dict[str, slice]:
        """Where each feature stands in a vector of weights or values."""
        offsets = accumulate((len(feature.columns) for feature in self.features), initial=0)
        return dict(zip(self.feature_groups, starmap(slice, pairwise(offsets))))

    @cached_property
    def feature_groups(self) -> dict[str, list[float]]:
        """The starting weights by name."""
        return {feature.name: list(feature.columns.values()) for feature in self.features}

    @cached_property
    def width(self) -> int:
        return sum(len(feature.columns) for feature in self.features)

    def untuned_weights(self) -> np.ndarray:
        return np.concatenate(list(self.feature_groups.values()))

    def weights_from(self, named: dict[str, list[float]]) -> np.ndarray:
        """A feature that is not `named` weighs nothing."""
        groups = self.feature_groups.items()
        return np.concatenate([named.get(name) or [0.0] * len(group) for name, group in groups])

    def copy_columns(self) -> list[int]:
        """The features that mark a phrase as left untranslated."""
        names = enumerate([*self.table.score_names, *self.supplement_scores], TABLE)
        return [COPIED, *(column for column, name in names if name == UNCHANGED)]

    def by_group(self, values: np.ndarray) -> dict[str, list[float]]:
        """Weights or feature values under their features' names."""
        return {name: values[columns].tolist() for name, columns in self.columns.items()}

    def copy(self, source: Sequence[str]) -> list[str]:
        """What a run of source tokens becomes when it is passed through untranslated."""
        if self.source_morphs == self.target_morphs and len(source) == 1:
            return list(source)
        words, is_open = list(source), False
        if self.source_morphs:
            parsed = list(map(parse_label, source))
            words = "".join(morph.text + " " * ends for morph, ends in parsed).split()
            is_open = not parsed[-1][1]
        if not self.target_morphs:
            return words
        labels = [word_labels([Morph(word)])[0] for word in words]
        return [*labels[:-1], labels[-1] + "+" * is_open]

    def join(self, target: Corpus) -> Corpus:
        """Output as words."""
        return join_morphs(target) if self.target_morphs else target

    def spell(self, tokens: Vocabulary) -> np.ndarray:
        if not self.target_morphs:
            return spell(tokens)
        texts, categories, ends_word = read_labels(tokens)
        spelling = spell(Vocabulary.of(texts))
        spelling["ends_word"], spelling["is_suffix"] = ends_word, categories == SUF
        spelling["starts_word"] = False
        if self.boundaries:
            first, inside = self.boundaries.of(tokens.words).T
            spelling["starts_word"] = (inside == 0) & ((first > 0) | (categories != SUF))
        return spelling

    def automata(
        self, weights: np.ndarray, new_tokens: list[str], new_spelling: np.ndarray
    ) -> tuple[TokenAutomaton, ...]:
        """The language models, over the table's target tokens followed by `new_tokens`."""
        spelling, automata = np.concatenate([self.spelling, new_spelling], dtype=SPELLING), []
        for number, (model, known_ids) in enumerate(zip(self.language_models, self._ids)):
            ids = np.concatenate([known_ids, model.ids(new_tokens)])
            own: Any = (*weights[self.columns[f"LM{number}"]].tolist(), 0.0, 0.0)[:3]
            words = model.whole_words, model.prefixes, spelling
            automata.append(
                TokenAutomaton(model.ngrams.index, model.ngrams.start, ids, *words, own)
            )
        return tuple(automata)

    @cached_property
    def spelling(self) -> np.ndarray:
        return self.spell(self.table.target_vocabulary)

    @cached_property
    def _ids(self) -> list[np.ndarray]:
        return [model.ids(self.table.target_vocabulary.words) for model in self.language_models]


def plain_model(
    table: PhraseTable, ngrams: NgramModel, source_morphs: bool = False, target_morphs: bool = False
) -> Model:
    """Moses' default model: one table, and one language model over its tokens."""
    return Model(table, (TargetModel(ngrams),), source_morphs, target_morphs)


def with_context(model: Model, context: ContextModel) -> Model:
    return replace(model, context=context)
