"""Cutting text into words. All sample text is model-written."""

import random

import pytest

from smt_morph.corpus.tokenize import tokenize
from smt_morph.support.errors import InputError
from smt_morph.text.languages import language_of
from smt_morph.text.learning import learn_preparation
from smt_morph.text.preparation import prepare_text
from smt_morph.text.rawness import looks_raw
from smt_morph.text.settings import TextSettings

PLAIN = ["The house is small.", "We see the house, and a dog."]


def learnt(lines, **settings):
    return learn_preparation([lines], "und", TextSettings(**settings))


def tokens(line, preparation=None):
    document = (preparation or learnt(PLAIN)).read([line])
    return document.by_line(document.written).sentence(0)


def invented(syllables, seed=0, count=300):
    """Sentences of words that are made of these syllables, some quoted and some before a colon."""
    draw = random.Random(seed)
    words = ["".join(draw.choices(syllables, k=draw.randint(1, 4))) for _ in range(200)]
    frames = ["{}."] * 6 + ['{}, "{}".', "{}: {}?", "{} ({})!"]
    return [
        draw.choice(frames).format(*(" ".join(draw.choices(words, k=4)) for _ in "ab"))
        for _ in range(count)
    ], words


@pytest.mark.parametrize(
    "word",
    "Ọ̀rẹ́ t'o̱ki omba'apo don’t ko´e EU:n 3:e S:t col·lecció کتاب‌ها आएँगे co\xadoperate "
    "우리는 COVID-19 "
    "👨‍👩‍👧 🇫🇮 👍🏽 צה״ל 1,250.50 10:30 3/05/2024 5–10 snake_case コンピューター".split(),
)
def test_a_word_is_whole_also_beside_punctuation(word):
    assert tokens(f"«({word}),»") == ["«", "(", word, ")", ",", "»"]


@pytest.mark.parametrize(
    "expected", ["yes|,|no", "end|.|Then", "said|:|Hello", "y|/|o", "wait|...|what", "a|—|b"]
)
def test_a_missing_space_joins_no_words(expected):
    assert tokens(expected.replace("|", "")) == expected.split("|")


@pytest.mark.parametrize(
    ("syllables", "letters"),
    [
        ("ka m+ ti xa +k ne t+", "+"),
        ("ka ti' wa be' 'u lo", "'"),
        ("tla: o: ka ni pan ti me", ":"),
        ("n@ ka @t si lo mu", "@"),
        ("!na ka //o ti =a mu se", "!/="),
        ("ka?a lo ti mu?e se na", "?"),
        ("ka^ ti lo mu^ se", "^"),
        ("ка ті м' ло 'е", "'"),
        ("ka ti lo mu se", ""),
    ],
)
def test_the_text_shows_which_marks_are_letters(syllables, letters):
    lines, words = invented(syllables.split())
    preparation = learnt(lines)
    assert preparation.letters == letters
    whole = [tokens(f"({word}),", preparation) == ["(", word, ")", ","] for word in words]
    assert sum(whole) >= 0.95 * len(words)


def test_quotation_marks_and_slashes_are_no_letters():
    lines, words = invented("ka ti lo mu se".split())
    more = [f"{a} '{b} {c}' {a}/{c}." for a, b, c in zip(words, words[1:], words[2:])]
    assert learnt(lines + more).letters == ""


def test_letters_can_be_declared_by_language():
    settings = TextSettings(letters={"hch": "+ '"})
    ours, other = (learn_preparation([PLAIN], code, settings) for code in ("hch", "es"))
    assert (ours.letters, other.letters) == ("'+", "")
    assert ours.prepare("+m+xari ’ik+.") == ["+m+xari", "'ik+", "."]


@pytest.mark.parametrize("trained", "'’ʼ´")
def test_all_apostrophes_make_the_same_word(trained):
    preparation = learnt([f"Ko omba{trained}apo ka{trained}aru.", "Ko kuña."])
    assert {preparation.prepare(f"omba{typed}apo")[0] for typed in "'’ʼ´"} == {f"omba{trained}apo"}


def test_a_soft_hyphen_does_not_make_a_word_unknown():
    assert learnt(PLAIN).prepare("the hou\xadse") == ["the", "house"]


def test_split_apostrophes_are_joined_if_the_development_text_joins_them():
    dev, words = invented("ka t'a lo ch'u se".split(), seed=1)
    damaged = [line.replace("'", " ’ " if n % 2 else " '") for n, line in enumerate(dev)]
    preparation = learn_preparation([damaged], "und", dev=dev)
    assert [*prepare_text(preparation, damaged).lines()] == [
        *prepare_text(preparation, dev).lines()
    ]


def test_abbreviations_keep_their_dot():
    lines = [f"Tak, hr. formand, {word} er bl.a. godt." for word in "det han hun den".split()]
    assert (
        learnt(lines).prepare("Ja, hr. Berg, bl.a. det.") == "ja , hr. Berg , bl.a. det .".split()
    )


