"""Tuning as stages: decode, optimise on all the lists so far, and keep the best round."""

from collections.abc import Callable, Sequence

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.decode.model import DISTORTION, TABLE, TOKENS, TUNED, Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.evaluate.metrics import METRICS
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.graph import Stage, stage
from smt_morph.support.progress import log
from smt_morph.tune.candidates import Candidates, list_candidates
from smt_morph.tune.optimise import optimise
from smt_morph.tune.settings import TuningSettings

JITTER = 0.2
"""How far, as a share, a seed moves each starting weight."""

PROBES = ((-0.9, 1.0), (0.7, 0.3))
"""Decodings on either side of the starting weights: a shift of the length penalty, and a factor on
the penalties for reordering. One list holds little variety in length or order, and an optimiser
that has never seen an overlong translation leaps to weights that make nothing else."""


Weights = Stage[np.ndarray]


def plan_rounds(
    name: str,
    first: Sequence[Weights],
    rounds: int,
    decode: Callable[[str, Weights, int], Stage[Candidates]],
    optimise: Callable[[list[Stage[Candidates]], list[Weights], int], Weights],
) -> Weights:
    """Any engine's tuned weights. The `first` weights are decoded as round 0.

    `decode` gets a label, weights and the round; `optimise` gets the lists so far, the weights that
    made them, and the round.
    """
    tried = list(first)
    lists = [decode(f"probe {number}", weights, 0) for number, weights in enumerate(first, 1)]
    for number in range(1, rounds + 1):
        tried.append(optimise(lists.copy(), tried.copy(), number))
        lists.append(decode(str(number), tried[-1], number))
    return stage(f"tuning {name}: best round", best_weights, lists, tried)


def plan_tuning(
    name: str,
    model: Model | Stage[Model],
    dev: Bitext | Stage[Bitext],
    supplement: Stage[PhraseTable | None] | None,
    search: SearchSettings,
    settings: TuningSettings,
    seed: int,
) -> Weights:
    """The built-in engine's. The source of `dev` is in the model's units, its target in words."""
    if not settings.rounds:
        return stage(f"untuned weights {name}", starting_weights, model, None)
    search = search.model_copy(update={"beam": settings.beam})
    start = stage(f"starting weights {name}", starting_weights, model, seed)
    probes = [stage(f"probing weights {name}", probing_weights, start, *probe) for probe in PROBES]

    def decoding(label: str, weights: Weights, number: int) -> Stage[Candidates]:
        nbest = {0: settings.nbest // 2, settings.rounds: 1}.get(number, settings.nbest)
        arguments = model, weights, dev, search, nbest, supplement, settings.objective
        return stage(f"tuning {name}: decoding {label}", list_candidates, *arguments)

    def optimising(lists: list[Stage[Candidates]], tried: list[Weights], number: int) -> Weights:
        arguments = lists, tried, start, settings.resolved().method, (seed, number)
        return stage(f"tuning {name}: optimising {number}", next_weights, *arguments)

    return plan_rounds(name, probes, settings.rounds, decoding, optimising)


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
    """A step from the best round so far. The length penalty is not pulled towards `start`, since it
    differs from one pair of languages to the next."""
    columns = np.arange(len(start))
    masks = np.isin(columns, columns[TUNED]), columns == TOKENS
    return optimise(Candidates.pool(lists), tried[_best_round(lists)], method, seed, start, *masks)


def best_weights(lists: Sequence[Candidates], tried: Sequence[np.ndarray]) -> np.ndarray:
    """The weights whose decoding of the development set did best by the objective."""
    objective = lists[0].objective
    scores = ", ".join(objective.describe(found.sums(found.offsets[:-1])) for found in lists)
    log.info("development %s by round: %s", METRICS[objective.metric].name, scores)
    return tried[_best_round(lists)]


def _best_round(lists: Sequence[Candidates]) -> int:
    return int(np.argmax([decoded.first_score() for decoded in lists]))
