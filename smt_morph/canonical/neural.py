"""What the networks share: the device, the precision, weights as arrays, and dropout."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

import numpy as np
import torch
from torch import Tensor, nn

from smt_morph.support.threads import job_count

Weights = dict[str, np.ndarray]

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# Where bfloat16 is only emulated, it is slower than float32.
HAS_BFLOAT16 = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
)

_turn = RLock()


@contextmanager
def using_torch(jobs: int | None, seed: int = 0) -> Iterator[None]:
    """PyTorch's generator and thread count are global, so its users take turns and restore both."""
    with _turn, torch.random.fork_rng([0] if DEVICE.type == "cuda" else []):
        threads = torch.get_num_threads()
        torch.set_num_threads(job_count(jobs))
        torch.manual_seed(seed)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def fast_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16)


def tensor(array: np.ndarray) -> Tensor:
    return torch.from_numpy(array).to(DEVICE)


def weights_of(network: nn.Module) -> Weights:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def load_weights(network: nn.Module, weights: Weights) -> None:
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})


class Dropout(nn.Module):
    """Dropout that draws one byte a value: on a CPU, PyTorch's own costs as much as the layers."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.dropped = round(256 * rate)

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and self.dropped):
            return values
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64, device=values.device)
        draws = words.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
        kept = draws.ge_(self.dropped).view(values.shape).to(values.dtype)
        return values * kept.mul_(256 / (256 - self.dropped))


def drop_letters(letters: Tensor, rate: float, unknown: int) -> Tensor:
    """Symbols above `unknown` become unknown at this rate; those below it are not letters."""
    hit = torch.rand(letters.shape, device=letters.device) < rate
    return letters.masked_fill(hit & (letters > unknown), unknown)
