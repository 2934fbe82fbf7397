"""Beam search over a batch of sources, for any network that has `encode` and `decode`."""

import torch
from torch import Tensor

from smt_morph.canonical.gru import BideepGru
from smt_morph.canonical.symbols import EDGE, PAD
from smt_morph.canonical.transformer import Transformer

Network = BideepGru | Transformer


def beam_search(network: Network, source: Tensor, beam: int, first_letter: int) -> list[list[int]]:
    """The likeliest output of each row of `source` (B, S), of at most 2 S + 10 symbols.

    A row leaves the batch when no open hypothesis can overtake its best finished one.
    """
    count, device = len(source), source.device
    limits = 2 * (source != PAD).sum(1) + 10
    rows = torch.arange(count, device=device)
    spread = rows.repeat_interleave(beam)
    memory, states = ([part[spread] for part in parts] for parts in network.encode(source))
    scores = torch.full((count, beam), -torch.inf, device=device)  # B, K
    scores[:, 0] = 0
    written = torch.full((count * beam, 1), EDGE, device=device)  # B K, T
    best_scores = torch.full((count,), -torch.inf, device=device)
    best = torch.full((count, int(limits.max()) + 1), PAD, device=device)
    while len(rows):
        logits, states = network.decode(written[:, -1:], memory, states)
        totals = scores[..., None] + logits.float().log_softmax(-1).view(len(rows), beam, -1)
        firsts = beam * torch.arange(len(rows), device=device)

        ended, which = totals[..., EDGE].max(1)
        better = ended > best_scores[rows]
        best_scores[rows[better]] = ended[better]
        best[rows[better], : written.shape[1]] = written[(firsts + which)[better]]

        totals[..., :first_letter] = -torch.inf
        scores, choices = totals.flatten(1).topk(beam)  # B, K
        going = (scores[:, 0] > best_scores[rows]) & (written.shape[1] <= limits[rows])
        parents = (firsts[:, None] + choices // totals.shape[2])[going].flatten()
        letters = (choices % totals.shape[2])[going].view(-1, 1)
        written = torch.cat([written[parents], letters], 1)
        states = [state[parents] for state in states]
        if not going.all():
            memory = [part[parents] for part in memory]
            rows, scores = rows[going], scores[going]
    return best.tolist()
