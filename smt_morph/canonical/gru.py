"""The bideep GRU (Miceli Barone and others, 2017): stacked layers of deep transitions.

Shapes: B rows, S source symbols, T target symbols, W the width, V the symbols that exist.
"""

import torch
from torch import Tensor, nn

from smt_morph.canonical.neural import Dropout
from smt_morph.canonical.settings import Seq2SeqSettings
from smt_morph.canonical.symbols import PAD


def _gates(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 3 * width, bias=False), nn.LayerNorm(3 * width))


class GruCell(nn.Module):
    """A layer-normalised GRU step. The input comes already projected, if there is one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.recurrent = _gates(width, width)

    def forward(self, state: Tensor, given: Tensor | None = None) -> Tensor:
        reset, update, proposal = self.recurrent(state).chunk(3, -1)  # B, W each
        if given is None:
            proposal = reset.sigmoid() * proposal
        else:
            given_reset, given_update, given_proposal = given.chunk(3, -1)
            proposal = torch.addcmul(given_proposal, (reset + given_reset).sigmoid(), proposal)
            update = update + given_update
        return torch.lerp(proposal.tanh(), state.to(update.dtype), update.sigmoid())


class DeepTransition(nn.Module):
    """A recurrent layer whose every step is several cells, of which the first reads the input."""

    def __init__(self, inputs: int, width: int, transitions: int) -> None:
        super().__init__()
        self.given = _gates(inputs, width)
        self.cells = nn.ModuleList(GruCell(width) for _ in range(transitions))

    def forward(self, inputs: Tensor, state: Tensor) -> Tensor:
        states = []
        for given in self.given(inputs).unbind(1):
            for depth, cell in enumerate(self.cells):
                state = cell(state, None if depth else given)
            states.append(state)
        return torch.stack(states, 1)  # B, S, W


class BideepGru(nn.Module):
    def __init__(self, symbols: int, settings: Seq2SeqSettings) -> None:
        super().__init__()
        width, embedding, depth = settings.width, settings.embedding, settings.transitions
        sizes = [embedding] + [width] * (settings.layers - 1)
        self.width = width
        self.dropout = Dropout(settings.dropout)
        self.embedding = nn.Embedding(symbols, embedding)
        nn.init.normal_(self.embedding.weight, std=embedding**-0.5)
        self.rightward = nn.ModuleList(DeepTransition(size, width, depth) for size in sizes)
        self.leftward = nn.ModuleList(DeepTransition(size, width, depth) for size in sizes)
        self.start = nn.Linear(2 * width, width)
        self.key = nn.Linear(2 * width, width)
        self.query = nn.Linear(width, width, bias=False)
        self.energy = nn.Linear(width, 1, bias=False)
        self.previous = _gates(embedding, width)
        self.attended = _gates(2 * width, width)
        self.cells = nn.ModuleList(GruCell(width) for _ in range(max(2, depth)))
        self.upper = nn.ModuleList(DeepTransition(3 * width, width, depth) for _ in sizes[1:])
        self.readout = nn.Sequential(
            nn.Linear(3 * width + embedding, embedding), nn.LayerNorm(embedding), nn.Tanh()
        )

    def encode(self, source: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        """What the decoder reads at every step, and its first state."""
        present = source != PAD  # B, S
        lengths = present.sum(1, keepdim=True)
        places = torch.arange(source.shape[1], device=source.device)
        mirrored = torch.where(present, lengths - 1 - places, places)[..., None]

        def mirror(values: Tensor) -> Tensor:
            return values.gather(1, mirrored.expand_as(values))

        def run(layers: nn.ModuleList, values: Tensor) -> Tensor:
            """Each layer reads against the one below it, and adds to it."""
            zero = values.new_zeros(len(values), self.width)
            values = layers[0](self.dropout(values), zero)
            for depth, layer in enumerate(layers[1:]):
                turn = nn.Identity() if depth % 2 else mirror
                values = values + turn(layer(self.dropout(turn(values)), zero))
            return values

        letters = self.embedding(source)
        halves = run(self.rightward, letters), mirror(run(self.leftward, mirror(letters)))
        memory = self.dropout(torch.cat(halves, -1))  # B, S, 2W
        first = self.start((memory * present[..., None]).sum(1) / lengths).tanh()  # B, W
        return [memory, self.key(memory), ~present], [first] * (1 + len(self.upper))

    def decode(
        self, previous: Tensor, source: list[Tensor], states: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        """Logits (B, T, V) of the symbols that follow `previous` (B, T), and the next state."""
        memory, keys, padding = source
        letters = self.dropout(self.embedding(previous))
        state, steps, contexts = states[0], [], []
        for given in self.previous(letters).unbind(1):
            state = self.cells[0](state, given)
            energies = self.energy((keys + self.query(state)[:, None]).tanh())[..., 0]  # B, S
            attention = energies.masked_fill(padding, -torch.inf).softmax(-1)
            contexts.append((attention[..., None] * memory).sum(1))  # B, 2W
            for depth, cell in enumerate(self.cells[1:]):
                state = cell(state, None if depth else self.attended(contexts[-1]))
            steps.append(state)
        values, context, following = torch.stack(steps, 1), torch.stack(contexts, 1), [state]
        for layer, state in zip(self.upper, states[1:]):
            above = layer(torch.cat([self.dropout(values), context], -1), state)
            values = values + above
            following.append(above[:, -1])
        summary = self.readout(
            torch.cat([self.dropout(values), context, letters.to(values.dtype)], -1)
        )
        return summary @ self.embedding.weight.T, following
