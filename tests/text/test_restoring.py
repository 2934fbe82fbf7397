"""Sentences, case and spacing, through a word-for-word translator. The text is model-written."""

import random
import unicodedata

import pytest

from smt_morph.corpus.text import Corpus
from smt_morph.support import storage
from smt_morph.text.learning import learn_preparation
from smt_morph.text.preparation import prepare_text
from smt_morph.text.settings import TextSettings

SPANISH = [
    "La casa de Rosa tiene una rosa.",
    "¿Es un aviso importante de la ONU?",
    "La casa, dijo Pedro, es «grande».",
    "Hoy la casa es de Pedro: es grande.",
]
ENGLISH = [
    "The house of Rosa has a rose.",
    "Is it an important notice of the UN?",
    'The house, said Peter, is "big".',
    "Today the house is Peter's: it is big.",
]
DICTIONARY = dict(
    pair.split("=")
    for pair in "la=the casa=house tiene=has una=a rosa=rose aviso=notice importante=important "
    'ONU=UN Pedro=Peter es=is grande=big dijo=said «=" »=" ¿= hoy=today'.split()
)

ALPHABETS = [
    "abcdeiıİIßẞñ ABCDÑ",
    "αβγοσς ΑΒΣΟάΐ",
    "абвгдя АБЯ",
    "ǆǅǄŉﬁǰ aA",
    "աբգև ԱԲ",
    "აბგ ᲐᲑ",
    "ᎠᎡꭰꭱ",
    "aeọ\u0300\u0331\u0303\xad+'’ʼ´:·",
    "ابتهی\u200c\u064e",
    "אבג\u05b8׳״",
    "कखआएँेि्\u200d",
    "ሀለሐ",
    "ᐃᓄᒃ",
    "가나다학교",
    "我们学校のはカタナー",
    "เราไปโงียน่",
    "ខ្មែរស",
    "မြန်မာ္",
    "བོད་སྐ",
    "0123٤५",
    "😀👍🏽\u200d🇫🇮\ufe0f",
]
MARKS = [
    *".,;:!?¿¡()[]«»„“”‘’\"'-–—…/%$€#*&@=|।،؟።。，「」\u200b\u200f␣",
    *"... <b> </b> {x} 10:30 km/h https://example.org/a?b a@example.org @-@".split(),
    "10 000",
]
GAPS = ["", "", " ", " ", " ", " ", "\xa0", "\u202f", "\t", " \t"]


def random_lines(seed, count=60):
    draw = random.Random(seed)
    alphabets = [alphabet.replace(" ", "") for alphabet in draw.sample(ALPHABETS, 3)]
    words = ["".join(draw.choices(draw.choice(alphabets), k=draw.randint(1, 6))) for _ in range(30)]
    words += [change(word) for word in words[:8] for change in (str.upper, str.title, str.lower)]
    lines = []
    for _ in range(count):
        parts = draw.choices(words * 2 + MARKS, k=draw.randint(1, 12))
        line = "".join(draw.choice(GAPS) + part for part in parts) + draw.choice(
            ["", ".", " ", "\t"]
        )
        lines.append(unicodedata.normalize("NFC", line))
    return lines


@pytest.fixture(scope="module")
def sides():
    return learn_preparation([SPANISH], "es"), learn_preparation([ENGLISH], "en")


@pytest.mark.parametrize("seed", range(40))
def test_copied_text_comes_back_as_it_was(seed, word_for_word):
    lines = random_lines(seed)
    case = ("truecase", "lowercase", "keep")[seed % 3]
    preparation = learn_preparation([lines[:40]], "und", TextSettings(case=case), tokenized=False)
    assert word_for_word(lines, preparation, preparation) == lines
    assert all(word.split() == [word] for word in preparation.read(lines).words.vocabulary.words)


