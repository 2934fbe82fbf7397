"""The phrases of a path, with each one's share of the score and its rivals."""

from collections import defaultdict
from itertools import pairwise

import numpy as np

from smt_morph.decode.model import TABLE, Model
from smt_morph.decode.nbest import feature_values, read_paths
from smt_morph.decode.options import OptionBatch
from smt_morph.decode.paths import Paths
from smt_morph.explain.explanation import ExplainedPhrase, Kind, Rival
from smt_morph.support import ragged
from smt_morph.support.ragged import offsets_of, row_of_items, take_rows

MOST_RIVALS = 8
STEPS_AT_ONCE = 1 << 20
"""Each rival is scored as a whole path, so a very long sentence has many steps."""


def select_paths(paths: Paths, chosen: np.ndarray) -> Paths:
    """The paths with these numbers, which may repeat but not fall."""
    steps, offsets = take_rows(paths.offsets, chosen)
    sentences = np.searchsorted(chosen, paths.sentence_offsets)
    moves = paths.span[steps], paths.option[steps]
    return Paths(sentences, paths.scores[chosen], offsets, *moves, paths.outcomes)


def by_feature(model: Model, weighted: np.ndarray) -> np.ndarray:
    """Sums over each feature's columns, along the last axis."""
    return np.stack([weighted[..., own].sum(axis=-1) for own in model.columns.values()], axis=-1)


def explained_phrases(
    model: Model, batch: OptionBatch, paths: Paths, with_rivals: bool
) -> list[list[ExplainedPhrase]]:
    """For each sentence, the phrases of its one path, if it has one."""
    paths = select_paths(paths, np.arange(paths.sentence_offsets[-1]))
    lists, count = read_paths(batch, paths), len(paths.option)
    shares = by_feature(
        model, feature_values(batch, paths, np.arange(count), count) * batch.weights
    )
    rows, kinds = batch.options.records["row"][paths.option], _kinds(batch)
    names = [*model.table.score_names, *model.supplement_scores]
    scores = batch.options.features[rows, TABLE : TABLE + len(names)].tolist()
    shown = {"table": len(model.table.score_names), "guessed": len(names)}
    rivals = _rivals(model, batch, paths, lists.features, kinds) if with_rivals else {}

    found: list[list[ExplainedPhrase]] = [[] for _ in paths.outcomes]
    for path, number in enumerate(row_of_items(paths.sentence_offsets).tolist()):
        source, target = batch.text.sentences.sentence(number), iter(lists.target.sentence(path))
        for step in range(*paths.offsets[path : path + 2]):
            start, end, length = (int(column[step]) for column in lists.trace[1:4])
            kind = kinds[rows[step]]
            found[number].append(
                ExplainedPhrase(
                    start,
                    end,
                    source[start:end],
                    [next(target) for _ in range(length)],
                    kind,
                    dict(zip(model.columns, shares[step].tolist())),
                    dict(zip(names[: shown.get(kind, 0)], scores[step])),
                    rivals=rivals.get(step, []),
                )
            )
    return found


def _kinds(batch: OptionBatch) -> np.ndarray:
    """For each row of the options."""
    sizes = np.diff(batch.source_rows)
    kinds: list[Kind] = ["table", "guessed"]
    return np.repeat(np.array([*kinds[: len(sizes) - 2], "copied", "forced"], object), sizes)


def _rivals(
    model: Model, batch: OptionBatch, paths: Paths, values: np.ndarray, kinds: np.ndarray
) -> dict[int, list[Rival]]:
    """By step. `values` has each path's features."""
    steps, choices = _alternatives(batch, paths)
    path = row_of_items(paths.offsets)[steps]
    work = offsets_of(np.diff(paths.offsets)[path]) // STEPS_AT_ONCE
    losses = np.empty((len(steps), len(model.columns)))
    for first, end in pairwise([0, *np.flatnonzero(np.diff(work)) + 1, len(steps)]):
        part = slice(first, end)
        changed = select_paths(paths, path[part])
        changed.option[changed.offsets[:-1] + steps[part] - paths.offsets[path[part]]] = choices[
            part
        ]
        own = feature_values(batch, changed, row_of_items(changed.offsets), end - first)
        losses[part] = by_feature(model, (values[path[part]] - own) * batch.weights)

    rivals: dict[int, list[Rival]] = defaultdict(list)
    margins, names, text = losses.sum(axis=1), list(model.columns), batch.text
    order = np.lexsort((margins, steps))
    best = order[np.arange(len(order)) - np.searchsorted(steps, steps) < MOST_RIVALS]
    rows = batch.options.records["row"][choices[best]].tolist()
    for step, row, loss in zip(steps[best].tolist(), rows, losses[best].tolist()):
        tokens = text.tokens[text.offsets[row] : text.offsets[row + 1]].tolist()
        target, decider = [text.target_tokens[t] for t in tokens], names[loss.index(max(loss))]
        rivals[step].append(Rival(target, kinds[row], sum(loss), decider, dict(zip(names, loss))))
    return rivals


def _alternatives(batch: OptionBatch, paths: Paths) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a step and another option for its source tokens, from any table."""
    spans, sentence = batch.options.spans, row_of_items(batch.options.sentence_spans)
    places = np.column_stack([sentence, spans["start"], spans["end"]])
    same_place = np.cumsum(np.diff(places, axis=0, prepend=-1).any(axis=1)) - 1
    siblings, offsets = take_rows(offsets_of(np.bincount(same_place)), same_place[paths.span])
    first, end = spans["first_option"][siblings], spans["end_option"][siblings]
    choices, by_sibling = ragged.spans(first, end - first)
    steps = row_of_items(by_sibling[offsets])
    others = choices != paths.option[steps]
    return steps[others], choices[others]
