import random

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS

from smt_morph.align.links import Alignment
from smt_morph.aware.allomorphs import allomorph_classes, suffix_variants
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.links import project
from smt_morph.aware.neighbours import find_neighbours
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.fronting import front_endings, restore_endings
from smt_morph.morphs.labels import Morph, word_labels
from smt_morph.morphs.units import join_morphs
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.lookup import target_phrases
from smt_morph.phrases.table import MOSES_SCORES


def test_fronting_moves_the_last_suffix_alone():
    text = Corpus.from_lines(["on/STM talo/STM+ i/SUF+ ssa/SUF epä/PRE+ onni/STM", ""])
    fronted = "on/STM ssa/SUF+ talo/STM+ i/SUF epä/PRE+ onni/STM"
    assert list(front_endings(text, True).lines()) == [fronted, ""]


def test_fronting_any_labels_keeps_their_words():
    draw = random.Random(0)

    def word():
        kinds = draw.choices(["PRE", "STM", "SUF"], k=draw.randint(1, 4))
        return word_labels([Morph(draw.choice(AWKWARD_TOKENS), kind) for kind in kinds])

    text = Corpus.from_sentences(sum((word() for _ in range(n % 5)), []) for n in range(200))
    back = restore_endings(front_endings(text, True), True)
    assert list(join_morphs(back).lines()) == list(join_morphs(text).lines())


def test_word_links_reach_every_pair_of_their_morphs():
    source = Corpus.from_lines(["a/STM", "i/STM hus/STM+ et/SUF"])
    target = Corpus.from_lines(["x/STM+ y/SUF", "nyt/STM talo/STM+ ssa/SUF"])
    links = project(Alignment.from_lines(["", "0-0 1-1"]), Bitext(source, target))
    assert list(links.lines()) == ["", "0-0 1-1 1-2 2-1 2-2"]


def test_vowel_harmony_is_found_and_other_near_suffixes_are_left_apart():
    back, front = ("ssa", "sta", "lla", "lle"), ("ssä", "stä", "llä", "lle")
    text = Corpus.from_sentences(
        [f"{stem}{number}/STM+", f"{suffix}/SUF"]
        for stem, suffixes, count in (("talo", back, 30), ("kylä", front, 20))
        for number in range(count)
        for suffix in suffixes
    )
    variants = suffix_variants(text)
    assert variants == {"ssä": "ssa", "stä": "sta", "llä": "lla"}
    assert sorted(allomorph_classes(text, variants, 4).names.words) == sorted(
        ["talo", "kylä", "-ssa", "-sta", "-lla", "-lle"]
    )


@pytest.fixture(scope="module")
def letters():
    draw = random.Random(1)
    syllables = "bæ kø ta ri mo lu sø næ".split()
    danish = ["".join(draw.choices(syllables, k=4)) for _ in range(300)]
    swedish = [word.replace("æ", "ä").replace("ø", "ö") for word in danish]
    words = Bitext(Corpus.from_lines(danish), Corpus.from_lines(swedish))
    return train_letters(words, Alignment.from_lines(["0-0"] * len(danish)))


def test_cognates_teach_the_spelling_of_a_new_word(letters):
    spellings = letters.translate(["næbærisøkølu"])
    assert spellings[0].text == "näbärisökölu"
    assert "næbærisøkølu" in [spelling.text for spelling in spellings]


def test_numbers_are_never_respelt_nor_taken_for_their_neighbours(letters):
    assert letters.translate(["bæ-0244", "80.000"]) == []
    source = Corpus.from_lines(["a5-0249/STM", "komissio/STM+", "komission/SUF"])
    target = Corpus.from_lines(["a5-0249/STM", "kommission/STM", "no/SUF"])
    table = table_from_pairs(source, target, np.zeros((3, 4)), None, MOSES_SCORES)
    neighbours = find_neighbours(table)
    assert neighbours.near("a5-0244/STM") == []
    ((entry, distance),) = neighbours.near("komissiot/STM")
    assert target_phrases(table, np.array([entry])).sentence(0) == ["kommission/STM"]
    assert distance == pytest.approx(1 / 9)
