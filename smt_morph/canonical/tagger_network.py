"""The tagger's network: residual convolutions over letters and their count features.

The words of a batch lie end to end, with one silenced row after each, so nothing is padded.
Shapes: N rows, W the width, L the labels.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding

from smt_morph.canonical.edits import DELETE, Labels, apply_labels, best_labellings
from smt_morph.canonical.features import LEVELS_PER_NAT
from smt_morph.canonical.fitting import fit
from smt_morph.canonical.neural import (
    DEVICE,
    Dropout,
    Weights,
    drop_letters,
    fast_precision,
    load_weights,
    tensor,
    using_torch,
)
from smt_morph.canonical.settings import TaggerSettings
from smt_morph.support.ragged import spans
from smt_morph.support.strings import Strings
from smt_morph.support.threads import chunks

UNKNOWN = 1
"""The number of a letter that training never saw. The edge, being the lowest, is 0."""
MARGIN = 14.0
"""Labellings this many nats below a word's best are not proposed."""
UNSEEN_DELETION = 50.0
"""The cost in nats of deleting a letter that training never saw."""
WORDS_A_BATCH = 128
ROW_MULTIPLE = 64
"""Batches come in few sizes, because PyTorch prepares its routines anew for each size."""


class Inputs(NamedTuple):
    """For each position of some words."""

    letters: np.ndarray
    marks: np.ndarray
    """1 for a capital, plus 2 in an example of the task that the model is not for."""
    features: np.ndarray
    edges: np.ndarray

    @classmethod
    def of(
        cls, words: Strings, alphabet: np.ndarray, features: np.ndarray, foreign: np.ndarray
    ) -> "Inputs":
        lower = words.lower.letters[:-1]
        places = np.searchsorted(alphabet, lower).clip(max=len(alphabet) - 1)
        letters = np.where(alphabet[places] == lower, places + UNKNOWN + 1, UNKNOWN)
        letters[words.edges[:-1]] = 0
        marks = (lower != words.letters[:-1]) + 2 * foreign[words.owners]
        return cls(letters, marks, features, words.edges)


class TaggerNetwork(nn.Module):
    def __init__(self, letters: int, features: int, labels: int, settings: TaggerSettings) -> None:
        super().__init__()
        width = settings.width
        self.letter_dropout = settings.letter_dropout
        self.dropout = Dropout(settings.dropout)
        self.letters = nn.Parameter(torch.randn(letters + UNKNOWN + 1, width) / 2)
        self.marks = nn.Parameter(torch.zeros(4, width))
        self.counts = nn.Sequential(nn.Linear(features, width), nn.ReLU())
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(settings.layers))
        self.layers = nn.ModuleList(
            nn.Conv2d(width, width, (1, 3), padding=(0, 1)) for _ in self.norms
        )
        self.output = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, labels))

    def forward(self, inputs: Inputs, words: np.ndarray) -> tuple[Tensor, np.ndarray]:
        """The logits at the positions of `words`, and those positions."""
        starts = inputs.edges[words]
        rows, offsets = spans(starts, inputs.edges[words + 1] - starts + 1)
        rows[offsets[1:] - 1] = -1
        rows = np.pad(rows, (0, -len(rows) % ROW_MULTIPLE), constant_values=-1)
        letters, marks, features = (tensor(column[rows]) for column in inputs[:3])
        if self.training:
            letters = drop_letters(letters, self.letter_dropout, UNKNOWN)
        counted = self.counts(features / (2 * LEVELS_PER_NAT))  # N, W
        spelt = embedding(letters, self.letters) + embedding(marks, self.marks)
        values = self.dropout(counted + spelt.to(counted.dtype))
        audible = tensor(rows >= 0)[:, None].to(values.dtype)
        for norm, layer in zip(self.norms, self.layers):
            # Seen as an image one pixel high, the rows need no copying to be convolved.
            image = (norm(values) * audible)[None, None].permute(0, 3, 1, 2)  # 1, W, 1, N
            mixed = layer(image).permute(0, 2, 3, 1).reshape(values.shape)
            values = values + self.dropout(mixed.relu())
        return self.output(values).float(), rows  # N, L


def train_network(
    inputs: Inputs,
    wanted: np.ndarray,
    letters: int,
    labels: int,
    settings: TaggerSettings,
    seed: int,
    jobs: int | None,
    checkpoints: Path | None,
) -> Weights:
    """Learn the label `wanted` at each position, where that is not -1."""

    def loss(words: np.ndarray) -> Tensor:
        logits, rows = network(inputs, words)
        targets = tensor(np.where(rows >= 0, wanted[rows], -1))
        return cross_entropy(logits, targets, ignore_index=-1, reduction="sum") / len(words)

    with using_torch(jobs, seed):
        network = TaggerNetwork(letters, inputs.features.shape[1], labels, settings).to(DEVICE)
        data = [list(inputs), wanted]
        return fit(
            network, loss, np.diff(inputs.edges), settings, seed, data, checkpoints, by_length=False
        )


@contextmanager
def proposer(
    weights: Weights, alphabet: np.ndarray, labels: Labels, settings: TaggerSettings
) -> Iterator[Callable[[Strings, np.ndarray], tuple[np.ndarray, np.ndarray, Strings]]]:
    """A function from tokens and their count features to the network's best analyses: the token
    of each, its log-probability, and its text."""

    def propose(tokens: Strings, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, Strings]:
        inputs = Inputs.of(tokens, alphabet, features, np.zeros(len(tokens), np.bool_))
        found = []
        with torch.inference_mode(), fast_precision():
            for start, end in chunks(len(tokens), WORDS_A_BATCH):
                logits, rows = network(inputs, np.arange(start, end))
                scores = logits.log_softmax(-1).cpu().numpy()[rows >= 0]
                unseen = np.flatnonzero(inputs.letters[rows[rows >= 0]] == UNKNOWN)
                scores[np.ix_(unseen, labels.actions == DELETE)] -= UNSEEN_DELETION
                edges = tokens.edges[start : end + 1] - tokens.edges[start]
                owners, *rest = best_labellings(scores, edges, settings.beam, MARGIN)
                found.append((start + owners, *rest))
        owners, totals, chosen = map(np.concatenate, zip(*found))
        return owners, totals, apply_labels(tokens.select(owners), chosen, labels)

    with using_torch(1):
        sizes = len(alphabet), weights["counts.0.weight"].shape[1], len(labels.actions)
        network = TaggerNetwork(*sizes, settings).to(DEVICE).eval()
        load_weights(network, weights)
        yield propose
