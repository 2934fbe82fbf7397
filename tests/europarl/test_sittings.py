"""Markup and sentence ends. The sentences are model-written."""

import pytest

from smt_morph.corpus.europarl.sittings import (
    CHAPTER,
    PARAGRAPH,
    SENTENCE,
    SPEECH,
    Passage,
    find_abbreviations,
    read_paragraphs,
    split_sentences,
    strip_markup,
)


def test_a_paragraph_opens_the_largest_unit_that_starts_before_it():
    lines = [
        '<CHAPTER ID="007">',
        "Votes",
        '<SPEAKER ID="1" NAME="" AFFILIATION=""/>',
        '<SPEAKER ID=2 LANGUAGE="EN" NAME="Ann Berg">',
        "<P>",
        "One.",
        "Two.",
        "",
        "<P>",
        "<P>Three.",
        "<SPEAKER ID=3>\rFour.",
    ]
    assert list(read_paragraphs(lines)) == [
        Passage("Votes", CHAPTER, "007"),
        Passage("One.\nTwo.", SPEECH, "Ann Berg"),
        Passage("Three.", PARAGRAPH, ""),
        Passage("Four.", SPEECH, ""),
    ]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (" \u00a0 . – (DE) Mr President", "Mr President"),
        ("in writing. - (FR) The <I>euro</I> (EU) rose", "in writing. The euro (EU) rose"),
        ("R&amp;D, R&D &notes; 1 < 2 > 0", "R&D, R&D &notes; 1 < 2 > 0"),
        ("-5 degrees in Hel\u00adsinki", "-5 degrees in Helsinki"),
    ],
)
def test_markup_goes_and_text_stays(line, text):
    assert strip_markup(line).split() == text.split()


@pytest.mark.parametrize(
    "marked",
    [
        'It rains.| Does it?| Yes!| (Applause.)| "No."| Fine',
        "Mr. Berg and J. Holm, e.g. Ann, met at 5.30 on 17. januar.| Then they left.",
        "Det sagde hr .\nBerg i går .|\nJa .| Nej ( tak . )| Så",
        "Votes|\nthe first",
        "Ναι.| Όχι.| ¿Qué?",
    ],
)
def test_sentence_ends(marked):
    abbreviations = find_abbreviations(["hr. Berg", "Hr . Holm", "og hr. Dahl"], "en")
    found = list(split_sentences(Passage(marked.replace("|", ""), SPEECH, "Berg"), abbreviations))
    assert [sentence.text for sentence in found] == [part.strip() for part in marked.split("|")]
    assert [s[1:] for s in found] == [(SPEECH, "Berg")] + [(SENTENCE, "")] * (len(found) - 1)


def test_a_word_that_also_stands_without_a_stop_is_no_abbreviation():
    assert find_abbreviations(["hr. A dag. B"] * 5 + ["en dag kom"], "da") == {"hr"}


@pytest.mark.parametrize("filler", [" ", ".", "<", "- ", ". ", "( ", "a"])
def test_a_line_of_one_repeated_sign_is_read_whole(filler):
    [paragraph] = read_paragraphs([f"Start{filler * 100_000}end"])
    assert len(list(split_sentences(paragraph, frozenset()))) == 1
