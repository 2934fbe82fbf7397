import random

import numpy as np
import pytest

from smt_morph.align.links import Alignment
from smt_morph.aware.cognates import train_letters
from smt_morph.aware.guesses import Guess, WordMarks
from smt_morph.aware.neighbours import find_neighbours
from smt_morph.aware.parts import linked_words, train_parts
from smt_morph.aware.rare import rare_scores, rare_words
from smt_morph.aware.views import as_endings, view_words
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import UNCHANGED, Model
from smt_morph.decode.targets import TargetModel
from smt_morph.morphs.analysis import Analyser
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.lookup import source_phrases, target_phrases
from smt_morph.phrases.table import MOSES_SCORES


def listed(pairs):
    sides = map(Corpus.from_lines, zip(*pairs))
    return table_from_pairs(*sides, np.zeros((len(pairs), 4)), None, MOSES_SCORES)


def test_vowel_harmony_is_found_and_other_near_suffixes_are_left_apart(analysed):
    back, front = ("ssa", "sta", "lla", "lle"), ("ssä", "stä", "llä", "lle")
    text = Corpus.from_lines(
        f"{stem}{number:02}{suffix}"
        for stem, suffixes, count in (("ta", back, 30), ("ky", front, 20))
        for number in range(count)
        for suffix in suffixes
    )
    analyser = analysed(text)
    assert analyser.variants == {"ssä": "ssa", "stä": "sta", "llä": "lla"}
    assert analyser.analyse(["kesäkylässä"]) == [(["kes", "kyl"], "kesäkylässa")]
    mixed = ["ky03llä", "kesäkylässä", "ta00ssa"]
    plain = Analyser(analyser.segmenter, analyser.variants, 3)
    assert analyser.analyse(mixed) == plain.analyse(mixed)


def test_the_model_of_endings_classes_a_new_word_by_its_last_letters(analysed):
    text = Corpus.from_lines([f"on {number}en" for number in range(400)])
    views = view_words(text, analysed(text))
    model = TargetModel(train_ngrams(as_endings(text, views), NgramSettings()), views.endings)
    frequent, rare, new, odd = model.ids(["0en", "399en", "uuden", "uusi"])
    assert frequent != rare == new != odd


def test_linked_words_are_the_distinct_pairs_that_share_no_link():
    words = Bitext(
        Corpus.from_lines(["talossa on 5", "talossa", "ei ole"]),
        Corpus.from_lines(["5 är i huset", "i huset", "saknas"]),
    )
    pairs = linked_words(words, Alignment.from_lines(["0-2 0-3 1-1 2-0", "0-0 0-1", "0-0 1-0"]))
    assert list(zip(pairs.source.lines(), pairs.target.lines())) == [
        ("talossa", "i huset"),
        ("on", "är"),
    ]


@pytest.mark.parametrize("word_lm", [False, True])
def test_a_new_compound_is_translated_part_by_part(word_lm, analysed):
    stems = dict(
        zip("kesä talo meri tori katu puro".split(), "somm hust hava torg gata bäck".split())
    )
    pairs = [(a + b, stems[a] + stems[b]) for a in stems for b in stems if a + b != "meritalo"]
    words = Bitext(*map(Corpus.from_lines, zip(*pairs, *stems.items())))
    model = train_parts(words, analysed(words.source), analysed(words.target), word_lm)
    guesses = model.translate(["meritalo", "xxxxtalo"])
    assert guesses[0].translation.replace(" ", "") == "havahust" and not guesses[0].copied
    assert all(guess.copied for guess in guesses if guess.word == "xxxxtalo")
    parts = model.parts("meritalo", guesses[0].translation)
    assert " ".join(source for source, _ in parts) == "meri talo"
    assert not model.parts("meritalo", "bäck")


@pytest.fixture(scope="module")
def letters():
    draw = random.Random(1)
    syllables = "bæ kø ta ri mo lu sø næ".split()
    danish = ["".join(draw.choices(syllables, k=4)) for _ in range(300)]
    swedish = [word.replace("æ", "ä").replace("ø", "ö") for word in danish]
    words = Bitext(Corpus.from_lines(danish), Corpus.from_lines(swedish))
    return train_letters(words, Alignment.from_lines(["0-0"] * len(danish)))


def test_cognates_teach_the_spelling_of_a_new_word(letters):
    spellings = [guess.translation for guess in letters.translate(["næbærisøkølu"])]
    assert spellings[0] == "näbärisökölu" and "næbærisøkølu" in spellings
    sources, targets = zip(*letters.parts("næbærisøkølu", "näbärisökölu"))
    assert ("".join(sources), "".join(targets)) == ("næbærisøkølu", "näbärisökölu")


def test_a_word_with_a_letter_that_was_never_seen_is_left_alone(letters):
    assert [guess.translation for guess in letters.translate(["næxæri"])] == ["næxæri"]


def test_the_nearest_neighbour_comes_first_and_a_far_one_not_at_all():
    pairs = [("komitea", "utskott"), ("komissio", "kommission"), ("komissiolle", "till den")]
    guesses = find_neighbours(listed(pairs)).translate(["komissiot", "ko"])
    assert [guess.translation for guess in guesses] == ["kommission", "till den"]
    assert find_neighbours(listed(pairs)).parts("komissiot", "till den") == [pairs[2]]


def test_marks_that_recur_in_words_are_letters_and_codes_are_never_spelt():
    text = Corpus.from_lines(["m+xari ne+ +ki ẹ̀wà ọ̀rẹ́ ẹ̀ a/b 5+5 , 3:e"])
    spells = WordMarks.of(text.vocabulary).spells
    assert all(map(spells, ["k+ye", "ẹ̀ka", "e-post"]))
    assert not any(map(spells, ["+", "5+5", "c/d", "a5", ","]))


def test_guesses_are_merged_and_made_only_for_rare_words_that_are_spelt():
    class Always:
        def __init__(self, *translations):
            self.translations = translations

        def translate(self, words, jobs):
            return [Guess(w, t or w, -n) for w in words for n, t in enumerate(self.translations)]

    table = listed([("ofta", "usein"), ("sällan", "harvoin")])
    guessers = {"morphs": Always("a", "b"), "letters": Always("b", ""), "neighbours": None}
    model = Model(table, (), supplement_scores=rare_scores(list(guessers)))
    rare = rare_words(Corpus.from_lines(["ofta ofta sällan"]), 1, guessers, {}, None)
    more = rare.phrases(Corpus.from_lines(["ofta sällan aldrig a5-0244 80.000"]), model, 1)
    entries = np.arange(len(more.entries.scores))
    pairs = zip(source_phrases(more, entries).lines(), target_phrases(more, entries).lines())
    scores = {
        pair: dict(zip(more.score_names, row)) for pair, row in zip(pairs, more.entries.scores)
    }
    assert set(scores) == {(w, t) for w in ("sällan", "aldrig") for t in ("a", "b", w)}
    a, b = scores["aldrig", "a"], scores["aldrig", "b"]
    assert a["morphs: support"] > b["morphs: support"] > 0 == a["letters: support"]
    assert b["letters: support"] == a["morphs: support"]
    assert [pair for pair in scores if scores[pair][UNCHANGED]] == [("aldrig", "aldrig")]
