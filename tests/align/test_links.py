"""Links and their text."""

import numpy as np
import pytest

from smt_morph.align.links import Alignment, read_alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError

BITEXT = Bitext(Corpus.from_lines(["a b", "", "a"]), Corpus.from_lines(["x y z", "x", "y"]))


def test_links_are_sorted_and_listed_once():
    alignment = Alignment.from_lines(["1-0 0-12\t1-0  0-2 ", "", "3-1"])
    assert list(alignment.lines()) == ["0-2 0-12 1-0", "", "3-1"]
    assert list(alignment.transposed().lines()) == ["0-1 2-0 12-0", "", "1-3"]
    assert list(alignment.select(np.array([2, 1, 2])).lines()) == ["3-1", "", "3-1"]


@pytest.mark.parametrize("lines", [[], ["", ""]])
def test_no_links_at_all(lines):
    assert list(Alignment.from_lines(lines).transposed().lines()) == lines


def test_a_file_saved_on_windows(tmp_path):
    (tmp_path / "links").write_bytes(b"\xef\xbb\xbf1-2 0-0\r\n\r\n0-0")
    assert list(read_alignment(tmp_path / "links", BITEXT).lines()) == ["0-0 1-2", "", "0-0"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0-0\n\n", "links has 2 lines but .* has 3"),
        ("0-0\n\n0:0\n", "links, line 3: expected links such as"),
        ("0-0-1\n\n\n", "links, line 1: expected links such as"),
        ("0-99999999999\n\n\n", "links, line 1: expected links such as"),
        ("2-1\n\n\n", "links, line 1: link 2-1 lies outside a pair of 2 and 3 tokens"),
        ("\n0-0\n\n", "links, line 2: link 0-0 lies outside"),
        ("999999-999999\n\n\n", "links, line 1: link 999999-999999 lies outside"),
    ],
)
def test_links_that_do_not_fit_are_refused(text, cause, tmp_path):
    (tmp_path / "links").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_alignment(tmp_path / "links", BITEXT)
