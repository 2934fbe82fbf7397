"""Ordinary text through trained systems. The text is model-written."""

import itertools
import random
import subprocess
import sys

import numpy as np
import pytest
from helpers import refusal, smt_morph

from smt_morph import InputError, train
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.support import storage
from smt_morph.system.lines import TranslatedLines
from smt_morph.system.translator import translate_lines

NOUNS = {"casa": "house", "rosa": "rose", "clínica": "clinic", "mesa": "table", "luna": "moon"}
ADJECTIVES = {"grande": "big", "roja": "red", "nueva": "new"}
NAMES = {"Pedro": "Peter", "Rosa": "Rosa", "Juana": "Joan"}


def pairs():
    rows = []
    for (n, noun), (a, adjective), (p, name) in itertools.product(
        NOUNS.items(), ADJECTIVES.items(), NAMES.items()
    ):
        rows += [
            (f"La {n} es {a}.", f"The {noun} is {adjective}."),
            (f"Hoy {p} ve la {n} {a}.", f"Today {name} sees the {adjective} {noun}."),
            (f"¿Es {a} la {n}, {p}?", f"Is the {noun} {adjective}, {name}?"),
            (f"La {n} abre a las 9.", f"The {noun} opens at nine."),
        ]
    rows += [*NOUNS.items(), *ADJECTIVES.items()] * 5
    random.Random(0).shuffle(rows)
    return rows


def trained(rows, units="word"):
    settings = {"units": units, "tuning": {"rounds": 1}, "cleaning": {"drop_hopeless": False}}
    return train(rows, dev=rows[:20], settings=settings, languages=("es", "en"), jobs=1)


@pytest.fixture(scope="module", params=["word", "morph"])
def system(request):
    return trained(pairs(), request.param)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("text") / "system"
    trained(pairs()).save(folder)
    return folder


def test_a_system_that_knows_no_word_of_a_line_returns_it(cases):
    system = trained([("Qqq, www.", "Xxx zzz!"), ("«Www» qqq?", "Zzz, xxx.")])
    assert system.translate(cases) == cases


@pytest.mark.parametrize("units", ["word", "morph"])
def test_a_system_trained_to_copy_the_cases_returns_them(cases, units):
    system = trained([(line, line) for line in cases if line], units)
    assert system.translate(cases) == cases


def test_a_document_keeps_its_shape(system):
    lines = ["  - La casa es roja. Hoy Pedro ve la luna nueva.", "", "mesa\tLA ROSA ES ROJA\t"]
    assert system.translate(lines) == [
        "  - The house is red. Today Peter sees the new moon.",
        "",
        "table\tTHE ROSE IS RED\t",
    ]
    assert system.translate([], glossary={}) == []


@pytest.mark.parametrize(
    "span",
    ["9", "10:30", "https://example.org/" + "casa/" * 15, "casa@rosa.org", "{casa}", "#casa"],
)
def test_a_protected_span_passes_whole(system, span):
    assert system.translate([f"La clínica es {span}."]) == [f"The clinic is {span}."]


def test_markup_stays_around_its_words(system):
    assert system.translate(["Hoy Juana ve la <b>casa</b> roja."])[0].endswith(" <b>house</b> red.")


@pytest.mark.parametrize(
    ("glossary", "line", "expected"),
    [
        ({"casa": "clinic"}, "¿Es roja la casa, Juana?", "Is the clinic red, Joan?"),
        ({"casa": "home"}, "Casa", "Home"),
        ({"casa": "home"}, "LA CASA ES ROJA", "THE HOME IS RED"),
        ({"casa": "x", "casa grande": "Big House (B&B)"}, "la casa grande", "the Big House (B&B)"),
        ({"Rosa": "Rosie"}, "Hoy Rosa ve la rosa nueva.", "Today Rosie sees the new rose."),
        ({"zócalo": "town square"}, "La zócalo es nueva.", "The town square is new."),
        ([("mesa", "zzz"), ("mesa", "table")], "La mesa es roja.", "The table is red."),
        ({"la casa": "x", "9": "IX"}, "la\tcasa 9", "the\thouse IX"),
    ],
)
def test_a_glossary_forces_its_terms(system, glossary, line, expected):
    assert system.translate([line], glossary=glossary) == [expected]