@pytest.mark.parametrize("training", [None, SPANISH, ["a house .", "a dog , too ."], [""]])
def test_the_cases_come_back_as_they_were(cases, training, word_for_word):
    preparation = learn_preparation([training or cases], "und")
    assert word_for_word(cases, preparation, preparation) == cases


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Hoy Rosa tiene una rosa. La casa es grande.", "Today Rosa has a rose. The house is big."),
        ("AVISO IMPORTANTE, 5 km/h", "NOTICE IMPORTANT, 5 km/h"),
        ("La casa es GRANDE.", "The house is BIG."),
        ("la casa", "the house"),
        ("Aviso Importante", "Notice Important"),
        ("NATO tiene una casa", "NATO has a house"),
        ("McDonald dijo: «La casa es grande».", 'McDonald said: "The house is big".'),
        ("¿Es Pedro? Es la ONU.", "Is Peter? Is the UN."),
        ("  - La casa\t\tLa rosa ", "  - The house\t\tThe rose "),
        ("1. La casa (grande)", "1. The house (big)"),
        ("<b>La casa</b> es <i>grande</i>, {x}.", "<b>The house</b> is <i>big</i>, {x}."),
        ("La  casa\u2028es\rgrande", "The house is big"),
        ("La casa 김 민수 我们学校 es 15 %", "The house 김 민수 我们学校 is 15 %"),
    ],
)
def test_each_word_gets_its_own_case_and_spacing(sides, line, expected, word_for_word):
    assert word_for_word([line], *sides, DICTIONARY) == [expected]


def test_a_capital_stays_at_the_start_but_a_name_takes_its_own_along(sides, word_for_word):
    lines = ["Obama tiene", "La Rosa", "A casa", "iPhone tiene", "tiene iPhone"]
    assert word_for_word(lines, *sides, DICTIONARY, reversed) == [
        "Has Obama",
        "Rosa the",
        "House a",
        "Has iPhone",
        "iPhone has",
    ]


def test_words_that_the_truecaser_never_saw_get_their_capitals(sides, word_for_word):
    respelt = {"la": "'ǆe", "casa": "kasa", "Pedro": "Pjotr"}
    assert word_for_word(["La casa, Pedro", "LA CASA"], *sides, respelt) == [
        "'ǅe kasa, Pjotr",
        "'ǄE KASA",
    ]


def test_dotted_and_dotless_i_final_sigma_and_sharp_s(sides, word_for_word):
    turkish = learn_preparation([["Bu ışık iyi.", "Bir insan kızı gördü."]], "und")
    assert turkish.prepare("Işık. İnsan.") == "ışık . insan .".split()
    words = {"casa": "ışık", "rosa": "insan", "la": "iyi"}
    assert word_for_word(["Casa. La rosa.", "LA CASA"], sides[0], turkish, words) == [
        "Işık. İyi insan.",
        "İYİ IŞIK",
    ]
    other = learn_preparation([["Η οδός είναι εδώ.", "Die Straße ist groß."]], "und")
    assert other.prepare("Οδός. Η ΟΔΟΣ. DIE STRASSE") == "οδός . η οδός . die Straße".split()


@pytest.mark.parametrize(
    "sentences",
    [
        ["Il dit\xa0: «\xa0oui\xa0».", "Tu viens\u202f?"],
        ["Han sagde: »ja«.", "Du kommer?"],
        ["Hän sanoi: ”kyllä”.", "Sinä tulet?"],
        ["Er sagte: „ja“.", "Du kommst?"],
        ["वह बोला: “हाँ”।", "तुम आओगे?"],
        ["هو قال، «نعم».", "هل جاء؟"],
        ["他说：「好」。", "你来？"],
    ],
)
def test_marks_are_spaced_as_the_target_spaces_them(sides, sentences, word_for_word):
    target = learn_preparation([sentences], "und")
    lines = ["Pedro dijo: «grande».", "Es Rosa?"]
    for line, sentence in zip(lines, sentences):
        words = dict(zip(sides[0].prepare(line), target.prepare(sentence), strict=True))
        assert word_for_word([line], sides[0], target, words) == [sentence]
    assert target.restore(prepare_text(target, sentences)) == sentences


def test_sentences_are_spaced_as_their_script_has_it(sides, word_for_word):
    chinese = learn_preparation([["他说好。", "你来。"]], "zh")
    assert word_for_word(["Casa. Casa."], sides[0], chinese, {"casa": "家", ".": "。"}) == [
        "家。家。"
    ]
    words = {"家": "house", "。": "."}
    assert word_for_word(["家。家。"], chinese, sides[1], words) == ["House. House."]


def test_a_target_without_capitals_gets_none_but_for_names(sides, word_for_word):
    target = learn_preparation([["ne ki.", "ki ne, ne."]], "und")
    assert word_for_word(["La casa, Obama."], sides[0], target, {"la": "ne", "casa": "ki"}) == [
        "ne ki, Obama."
    ]
    assert word_for_word(["ne ki. ki."], target, sides[0], {"ne": "la", "ki": "casa"}) == [
        "La casa. Casa."
    ]


