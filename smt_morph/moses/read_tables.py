"""Reading Moses' phrase and reordering tables: `source ||| target ||| probabilities ||| ...`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.moses.escapes import unescaped
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.table import MOSES_SCORES, PhraseTable
from smt_morph.support.errors import InputError
from smt_morph.support.progress import task

LOWEST_SCORE = -100.0
"""Moses raises any lower logarithm to this."""
BLOCK_LINES = 100_000

_TOKEN = re.compile(r"[^ \t]+")


class _Block(NamedTuple):
    sources: list[str]
    targets: list[str]
    keys: np.ndarray  # a hash of each pair
    rows: np.ndarray  # each pair's row of `scores`
    scores: np.ndarray


def read_tables(
    phrases: Path, reordering: Path | None, score_count: int, encoding: str = "utf-8"
) -> PhraseTable:
    """A pair that the reordering table lacks gets no reordering scores, as in Moses."""
    sources, targets, keys, scores = [], [], [], []
    for block in _blocks(phrases, score_count, encoding):
        sources.append(Corpus.from_sentences(map(_tokens, block.sources)))
        targets.append(Corpus.from_sentences(map(_tokens, block.targets)))
        keys.append(block.keys)
        scores.append(block.scores[block.rows])
    rows, row_of_pair = (
        _reordering(reordering, np.concatenate(keys), encoding) if reordering else (None, None)
    )
    names = [*MOSES_SCORES] if score_count >= len(MOSES_SCORES) else []
    names += [f"score {number + 1}" for number in range(len(names), score_count)]
    source, target = (unescaped(Corpus.concatenate(side)) for side in (sources, targets))
    return table_from_pairs(source, target, np.concatenate(scores), rows, names, row_of_pair)


def _tokens(phrase: str) -> list[str]:
    """To Moses, and so in its language models, a no-break space is a letter."""
    return phrase.split() if phrase.isprintable() else _TOKEN.findall(phrase)


def _reordering(path: Path, wanted: np.ndarray, encoding: str) -> tuple[np.ndarray, np.ndarray]:
    """Rows of scores, the first all zeros, and the row of each wanted pair."""
    scores, keys, rows = [np.zeros((1, 6), np.float32)], [], []
    for block in _blocks(path, 6, encoding):
        keys.append(block.keys)
        rows.append(block.rows + sum(map(len, scores)))
        scores.append(block.scores)
    listed, row_of_key = np.concatenate(keys), np.concatenate(rows)
    if not np.array_equal(listed, wanted):
        order = np.argsort(listed, kind="stable")
        places = order[np.searchsorted(listed[order], wanted, side="right") - 1]
        row_of_key = np.where(listed[places] == wanted, row_of_key[places], 0)
    if not row_of_key.any():
        raise InputError(f"{path}: has none of the phrase table's pairs; it is another model's")
    return np.concatenate(scores), row_of_key


def _blocks(path: Path, score_count: int, encoding: str) -> Iterator[_Block]:
    lines, first_line, empty = read_lines(path, encoding), 1, True
    with task(f"reading {path.name}") as report:
        while block := list(islice(lines, BLOCK_LINES)):
            if filled := list(filter(str.strip, block)):
                try:
                    yield _parse(filled, score_count)
                except ValueError:
                    raise _first_fault(path, block, first_line, score_count) from None
                empty = False
            first_line += len(block)
            report(len(block))
    if empty:
        raise InputError(f"{path}: has no phrases")


def _parse(lines: Sequence[str], score_count: int) -> _Block:
    sources, targets, rows = [], [], []
    distinct: dict[str, int] = defaultdict(count().__next__)
    for line in lines:
        source, target, numbers = line.split("|||", 3)[:3]
        sources.append(source.strip(" \t"))
        targets.append(target.strip(" \t"))
        rows.append(distinct[numbers])
    if not (all(sources) and all(targets)) or any("\r" in line for line in lines):
        raise ValueError
    if set(map(len, map(str.split, distinct))) != {score_count}:
        raise ValueError
    probabilities = np.fromiter(map(float, chain.from_iterable(map(str.split, distinct))), float)
    if not (np.isfinite(probabilities) & (probabilities >= 0)).all():
        raise ValueError
    scores = np.log(np.maximum(probabilities, np.exp(LOWEST_SCORE))).astype(np.float32)
    keys = np.fromiter(map(hash, zip(sources, targets)), np.int64)
    return _Block(sources, targets, keys, np.array(rows, np.int32), scores.reshape(-1, score_count))


def _first_fault(path: Path, lines: list[str], first_line: int, score_count: int) -> InputError:
    def is_faulty(line: str) -> bool:
        try:
            _parse([line], score_count)
        except ValueError:
            return bool(line.strip())
        return False

    line = next(filter(is_faulty, lines))
    return InputError(
        f"{path}, line {first_line + lines.index(line)}: expected "
        f"'source ||| target ||| {score_count} probabilities' and a line feed, not {line[:80]!r}"
    )
