import numpy as np
import pytest

from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import Trace, Translations
from smt_morph.evaluate.analysis import (
    assess_lines,
    base_form_bleu,
    splits_a_word,
    untranslated_words,
    with_trace,
)
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.word_kinds import KnownWords
from smt_morph.morphs.units import join_morphs, word_places
from smt_morph.support.ragged import offsets_of
from smt_morph.support.storage import load, save

KNOWN = "talo talon talossa auto auton autossa kirja kirjan kauppa kaupan harvinainen".split()


def translated(*sentences):
    """From each sentence's (source, target) phrases, in order. Equal sides mean a copy."""
    phrases = [(s.split(), t.split()) for sentence in sentences for s, t in sentence]
    source, target = (
        Corpus.from_lines(" ".join(pair[side] for pair in sentence) for sentence in sentences)
        for side in (0, 1)
    )
    offsets = offsets_of([len(sentence) for sentence in sentences])
    edges = offsets_of([len(s) for s, _ in phrases])
    before = np.repeat(source.offsets[:-1], np.diff(offsets))
    lengths, copied = zip(*((len(t), s == t) for s, t in phrases))
    trace = Trace(
        offsets, edges[:-1] - before, edges[1:] - before, *map(np.array, (lengths, copied))
    )
    places = word_places(source), word_places(target)
    return Translations(source, target, join_morphs(target), trace, np.zeros(len(source)), *places)


def test_a_boundary_inside_a_word_counts_on_either_side():
    found = translated(
        [("talo/STM+ n/SUF", "hus/STM+ ets/SUF"), ("./STM", "!/STM")],
        [("talo/STM+", "hus/STM"), ("ssa/SUF", "i/STM")],
        [],
        [("i/STM", "talo/STM+"), ("hus/STM", "ssa/SUF")],
        [("hus/STM", "talo/STM+")],
        [("hus/STM", "ssa/SUF")],
    )
    assert splits_a_word(found).tolist() == [False, True, False, True, False, False]


def test_a_word_is_untranslated_once_however_many_of_its_morphs_are_copied(tmp_path):
    found = translated(
        [("talo/STM", "hus/STM")],
        [("ja/STM", "och/STM"), ("xy/STM+", "xy/STM+"), ("zzy/STM", "zzy/STM")],
        [("kirja/STM+", "bok/STM+"), ("ssa/SUF", "ssa/SUF"), ("19/STM", "19/STM")],
    )
    texts = join_morphs(found.source), Corpus.from_lines(["hus", "och xyzzy", "i boken 19"])
    training = Corpus.from_sentences([KNOWN])
    assert untranslated_words(found, *texts, training) == [
        (1, "xyzzy", "name"),
        (2, "kirjassa", "inflected"),
        (2, "19", "number"),
    ]
    scored = assess_lines(found.words, [texts[1]], Scoring(), "und", texts[1])
    save(with_trace(scored, found, *texts, training), tmp_path / "assessment")
    assessment = load(tmp_path / "assessment")
    assert assessment.breakdown == scored.breakdown
    assert (scored.untranslated_sentences, assessment.untranslated_sentences) == (None, 2)
    assert assessment.analysis["untranslated_words"] == 3
    assert assessment.analysis["untranslated_compound"] == 0
    assert "bleu_base_forms" not in assessment.analysis


@pytest.mark.parametrize(
    ("word", "kind"),
    [
        ("a5-0327", "number"),
        ("§", "number"),
        ("ecuador", "name"),
        ("harvinainen", "seen"),
        ("kirjassa", "inflected"),
        ("kirjakauppa", "compound"),
        ("talo-autokirjassa", "compound"),
        ("talous", "other"),
        ("talo" * 250_000, "other"),
    ],
    ids=lambda value: value[:20],
)
def test_kinds(word, kind):
    assert KnownWords(KNOWN).kind(word, ["i", "ecuador"]) == kind


def test_base_forms_forgive_endings():
    reference = Corpus.from_lines(["ministrarna talade om förslagen i dag"])
    translation = Corpus.from_lines(["ministern talar om förslaget i dag"])
    assert base_form_bleu(translation, [reference], "sv") == pytest.approx(100)
    assert base_form_bleu(translation, [reference], "xx") is None
