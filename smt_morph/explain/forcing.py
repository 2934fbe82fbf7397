"""Forced decoding: the best derivation of a given translation, from the whole phrase table.

A point of a reference is a number of its bytes, with a space after each word. Each option is
tied to the points between which it spells the reference, and the ordinary search does the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary, drop_unused
from smt_morph.decode.constraints import with_choices
from smt_morph.decode.decoder import best_paths
from smt_morph.decode.options import OptionBatch
from smt_morph.decode.paths import Paths
from smt_morph.decode.records import Options
from smt_morph.decode.spelling import LINE_FEED
from smt_morph.explain.problem import Problem
from smt_morph.morphs.labels import parse_label
from smt_morph.morphs.units import read_labels
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import row_of_items

FORCED_BEAM = 2000
"""Few hypotheses agree with a reference, so this is seldom reached."""
LONGEST_MORPH = 60
SPACE = ord(" ")


class Forcing(NamedTuple):
    batch: OptionBatch
    paths: Paths
    """One for each sentence whose reference can be produced."""
    missing: list[list[str]]
    unmatched: list[list[str]]


class _Pieces(NamedTuple):
    """What the options' tokens spell."""

    numbers: np.ndarray  # for each token of each option
    text: np.ndarray  # bytes, with a line feed after each piece
    offsets: np.ndarray
    spelling: np.ndarray  # for each token of each option


def force(problem: Problem, references: Sequence[list[str]]) -> Forcing:
    """`references` has the words of one translation for each sentence."""
    batch = problem.options(Corpus.from_sentences(map(_tokens_within(problem), references)))
    options, units = batch.options, problem.units
    lines = Vocabulary.of("".join(word + " " for word in words) for words in references).spelling
    starts = _line_starts(lines)
    pieces, fits = _pieces(batch, problem.model.target_morphs), np.empty((0, 4), np.int64)
    count = 4 * len(options.records) + 1  # a guess
    while count > len(fits):
        fits = np.empty((count, 4), np.int64)
        count = _fit_options(options, pieces, lines, starts, fits)
    span, choice, enters, leaves = np.ascontiguousarray(fits[:count].T)

    spaces, line_ends = np.flatnonzero(lines == SPACE), starts[1:] - 1
    between_words = np.concatenate([spaces + 1, starts[:-1]])
    chained = _on_chains(enters, leaves, between_words, np.append(spaces, spaces + 1))
    is_spelt = _covered(enters[chained], leaves[chained], len(lines))[spaces - 1]
    sentence = row_of_items(options.sentence_spans)[span]
    first, end = (units.offsets[sentence] + options.spans[side][span] for side in ("start", "end"))
    is_matched = _covered(first, end, len(units.tokens))

    # The end of a sentence also ends an open word.
    kept = _on_chains(enters, leaves, starts[:-1], np.append(line_ends - 1, line_ends))
    counts = np.bincount(span[kept], minlength=len(options.spans))
    tied = with_choices(options, np.arange(len(counts)), counts, choice[kept])
    records, is_last = tied.records[len(options.records) :], leaves >= line_ends[sentence] - 1
    records["enters"] = (enters - starts[sentence])[kept]
    records["leaves"] = np.where(is_last, -1, leaves - starts[sentence])[kept]
    batch = replace(batch, options=tied)
    search = problem.search.model_copy(update={"beam": FORCED_BEAM, "pop_limit": 0})
    lacking = _without(Corpus.from_sentences(references), is_spelt), _without(units, is_matched)
    return Forcing(batch, best_paths(batch, search, 1), *lacking)


def _tokens_within(problem: Problem) -> Callable[[list[str]], list[str]]:
    """A function from words to the target tokens that could be part of them."""
    if not problem.model.target_morphs:
        return list
    tables = filter(None, (problem.model.table, problem.supplement))
    known = [_labels_by_morph(table.target_vocabulary) for table in tables]

    @cache
    def labels(word: str) -> list[str]:
        pieces = {
            word[start:end]
            for start in range(len(word))
            for end in range(start + 1, min(start + LONGEST_MORPH, len(word)) + 1)
        }
        found = (
            label for some in known for piece in {word, *pieces} for label in some.get(piece, ())
        )
        parsed = ((label, *parse_label(label)) for label in found)
        return [label for label, morph, ends in parsed if not ends or word.endswith(morph.text)]

    return lambda words: [label for word in words for label in labels(word)]


