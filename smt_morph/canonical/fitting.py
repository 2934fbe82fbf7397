"""The training loop of every network: AdamW, warm-up and decay, early stopping and resuming."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from smt_morph.canonical.checkpoints import load_checkpoint, save_checkpoint
from smt_morph.canonical.neural import Weights, fast_precision, load_weights, weights_of
from smt_morph.canonical.settings import NetworkSettings
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log, task
from smt_morph.support.storage import digest

WARM_UP = 0.05
MIN_BATCHES = 16
"""An epoch of a small training set is cut into about this many batches, to give enough updates."""


class Validation(NamedTuple):
    f1: Callable[[], float]
    patience: int


def length_batches(
    lengths: np.ndarray, letters: int, order: np.ndarray, by_length: bool = True
) -> list[np.ndarray]:
    """The examples of `order` in batches of about `letters` letters."""
    if by_length:
        order = order[np.argsort(lengths[order], kind="stable")]
    batch = (np.cumsum(lengths[order]) - 1) // letters
    return np.split(order, np.flatnonzero(np.diff(batch)) + 1) if len(order) else []


def fit(
    network: nn.Module,
    loss: Callable[[np.ndarray], Tensor],
    lengths: np.ndarray,
    settings: NetworkSettings,
    seed: int,
    data: object,
    checkpoints: Path | None,
    validation: Validation | None = None,
    by_length: bool = True,
) -> Weights:
    """Train on examples of these `lengths`; `loss` takes the numbers of a batch's examples.

    Gives the best epoch's weights, or without `validation` the last's. `data` is what `loss` and
    `validation` read: a checkpoint is resumed only if that is the same.
    """
    letters = min(settings.batch_letters, max(64, int(lengths.sum()) // MIN_BATCHES))
    per_epoch = len(length_batches(lengths, letters, np.arange(len(lengths))))
    updates = min(settings.epochs * per_epoch, settings.max_updates or settings.epochs * per_epoch)
    epochs = -(-updates // per_epoch)
    optimizer = _optimizer(network, settings)
    state: dict[str, Any] = {"epoch": 0, "best": weights_of(network), "f1": -1.0, "stalled": 0}
    key = digest([state["best"], settings.model_dump(), seed, data])
    if checkpoints and (saved := load_checkpoint(checkpoints, key)):
        state = saved
        _restore(network, optimizer, state)
        log.info("resuming after epoch %d", state["epoch"])
    with task("training", updates) as advance:
        advance(min(updates, state["epoch"] * per_epoch))
        for epoch in range(state["epoch"], epochs):
            if validation and state["stalled"] >= validation.patience:
                break
            # Each epoch has its own streams, so a resumed run equals an unbroken one.
            random = np.random.default_rng([seed, epoch])
            torch.manual_seed(int(random.integers(2**62)))
            batches = length_batches(lengths, letters, random.permutation(len(lengths)), by_length)
            losses = []
            network.train()
            for update, batch in zip(
                range(epoch * per_epoch, updates), random.permutation(len(batches))
            ):
                share = min(
                    (update + 1) / (WARM_UP * updates), (1 - update / updates) / (1 - WARM_UP)
                )
                with fast_precision():
                    value = loss(batches[batch])
                _step(network, optimizer, value, settings.learning_rate * min(share, 1))
                losses.append(value.item())
                advance(1)
            network.eval()
            if not np.isfinite(losses).all():
                raise InputError("training diverged; lower learning_rate")
            f1 = validation.f1() if validation else float(epoch)
            figure = f", development F1 {f1:.2f}" if validation else ""
            log.info("epoch %d of %d: loss %.4f%s", epoch + 1, epochs, np.mean(losses), figure)
            state.update(
                _snapshot(network, optimizer), epoch=epoch + 1, stalled=state["stalled"] + 1
            )
            if f1 > state["f1"]:
                state.update(best=state["weights"], f1=f1, stalled=0)
            if checkpoints:
                save_checkpoint(checkpoints, key, state)
    return {name: np.array(array) for name, array in state["best"].items()}


def _optimizer(network: nn.Module, settings: NetworkSettings) -> torch.optim.AdamW:
    matrices = [weight for weight in network.parameters() if weight.dim() > 1]
    vectors = [weight for weight in network.parameters() if weight.dim() <= 1]
    groups: list[dict[str, Any]] = [{"params": matrices}, {"params": vectors, "weight_decay": 0.0}]
    return torch.optim.AdamW(
        groups, betas=(0.9, 0.98), weight_decay=settings.weight_decay, fused=True
    )


def _step(network: nn.Module, optimizer: torch.optim.AdamW, loss: Tensor, rate: float) -> None:
    for group in optimizer.param_groups:
        group["lr"] = rate
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
    optimizer.step()


def _snapshot(network: nn.Module, optimizer: torch.optim.AdamW) -> dict[str, Any]:
    moments = {
        str(number): {name: value.cpu().numpy() for name, value in values.items()}
        for number, values in optimizer.state_dict()["state"].items()
    }
    return {"weights": weights_of(network), "moments": moments}


def _restore(network: nn.Module, optimizer: torch.optim.AdamW, snapshot: dict[str, Any]) -> None:
    load_weights(network, snapshot["weights"])
    moments = {
        int(number): {name: torch.tensor(array) for name, array in arrays.items()}
        for number, arrays in snapshot["moments"].items()
    }
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
