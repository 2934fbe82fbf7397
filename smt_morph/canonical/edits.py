"""An analysis as one label for each position of its word: what to do with the letter there, and
the string to insert after it. The boundary is a letter like any other."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.canonical.rows import BOUNDARY
from smt_morph.morphs.spellings import is_combining
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import offsets_of, spans
from smt_morph.support.storage import stored
from smt_morph.support.strings import EDGE, Strings, case_table, extended

KEEP, LOWER, UPPER, DELETE = range(4)
CASE_COST, LETTER_COST, GAP_COST, IMPOSSIBLE = 1, 10, 5, 10**8
MAX_LABELS = 1000


class Edits(NamedTuple):
    """For each position of some words, its action and the span of the analysis that it inserts."""

    actions: np.ndarray
    starts: np.ndarray
    ends: np.ndarray


@stored("edit-labels")
class Labels(NamedTuple):
    actions: np.ndarray
    insertions: Strings


def align(words: Strings, analyses: Strings) -> Edits:
    """The cheapest edits that turn each word into its analysis."""
    edits = Edits(*np.zeros((3, words.edges[-1]), np.int64))
    sizes = (np.diff(side.edges).max(initial=0) + 1 for side in (words, analyses))
    costs = np.empty((*sizes, 2), np.int64)
    cases = case_table(str.lower), case_table(str.upper)
    _align(words.letters, words.edges, analyses.letters, analyses.edges, cases, costs, edits)
    return edits


def boundaries(analyses: Strings, edits: Edits) -> np.ndarray:
    """For each position of the words, whether a morpheme ends in the gap after it."""
    before = offsets_of(analyses.letters == ord(BOUNDARY))
    return before[edits.ends] > before[edits.starts]


def surface_morphs(words: Sequence[str], analyses: Sequence[str]) -> list[list[tuple[str, str]]]:
    """Each word cut at the boundaries of its analysis, but never before a combining mark. Beside
    each morph stands the morpheme in which it begins."""
    divided = [n for n, analysis in enumerate(analyses) if BOUNDARY in analysis]
    spelt, analysed = (Strings.of(texts[n] for n in divided) for texts in (words, analyses))
    edits = align(spelt, analysed)
    positions = np.flatnonzero(boundaries(analysed, edits))
    owners = spelt.owners[positions]
    cuts = positions - spelt.edges[owners]
    reached = edits.ends[positions] - analysed.edges[owners] - 1
    starts = [{0: 0} for _ in words]  # from a morph's first letter to its morpheme's number
    for owner, cut, end in zip(owners.tolist(), cuts.tolist(), reached.tolist()):
        word = divided[owner]
        if cut == 0 or (cut < len(words[word]) and not is_combining(words[word][cut])):
            starts[word][cut] = analyses[word].count(BOUNDARY, 0, end)
    return [
        [
            (word[start:end], analysis.split(BOUNDARY)[found[start]])
            for start, end in pairwise([*found, len(word)])
        ]
        for word, analysis, found in zip(words, analyses, starts)
    ]


@inline
def _match(letter: int, wanted: int, cases: tuple[np.ndarray, np.ndarray]) -> tuple[int, int]:
    """The action that turns `letter` into `wanted`, and its cost."""
    if letter == wanted:
        return KEEP, 0
    if cases[0][letter] == wanted:
        return LOWER, CASE_COST
    return (UPPER, CASE_COST) if cases[1][letter] == wanted else (DELETE, IMPOSSIBLE)


@kernel
def _align(
    words: np.ndarray,
    word_edges: np.ndarray,
    analyses: np.ndarray,
    analysis_edges: np.ndarray,
    cases: tuple[np.ndarray, np.ndarray],
    costs: np.ndarray,
    edits: Edits,
) -> None:
    """`costs[i, j, g]` finishes the job after i letters of the word and j of the analysis, with a
    gap open if g is 1. Ties go to matching, then deleting, then inserting, from the left."""
    for pair in range(len(word_edges) - 1):
        word, analysis = word_edges[pair] + 1, analysis_edges[pair] + 1
        n, m = word_edges[pair + 1] - word, analysis_edges[pair + 1] - analysis
        for i in range(n, -1, -1):
            for j in range(m, -1, -1):
                matched = 0 if i == n and j == m else IMPOSSIBLE
                if i < n and j < m:
                    cost = _match(words[word + i], analyses[analysis + j], cases)[1]
                    matched = cost + costs[i + 1, j + 1, 0]
                deleted = costs[i + 1, j, 1] if i < n else IMPOSSIBLE
                inserted = costs[i, j + 1, 1] if j < m else IMPOSSIBLE
                costs[i, j, 1] = min(matched, LETTER_COST + min(deleted, inserted))
                costs[i, j, 0] = min(matched, GAP_COST + LETTER_COST + min(deleted, inserted))
        i = j = gap = 0
        edits.starts[word - 1] = edits.ends[word - 1] = analysis
        while i < n or j < m:
            action, cost = _match(words[word + i], analyses[analysis + j], cases)
            left = costs[i, j, gap]
            if i < n and j < m and left == cost + costs[i + 1, j + 1, 0]:
                i, j, gap = i + 1, j + 1, 0
            elif i < n and left == (1 - gap) * GAP_COST + LETTER_COST + costs[i + 1, j, 1]:
                i, gap, action = i + 1, 1, DELETE
            else:
                j, gap = j + 1, 1
                edits.ends[word + i - 1] += 1
                continue
            edits.actions[word + i - 1] = action
            edits.starts[word + i - 1] = edits.ends[word + i - 1] = analysis + j


def number_labels(analyses: Strings, edits: Edits) -> tuple[Labels, np.ndarray]:
    """The commonest labels that recur, and each position's number among them, or -1."""
    keys = extended(analyses.hashes(edits.starts, edits.ends), edits.actions)
    _, firsts, numbers, counts = np.unique(keys, True, True, True)
    kept = np.argsort(-counts, kind="stable")[: np.clip(np.sum(counts > 1), 1, MAX_LABELS)]
    places = np.full(len(counts), -1)
    places[kept] = np.arange(len(kept))
    shown = firsts[kept]
    texts = ("".join(map(chr, analyses.letters[edits.starts[n] : edits.ends[n]])) for n in shown)
    return Labels(edits.actions[shown], Strings.of(texts)), places[numbers]


