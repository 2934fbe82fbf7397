"""What the decoder translates with, and the features that it weighs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from smt_morph.context.network import ContextModel
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.prefixes import Prefixes, word_prefixes
from smt_morph.decode.scorers import Scorer
from smt_morph.decode.spelling import spell
from smt_morph.morphs.labels import SUF, Morph, word_labels
from smt_morph.morphs.units import join_morphs, read_labels
from smt_morph.ngram.model import UNKNOWN, NgramModel
from smt_morph.phrases.table import MOSES_SCORES, PhraseTable
from smt_morph.support.storage import stored

# The columns of a feature vector. The table's scores are followed by the language models'.
COPIED, TOKENS, PHRASES, DISTORTION, REORDERING = range(5)
TABLE = REORDERING + 6

COPY_PENALTY = -100.0
"""The `COPIED` feature's value for each unknown token. Its weight is 1, and is never tuned."""
TUNED = slice(COPIED + 1, None)

UNTUNED_TABLE = dict(zip(MOSES_SCORES, (0.9, 0.6, 1.0, 0.3))) | {
    "stems(f|e)": 0.4,
    "stems(e|f)": 0.8,
    "endings(f|e)": 0.8,
    "endings(e|f)": -0.2,
}
"""Untuned weights are typical tuned ones, also in scale, so tuning's first step is short."""
UNTUNED_BESIDE_CONTEXT = 0.8, 0.7, 0.7, 0.7

PRIOR, NETWORK = -2, -1
"""The columns of a context model."""

UNCHANGED = "unchanged"
"""A supplement's score for phrases that leave an unknown word as it is. They count as copied."""


@stored("token-classes")
@dataclass(frozen=True, eq=False)
class TokenClasses:
    """Token `n` of `tokens` belongs to the class that is word `classes[n]` of `names`."""

    tokens: Vocabulary
    names: Vocabulary
    classes: np.ndarray
    last_letters: int = 0
    """Any other token belongs to the class that so many of its last letters name, if one does."""


@stored("target-model")
@dataclass(frozen=True, eq=False)
class TargetModel:
    """A language model over the output: over its tokens, their classes, or its joined words."""

    ngrams: NgramModel
    classes: TokenClasses | None = None
    whole_words: bool = False

    def ids(self, tokens: Sequence[str]) -> np.ndarray:
        if self.classes is None:
            return self.ngrams.ids(tokens)
        known = self.classes.tokens.ids(tokens)
        ids = self._class_ids[known]
        if letters := self.classes.last_letters:
            new = np.flatnonzero(known < 0)
            ids[new] = self.ngrams.ids(tokens[number][-letters:] for number in new.tolist())
        return ids

    @cached_property
    def _class_ids(self) -> np.ndarray:
        assert self.classes
        by_token = self.ngrams.ids(self.classes.names.words)[self.classes.classes]
        return np.append(by_token, np.int32(UNKNOWN))  # the last stands for token -1

    @cached_property
    def prefixes(self) -> Prefixes:
        return word_prefixes(self.ngrams if self.whole_words else None)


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

    @cached_property
    def feature_groups(self) -> dict[str, list[float]]:
        """The features by their names in Moses, in column order, with their untuned weights."""
        groups = {
            "UnknownWordPenalty0": [1.0],
            "WordPenalty0": [-2.2],
            "PhrasePenalty0": [0.6],
            "Distortion0": [1.0],
            "LexicalReordering0": [0.9, 0.4, 0.9, 0.8, 0.3, 0.8],
            "TranslationModel0": [UNTUNED_TABLE.get(name, 0.0) for name in self.table.score_names],
        }
        if self.supplement_scores:
            groups["Supplement0"] = list(self.supplement_scores.values())
        for number, model in enumerate(self.language_models):
            weight = 0.6 if model.classes else 1.1 if self.context else 1.3
            groups[f"LM{number}"] = [weight, 1.5, -0.3] if model.whole_words else [weight]
        if self.context:
            groups["TranslationModel0"][: len(MOSES_SCORES)] = UNTUNED_BESIDE_CONTEXT
            groups |= {"WordPenalty0": [-2.6], "PhrasePenalty0": [1.0], "Distortion0": [1.7]}
            groups["LexicalReordering0"] = [1.1, 0.6, 1.4, 1.1, 0.6, 1.3]
            groups["Context0"] = [2.1, 3.2]
        return groups

    def untuned_weights(self) -> np.ndarray:
        return np.concatenate(list(self.feature_groups.values()))

    def weights_from(self, named: dict[str, list[float]]) -> np.ndarray:
        """A feature that is not `named` weighs nothing."""
        groups = self.feature_groups.items()
        return np.concatenate([named.get(name, [0.0] * len(group)) for name, group in groups])

    def copy_columns(self) -> list[int]:
        """The features that mark a phrase as left untranslated."""
        names = enumerate([*self.table.score_names, *self.supplement_scores], TABLE)
        return [COPIED, *(column for column, name in names if name == UNCHANGED)]

    def by_group(self, values: np.ndarray) -> dict[str, list[float]]:
        """Weights or feature values under their features' names."""
        rest = iter(values.tolist())
        return {name: [next(rest) for _ in group] for name, group in self.feature_groups.items()}

    def copies(self, source: Vocabulary) -> list[str]:
        """What each source token becomes when it is passed through untranslated."""
        if self.source_morphs == self.target_morphs:
            return source.words
        if self.source_morphs:
            return read_labels(source)[0]
        return [word_labels([Morph(word)])[0] for word in source.words]

    def join(self, target: Corpus) -> Corpus:
        """Output as words."""
        return join_morphs(target) if self.target_morphs else target

    def spell(self, tokens: Vocabulary) -> np.ndarray:
        if not self.target_morphs:
            return spell(tokens.words)
        texts, categories, ends_word = read_labels(tokens)
        return spell(texts, ends_word, categories == SUF)

    def scorers(self, weights: np.ndarray, new_tokens: Vocabulary) -> tuple[Scorer, ...]:
        """The language models, over the table's target tokens followed by `new_tokens`."""
        spelling = np.concatenate([self._spelling, self.spell(new_tokens)])
        scorers, column = [], TABLE + len(self.table.score_names) + len(self.supplement_scores)
        for model, known_ids in zip(self.language_models, self._ids):
            ids = np.concatenate([known_ids, model.ids(new_tokens.words)])
            width = 3 if model.whole_words else 1
            own = [*weights[column : column + width].tolist(), 0.0, 0.0][:3]
            index, start = model.ngrams.index, int(model.ngrams.start)
            scorers.append(
                Scorer(index, start, ids, model.whole_words, model.prefixes, spelling, column, *own)
            )
            column += width
        return tuple(scorers)

    @cached_property
    def _spelling(self) -> np.ndarray:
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