def test_xml_markup_is_obeyed_on_request(system):
    lines = [
        'La <n translation="R&amp;B bar">casa</n> es roja.',
        "casa <wall/> roja",
        "la <zone>casa</zone> <i>roja</i>",
        "La <n translation='zzz||table'>casa</n> es roja.",
    ]
    assert system.translate(lines, xml=True) == [
        "The R&B bar is red.",
        "house red",
        "the house <i>red</i>",
        "The table is red.",
    ]
    assert system.translate(["<wall/>casa"]) == ["<wall/>house"]
    assert system.translate(['la <n translation="Home">casa</n>'], True, xml=True) == ["the Home"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('<n translation="a">b', "is not closed"),
        ('<n translation="a"></n>', "holds no text"),
        ('<n translation="">b</n>', "needs some text"),
        ('<n translation="a">b <wall/></n>', "holds <wall>"),
        ('<n translation="a">b\tc</n>', "holds a tab"),
    ],
)
def test_bad_markup_is_refused_by_line(system, line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        system.translate(["casa", line], xml=True)


def test_the_nbest_list_of_a_line_has_the_best_choices_for_its_sentences(system):
    sentences = ["La casa es roja.", "Hoy Pedro ve la luna nueva.", "¿Es roja la mesa?"]
    apart = system.translate_nbest(sentences, 8)[1]
    scores = np.split(apart.scores, apart.offsets[1:-1])
    expected = sorted(map(sum, itertools.product(*scores)), reverse=True)[:8]
    lists = system.translate_nbest(["casa", " ".join(sentences)], 8)[1]
    assert len(lists.offsets) == 3
    assert lists.scores[lists.offsets[1] :] == pytest.approx(expected, abs=1e-3)
    assert lists.features @ system.weights == pytest.approx(lists.scores, abs=1e-2)
    best = system.model.join(lists.target).sentence(lists.offsets[1])
    assert best == system.target.prepare(system.translate([" ".join(sentences)])[0])


def test_the_stage_gives_the_printed_lines_and_a_trace_for_each(system, tmp_path):
    lines = ["La casa es roja. Hoy Pedro ve la жж.", "", "mesa\tluna"]
    parts = [translate_lines(system, part) for part in (lines[:1], lines[1:])]
    storage.save(TranslatedLines.concatenate(parts), tmp_path / "result")
    result = storage.load(tmp_path / "result")
    assert result.lines == system.translate(lines)
    translations = result.translations
    assert translations.untranslated().tolist() == [True, False, False]
    covered = [unit for phrase in sorted(translations.phrases(0)) for unit in phrase.source]
    assert covered == translations.source.sentence(0)
    assert (
        translations.target_word[translations.target.offsets[1] - 1]
        == len(translations.words.sentence(0)) - 1
    )


def test_the_command_takes_a_glossary_and_numbers_lists_by_line(saved, tmp_path):
    write_lines(tmp_path / "terms.tsv", ["casa\thome"])
    options = "--glossary", tmp_path / "terms.tsv", "--nbest", 2, tmp_path / "nbest"
    done = smt_morph(
        "translate", saved, *options, stdin="La casa es roja. La luna es roja.\nmesa\n"
    )
    assert done.stdout == "The home is red. The moon is red.\ntable\n"
    assert [line[0] for line in read_lines(tmp_path / "nbest")][:3] == ["0", "0", "1"]


def test_nbest_lists_never_replace_the_input(saved, tmp_path):
    write_lines(tmp_path / "terms.tsv", ["casa\thome"])
    terms = tmp_path / "terms.tsv"
    assert "terms.tsv" in refusal("translate", saved, "--glossary", terms, "--nbest", 2, terms)
    assert terms.read_text() == "casa\thome\n"


def test_a_translator_has_a_short_repr_and_named_weights(system):
    assert repr(system).startswith("<Translator es→en, ")
    assert system.named_weights == system.model.by_group(system.weights)


def test_nbest_lists_spare_standard_input_and_are_added_to_a_log(saved, tmp_path):
    text, log = tmp_path / "in.es", tmp_path / "log"
    text.write_text("casa\n")
    log.write_text("earlier\n")
    command = [sys.executable, "-m", "smt_morph", "translate", saved, "--nbest", "1"]
    for place, status in ((text, 2), ("/dev/stderr", 0)):
        with text.open() as given, log.open("a") as errors:
            done = subprocess.run([*command, place], stdin=given, stderr=errors, stdout=errors)
        assert done.returncode == status
    assert text.read_text() == "casa\n"
    assert log.read_text().startswith("earlier\n")
    assert "0 ||| house ||| " in log.read_text()
