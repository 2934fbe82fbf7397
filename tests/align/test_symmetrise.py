"""Symmetrisation, against the published pseudocode and against Moses' `symal`."""

import os
import subprocess
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from helpers import needs_moses

from smt_morph.align.links import Alignment
from smt_morph.align.settings import Symmetrisation
from smt_morph.align.symmetrise import symmetrise

METHODS = get_args(Symmetrisation)


def random_partners(count):
    """For each pair, the partners of its source tokens and of its target tokens, or -1."""
    random = np.random.default_rng(3)
    return [
        (
            random.integers(-1, targets, sources).tolist(),
            random.integers(-1, sources, targets).tolist(),
        )
        for sources, targets in random.integers(1, 8, (count, 2))
    ]


def link_sets(of_source, of_target):
    forward = {(i, j) for j, i in enumerate(of_target) if i >= 0}
    return forward, {(i, j) for i, j in enumerate(of_source) if j >= 0}


def line_of(links):
    return " ".join(f"{i}-{j}" for i, j in sorted(links))


def ours(pairs, method):
    sides = zip(*(link_sets(*pair) for pair in pairs))
    both = [Alignment.from_lines(map(line_of, side)) for side in sides]
    return list(symmetrise(*both, method, jobs=2).lines())


def naive(forward, backward, method):
    if method in ("intersection", "union"):
        return forward & backward if method == "intersection" else forward | backward
    kept, grid = forward & backward, [(i, j) for j in range(8) for i in range(8)]
    steps = [(0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]

    def free_ends(link):
        return sum(all(link[end] != other[end] for other in kept) for end in (0, 1))

    before = None
    while before != len(kept):
        before = len(kept)
        for i, j in filter(kept.__contains__, grid):
            for link in [(i + a, j + b) for a, b in steps[: 8 if "diag" in method else 4]]:
                if link in forward | backward and free_ends(link):
                    kept.add(link)
    for links in (forward, backward) if "final" in method else ():
        for link in filter(links.__contains__, grid):
            if free_ends(link) >= (2 if method.endswith("and") else 1):
                kept.add(link)
    return kept


@pytest.mark.parametrize("method", METHODS)
def test_equals_the_pseudocode(method):
    pairs = random_partners(2100) + [([], [])]
    assert ours(pairs, method) == [line_of(naive(*link_sets(*pair), method)) for pair in pairs]


@needs_moses
@pytest.mark.parametrize("method", METHODS)
def test_equals_symal(method):
    def side(partners):
        return f"{len(partners)} {'w ' * len(partners)}# {' '.join(str(p + 1) for p in partners)}\n"

    pairs = random_partners(3000)
    options = {"diagonal": "diag", "final": "final", "both": "and"}
    command = [
        Path(os.environ["MOSES_ROOT"], "bin", "symal"),
        f"-alignment={method.split('-')[0].removesuffix('ion') if method != 'union' else method}",
        *(f"-{name}={'yes' if word in method else 'no'}" for name, word in options.items()),
    ]
    text = "".join(f"1\n{side(of_target)}{side(of_source)}" for of_source, of_target in pairs)
    done = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    assert ours(pairs, method) == list(Alignment.from_lines(done.stdout.splitlines()).lines())
