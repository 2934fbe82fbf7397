"""Tuning as stages: decode, optimise on all the lists so far, and keep the best round."""

from collections.abc import Sequence

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.model import COPIED, Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import Stage, stage
from smt_morph.support.progress import log
from smt_morph.tune.candidates import Candidates, list_candidates
from smt_morph.tune.expected_bleu import maximise_expected_bleu
from smt_morph.tune.mert import mert
from smt_morph.tune.mira import mira
from smt_morph.tune.settings import TuningSettings

JITTER = 0.2
"""How far, as a share, a seed moves each starting weight."""


def plan_tuning(
    name: str,
    model: Model | Stage[Model],
    dev: Bitext | Stage[Bitext],
    supplement: Stage[PhraseTable | None] | None,
    search: SearchSettings,
    settings: TuningSettings,
    seed: int,
) -> Stage[np.ndarray]:
    """The tuned weights. The source of `dev` is in the model's units, and its target in words."""
    if not settings.rounds:
        return stage(f"untuned weights {name}", starting_weights, model, None)
    search = search.model_copy(update={"beam": settings.beam})
    tried = [stage(f"starting weights {name}", starting_weights, model, seed)]
    lists: list[Stage[Candidates]] = []
    for number in range(1, settings.rounds + 2):
        last = number > settings.rounds
        decoding = model, tried[-1], dev, search, 1 if last else settings.nbest, supplement
        lists.append(stage(f"tuning {name}: decoding {number}", list_candidates, *decoding))
        if not last:
            optimising = lists.copy(), tried.copy(), settings.method, (seed, number)
            tried.append(stage(f"tuning {name}: optimising {number}", next_weights, *optimising))
    return stage(f"tuning {name}: best round", best_weights, lists, tried)


def starting_weights(model: Model, seed: int | None) -> np.ndarray:
    weights = model.untuned_weights()
    if seed is not None:
        moved = weights[COPIED + 1 :]
        moved *= 1 + JITTER * np.random.default_rng(seed).uniform(-1, 1, len(moved))
    return weights


def next_weights(
    lists: Sequence[Candidates], tried: Sequence[np.ndarray], method: str, seed: tuple[int, int]
) -> np.ndarray:
    pool, weights = Candidates.pool(lists), tried[-1]
    if method == "expected-bleu":
        return maximise_expected_bleu(pool, weights)
    return (mira if method == "mira" else mert)(pool, weights, np.random.default_rng(seed))


def best_weights(lists: Sequence[Candidates], tried: Sequence[np.ndarray]) -> np.ndarray:
    """The weights whose decoding of the development set had the highest BLEU."""
    scores = [decoded.first_bleu() for decoded in lists]
    log.info("development BLEU by round: %s", " ".join(f"{score:.2f}" for score in scores))
    return tried[int(np.argmax(scores))]
