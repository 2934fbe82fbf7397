"""Forward-backward for the hidden Markov model of alignment (Vogel, Ney and Tillmann 1996).

Each step emits one token, either from a state (a token of the other sentence, reached by a jump)
or from null, which leaves the state as it is. Only candidate links can emit, so a step costs one
vector operation for each candidate, instead of a product with the whole matrix of jumps.
"""

from typing import NamedTuple

import numpy as np

from smt_morph.support.jit import inline, routine

MAX_LENGTH = 512
"""The most tokens that a sentence may have."""
LANES = 16
NO_JUMP = MAX_LENGTH + LANES
"""The place of distance 0 in a table of jumps."""
JUMPS = 2 * NO_JUMP + 1


class Jumps(NamedTuple):
    weights: np.ndarray  # float32 a distance
    mirrored: np.ndarray  # the same, for the opposite distance
    below: np.ndarray  # float64 a distance: the sum of the weights of all smaller ones

    @classmethod
    def of(cls, weights: np.ndarray) -> "Jumps":
        weights = (weights / weights.sum()).astype(np.float32)
        below = np.append(0, np.cumsum(weights, dtype=np.float64))
        return cls(weights, weights[::-1].copy(), below)


class Trellis(NamedTuple):
    """One direction of one sentence pair. Its links are in the order of their steps."""

    starts: np.ndarray  # int64 a step: its first link
    states: np.ndarray  # int64 a link
    emissions: np.ndarray  # float32 a link
    posteriors: np.ndarray  # float32 a link: the result
    nulls: np.ndarray  # float32 a step: the emission from null
    scales: np.ndarray  # float32 a step: what keeps the forward values summing to one
    exits: np.ndarray  # float32 a state: 1 / the weight of all jumps from it
    vector: np.ndarray  # float32 a state

    @classmethod
    def empty(cls, links: int) -> "Trellis":
        sizes = (links, links, *[NO_JUMP] * 4)
        return cls(
            np.zeros(NO_JUMP, np.int64),
            np.zeros(links, np.int64),
            *(np.zeros(size, np.float32) for size in sizes),
        )


@routine
def forward_backward(trellis: Trellis, steps: int, length: int, jumps: Jumps) -> None:
    """Set the posterior of each link. The chain starts before the first of `length` states, and
    ends with a jump to the place after the last."""
    starts, states, emissions, posteriors, nulls, scales, exits, vector = trellis
    width = (length + LANES) // LANES * LANES  # whole vector registers, and room for the end
    for state in range(length):
        exits[state] = _exit(jumps, state, length)

    # Forward: `vector` holds the probability that the next jump lands on each state.
    _scale(vector, width, np.float32(0))
    _add(vector, width, _exit(jumps, -1, length), jumps.weights, NO_JUMP + 1)
    for step in range(steps):
        total = nulls[step]
        for link in range(starts[step], starts[step + 1]):
            posteriors[link] = vector[states[link]] * emissions[link]
            total += posteriors[link]
        scales[step] = np.float32(1) / total
        _scale(vector, width, nulls[step] * scales[step])
        for link in range(starts[step], starts[step + 1]):
            posteriors[link] *= scales[step] * exits[states[link]]
            _add(vector, width, posteriors[link], jumps.weights, NO_JUMP - states[link])

    # Backward: `vector` holds the probability of the rest from each state, over its `exits`.
    ending = np.float32(1) / vector[length]
    _scale(vector, width, np.float32(0))
    _add(vector, width, ending, jumps.mirrored, NO_JUMP - length)
    for step in range(steps - 1, -1, -1):
        for link in range(starts[step], starts[step + 1]):
            posteriors[link] *= vector[states[link]]
            emissions[link] *= vector[states[link]] * exits[states[link]] * scales[step]
        _scale(vector, width, nulls[step] * scales[step])
        for link in range(starts[step], starts[step + 1]):
            _add(vector, width, emissions[link], jumps.mirrored, NO_JUMP - states[link])


@inline
def _exit(jumps: Jumps, state: int, length: int) -> np.float32:
    reachable = jumps.below[NO_JUMP + length + 1 - state] - jumps.below[NO_JUMP - state]
    return np.float32(1 / reachable)


@inline
def _scale(vector: np.ndarray, width: int, factor: np.float32) -> None:
    for k in range(width):
        vector[k] *= factor


@inline
def _add(vector: np.ndarray, width: int, factor: np.float32, table: np.ndarray, start: int) -> None:
    for k in range(width):
        vector[k] += factor * table[np.uint64(start + k)]
