"""How many damaged pairs the check of the data finds, and how many good ones it drops.

    python -m benchmarks.screening SOURCE TARGET THIRD [--lines N] [--seed N]

THIRD is text in another language. A fifth of the targets are damaged, in each way in turn.
"""

import argparse
import time

import numpy as np

from smt_morph.check.screening import PairFault, screen_pairs
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.parallel import CleaningSettings
from smt_morph.corpus.text import Corpus
from smt_morph.corpus.tokenize import tokenize

SHARE = 0.2
KINDS = ("runs", "singles", "copies", "third", "mixed")


def damage(
    source: list[str], target: list[str], third: list[str], kind: str, seed: int
) -> tuple[list[str], np.ndarray]:
    """The damaged target, and which of its lines have changed."""
    draw, size, damaged = np.random.default_rng(seed), len(target), list(target)
    kinds = KINDS[:-1] if kind == "mixed" else (kind,)
    free = np.ones(size, bool)
    while "runs" in kinds and 1 - free.mean() < SHARE / len(kinds):
        start, shift = draw.integers(3, size - 53), draw.choice([-3, -2, -1, -1, 1, 1, 2, 3])
        for line in range(start, start + draw.integers(5, 50)):
            damaged[line], free[line] = target[line + shift], False
    for other in sorted({"singles", "copies", "third"} & set(kinds)):
        lines = draw.choice(np.flatnonzero(free), int(size * SHARE / len(kinds)), replace=False)
        free[lines] = False
        for line, partner in zip(lines, np.roll(lines, 1)):
            choices = {"singles": target[partner], "copies": source[line]}
            damaged[line] = choices.get(other, third[line % len(third)])
    return damaged, np.array([old != new for old, new in zip(target, damaged)])


def faults_of(source: list[str], target: list[str]) -> np.ndarray:
    sides = Corpus.from_lines(source), Corpus.from_lines(target)
    return screen_pairs(*sides, CleaningSettings(), jobs=1).faults


def found_and_dropped(faults: np.ndarray, damaged: np.ndarray) -> tuple[float, float]:
    """The share of damaged pairs that are dropped, and of the others that the limits on length
    let through."""
    good = ~damaged & ((faults & (PairFault.EMPTY | PairFault.TOO_LONG)) == 0)
    return float(np.mean(faults[damaged] > 0)) if damaged.any() else 1.0, np.mean(faults[good] > 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs=3)
    parser.add_argument("--lines", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    source, target, third = (
        [" ".join(tokenize(line, "en")).lower() for line in [*read_lines(path)][: options.lines]]
        for path in options.files
    )
    faults_of(source[:200], target[:200])  # loads the kernels
    start = time.process_time()
    dropped = found_and_dropped(faults_of(source, target), np.zeros(len(source), bool))[1]
    cells = [f"{len(source):,}", f"{time.process_time() - start:.1f} s", f"{dropped:.1%}"]
    for kind in KINDS:
        damaged, changed = damage(source, target, third, kind, options.seed)
        found, dropped = found_and_dropped(faults_of(source, damaged), changed)
        cells.append(f"{found:.1%} / {dropped:.1%}")
    print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