@pytest.mark.parametrize(
    "words",
    [
        "我们 明天 去 学校 他们 喜欢 图书馆 今天 看 书 朋友 买",
        "เรา ไป โรงเรียน พรุ่งนี้ เขา ชอบ หนังสือ วันนี้ กิน ข้าว",
    ],
)
def test_text_without_spaces_gets_units_like_words(words):
    draw = random.Random(0)
    sentences = [draw.choices(words.split(), k=6) for _ in range(300)]
    lines = list(map("".join, sentences))
    text = prepare_text(learnt(lines), lines)
    assert ["".join(units) for units in text.sentences()] == lines
    assert 3 < text.lengths.mean() < 9
    segmented = learnt([" ".join([*sentence, "。"]) for sentence in sentences])
    assert segmented.prepare(lines[0]) == sentences[0]


def test_raw_input_is_split_as_the_tokenised_training_text_was(word_for_word):
    lines = ["we don 't know eu : n plan , c++ or km/h .", "it 's eu : n rule : we can 't ."] * 10
    preparation = learnt(lines)
    assert not preparation.raw
    assert (
        preparation.prepare("We don’t know EU:n (c++).")
        == "we don 't know eu : n ( c++ ) .".split()
    )
    assert word_for_word(["A b."], preparation, preparation, {"a": "it 's", "b": "eu : n"}) == [
        "It's eu:n."
    ]


@pytest.mark.parametrize(
    "span",
    [
        "https://example.org/a_(b)?c=1&d=2",
        "www.example.org",
        "example.org/agua",
        "first.last+tag@example.co.uk",
        "10:30",
        "$1.50",
        "2024-05-03",
        "10 000,5",
        "km/h",
        "#tags",
        "@name",
        '<a href="a b.html">',
        "</b>",
        "&amp;",
        "{name}",
        "{{ user.name }}",
        "%(count)d",
        "/usr/local/bin",
    ],
)
def test_a_protected_span_is_one_token(span):
    document = learnt(PLAIN).read([f"See {span}."])
    assert document.written.sentence(0) == ["See", span, "."]
    assert document.protected.tolist() == [False, True, False]


def test_the_users_patterns_come_first_and_are_checked():
    preparation = learnt(PLAIN, protect=[r"SKU \d+/\w", r"x*"])
    assert tokens("(SKU 12/b) a", preparation) == ["(", "SKU 12/b", ")", "a"]
    with pytest.raises(InputError, match=r"protect: '\(' is no regular expression"):
        TextSettings.parse({"protect": "("})


@pytest.mark.parametrize(
    ("line", "raw"),
    [
        ("Hej, du.", True),
        ("hej, du.", True),
        ("Hej du", True),
        ("hej du", False),
        ("Hej , bl.a. du .", False),
        ("Tu viens ?", True),
        ("हम कल आएँगे।", True),
        ("हम कल आएँगे ।", True),
        ("我们明天去学校。", True),
        ("我们 明天 去 学校 。", False),
        ("เราไปโรงเรียนพรุ่งนี้", True),
    ],
)
def test_raw_text_is_told_from_tokenised(line, raw):
    assert looks_raw([line]) == raw


def test_a_file_name_gives_its_language():
    names = {
        "fi": ["train.fi", "train.fin", "train.fi.tok", "a.de-fi.fi.txt.gz", "TRAIN.FI"],
        "shp": ["train.shp"],
        "und": ["t.src", "t.tgt", "train.gz", "train.txt", "a.fi/train", "train.v2", "train.en-fi"],
    }
    for language, files in names.items():
        assert list(map(language_of, files)) == [language] * len(files)


def test_moses_tokeniser_is_a_setting(word_for_word):
    settings = TextSettings(tokenizer="moses", case="lowercase")
    finnish, czech = (learn_preparation([PLAIN], code, settings) for code in ("fin", "cs"))
    assert finnish.prepare("(EU:n) m+x: A") == "( eu:n ) m + x : a".split()
    assert tokenize("EU:n", "en") == ["EU", ":", "n"]
    lines = ["Přijali celkem 5 zákonů v roce 2010.", "우리는 내일 학교에 갑니다."]
    assert word_for_word(lines, czech, czech) == lines


def test_hyphens_are_split_and_joined_where_the_training_text_splits_them(word_for_word):
    preparation = learnt(["an e @-@ mail .", "a house ."])
    assert preparation.prepare("An e-mail - a-b-c.") == "an e @-@ mail - a @-@ b @-@ c .".split()
    assert word_for_word(["An e-mail."], preparation, preparation, {"mail": "post"}) == [
        "An e-post."
    ]


def test_a_hyphen_before_a_word_is_part_of_it_unless_the_text_uses_it_as_a_dash():
    words = "ohjelma strategia hanke sopimus verkko alue".split()
    compounds = learnt([f"Se on Natura 2000 -{word}, hyvä {word}." for word in words])
    speech = learnt([f"Ei, -{word} sanoi- se on {word}." for word in words])
    assert tokens("EU -asia", compounds) == ["EU", "-asia"]
    assert tokens("EU -asia", speech) == ["EU", "-", "asia"]
