"""Tuning as stages: decode, optimise on all the lists so far, and keep the best round."""

from collections.abc import Sequence

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.model import DISTORTION, TABLE, TOKENS, TUNED, Model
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

PROBES = ((-0.9, 1.0), (0.7, 0.3))
"""Decodings on either side of the starting weights: a shift of the length penalty, and a factor on
the penalties for reordering. One list holds little variety in length or order, and an optimiser
that has never seen an overlong translation leaps to weights that make nothing else."""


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
    tried: list[Stage[np.ndarray]] = []
    lists: list[Stage[Candidates]] = []

    def try_weights(label: str, weights: Stage[np.ndarray], nbest: int) -> None:
        decoding = model, weights, dev, search, nbest, supplement
        tried.append(weights)
        lists.append(stage(f"tuning {name}: decoding {label}", list_candidates, *decoding))

    start = stage(f"starting weights {name}", starting_weights, model, seed)
    for number, probe in enumerate(PROBES, 1):
        weights = stage(f"probing weights {name}", probing_weights, start, *probe)
        try_weights(f"probe {number}", weights, settings.nbest // 2)
    for number in range(1, settings.rounds + 1):
        optimising = lists.copy(), tried.copy(), start, settings.method, (seed, number)
        weights = stage(f"tuning {name}: optimising {number}", next_weights, *optimising)
        try_weights(str(number), weights, settings.nbest if number < settings.rounds else 1)
    return stage(f"tuning {name}: best round", best_weights, lists, tried)


def starting_weights(model: Model, seed: int | None) -> np.ndarray:
    weights = model.untuned_weights()
    if seed is not None:
        moved = weights[TUNED]
        moved *= 1 + JITTER * np.random.default_rng(seed).uniform(-1, 1, len(moved))
    return weights


def probing_weights(start: np.ndarray, length_shift: float, reordering: float) -> np.ndarray:
    weights = start.copy()
    weights[TOKENS] += length_shift
    weights[DISTORTION:TABLE] *= reordering
    return weights


def next_weights(
    lists: Sequence[Candidates],
    tried: Sequence[np.ndarray],
    start: np.ndarray,
    method: str,
    seed: tuple[int, int],
) -> np.ndarray:
    pool, weights = Candidates.pool(lists), tried[_best_round(lists)]
    if method == "expected-bleu":
        return maximise_expected_bleu(pool, weights, start, seed[1])
    return (mira if method == "mira" else mert)(pool, weights, np.random.default_rng(seed))


def best_weights(lists: Sequence[Candidates], tried: Sequence[np.ndarray]) -> np.ndarray:
    """The weights whose decoding of the development set had the highest BLEU."""
    scores = " ".join(f"{decoded.first_bleu():.2f}" for decoded in lists)
    log.info("development BLEU by round: %s", scores)
    return tried[_best_round(lists)]


def _best_round(lists: Sequence[Candidates]) -> int:
    return int(np.argmax([decoded.first_bleu() for decoded in lists]))
