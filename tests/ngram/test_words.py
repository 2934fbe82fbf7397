import sys

import numpy as np
import pytest

from smt_morph.corpus.text import read_corpus
from smt_morph.ngram import words
from smt_morph.support.storage import digest

SPACES = [character for character in map(chr, range(sys.maxunicode)) if character.isspace()]


@pytest.mark.parametrize("block_lines", [1, 7, 500])
def test_gives_what_the_plain_reader_gives(tmp_path, monkeypatch, block_lines):
    monkeypatch.setattr(words, "BLOCK_LINES", block_lines)
    pieces = [*"abcä€\x01\u00ad\u200b😀" * 12, *SPACES, *" " * 20, *"\n" * 8]
    text = "".join(np.random.default_rng(0).choice(pieces, 30_000))
    (tmp_path / "text").write_bytes(f"\n\na\n{text}".encode())
    assert digest(words.read_large_corpus(tmp_path / "text")) == digest(
        read_corpus(tmp_path / "text")
    )
