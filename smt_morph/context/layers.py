"""The layers' steps in training. Factors learn by AdaGrad, with one sum of squares for a vector."""

from typing import NamedTuple

import numpy as np

from smt_morph.context.examples import NEGATIVES, Noise, draw_negative
from smt_morph.context.network import BIAS, EMBEDDING, HIDDEN, INPUTS, REACH, WINDOW
from smt_morph.support.hashing import combine
from smt_morph.support.jit import inline, kernel, vectorised

NEGLIGIBLE = 0.002
"""A sample with a smaller gradient teaches nothing."""


class Vectors(NamedTuple):
    rows: np.ndarray  # [tokens + 1, kinds]
    values: np.ndarray  # [factors, width]
    squares: np.ndarray  # [factors]


@kernel
def embed(
    source: Vectors,
    target: Vectors,
    batch: np.ndarray,
    step: int,
    dropout: float,
    inputs: np.ndarray,
) -> None:
    """Fill `inputs`, [examples * INPUTS, EMBEDDING], leaving each factor out by chance."""
    for number in range(len(inputs)):
        example, place = divmod(number, INPUTS)
        bits = combine(step, number)
        if place < WINDOW:
            _sum_factors(source, batch[example, place], bits, dropout, inputs, number)
        else:
            _sum_factors(target, batch[example, place], bits, dropout, inputs, number)


@kernel
def learn_embeddings(
    source: Vectors,
    target: Vectors,
    batch: np.ndarray,
    step: int,
    dropout: float,
    rate: float,
    gradients: np.ndarray,
) -> None:
    """Update the factors that `embed` used in the same step."""
    for number in range(len(gradients)):
        example, place = divmod(number, INPUTS)
        bits = combine(step, number)
        if place < WINDOW:
            _move_factors(source, batch[example, place], bits, dropout, rate, gradients, number)
        else:
            _move_factors(target, batch[example, place], bits, dropout, rate, gradients, number)


@inline
def _is_kept(bits: int, kind: int, dropout: float) -> bool:
    return (bits >> 8 * kind) & 255 >= dropout * 256


@vectorised
def _sum_factors(
    vectors: Vectors, token: int, bits: int, dropout: float, inputs: np.ndarray, number: int
) -> None:
    scale = np.float32(1 / (1 - dropout))
    # Loops of a constant so short would be unrolled, and then not vectorised.
    for unit in range(inputs.shape[1]):
        inputs[number, unit] = 0
    for kind in range(vectors.rows.shape[1]):
        if _is_kept(bits, kind, dropout):
            factor = vectors.rows[token, kind]
            for unit in range(vectors.values.shape[1]):
                inputs[number, unit] += scale * vectors.values[factor, unit]


@vectorised
def _move_factors(
    vectors: Vectors,
    token: int,
    bits: int,
    dropout: float,
    rate: float,
    gradients: np.ndarray,
    number: int,
) -> None:
    square = np.float32(0)
    for unit in range(EMBEDDING):
        square += gradients[number, unit] * gradients[number, unit]
    for kind in range(vectors.rows.shape[1]):
        if _is_kept(bits, kind, dropout):
            factor = vectors.rows[token, kind]
            size = _step_size(vectors, factor, square / np.float32(EMBEDDING), rate)
            for unit in range(EMBEDDING):
                vectors.values[factor, unit] -= size * gradients[number, unit]


@inline
def _step_size(vectors: Vectors, factor: int, square: np.float32, rate: float) -> np.float32:
    vectors.squares[factor] += square
    return np.float32(rate) / np.sqrt(vectors.squares[factor])


@kernel
def learn_output(
    output: Vectors,
    noise: Noise,
    batch: np.ndarray,
    step: int,
    rate: float,
    hidden: np.ndarray,
    gradients: np.ndarray,
) -> None:
    """Noise-contrastive estimation: tell each example's token from negative samples.

    `hidden` comes before its activation, and `gradients` gets the loss's gradient there.
    """
    tokens, draws = np.empty(NEGATIVES + 1, np.int32), np.empty(NEGATIVES + 1, np.float32)
    vector = np.empty(HIDDEN, np.float32)
    for example in range(len(batch)):
        tokens[0], seed = batch[example, INPUTS], combine(~step, example)
        distinct = _draw_negatives(noise, batch[example, REACH], seed, tokens, draws)
        _contrast(output, tokens, draws, distinct, rate, vector, hidden, gradients, example)


@inline
def _draw_negatives(
    noise: Noise, anchor: int, seed: int, tokens: np.ndarray, draws: np.ndarray
) -> int:
    """List each sample once after the true token, with how often it was drawn."""
    distinct, draws[0] = 1, 0
    for number in range(NEGATIVES):
        token, place = draw_negative(noise, anchor, number, combine(seed, number)), 0
        tokens[distinct], draws[distinct] = token, 0
        while tokens[place] != token:
            place += 1
        draws[place] += 1
        distinct += place == distinct
    return distinct


@vectorised
def _contrast(
    output: Vectors,
    tokens: np.ndarray,
    draws: np.ndarray,
    distinct: int,
    rate: float,
    vector: np.ndarray,
    hidden: np.ndarray,
    gradients: np.ndarray,
    example: int,
) -> None:
    zero, one = np.float32(0), np.float32(1)
    square, hidden[example, BIAS] = zero, one
    for unit in range(HIDDEN):
        hidden[example, unit], gradients[example, unit] = max(hidden[example, unit], zero), zero
        square += hidden[example, unit] * hidden[example, unit]
    for place in range(distinct):
        token, score = tokens[place], zero
        for unit in range(HIDDEN):
            vector[unit] = zero
        for kind in range(output.rows.shape[1]):
            factor = output.rows[token, kind]
            for unit in range(HIDDEN):
                vector[unit] += output.values[factor, unit]
        for unit in range(HIDDEN):
            score += vector[unit] * hidden[example, unit]
        belief = one / (one + np.float32(NEGATIVES) * np.exp(min(-score, np.float32(30))))
        error = draws[place] * belief - (one - belief if place == 0 else zero)
        if abs(error) < NEGLIGIBLE:
            continue
        for unit in range(HIDDEN):
            gradients[example, unit] += error * vector[unit]
        for kind in range(output.rows.shape[1]):
            factor = output.rows[token, kind]
            size = error * _step_size(output, factor, error * error * square / HIDDEN, rate)
            for unit in range(HIDDEN):
                output.values[factor, unit] -= size * hidden[example, unit]
    for unit in range(HIDDEN):
        gradients[example, unit] *= hidden[example, unit] > zero
    gradients[example, BIAS] = zero


@kernel
def adam(weights: np.ndarray, gradient: np.ndarray, moments: np.ndarray, rate: float) -> None:
    """All are flat, and `moments` holds the gradient's running mean and mean square."""
    tiny = np.float32(1e-12)  # keeps a dead unit's moments from becoming denormal, and so slow
    for n in range(len(weights)):
        moments[0, n] += np.float32(0.1) * (gradient[n] - moments[0, n] + tiny)
        moments[1, n] += np.float32(0.01) * (gradient[n] * gradient[n] - moments[1, n] + tiny)
        weights[n] -= np.float32(rate) * moments[0, n] / np.sqrt(moments[1, n])
