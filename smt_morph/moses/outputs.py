"""Reading what Moses' decoders write: n-best lists, and translations marked with their spans."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model
from smt_morph.decode.translations import Trace
from smt_morph.moses.escapes import unescaped
from smt_morph.phrases.lookup import find_entries
from smt_morph.support.ragged import offsets_of, row_of_items

_SPAN = re.compile(r"\|(\d+)-(\d+)\|")


class Outputs(NamedTuple):
    """Translations as Moses spelt them, by sentence and best first."""

    sentence: np.ndarray
    text: Corpus
    scores: np.ndarray
    features: np.ndarray

    def select(self, rows: np.ndarray) -> "Outputs":
        return Outputs(
            self.sentence[rows], self.text.select(rows), self.scores[rows], self.features[rows]
        )

    def offsets(self, sentences: int) -> np.ndarray:
        return np.searchsorted(self.sentence, np.arange(sentences + 1))


def read_nbest(lines: Iterable[str], model: Model) -> Outputs:
    """Lines of `sentence ||| translation ||| Name= values ... ||| score`.

    Features come in the model's order. One that is not listed, as Moses does not list the penalty
    for unknown words, is 0.
    """
    rows = [line.split("|||", 4)[:4] for line in lines]
    width = len(model.untuned_weights())
    features = np.zeros((len(rows), width))
    if rows:
        column_of = model.by_group(np.arange(width))
        fields = rows[0][2].split()
        columns = [column for name in fields if name[-1] == "=" for column in column_of[name[:-1]]]
        values = " ".join(row[2] for row in rows).split()
        places = (place for place, field in enumerate(fields) if field[-1] != "=")
        for column, place in zip(columns, places, strict=True):
            features[:, int(column)] = list(map(float, values[place :: len(fields)]))
    return Outputs(
        np.array([int(row[0]) for row in rows], np.int64),
        Corpus.from_lines(row[1] for row in rows),
        np.array([float(row[3]) for row in rows]),
        features,
    )


def read_best(lines: Iterable[str]) -> Outputs:
    """Lines of `score translation`, which `-output-hypo-score` gives."""
    rows = [line.split() or ["0"] for line in lines]
    text = Corpus.from_sentences(row[1:] for row in rows)
    scores = np.array([float(row[0]) for row in rows])
    return Outputs(np.arange(len(rows)), text, scores, np.zeros((len(rows), 0)))


def restore_units(model: Model, text: Corpus) -> Corpus:
    """Moses' output in the model's target units, without escapes or marks of spans."""
    kept = _spans(text.vocabulary.words)[text.tokens, 0] < 0
    text = Corpus(text.vocabulary, text.tokens[kept], offsets_of(kept)[text.offsets])
    text = unescaped(text.compact())
    # Moses copies an unknown token as it stands, though the two sides' units may differ.
    known = model.table.target_vocabulary.index
    return text.respelt([t if t in known else model.copy([t])[0] for t in text.vocabulary.words])


def read_trace(model: Model, source: Corpus, text: Corpus) -> Trace:
    """The phrases of translations in which `|first-last|` follows each, naming its source span."""
    spans = _spans(text.vocabulary.words)[text.tokens]
    marks = np.flatnonzero(spans[:, 0] >= 0)
    first, last = spans[marks].T
    offsets = np.searchsorted(marks, text.offsets)
    unknown = np.array(
        [not len(find_entries(model.table, [token])) for token in source.vocabulary.words], bool
    )
    first_tokens = source.tokens[source.offsets[row_of_items(offsets)] + first]
    lengths = (np.diff(marks, prepend=-1) - 1).astype(np.int32)
    return Trace(offsets, first.copy(), last + 1, lengths, (first == last) & unknown[first_tokens])


def _spans(tokens: Sequence[str]) -> np.ndarray:
    """The span that each token marks, or two -1s. Any bar of the text itself is escaped."""
    marks = map(_SPAN.fullmatch, tokens)
    return np.array([m.groups() if m else (-1, -1) for m in marks], np.int32).reshape(-1, 2)
