"""Fitting and running either sequence-to-sequence network, on sequences of symbols."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from smt_morph.canonical.beam import Network, beam_search
from smt_morph.canonical.fitting import Validation, fit, length_batches
from smt_morph.canonical.gru import BideepGru
from smt_morph.canonical.neural import (
    DEVICE,
    Weights,
    drop_letters,
    fast_precision,
    load_weights,
    tensor,
    using_torch,
)
from smt_morph.canonical.settings import Seq2SeqSettings
from smt_morph.canonical.symbols import PAD, Symbols, Transduce, padded
from smt_morph.canonical.transformer import Transformer

SEARCH_LETTERS = 12_000
"""Source letters times hypotheses in one batch of the search."""


def fit_network(
    sources: list[list[int]],
    targets: list[list[int]],
    symbols: Symbols,
    start: Weights | None,
    dev_f1: Callable[[Transduce], float],
    settings: Seq2SeqSettings,
    seed: int,
    data: object,
    checkpoints: Path | None,
    jobs: int | None,
) -> Weights:
    """The weights of the epoch whose greedy search has the best `dev_f1`."""

    def loss(batch: np.ndarray) -> Tensor:
        source, target = (tensor(padded([side[n] for n in batch])) for side in (sources, targets))
        source, previous = (
            drop_letters(side, settings.letter_dropout, symbols.unknown)
            for side in (source, target[:, :-1])
        )
        logits, _ = network.decode(previous, *network.encode(source))  # B, T, V
        return cross_entropy(
            logits.flatten(0, 1).float(),
            target[:, 1:].flatten(),
            ignore_index=PAD,
            label_smoothing=settings.label_smoothing,
        )

    with using_torch(jobs, seed):
        network = _network(symbols, settings)
        if start:
            load_weights(network, start)
        lengths = np.array([max(len(s), len(t) - 1) for s, t in zip(sources, targets)])
        validation = Validation(
            partial(dev_f1, partial(_search, network, symbols, 1)), settings.patience
        )
        return fit(network, loss, lengths, settings, seed, data, checkpoints, validation)


@contextmanager
def transducer(
    weights: Weights, symbols: Symbols, settings: Seq2SeqSettings, jobs: int | None
) -> Iterator[Transduce]:
    with using_torch(jobs):
        network = _network(symbols, settings).eval()
        load_weights(network, weights)
        yield partial(_search, network, symbols, settings.beam)


def _network(symbols: Symbols, settings: Seq2SeqSettings) -> Network:
    architecture = BideepGru if settings.architecture == "gru" else Transformer
    return architecture(len(symbols), settings).to(DEVICE)


def _search(network: Network, symbols: Symbols, beam: int, sources: list[list[int]]) -> list[str]:
    lengths = np.array(list(map(len, sources)), np.int64)
    outputs = [""] * len(sources)
    with torch.inference_mode(), fast_precision():
        for batch in length_batches(lengths, SEARCH_LETTERS // beam, np.arange(len(sources))):
            source = tensor(padded([sources[n] for n in batch]))
            for n, output in zip(batch, beam_search(network, source, beam, symbols.unknown + 1)):
                outputs[n] = symbols.decode(output)
    return outputs
