"""Sentence context, for the tokens that training has seen analysed in several ways.

A small network turns the neighbours of a token into a vector, and an analysis into another; their
product is how much the context adds to the log of the analysis's count.
Shapes: B tokens, K analyses of each, W the width.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from smt_morph.canonical.fitting import fit
from smt_morph.canonical.lexicon import AnalysisLexicon
from smt_morph.canonical.neural import DEVICE, Dropout, Weights, load_weights, tensor, using_torch
from smt_morph.canonical.rows import BOUNDARY, Dataset
from smt_morph.canonical.settings import NetworkSettings
from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import row_of_items
from smt_morph.support.strings import Strings, extended

REACH, ENDING, BUCKETS, WIDTH, MOST_ANALYSES = 2, 2, 16_384, 16, 4
TRAINING = NetworkSettings(epochs=4, learning_rate=1e-2, weight_decay=0.5, dropout=0.3)


class ContextNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.neighbours = nn.Parameter(torch.randn(BUCKETS, WIDTH) / 10)
        self.analyses = nn.Parameter(torch.zeros(BUCKETS, WIDTH))
        self.mix = nn.Sequential(
            Dropout(TRAINING.dropout), nn.Linear((2 * REACH + 1) * WIDTH, WIDTH), nn.Tanh()
        )

    def forward(self, neighbours: np.ndarray, analyses: np.ndarray) -> Tensor:
        context = self.mix(self.neighbours[tensor(neighbours)].sum(2).flatten(1))  # B, W
        return (self.analyses[tensor(analyses)].sum(2) * context[:, None]).sum(-1)  # B, K


def _neighbours(text: Corpus, places: np.ndarray) -> np.ndarray:
    """Around each place of `text`, the buckets of the tokens and of their endings."""
    words = Strings.of([*text.vocabulary.words, ""]).lower
    endings = words.hashes(np.maximum(words.edges[1:] - ENDING, words.edges[:-1]), words.edges[1:])
    buckets = np.stack([words.keys, extended(endings, 0)], 1) % BUCKETS
    around = places[:, None] + np.arange(-REACH, REACH + 1)
    rows = row_of_items(text.offsets)[places, None]
    inside = (around >= text.offsets[rows]) & (around < text.offsets[rows + 1])
    return buckets[np.where(inside, text.tokens.take(around, mode="clip"), -1)]


def _traits(analyses: Strings) -> np.ndarray:
    """The buckets of each analysis, of its last morpheme, and of its number of morphemes."""
    morphemes, offsets = analyses.lower.split(BOUNDARY)
    last = extended(morphemes.keys[offsets[1:] - 1], 0)
    return np.stack([analyses.lower.keys, last, np.diff(offsets)], 1) % BUCKETS


def train_context(
    train: Sequence[Dataset], lexicon: AnalysisLexicon, seed: int, jobs: int | None
) -> Weights:
    """No weights if there is nothing to learn."""
    sentences = [pairs for data in train if data.task == "sentence" for pairs in data.sentences()]
    places, options, counts, targets = [], [], [], []
    for place, (token, analysis) in enumerate(pair for pairs in sentences for pair in pairs):
        seen, right = lexicon.ambiguous.get(token.lower(), [])[:MOST_ANALYSES], analysis.lower()
        # This occurrence is left out of the counts, as a new one would be.
        others = {option: left for option, count in seen if (left := count - (option == right))}
        if right in others and len(others) > 1:
            padding = MOST_ANALYSES - len(others)
            places.append(place)
            options += [*others, *[""] * padding]
            counts.append([*others.values(), *[0] * padding])
            targets.append(list(others).index(right))
    if not places:
        return {}
    text = Corpus.from_sentences([token for token, _ in pairs] for pairs in sentences)
    neighbours = _neighbours(text, np.array(places))
    traits = _traits(Strings.of(options)).reshape(len(places), MOST_ANALYSES, -1)
    known, wanted = np.array(counts, np.float32), np.array(targets)

    def loss(batch: np.ndarray) -> Tensor:
        scores = network(neighbours[batch], traits[batch]) + tensor(known[batch]).log()
        return cross_entropy(scores, tensor(wanted[batch]))

    with using_torch(jobs, seed):
        network = ContextNetwork().to(DEVICE)
        return fit(network, loss, np.ones(len(places), np.int64), TRAINING, seed, None, None)


def context_scores(
    weights: Weights, text: Corpus, places: np.ndarray, analyses: Strings
) -> np.ndarray:
    """How well each analysis suits its place in `text`."""
    with using_torch(1), torch.inference_mode():
        network = ContextNetwork().to(DEVICE).eval()
        load_weights(network, weights)
        return network(_neighbours(text, places), _traits(analyses)[:, None])[:, 0].cpu().numpy()
