"""The beginnings of a language model's words, so that it can follow a word morph by morph."""

from typing import NamedTuple

import numpy as np

from smt_morph.decode.spelling import LINE_FEED
from smt_morph.ngram.model import EMPTY_CONTEXT, UNKNOWN, NgramIndex, NgramModel, advance
from smt_morph.support.hashing import IntTable, int_table, intern, lookup
from smt_morph.support.jit import inline, kernel
from smt_morph.support.strings import prepended

PREFIX = np.dtype([("text", np.int64), ("word", np.int32), ("look_ahead", np.float32)])
"""A beginning's hash, the model's id for it as a whole word, and the greatest unigram
log-probability of a word that begins so."""

NO_LETTERS, NO_WORD, MID_WORD = range(3)
"""Between words; in something that begins no known word; in a word whose start is out of sight."""


class Prefixes(NamedTuple):
    numbers: IntTable
    records: np.ndarray


def word_prefixes(model: NgramModel | None) -> Prefixes:
    """Without a model, an empty stand-in of the same Numba type."""
    capacity = MID_WORD + 1 + (len(model.vocabulary.spelling) if model else 0)
    prefixes = Prefixes(int_table(capacity), np.zeros(capacity, PREFIX))
    if model:
        words = model.ids(model.vocabulary.words)
        _add_words(prefixes, model.vocabulary.spelling, words, model.index)
    return prefixes


@inline
def find_prefix(prefixes: Prefixes, text: int) -> int:
    return max(lookup(prefixes.numbers, text), NO_WORD)


@kernel
def _add_words(prefixes: Prefixes, text: np.ndarray, words: np.ndarray, index: NgramIndex) -> None:
    records = prefixes.records
    records[NO_WORD].word = UNKNOWN
    records[NO_WORD].look_ahead = advance(index, EMPTY_CONTEXT, UNKNOWN)[0]
    count, place = MID_WORD + 1, 0
    for word in words:
        unigram = advance(index, EMPTY_CONTEXT, word)[0]
        beginning, prefix = 0, NO_WORD
        while text[place] != LINE_FEED:
            beginning = prepended(np.int64(text[place]), beginning)  # type: ignore[arg-type]
            prefix = intern(prefixes.numbers, beginning, count)
            record = records[prefix]
            if prefix == count:
                record.text, record.word, record.look_ahead = beginning, UNKNOWN, unigram
                count += 1
            record.look_ahead = max(record.look_ahead, unigram)
            place += 1
        records[prefix].word = word
        place += 1