@lru_cache(maxsize=2)
def _labels_by_morph(labels: Vocabulary) -> dict[str, list[str]]:
    found = defaultdict(list)
    for morph, label in zip(read_labels(labels)[0], labels.words):
        found[morph].append(label)
    return found


def _pieces(batch: OptionBatch, morphs: bool) -> _Pieces:
    words, numbers = drop_unused(batch.text.target_tokens, batch.text.tokens)
    text = Vocabulary.of(read_labels(Vocabulary.of(words))[0] if morphs else words).spelling
    return _Pieces(numbers, text, _line_starts(text), batch.text.spelling[batch.text.tokens])


def _line_starts(text: np.ndarray) -> np.ndarray:
    return np.append(0, np.flatnonzero(text == LINE_FEED) + 1)


def _covered(starts: np.ndarray, ends: np.ndarray, size: int) -> np.ndarray:
    steps = np.bincount(starts, minlength=size + 1) - np.bincount(ends, minlength=size + 1)
    return np.cumsum(steps)[:size] > 0


def _without(text: Corpus, left_out: np.ndarray) -> list[list[str]]:
    rows = zip(text.sentences(), pairwise(text.offsets.tolist()))
    return [list(compress(tokens, ~left_out[first:end])) for tokens, (first, end) in rows]


@kernel
def _fit_options(
    options: Options, pieces: _Pieces, lines: np.ndarray, starts: np.ndarray, fits: np.ndarray
) -> int:
    """Count the places where an option spells a part of its line. As many as there is room for go
    to `fits`, as the span, the option and two points."""
    count = 0
    for sentence in range(len(starts) - 1):
        for span in range(options.sentence_spans[sentence], options.sentence_spans[sentence + 1]):
            for choice in range(options.spans[span].first_option, options.spans[span].end_option):
                option = options.records[choice]
                byte = pieces.text[pieces.offsets[pieces.numbers[option.first_token]]]
                for enters in range(starts[sentence], starts[sentence + 1] - 1):
                    if lines[enters + (lines[enters] == SPACE)] != byte:
                        continue
                    leaves = _spell(pieces, option.first_token, option.end_token, lines, enters)
                    if leaves >= 0 and count < len(fits):
                        fits[count, 0], fits[count, 1] = span, choice
                        fits[count, 2], fits[count, 3] = enters, leaves
                    count += leaves >= 0
    return count


@inline
def _spell(pieces: _Pieces, first: int, end: int, lines: np.ndarray, point: int) -> int:
    """The point that some tokens lead to from `point`, or -1."""
    for token in range(first, end):
        is_open = lines[point - 1] != SPACE and lines[point - 1] != LINE_FEED
        if is_open and pieces.spelling[token].starts_word:
            if lines[point] != SPACE:
                return -1
            point += 1
        piece = pieces.numbers[token]
        for place in range(pieces.offsets[piece], pieces.offsets[piece + 1] - 1):
            if lines[point] != pieces.text[place]:
                return -1
            point += 1
        if pieces.spelling[token].ends_word:
            if lines[point] != SPACE:
                return -1
            point += 1
    return point


def _on_chains(
    enters: np.ndarray, leaves: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """For each fit, whether it lies on a chain from one of the `starts` to one of the `ends`."""
    reached, ending = np.zeros((2, max(starts.max(initial=0), ends.max(initial=0)) + 1), np.bool_)
    reached[starts] = ending[ends] = True
    order = np.argsort(enters)
    _spread(enters[order], leaves[order], reached)
    _spread(leaves[order[::-1]], enters[order[::-1]], ending)
    return reached[enters] & ending[leaves]


@kernel
def _spread(sources: np.ndarray, targets: np.ndarray, reached: np.ndarray) -> None:
    for source, target in zip(sources, targets):
        reached[target] |= reached[source]
