"""Forward-backward, against the sum over every path."""

from itertools import product

import numpy as np
import pytest

from smt_morph.align.hmm import JUMPS, NO_JUMP, Jumps, Trellis, forward_backward


def enumerated_posteriors(emissions, nulls, weights):
    steps, length = emissions.shape

    def jump(start, end):
        return weights[NO_JUMP + end - start] / weights[NO_JUMP - start :][: length + 1].sum()

    posteriors, total = np.zeros_like(emissions), 0
    for path in product(*([None, *np.flatnonzero(row)] for row in emissions)):
        probability, state = 1.0, -1
        for step, link in enumerate(path):
            probability *= (
                nulls[step] if link is None else jump(state, link) * emissions[step, link]
            )
            state = state if link is None else link
        probability *= jump(state, length)
        total += probability
        for step, link in enumerate(path):
            if link is not None:
                posteriors[step, link] += probability
    return posteriors / total


@pytest.mark.parametrize(("steps", "length"), [(1, 1), (4, 3), (3, 15), (3, 16), (3, 17), (5, 2)])
def test_posteriors_are_those_of_all_paths(steps, length):
    random = np.random.default_rng(length)
    emissions = random.random((steps, length)) * (random.random((steps, length)) < 0.7)
    nulls, weights = random.random(steps) / 5, random.random(JUMPS) ** 4
    rows, states = np.nonzero(emissions)
    trellis = Trellis.empty(len(rows))
    trellis.starts[: steps + 1] = np.searchsorted(rows, np.arange(steps + 1))
    trellis.states[:], trellis.emissions[:] = states, emissions[rows, states]
    trellis.nulls[:steps] = nulls
    forward_backward(trellis, steps, length, Jumps.of(weights))
    expected = enumerated_posteriors(emissions, nulls, weights)[rows, states]
    assert trellis.posteriors == pytest.approx(expected, rel=1e-4)
