import sys

import numpy as np
import pytest

from smt_morph.corpus import lines
from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.support.storage import digest

SPACES = [character for character in map(chr, range(sys.maxunicode)) if character.isspace()]


@pytest.mark.parametrize("block", [0, 7, 5000])
def test_splits_as_python_does_whatever_the_block(tmp_path, monkeypatch, block):
    monkeypatch.setattr(lines, "BLOCK", block)
    pieces = [*"abcä€\x01\u00ad\u200b😀" * 12, *SPACES, *" " * 20, *"\n" * 8]
    text = "".join(np.random.default_rng(0).choice(pieces, 30_000))
    (tmp_path / "text").write_bytes(f"\n\na\n{text}".encode())
    given = f"\n\na\n{text}".removesuffix("\n").split("\n")
    expected = Corpus.from_sentences(map(str.split, given))
    assert digest(Corpus.from_lines(f"{line}\n" for line in given)) == digest(expected)
    assert digest(read_corpus(tmp_path / "text")) == digest(expected)
