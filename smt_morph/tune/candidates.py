"""What tuning knows of the development set: translations as features and statistics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import splittable
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import join_offsets, offsets_of, row_of_items
from smt_morph.support.storage import stored
from smt_morph.tune.objective import Objective

ON_BLEU = Objective()


@stored("tuning-candidates")
@dataclass(frozen=True, eq=False)
class Candidates:
    """Sentence `n` has the translations from `offsets[n]` to the next, and at least one."""

    offsets: np.ndarray
    features: np.ndarray  # float32
    statistics: np.ndarray  # float32, the objective's
    objective: Objective = ON_BLEU

    @classmethod
    def of(
        cls,
        offsets: np.ndarray,
        features: np.ndarray,
        words: Corpus,
        references: Corpus,
        objective: Objective,
        jobs: int | None = None,
    ) -> "Candidates":
        """Any lists: `features` and `words` have a row a translation, `references` a sentence."""
        statistics = objective.statistics(words, references, row_of_items(offsets), jobs)
        return cls(offsets, np.ascontiguousarray(features, np.float32), statistics, objective)

    @classmethod
    def concatenate(cls, parts: Sequence["Candidates"]) -> "Candidates":
        """The sentences of all parts, one part after another."""
        return cls(
            join_offsets([part.offsets for part in parts]),
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.statistics for part in parts]),
            parts[0].objective,
        )

    @classmethod
    def pool(cls, rounds: Sequence["Candidates"]) -> "Candidates":
        """Each sentence's distinct translations from several decodings of the same sentences."""
        sentences = np.concatenate([row_of_items(lists.offsets) for lists in rounds])
        every = cls.concatenate(rounds)
        # A sentence's number, with a random projection of the features as its fraction.
        projection = every.features @ np.random.default_rng(0).random(every.features.shape[1])
        distinct = np.unique(sentences + np.round(projection, 7) % 1, return_index=True)[1]
        offsets = offsets_of(np.bincount(sentences[distinct]))
        return cls(offsets, every.features[distinct], every.statistics[distinct], every.objective)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def sums(self, chosen: np.ndarray) -> np.ndarray:
        return self.statistics[chosen].sum(axis=0, dtype=np.float64)

    def best(self, weights: np.ndarray) -> np.ndarray:
        """The translation of each sentence that `weights` rank highest."""
        return _best(self.offsets, self.features, weights)

    def first_score(self) -> float:
        """The objective for each sentence's first translation, which is the decoder's choice."""
        return float(self.objective.score(self.sums(self.offsets[:-1])))

    def score_with(self, weights: np.ndarray) -> float:
        return float(self.objective.score(self.sums(self.best(weights))))


@splittable(2, Candidates.concatenate)
def list_candidates(
    model: Model,
    weights: np.ndarray,
    dev: Bitext,
    search: SearchSettings,
    nbest: int,
    supplement: PhraseTable | None = None,
    objective: Objective = ON_BLEU,
    jobs: int | None = None,
) -> Candidates:
    """Decode `dev`, whose source is in the model's units and whose target is in words."""
    lists = decode(model, weights, dev.source, search, nbest, supplement, jobs)
    words = model.join(lists.target)
    return Candidates.of(lists.offsets, lists.features, words, dev.target, objective, jobs)


@inline
def model_score(features: np.ndarray, candidate: int, weights: np.ndarray) -> float:
    score = 0.0
    for column in range(len(weights)):
        score += weights[column] * features[candidate, column]
    return score


@kernel
def _best(offsets: np.ndarray, features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    best = np.empty(len(offsets) - 1, np.int64)
    for sentence in range(len(best)):
        highest = -np.inf
        for candidate in range(offsets[sentence], offsets[sentence + 1]):
            score = model_score(features, candidate, weights)
            if score > highest:
                highest, best[sentence] = score, candidate
    return best
