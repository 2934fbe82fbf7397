"""Numbering the words of UTF-8 text by their hashes, with no Python string for each."""

from collections.abc import Iterable

import numpy as np

from smt_morph.support.hashing import IntTable, int_table, intern
from smt_morph.support.jit import inline, kernel
from smt_morph.support.strings import EMPTY_SPAN, extended

TAB, NEWLINE, RETURN, SPACE = b"\t\n\r "
UNICODE_SPACES = [c for c in map(chr, range(RETURN + 1, 0x3001)) if c.isspace() and c != " "]
"""What `str.split` separates at, beyond the bytes of `is_space`."""


@inline
def is_space(byte: int) -> bool:
    return byte <= SPACE and (byte == SPACE or TAB <= byte <= RETURN)


@inline
def hash_word(text: np.ndarray, at: int) -> tuple[int, int]:
    """The span hash of the word at `at`, and where it ends."""
    digest = EMPTY_SPAN
    while not is_space(text[at]):
        digest = extended(digest, text[at])
        at += 1
    return digest, at


def number_words(blocks: Iterable[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From blocks of lines: the distinct words' spelling, the tokens and the lines' lengths."""
    numbers, room, word_count = int_table(0), 0, 0
    spellings, tokens, lengths = ([np.empty(0, kind)] for kind in (np.uint8, np.int32, np.int64))
    for block in blocks:
        for space in UNICODE_SPACES:
            block = block.replace(space, " ")
        text = np.frombuffer(bytearray(f"{block}\n", "utf-8"), np.uint8)
        if word_count + len(text) // 2 > room:
            room = 2 * word_count + len(text) // 2
            numbers = int_table(room)
            _number_block(np.concatenate(spellings), word_count, numbers, 0)
        *parts, word_count = _number_block(text, block.count("\n") + 1, numbers, word_count)
        for whole, part in zip((spellings, tokens, lengths), parts):
            whole.append(part)
    return np.concatenate(spellings), np.concatenate(tokens), np.concatenate(lengths)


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
