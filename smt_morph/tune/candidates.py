"""What tuning knows of the development set: translations as features and BLEU statistics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.evaluate.metrics import BLEU_ORDER, bleu, bleu_statistics
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import join_offsets, offsets_of, row_of_items
from smt_morph.support.storage import stored

LENGTH, REFERENCE_LENGTH, MATCHES, TOTALS = 0, 1, 2, 2 + BLEU_ORDER
"""The columns of BLEU's statistics."""


@stored("tuning-candidates")
@dataclass(frozen=True, eq=False)
class Candidates:
    """Sentence `n` has the translations from `offsets[n]` to the next."""

    offsets: np.ndarray
    features: np.ndarray  # float32
    statistics: np.ndarray  # int32

    @classmethod
    def concatenate(cls, parts: Sequence["Candidates"]) -> "Candidates":
        """The sentences of all parts, one part after another."""
        return cls(
            join_offsets([part.offsets for part in parts]),
            np.concatenate([part.features for part in parts]),
            np.concatenate([part.statistics for part in parts]),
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
        return cls(offsets, every.features[distinct], every.statistics[distinct])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def first_bleu(self) -> float:
        """The BLEU of each sentence's first translation, which is the decoder's choice."""
        return float(bleu(self.statistics[self.offsets[:-1]].sum(axis=0)))

    def bleu_with(self, weights: np.ndarray) -> float:
        """The BLEU of the translations that `weights` rank highest."""
        return float(bleu(self.statistics[_best(self.offsets, self.features, weights)].sum(axis=0)))


def list_candidates(
    model: Model,
    weights: np.ndarray,
    dev: Bitext,
    search: SearchSettings,
    nbest: int,
    supplement: PhraseTable | None = None,
    jobs: int | None = None,
) -> Candidates:
    """Decode `dev`, whose source is in the model's units and whose target is in words."""
    lists = decode(model, weights, dev.source, search, nbest, supplement, jobs)
    words = model.join(lists.target)
    statistics = bleu_statistics(words, dev.target, row_of_items(lists.offsets), jobs)
    return Candidates(lists.offsets, lists.features.astype(np.float32), statistics)


@inline
def model_score(features: np.ndarray, candidate: int, weights: np.ndarray) -> float:
    score = 0.0
    for column in range(len(weights)):
        score += weights[column] * features[candidate, column]
    return score


@inline
def smooth_log_bleu(sums: np.ndarray) -> float:
    """BLEU's logarithm for kernels, which must compare also sums that have no matches."""
    precision = 1.0
    for order in range(BLEU_ORDER):
        precision *= (sums[MATCHES + order] + 1e-3) / (sums[TOTALS + order] + 1e-3)
    brevity = min(0.0, 1 - sums[REFERENCE_LENGTH] / (sums[LENGTH] + 1e-3))
    return np.log(precision) / BLEU_ORDER + brevity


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
