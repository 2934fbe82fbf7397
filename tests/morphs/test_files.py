import tarfile

import morfessor
import pytest
from helpers import AWKWARD_TOKENS, SHARED, needs_shared

from smt_morph.corpus.lines import write_lines
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.files import segmentation_lines
from smt_morph.morphs.gold import read_gold, score_boundaries
from smt_morph.morphs.labels import Morph
from smt_morph.morphs.segmenter import load_segmenter, train_segmenter
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.support.errors import InputError


@pytest.fixture
def file(tmp_path):
    def write(*lines):
        write_lines(tmp_path / "list.txt", lines)
        return tmp_path / "list.txt"

    return write


@pytest.mark.parametrize("method", ["categories-map", "baseline"])
def test_a_written_segmentation_reads_back(text, file, method):
    text = Corpus.from_lines([*text.lines(), " ".join(AWKWARD_TOKENS)])
    segmenter = train_segmenter(text, SegmenterSettings(method=method), 0)
    lines = list(segmentation_lines(segmenter))
    loaded, words = load_segmenter(file(*lines)), text.vocabulary.words
    assert loaded.segment(words) == segmenter.segment(words)
    assert list(segmentation_lines(loaded)) == lines


def test_the_morfessor_package_and_we_read_each_other(tmp_path, file):
    rows = [(3, "talossa", ("talo", "ssa")), (1, "c++", ("c", "+", "+")), (2, "#", ("#",))]
    io = morfessor.MorfessorIO(encoding="utf-8")
    io.write_segmentation_file(str(tmp_path / "theirs"), rows)
    ours = file(*segmentation_lines(load_segmenter(tmp_path / "theirs")))
    assert list(io.read_segmentation_file(str(ours))) == rows


def test_unlisted_words_are_cut_like_the_listed(file):
    stems = "talo auto kirkko koulu katu laiva kauppa".split()
    lines = [f"1 {stem}/STM + {end}/SUF" for stem in stems for end in ("ssa", "lle", "ksi")]
    segmenter = load_segmenter(file("# FlatCat", "", *lines[1:], "2 x/ZZZ + talo/STM"))
    assert segmenter.segment(["talossa", "berliinilevylle", "xtalo"]) == [
        [Morph("talo"), Morph("ssa", "SUF")],
        [Morph("berliinilevy"), Morph("lle", "SUF")],
        [Morph("x"), Morph("talo")],
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["1 a", "talo + ssa"], "line 2: not a Morfessor segmentation"),
        (["1 talo ssa"], "line 1: not a Morfessor"),
        (["1 talo +"], "line 1: not a Morfessor"),
        (["1 talo + ssa", "1 talos + sa"], "line 2: 'talossa' is segmented otherwise"),
        (["1 a/STM", "1 b/STM", "1 c/STM + d"], "line 3: a morph lacks"),
        (["1 a/STM", "1 c/STM + d/SFX"], "line 2: a morph lacks"),
        (["# nothing"], "has no segmentations"),
    ],
)
def test_a_faulty_segmentation_file_is_refused(file, lines, message):
    with pytest.raises(InputError, match=message):
        load_segmenter(file(*lines))


@needs_shared
def test_the_output_of_the_original_program_is_read():
    segmenter = load_segmenter(SHARED / "reference/categories-map/da.gz")
    assert len(segmenter.words) == 36_197 and segmenter.categorised


def test_gold_files_of_both_kinds_are_read(file):
    gold = read_gold(
        file(
            "# a comment",
            "talossa\ttalo:talo_N ssa:+INE, talossa:talossa",
            "eu:n\teu:eu_N \\::~ n:+GEN ~:+SG",
            "",
            "km:n  km: n",
            "2,5\t2, 5",
            '"kylän"\t"kylä n"',
            "teillä\tte i llä,tei llä,",
        )
    )
    assert gold.boundaries == {
        "talossa": [{4}, set()],
        "eu:n": [{2, 3}],
        "km:n": [{3}],
        "2,5": [{2}],
        "kylän": [{4}],
        "teillä": [{2, 3}, {3}],
    }


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["ab\ta b", "talossa\ttalo sa"], "line 2: 'talo sa' does not spell 'talossa'"),
        (["talossa"], "line 1"),
        (["talossa\ttalossa"], "no word in it is segmented"),
        ([], "no word in it is segmented"),
    ],
)
def test_a_faulty_gold_file_is_refused(file, lines, message):
    with pytest.raises(InputError, match=message):
        read_gold(file(*lines))


def test_each_word_is_scored_against_its_closest_alternative(file):
    gold = read_gold(file("abcd\ta bcd, ab c d", "efg\te f g", "hi\th i, hi"))
    score = score_boundaries([frozenset({2}), frozenset({1}), frozenset()], gold)
    assert score == pytest.approx((100, 50, 200 / 3, 3))
    assert score_boundaries([frozenset()] * 3, gold)[:3] == (0, 0, 0)


def test_binary_models_are_refused_with_the_way_to_export_them(file, tmp_path):
    morfessor.MorfessorIO().write_binary_model_file(tmp_path / "m.bin", morfessor.BaselineModel())
    with pytest.raises(InputError, match="binary Morfessor model.*morfessor -l .*m.bin -S"):
        load_segmenter(tmp_path / "m.bin")
    with tarfile.open(tmp_path / "m.tar.gz", "w:gz") as archive:
        archive.add(file("1 talo/STM"), "analysis")
    with pytest.raises(InputError, match="FlatCat archive.*tar -xOf .*m.tar.gz analysis"):
        load_segmenter(tmp_path / "m.tar.gz")
