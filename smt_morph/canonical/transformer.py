"""The Transformer (Vaswani and others, 2017), normalised before each block, with tied embeddings.

Shapes: B rows, S source symbols, T target symbols, W the width, H heads, V the symbols that exist.
"""

from typing import cast

import torch
from torch import Tensor, nn

from smt_morph.canonical.neural import Dropout
from smt_morph.canonical.settings import Seq2SeqSettings
from smt_morph.canonical.symbols import PAD


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_and_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def _by_head(self, values: Tensor) -> Tensor:
        return values.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def remember(self, values: Tensor) -> Tensor:
        return self._by_head(self.key_and_value(values))  # B, H, S, 2W / H

    def forward(self, values: Tensor, memory: Tensor, hidden: Tensor) -> Tensor:
        # Written out in float32: for rows this short the fused kernel is slower on a CPU.
        queries = self._by_head(self.query(values)).float()  # B, H, T, W / H
        keys, contents = memory.float().chunk(2, -1)
        with torch.autocast(values.device.type, enabled=False):
            energies = queries @ keys.mT * keys.shape[-1] ** -0.5  # B, H, T, S
            mixed = energies.masked_fill(hidden, -torch.inf).softmax(-1) @ contents
        return self.output(mixed.transpose(1, 2).flatten(2))  # B, T, W


class Layer(nn.Module):
    def __init__(self, settings: Seq2SeqSettings, decoding: bool) -> None:
        super().__init__()
        width, inner = settings.width, settings.feed_forward
        self.dropout = Dropout(settings.dropout)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2 + decoding))
        self.own = Attention(width, settings.heads)
        if decoding:
            self.cross = Attention(width, settings.heads)
        self.feed = nn.Sequential(nn.Linear(width, inner), nn.ReLU(), nn.Linear(inner, width))

    def forward(
        self, values: Tensor, hidden: Tensor, past: Tensor | None = None, *source: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The new values, and the keys and values of all positions so far."""
        normal = self.norms[0](values)
        memory = self.own.remember(normal)
        if past is not None:
            memory = torch.cat([past, memory], 2)
        values = values + self.dropout(self.own(normal, memory, hidden))
        if source:
            values = values + self.dropout(self.cross(self.norms[2](values), *source))
        return values + self.dropout(self.feed(self.norms[1](values))), memory


class Transformer(nn.Module):
    def __init__(self, symbols: int, settings: Seq2SeqSettings) -> None:
        super().__init__()
        self.width = settings.width
        self.dropout = Dropout(settings.dropout)
        self.embedding = nn.Embedding(symbols, self.width)
        nn.init.normal_(self.embedding.weight, std=self.width**-0.5)
        self.encoder = nn.ModuleList(Layer(settings, False) for _ in range(settings.layers))
        self.decoder = nn.ModuleList(Layer(settings, True) for _ in range(settings.layers))
        self.encoded = nn.LayerNorm(self.width)
        self.decoded = nn.LayerNorm(self.width)

    def _embed(self, symbols: Tensor, places: Tensor) -> Tensor:
        steps = torch.arange(0, self.width, 2, device=symbols.device)
        angles = places[:, None] * 10_000 ** (-steps / self.width)  # T, W / 2
        positions = torch.cat([angles.sin(), angles.cos()], -1)
        return self.dropout(self.embedding(symbols) * self.width**0.5 + positions)

    def encode(self, source: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """What the decoder reads at every step, and its first state: no keys and values yet."""
        padding = (source == PAD)[:, None, None]  # B, 1, 1, S
        values = self._embed(source, torch.arange(source.shape[1], device=source.device))
        for layer in self.encoder:
            values, _ = layer(values, padding)
        values = self.encoded(values)
        memories = [cast(Layer, layer).cross.remember(values) for layer in self.decoder]
        return [padding, *memories], [memory[:, :, :0].detach() for memory in memories]

    def decode(
        self, previous: Tensor, source: list[Tensor], states: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """Logits (B, T, V) of the symbols that follow `previous` (B, T), and the next state."""
        padding, *memories = source
        done = states[0].shape[2]
        places = torch.arange(done + previous.shape[1], device=previous.device)
        future = places > places[done:, None]  # T, done + T
        values, following = self._embed(previous, places[done:]), []
        for layer, past, memory in zip(self.decoder, states, memories):
            values, state = layer(values, future, past, memory, padding)
            following.append(state)
        return self.decoded(values) @ self.embedding.weight.T, following
