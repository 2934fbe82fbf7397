"""Word alignment, on made-up languages whose links are known."""

import gzip

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, SHARED, needs_shared, refusal, smt_morph

from smt_morph.align.aligner import align, align_both_ways
from smt_morph.align.hmm import MAX_LENGTH
from smt_morph.align.links import Alignment, read_alignment
from smt_morph.align.settings import AlignmentSettings
from smt_morph.align.spelling import letter_pairs, likeness
from smt_morph.corpus.parallel import Bitext, read_bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import row_of_items

SETTINGS = AlignmentSettings()
WORDS = 300


def translate(words, random):
    """Source, target and links. Neighbours may swap, and the source has articles besides."""
    order = list(range(len(words)))
    for place in np.flatnonzero(random.random(max(len(words) - 1, 0)) < 0.15):
        order[place], order[place + 1] = order[place + 1], order[place]
    source, places = [], []
    for word in words:
        source += ["the"] * (random.random() < 0.1)
        places.append(len(source))
        source.append(chr(0x4E00 + word))
    target = [chr(0x5E00 + words[k]) for k in order]
    return " ".join(source), " ".join(target), {(places[k], j) for j, k in enumerate(order)}


def made_up(lengths):
    random = np.random.default_rng(5)
    zipf = 1 / np.arange(5, WORDS + 5)
    return [translate(random.choice(WORDS, n, p=zipf / zipf.sum()), random) for n in lengths]


PAIRS = made_up([5, 9, 14] * 800)


def bitext_of(pairs):
    return Bitext(*(Corpus.from_lines(pair[side] for pair in pairs) for side in (0, 1)))


def link_sets(alignment):
    return [{tuple(map(int, k.split("-"))) for k in line.split()} for line in alignment.lines()]


def f_measure(found, pairs):
    right = sum(len(links & pair[2]) for links, pair in zip(found, pairs))
    return 2 * right / (sum(map(len, found)) + sum(len(pair[2]) for pair in pairs))


def test_the_true_links_are_found():
    assert f_measure(link_sets(align(bitext_of(PAIRS))), PAIRS) > 0.97


def test_each_direction_gives_a_token_at_most_one_link():
    forward, backward = align_both_ways(bitext_of(PAIRS), SETTINGS)
    assert all(len({j for _, j in links}) == len(links) for links in link_sets(forward))
    assert all(len({i for i, _ in links}) == len(links) for links in link_sets(backward))


def test_threads_change_nothing():
    bitext = bitext_of(PAIRS * 3)
    assert list(align(bitext, jobs=1).lines()) == list(align(bitext, jobs=3).lines())


@pytest.mark.parametrize("length", [100, MAX_LENGTH - 70, 3 * MAX_LENGTH])
def test_a_long_line_is_aligned(length):
    pairs = made_up([length]) + PAIRS
    assert f_measure(link_sets(align(bitext_of(pairs)))[:1], pairs[:1]) > 0.93


def test_empty_and_lopsided_pairs_keep_their_lines():
    word, translation = chr(0x4E00), chr(0x5E00)
    odd = [
        ("", ""),
        (word, ""),
        ("", translation),
        (word, f"{translation} " * 5000),
        (f"{word} " * MAX_LENGTH, translation),
        (f"{word} " * MAX_LENGTH, f"{translation} " * MAX_LENGTH),
    ]
    bitext = bitext_of(odd + PAIRS + odd[:1])
    alignment = align(bitext)
    alignment.check_fits(bitext)
    found = link_sets(alignment)
    assert found[:3] + found[-1:] == [set()] * 4
    assert f_measure(found[len(odd) : -1], PAIRS) > 0.95


@pytest.mark.parametrize("pairs", [[], [("", "")], [("a", "")], [("", "b")]])
def test_nothing_to_align(pairs):
    assert list(align(bitext_of(pairs)).lines()) == [""] * len(pairs)


@pytest.mark.parametrize("pairs", [[("a", "x")], [("a b c", "x y z")], [("a b c", "x y z")] * 50])
def test_a_corpus_that_says_nothing_is_aligned_along_the_diagonal(pairs):
    diagonal = {(k, k) for k in range(len(pairs[0][0].split()))}
    assert link_sets(align(bitext_of(pairs))) == [diagonal] * len(pairs)


