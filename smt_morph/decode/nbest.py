"""N-best lists: each sentence's best distinct translations, with their features and phrases."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary, drop_unused
from smt_morph.decode.coverage import placement
from smt_morph.decode.model import DISTORTION, REORDERING, TABLE, Model
from smt_morph.decode.options import OptionBatch
from smt_morph.decode.paths import Paths
from smt_morph.decode.records import BatchText, Options, place_phrase, sentence_of
from smt_morph.decode.scoring import Weighted, score_phrase
from smt_morph.decode.translations import Trace, join_traces
from smt_morph.phrases.table import NEXT
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import join_offsets, row_of_items, take_rows


@dataclass(frozen=True, eq=False)
class NbestLists:
    """Sentence `n` has the translations from `offsets[n]` to the next: at least one, best first."""

    offsets: np.ndarray
    target: Corpus
    scores: np.ndarray
    features: np.ndarray
    trace: Trace

    @classmethod
    def concatenate(cls, parts: list["NbestLists"]) -> "NbestLists":
        return cls(
            join_offsets([part.offsets for part in parts]),
            Corpus.concatenate([part.target for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.features for part in parts]),
            join_traces([part.trace for part in parts]),
        )

    def moses_lines(self, model: Model, first_number: int = 0) -> Iterator[str]:
        """The lists in Moses' format, with morphs joined into words."""
        words = model.join(self.target)
        numbers = (row_of_items(self.offsets) + first_number).tolist()
        template = " ".join(
            f"{name}={' {:.7g}' * len(group)}" for name, group in model.feature_groups.items()
        )
        for number, line, features, score in zip(
            numbers, words.lines(), self.features, self.scores
        ):
            values = template.format(*features.tolist())
            yield f"{number} ||| {line.replace('|', '&#124;')} ||| {values} ||| {score:.7g}"


def read_paths(batch: OptionBatch, paths: Paths) -> NbestLists:
    """Spell the paths out, with their features."""
    options, text, count = batch.options, batch.text, paths.sentence_offsets[-1]
    offsets = paths.offsets[: count + 1]
    rows = options.records["row"][paths.option[: offsets[-1]]]
    positions, token_offsets = take_rows(text.offsets, rows)
    target = spell_out(text, text.tokens[positions], token_offsets[offsets])
    spans = paths.span[: len(rows)]
    starts, ends = options.spans["start"][spans], options.spans["end"][spans]
    marks = batch.copied[rows], batch.guessed(rows)
    trace = Trace(offsets, starts, ends, np.diff(token_offsets).astype(np.int32), *marks)
    features = feature_values(batch, paths, row_of_items(offsets), count)
    return NbestLists(paths.sentence_offsets, target, paths.scores[:count], features, trace)


def spell_out(text: BatchText, tokens: np.ndarray, offsets: np.ndarray) -> Corpus:
    """Sentences of a batch's tokens. An open label is closed if the next one starts a word."""
    words, numbers = drop_unused(text.target_tokens, tokens)
    starts, ends = text.spelling["starts_word"], text.spelling["ends_word"]
    before = np.flatnonzero(starts[tokens[1:]] & ~ends[tokens[:-1]])
    before = before[~np.isin(before + 1, offsets)]
    closed = [words[number].removesuffix("+") for number in numbers[before].tolist()]
    numbers[before] = len(words) + np.arange(len(before))
    vocabulary, distinct = Vocabulary.numbering(words + closed)
    return Corpus(vocabulary, distinct[numbers], offsets)


def feature_values(batch: OptionBatch, paths: Paths, groups: np.ndarray, count: int) -> np.ndarray:
    """[count, features]: the values of the paths' phrases, summed by the group of each."""
    values, starts = np.zeros((count, len(batch.weights))), batch.start_states()
    _score_paths(batch.options, batch.features, starts, starts.copy(), paths, groups, values)
    return values


@kernel
def _score_paths(
    options: Options,
    features: tuple[Weighted, ...],
    starts: np.ndarray,
    states: np.ndarray,
    paths: Paths,
    groups: np.ndarray,
    values: np.ndarray,
) -> None:
    for number in range(len(paths.sentence_offsets) - 1):
        sentence = sentence_of(options, number)
        for path in range(paths.sentence_offsets[number], paths.sentence_offsets[number + 1]):
            first, end = paths.offsets[path], paths.offsets[path + 1]
            previous_start, previous_end, previous_row = -1, 0, -1
            for step in range(first, end):
                span, choice = options.spans[paths.span[step]], paths.option[step]
                row, vector = options.records[choice].row, values[groups[step]]
                jump, way = placement(previous_start, previous_end, span.start, span.end)
                _add_stateless(options.features, previous_row, row, jump, way, vector)
                phrase = place_phrase(options, sentence, span, choice, step == end - 1)
                before = starts if step == first else states
                score_phrase(features, phrase, before, states, vector, 0.0)
                previous_start, previous_end, previous_row = span.start, span.end, row


@inline
def _add_stateless(
    table: np.ndarray, previous: int, row: int, jump: int, orientation: int, vector: np.ndarray
) -> None:
    for column in range(len(vector)):
        if column == REORDERING + orientation or not REORDERING <= column < TABLE:
            vector[column] += table[row, column]
    if previous >= 0:
        vector[REORDERING + NEXT + orientation] += table[previous, REORDERING + NEXT + orientation]
    vector[DISTORTION] -= jump