def apply_labels(words: Strings, chosen: np.ndarray, labels: Labels) -> Strings:
    """The analyses that result from the label `chosen` at each position."""
    letters, actions = words.letters[:-1], labels.actions[chosen]
    letters = np.where(actions == LOWER, case_table(str.lower)[letters], letters)
    letters = np.where(actions == UPPER, case_table(str.upper)[letters], letters)
    # An insertion is copied with its left edge, whose place the position's own letter takes.
    edges = labels.insertions.edges
    places, offsets = spans(edges[chosen], np.diff(edges)[chosen])
    spelt = labels.insertions.letters[np.append(places, 0)]
    spelt[offsets[:-1]] = letters
    return Strings(np.delete(spelt, offsets[:-1][(actions == DELETE) & (letters != EDGE)]))


def best_labellings(
    scores: np.ndarray, edges: np.ndarray, beam: int, margin: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Up to `beam` labellings of each word, within `margin` of its best, from the log-probabilities
    of the labels at each position: their words, their log-probabilities, and their labels."""
    longest = np.diff(edges).max()
    totals = np.full((longest + 1, beam + 1), -np.inf)
    steps = np.zeros((longest + 1, beam + 1), np.int64)
    found = np.full((len(edges) - 1, beam), -np.inf)
    chosen = np.empty(edges[-1] * beam, np.int64)
    used = _search(scores, edges, margin, totals, steps, found, chosen)
    words, ranks = np.nonzero(found > -np.inf)
    return words, found[words, ranks], chosen[:used]


@kernel
def _search(
    scores: np.ndarray,
    edges: np.ndarray,
    margin: float,
    totals: np.ndarray,
    steps: np.ndarray,
    found: np.ndarray,
    chosen: np.ndarray,
) -> int:
    """`totals[i]` are the best scores after i positions, in falling order; `steps[i]` are their
    last labels times the beam, plus their ranks one position earlier."""
    beam, used = found.shape[1], 0
    for word in range(len(edges) - 1):
        length, held = edges[word + 1] - edges[word], 1
        totals[0, 0] = 0.0
        for i in range(length):
            row, best = scores[edges[word] + i], -np.inf
            for score in row:
                best = max(best, score)
            floor, before, held = totals[i, 0] + best - margin, held, 0
            for label in range(len(row)):
                for rank in range(before):
                    total = totals[i, rank] + row[label]
                    if total < floor:
                        break
                    place = held
                    while place > 0 and totals[i + 1, place - 1] < total:
                        totals[i + 1, place] = totals[i + 1, place - 1]
                        steps[i + 1, place] = steps[i + 1, place - 1]
                        place -= 1
                    totals[i + 1, place], steps[i + 1, place] = total, label * beam + rank
                    held = min(held + 1, beam)
        for last in range(held):
            found[word, last], rank = totals[length, last], last
            for i in range(length, 0, -1):
                chosen[used + i - 1], rank = steps[i, rank] // beam, steps[i, rank] % beam
            used += length
    return used