def test_spelling_links_words_that_are_seen_once():
    bitext = bitext_of([("strasbourg/STM gutenberg/STM", "gutenbergin strasbourgissa"), *PAIRS])
    assert link_sets(align(bitext))[0] == {(0, 1), (1, 0)}
    assert link_sets(align(bitext, AlignmentSettings(spelling_weight=0)))[0] == {(0, 0), (1, 1)}


def test_likeness_of_spellings():
    first = letter_pairs(Vocabulary.of(["Kosovo", "parlament", "talo/STM+", "συνθήκη", "/"]))
    second = letter_pairs(Vocabulary.of(["kosovo", "parlamentin", "hus/STM+", "договор", "/"]))
    same, alike, tagged, foreign, slash = likeness(first.sets, second.sets)
    assert same == slash == pytest.approx(1)
    assert 0.5 < alike < 1
    assert tagged == foreign == 0
    assert (first.beginnings == second.beginnings).tolist() == [True, True, False, False, True]


def test_a_guide_decides_what_the_text_leaves_open_but_no_more():
    pairs = [
        ("p q", "x y"),
        (f"{chr(0x4E00)} {chr(0x4E01)}", f"{chr(0x5E00)} {chr(0x5E01)}"),
        *PAIRS,
    ]
    guide = Alignment.from_lines(["0-1 1-0"] * 2 + [""] * len(PAIRS))
    found = link_sets(align(bitext_of(pairs), guide=guide))
    assert found[:2] == [{(0, 1), (1, 0)}, {(0, 0), (1, 1)}]
    with pytest.raises(InputError, match="the guide has 2402 lines"):
        align(bitext_of(PAIRS), guide=guide)


def test_the_command_prints_a_line_for_each_line(tmp_path):
    awkward = " ".join([*AWKWARD_TOKENS, "u" * 1000])
    pairs = [(awkward, awkward), ("", "x"), *PAIRS[:300]]
    source = "\r\n".join(pair[0].replace(" ", "\u2028\t") for pair in pairs)
    (tmp_path / "source").write_text(source, "utf-8-sig")
    (tmp_path / "target.gz").write_bytes(
        gzip.compress("".join(f"{p[1]}\n" for p in pairs).encode())
    )
    lines = smt_morph("align", tmp_path / "source", tmp_path / "target.gz").stdout.splitlines()
    assert lines == list(align(bitext_of(pairs)).lines())
    assert lines[:2] == [" ".join(f"{k}-{k}" for k in range(len(awkward.split()))), ""]


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        (b"x\n", [], "has 2 lines but"),
        (b"x\n\xe4\n", [], "target, line 2: not utf-8"),
        (b"", [], "target: has no text"),
        (b"x\ny\n", ["--symmetrisation", "gdfa"], "grow-diag-final-and"),
    ],
)
def test_the_command_refuses(target, options, cause, tmp_path):
    (tmp_path / "source").write_text("a\nb\n")
    (tmp_path / "target").write_bytes(target)
    assert cause in refusal("align", tmp_path / "source", tmp_path / "target", *options)


@needs_shared
def test_most_links_on_real_text_are_mgiza_s_too():
    data = SHARED / "data" / "europarl-39k"
    bitext = read_bitext(data / "train.sv.gz", data / "train.fi.gz")
    rows = np.arange(10_000)
    theirs = read_alignment(SHARED / "reference" / "sv-fi" / "alignment.mgiza.gz", bitext)
    keys = [
        np.ravel_multi_index((row_of_items(a.offsets), a.source, a.target), (len(rows), 999, 999))
        for a in (align(bitext.select(rows), jobs=1), theirs.select(rows))
    ]
    assert np.isin(*keys).mean() > 0.68


def test_pairs_with_an_empty_side_change_no_other_links():
    pairs = PAIRS[:150]
    mixed = [pair for whole in pairs for pair in (("", whole[1]), whole, (f"new {whole[0]}", ""))]
    found = list(align(bitext_of(mixed)).lines())
    assert found[1::3] == list(align(bitext_of(pairs)).lines())
    assert set(found[::3] + found[2::3]) == {""}


def test_links_can_be_drawn(tmp_path):
    (tmp_path / "text").write_text("aa bb\nbb cc\naa\ncc aa\n")
    drawn = smt_morph("align", tmp_path / "text", tmp_path / "text", "--draw").stdout
    assert drawn.startswith("line 1\naa ■ ·\nbb · ■\n")
