"""Training the context model."""

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.context.examples import Examples, Noise, find_anchors, noise_distribution
from smt_morph.context.factors import Factors, learn_factors
from smt_morph.context.layers import Vectors, adam, embed, learn_embeddings, learn_output
from smt_morph.context.network import EMBEDDING, HIDDEN, INPUTS, ContextModel, Network
from smt_morph.context.settings import ContextSettings
from smt_morph.corpus.parallel import Bitext
from smt_morph.morphs.analysis import Analyser
from smt_morph.support.progress import task

EMBEDDING_RATE, OUTPUT_RATE, HIDDEN_RATE = 0.22, 0.09, 0.004
FIRST_SQUARES = 6.0
"""AdaGrad's sums start high, or a rare factor's first steps would be its longest."""
DROPOUT = 0.03
"""The chance of leaving a factor out is this for each kind of factor that a token has."""
SMALLEST_BATCH, LARGEST_BATCH, BATCHES = 32, 512, 1500


def train_context(
    bitext: Bitext,
    links: Alignment,
    settings: ContextSettings,
    source_analyser: Analyser | None = None,
    target_analyser: Analyser | None = None,
) -> ContextModel:
    """It takes one thread. With analysers, the network sees the morphs of words too."""
    from threadpoolctl import threadpool_limits

    source = learn_factors(bitext.source, source_analyser)
    target = learn_factors(bitext.target, target_analyser)
    anchors = find_anchors(bitext, links)
    noise, log_priors = noise_distribution(bitext, anchors, source, target)
    examples, random = Examples(bitext, anchors), np.random.default_rng(0)
    size = min(len(anchors), np.clip(len(anchors) // BATCHES, SMALLEST_BATCH, LARGEST_BATCH))
    batches = len(anchors) // size
    learner = _Learner(source, target, noise, size, batches * settings.epochs, random)
    with threadpool_limits(1), task("learning contexts", learner.steps) as advance:
        for _ in range(settings.epochs):
            order = random.permutation(len(anchors))
            for positions in order[: batches * size].reshape(batches, size):
                learner.learn(examples[positions])
                advance(1)
    return ContextModel(source, target, learner.network, anchors, log_priors)


class _Learner:
    def __init__(
        self,
        source: Factors,
        target: Factors,
        noise: Noise,
        size: int,
        steps: int,
        random: np.random.Generator,
    ) -> None:
        def normal(deviation: float, *shape: int) -> np.ndarray:
            return deviation * random.standard_normal(shape, np.float32)

        def vectors(factors: Factors, values: np.ndarray) -> Vectors:
            return Vectors(factors.rows, values, np.full(len(values), FIRST_SQUARES, np.float32))

        self.network = network = Network(
            normal(0.05, len(source), EMBEDDING),
            normal(0.05, len(target), EMBEDDING),
            normal((INPUTS * EMBEDDING) ** -0.5, INPUTS * EMBEDDING, HIDDEN),
            np.zeros((len(target), HIDDEN), np.float32),
        )
        self.steps, self._step, self._noise = steps, 0, noise
        self._kinds = len(target.names)
        self._embeddings = vectors(source, network.source), vectors(target, network.target)
        self._output = vectors(target, network.output)
        self._moments = np.zeros((2, network.hidden.size), np.float32)
        self._inputs = np.empty((size, INPUTS * EMBEDDING), np.float32)
        self._hidden, self._gradients = np.empty((2, size, HIDDEN), np.float32)

    def learn(self, batch: np.ndarray) -> None:
        step, weights = self._step, self.network.hidden
        inputs, hidden, gradients = self._inputs, self._hidden, self._gradients
        by_token, dropout = inputs.reshape(-1, EMBEDDING), DROPOUT * self._kinds
        pace = min(1.0, 2 * (1 - step / self.steps))
        shared_pace = pace / self._kinds**0.5  # all of a token's factors move it
        embed(*self._embeddings, batch, step, dropout, by_token)
        np.matmul(inputs, weights, out=hidden)
        rate = OUTPUT_RATE * shared_pace
        learn_output(self._output, self._noise, batch, step, rate, hidden, gradients)
        slope = inputs.T @ gradients
        np.matmul(gradients, weights.T, out=inputs)
        rate = EMBEDDING_RATE * shared_pace
        learn_embeddings(*self._embeddings, batch, step, dropout, rate, by_token)
        rate = HIDDEN_RATE * min(pace, (step + 1) / 200)  # Adam's moments start from nothing
        adam(weights.ravel(), slope.ravel(), self._moments, rate)
        self._step += 1
