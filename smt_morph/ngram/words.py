"""Numbering the words of UTF-8 text by their hashes, with no Python string for each."""

from itertools import islice
from pathlib import Path

import numpy as np

from smt_morph.corpus.lines import check_has_text, read_lines
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.hashing import IntTable, int_table, intern
from smt_morph.support.jit import inline, kernel
from smt_morph.support.ragged import offsets_of

TAB, NEWLINE, RETURN, SPACE = b"\t\n\r "
BLOCK_LINES = 500


@inline
def is_space(byte: int) -> bool:
    return byte <= SPACE and (byte == SPACE or TAB <= byte <= RETURN)


@inline
def hash_word(text: np.ndarray, at: int) -> tuple[int, int]:
    """A 63-bit hash of the word at `at`, and where it ends."""
    digest = 0
    while not is_space(text[at]):
        digest = ((digest ^ (digest >> 29)) + text[at] + 1) * 0x2545F4914F6CDD1D
        at += 1
    return digest & (2**63 - 1), at


def read_large_corpus(path: str | Path, encoding: str = "utf-8") -> Corpus:
    """What `read_corpus` gives, in half the time once Numba is loaded."""
    # All white space but the plain space is unprintable, so `str.split` still says what separates.
    lines = (s if s.isprintable() else " ".join(s.split()) for s in read_lines(path, encoding))
    numbers, room, word_count = int_table(0), 0, 0
    spellings, tokens, lengths = ([np.empty(0, kind)] for kind in (np.uint8, np.int32, np.int64))
    while block := list(islice(lines, BLOCK_LINES)):
        text = Vocabulary.of(block).spelling
        if word_count + len(text) // 2 > room:
            room = 2 * word_count + len(text) // 2
            numbers = int_table(room)
            _number_block(np.concatenate(spellings), word_count, numbers, 0)
        *parts, word_count = _number_block(text, len(block), numbers, word_count)
        for whole, part in zip((spellings, tokens, lengths), parts):
            whole.append(part)
    check_has_text(path, word_count > 0)
    vocabulary = Vocabulary(np.concatenate(spellings))
    return Corpus(vocabulary, np.concatenate(tokens), offsets_of(np.concatenate(lengths)))


def _number_block(
    text: np.ndarray, lines: int, numbers: IntTable, word_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """The spelling of the new words, the tokens, the lines' lengths and the new `word_count`."""
    spelling, tokens = np.empty_like(text), np.empty(len(text) // 2, np.int32)
    lengths = np.zeros(lines, np.int64)
    spelt, word_count = _number_words(text, numbers, word_count, spelling, tokens, lengths)
    return spelling[:spelt].copy(), tokens[: lengths.sum()].copy(), lengths, word_count


@kernel
def _number_words(
    text: np.ndarray,
    numbers: IntTable,
    word_count: int,
    spelling: np.ndarray,
    tokens: np.ndarray,
    lengths: np.ndarray,
) -> tuple[int, int]:
    start = line = place = spelt = 0
    while start < len(text):
        digest, end = hash_word(text, start)
        if end > start:
            tokens[place] = intern(numbers, digest, word_count)
            if tokens[place] == word_count:
                for at in range(start, end + 1):
                    spelling[spelt] = text[at] if at < end else NEWLINE
                    spelt += 1
                word_count += 1
            place += 1
            lengths[line] += 1
        line += text[end] == NEWLINE
        start = end + 1
    return spelt, word_count
