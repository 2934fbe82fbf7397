"""Cutting a stage that treats each sentence by itself into pieces for idle workers."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.graph import Stage, stage


class Split(NamedTuple):
    argument: int
    """The place of the argument that holds the sentences."""
    join: Callable[[list[Any]], Any]
    """From the pieces' results to the one that the whole stage gives."""


SPLITS: dict[Callable[..., Any], Split] = {}
"""The stage functions that can be cut."""


def sharded(whole: Stage[Any], shards: int) -> Stage[Any]:
    """A stage with the result of `whole`, made from `shards` independent pieces."""
    place, join = SPLITS[whole.function]
    pieces = []
    for shard in range(shards):
        label = f"{whole.label}, part {shard + 1} of {shards}"
        arguments = list(whole.arguments)
        arguments[place] = stage(f"{label}: input", take_shard, arguments[place], shard, shards)
        pieces.append(replace(whole, label=label, arguments=tuple(arguments)))
    return stage(whole.label, join, pieces)


def take_shard(text: Corpus | Bitext, shard: int, shards: int) -> Corpus | Bitext:
    return text.select(np.array_split(np.arange(len(text)), shards)[shard])