@pytest.mark.parametrize(
    "line",
    [
        "Es grande.| Hoy no!| ¿Y qué?",
        "Dijo «es grande.»| Hoy no.",
        'Dijo "no."| "Hoy" es.',
        "Vino el Sr. Pérez y J. R. Soto.",
        "Abre a las 10 a. m.| La casa no.",
        "El 3. Mai es grande, etc. y más.",
        "¿Es grande? dijo Pedro.",
        "Ve a example.org.| Hoy no.",
        "हम आएँगे।| वह नहीं।",
        "他说：“好。”|你来？|我来。",
        "Πού είναι;| Εδώ.",
        "##| Hoy es",
    ],
)
def test_a_line_is_cut_into_sentences(sides, line):
    document = sides[0].read([line.replace("|", "")])
    found = ["".join(words) for words in document.written.sentences()]
    assert found == line.replace(" ", "").split("|")


def test_sentences_can_be_left_together():
    preparation = learn_preparation([SPANISH], "es", TextSettings(sentences=False))
    assert preparation.read(["Es. La casa.\tHoy"]).words.lengths.tolist() == [5, 1]


@pytest.mark.parametrize("capitals", [1, 200])
def test_tokenised_text_keeps_its_capitals(capitals):
    lines = ["das Haus ist klein ."] * capitals + [f"das w{n} ist da ." for n in range(200)]
    preparation = learn_preparation([lines], "de")
    assert [*prepare_text(preparation, lines).lines()] == lines
    assert preparation.prepare("Das Haus ist klein.") == lines[0].split()
    assert preparation.fold(["haus", "Haus", "Klein"]) == ["Haus", "Haus", "klein"]


def test_tokenised_text_with_capitals_at_its_starts_is_matched():
    preparation = learn_preparation([["Ett hus i EU .", "En bil , ett hus ."]], "sv")
    assert preparation.prepare("Ett hus, ett i EU.") == "Ett hus , ett i EU .".split()


def test_a_lowercased_system_takes_names_and_acronyms_from_the_source(word_for_word):
    side = learn_preparation([["fn och kommissionen , obama ."]], "sv")
    words = {"fn": "yk", "kommissionen": "komissio", "obamas": "obaman", "och": "ja"}
    assert side.lowercased
    assert word_for_word(["Och FN, Kommissionen och Obamas Rosa rosa."], side, side, words) == [
        "Ja YK, komissio ja Obaman Rosa rosa."
    ]


def test_tokenised_and_raw_texts_of_one_language_are_prepared_alike():
    tokenised = ["La casa es grande .", "Hoy , la casa ."]
    preparation = learn_preparation([tokenised], "es", dev=["La casa es, hoy."])
    assert preparation.raw
    assert prepare_text(preparation, tokenised).sentence(0) == preparation.prepare(
        "La casa es grande."
    )
    assert preparation.restore(Corpus.from_lines(["la casa , hoy ."])) == ["La casa, hoy."]


def test_a_preparation_and_a_document_can_be_stored(sides, cases, tmp_path):
    storage.save((sides[0], sides[0].read(cases)), tmp_path / "text")
    preparation, document = storage.load(tmp_path / "text")
    assert storage.digest(preparation.read(cases)) == storage.digest(document)


def test_an_unknown_first_word_is_a_name_unless_it_is_like_a_known_word(sides):
    assert sides[0].prepare("Obama. Grandes.") == "Obama . grandes .".split()


def test_a_name_keeps_its_capital_in_a_language_that_was_lowercased(sides, word_for_word):
    target = learn_preparation([["pedron talo ."]], "fi")
    words = {"casa": "talo", "Pedro": "pedron", "la": "se"}
    assert word_for_word(["La Casa Pedro."], sides[0], target, words) == ["Se talo Pedron."]


@pytest.mark.parametrize(("times", "form"), [(2, "den"), (3, "Den")])
def test_a_rare_form_is_kept_unless_it_looks_like_a_slip(times, form):
    preparation = learn_preparation([["Se den bil."] * 50 + ["Se Den Haag."] * times], "da")
    assert preparation.prepare("Se Den Haag.")[1] == form
