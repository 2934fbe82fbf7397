"""Several origins, monolingual text, held-out lines and lists of language models."""

import logging
import os

import numpy as np
import pytest
from helpers import refusal, smt_morph

from smt_morph import InputError, SystemSettings, Translator, train
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.text import Corpus
from smt_morph.ngram.arpa import write_arpa
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.lookup import find_entries, target_phrases
from smt_morph.support.graph import evaluate, stage
from smt_morph.support.settings import shipped_folder
from smt_morph.support.storage import digest, save
from smt_morph.system.data import plan_data
from smt_morph.system.given_text import GivenText
from smt_morph.system.source_settings import Extra
from smt_morph.system.sources import MOST_ORIGINS

UNTUNED = {"tuning": {"rounds": 0}}
LANGUAGES = "sv", "fi"
SV, FI = (
    list(read_lines(shipped_folder("europarl") / "sample" / f"train.{code}.gz"))[:900]
    for code in LANGUAGES
)
DEV = SV[860:], FI[860:]


def trained(settings=None, **options):
    settings = UNTUNED | (settings or {})
    return train(SV[:300], FI[:300], DEV, settings, languages=LANGUAGES, jobs=1, **options)


def table(path, *columns):
    write_lines(path, map("\t".join, zip(*columns)))
    return path


def planned(source="sv", settings=None, extra=(), monolingual=(), dev=DEV):
    data = GivenText(SV[:300], FI[:300], LANGUAGES, "utf-8").data(dev, extra, monolingual)
    return plan_data(data, source, SystemSettings.parse(settings or {}))


def known_words(system, number=0):
    return set(system.model.language_models[number].ngrams.vocabulary.words)


def test_lists_files_and_one_table_train_the_same_system(tmp_path):
    for name, lines in zip(("a.sv", "a.fi", "b.sv", "b.fi"), (SV[:300], FI[:300], *DEV)):
        write_lines(tmp_path / name, lines)
    dev = tmp_path / "b.sv", str(tmp_path / "b.fi")
    files = train(str(tmp_path / "a.sv"), tmp_path / "a.fi", dev, UNTUNED, jobs=1)
    pairs = table(tmp_path / "pairs.tsv", ["Swedish", *SV[:300]], ["Finnish", *FI[:300]])
    twice = (table(tmp_path / "dev.tsv", *DEV),) * 2
    assert digest(files) == digest(trained()) == digest(train(pairs, None, twice, UNTUNED, jobs=1))


def test_each_origin_has_its_own_score_of_a_phrase_pair(tmp_path):
    names = ["law"] * 100 + ["news"] * 3
    more = table(
        tmp_path / "more.tsv", names, SV[300:400] + ["älg"] * 3, FI[300:400] + ["hirvi"] * 3
    )
    phrases = trained(extra=[more]).model.table
    (entry,) = find_entries(phrases, ["älg"])
    scores = dict(zip(phrases.score_names[8:], phrases.entries.scores[entry].tolist()[8:]))
    assert scores == pytest.approx({"in train": 0, "in law": 0, "in news": np.log(4)})


def test_many_origins_make_few_features_and_one_language_model(tmp_path):
    names = [f"book {number // 5}" for number in range(300)]
    model = trained(extra=[table(tmp_path / "more.tsv", names, SV[300:600], FI[300:600])]).model
    assert len(model.table.score_names) <= 9 + MOST_ORIGINS
    assert model.table.score_names[-1].endswith(" others")
    assert len(model.language_models) == 1


def test_every_entry_of_a_dictionary_becomes_a_phrase_pair(tmp_path):
    words = table(tmp_path / "words.tsv", ["älg", "stor björn"], ["hirvi; hirvas", "karhu"])
    for given in words, {"älg": "hirvi; hirvas", "stor björn": "karhu"}:
        system = trained(extra=[given])
        phrases = system.model.table
        found = target_phrases(phrases, find_entries(phrases, ["älg"])).lines()
        assert sorted(found) == ["hirvas", "hirvi"]
        assert system.translate(["stor björn"], tokenized=True) == ["karhu"]


@pytest.mark.parametrize("swapped", [False, True])
def test_what_a_machine_wrote_is_in_no_language_model(tmp_path, swapped):
    """Its first column is machine-made, whichever way the system translates."""
    columns = [f"{line} zzz" for line in FI[300:400]], [f"{line} yyy" for line in SV[300:400]]
    synthetic = table(tmp_path / "synthetic.tsv", *columns[:: 1 if swapped else -1])
    system = trained(extra=[synthetic])
    assert ("zzz" in known_words(system)) != swapped
    assert len(find_entries(system.model.table, ["yyy"]))


def test_stated_languages_order_the_columns_and_choose_the_pair(tmp_path):
    straight = table(tmp_path / "more.tsv", SV[300:310], FI[300:310])
    turned = table(tmp_path / "more.csv.tsv", FI[300:310], SV[300:310])
    stated = [
        {"path": str(turned), "languages": ["fi", "sv"], "name": "more"},
        {"path": str(straight), "languages": ["da", "fi"]},
    ]
    sides = planned(extra=[straight]).target, planned(settings={"extra": stated}).target
    first, second = (digest(evaluate(stage("", list, [s.text, s.origins]))) for s in sides)
    assert first == second


def test_further_text_loses_what_is_there_already_or_in_the_development_set():
    fresh = [f"{line} x" for line in SV[300:320]], [f"{line} x" for line in FI[300:320]]
    extra = [(SV[:50] + DEV[0] + fresh[0], FI[:50] + DEV[1] + fresh[1])]
    target = planned(extra=extra, monolingual=[FI[:9] + DEV[1] + fresh[1] + ["uusi rivi"]]).target
    assert np.diff(evaluate(target.origins).offsets).tolist() == [300, 20, 1]


def test_origins_choose_among_files_and_their_origins(tmp_path):
    more = table(tmp_path / "more.tsv", ["law"] * 9 + ["news"] * 9, SV[300:318], FI[300:318])
    for wanted, names in (["news"], ["news"]), (["more"], ["law", "news"]):
        plan = planned(settings={"origins": ["train", *wanted]}, extra=[more], monolingual=[FI])
        assert sorted(evaluate(plan.target.origins).names) == [*names, "train"]
    assert digest(trained({"origins": ["train"]}, extra=[more])) == digest(trained())


def test_monolingual_text_is_the_targets_unless_its_name_says_the_sources(tmp_path):
    for name, word in ("wiki.txt", "hirvi"), ("wiki.sv", "älg"):
        write_lines(tmp_path / name, [f"{word} , {word} ."])
    files = [tmp_path / "wiki.txt", tmp_path / "wiki.sv"]
    assert {"hirvi", "älg"} & known_words(trained(monolingual=files)) == {"hirvi"}
    source = planned(monolingual=files).source
    assert "älg" in evaluate(source.genuine).vocabulary.words
    assert len(evaluate(source.train)) == 300


def test_back_translation_makes_pairs_of_monolingual_text():
    system = trained({"back_translation": True}, monolingual=[FI[300:600]])
    assert len(system.model.table.evidence.bitext) > 500
    with pytest.raises(InputError, match="back_translation needs monolingual text in fi"):
        trained({"back_translation": True})


def test_held_out_lines_are_named_and_stand_nowhere_in_training():
    plan = planned(dev=None, extra=[(SV[:400], FI[:400])], monolingual=[FI])
    numbers = evaluate(plan.held_out)["dev"]
    dev, text = (set(evaluate(part).lines()) for part in (plan.target.dev, plan.target.text))
    assert dev == {FI[number - 1] for number in numbers} and len(dev) >= 25
    assert not dev & text
    assert evaluate(planned("fi", dev=None).held_out)["dev"].tolist() == numbers.tolist()


def test_both_directions_share_their_alignment_and_screening():
    extra = [(SV[300:400], FI[300:400])]
    there, back = (planned(source, extra=extra) for source in LANGUAGES)
    assert digest(evaluate(there.screening)) == digest(evaluate(back.screening))
    assert digest(evaluate(there.target.text)) == digest(evaluate(back.source.text))


@pytest.mark.parametrize("units", ["word", "morph", "morph-aware"])
def test_a_list_of_language_models_has_text_and_arpa_files(tmp_path, units):
    write_lines(tmp_path / "news.fi", ["hirvi ."])
    ready = train_ngrams(Corpus.from_lines(["karhu ."]), NgramSettings(order=2))
    write_arpa(ready, tmp_path / "ready.arpa")
    (tmp_path / "settings.toml").write_text(
        f'units = "{units}"\ncontext.epochs = 0\ntuning.rounds = 0\n'
        'lm = ["3gram", {text = "news.fi", order = 2}, "ready.arpa"]\n'
    )
    system = train(SV[:300], FI[:300], DEV, tmp_path / "settings.toml", languages=LANGUAGES, jobs=1)
    own, news, given = system.model.language_models[:3]
    assert own.ngrams.order == 3 and len(news.ngrams.vocabulary) < 5
    assert known_words(system, 2) == {"karhu", "."}
    assert given.whole_words == (units == "morph")


def test_the_metric_follows_the_text_unless_it_is_named(caplog):
    caplog.set_level(logging.INFO, "smt_morph")
    raw = [
        [line.capitalize().replace(" .", ".").replace(" ,", ",") for line in t] for t in (SV, FI)
    ]
    settings = {"tuning": {"rounds": 1}}
    for (sv, fi), metric, name in (
        ((SV, FI), None, "BLEU"),
        (raw, None, "chrF++"),
        (raw, "ter", "TER"),
    ):
        caplog.clear()
        train(sv[:100], fi[:100], (sv[890:], fi[890:]), settings, metric=metric, jobs=1)
        assert f"development {name} by round" in caplog.text


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"annotations": {"fi": "x"}, "morphs": {"method": "bpe"}}, "'bpe' cannot use gold"),
        ({"annotations": {"fi": "x"}, "segmenters": {"fi": "y"}}, "learns nothing"),
        ({"segmenters": {"da": "x"}}, "names the language 'da'"),
        ({"monolingual": ["news.da"]}, "news.da: by its name"),
        ({"train_size": 20000}, "20,000, but .* has 300 lines"),
        ({"lm": []}, "needs a language model"),
        ({"lm": [{"ordr": 3}]}, "lm.0.ordr.*'order'"),
        ({"lm": {"arpa": "x", "order": 3}}, "used as it is"),
        ({"lm": {"text": "absent.txt"}}, "absent.txt: No such file"),
        ({"monolingual": [os.devnull]}, "null: has no text"),
        ({"extra": [["a", "b", "c"]]}, "extra"),
        ({"origins": ["extra"]}, "should name 'train'"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        trained(settings)


def test_a_bad_row_is_named_before_any_work(tmp_path):
    write_lines(tmp_path / "more.tsv", ["hus\ttalo", "bil\tauto", "cykel", "båt\tvene"])
    with pytest.raises(InputError, match="more.tsv, line 3"):
        evaluate(planned(extra=[Extra(path=tmp_path / "more.tsv")]).checks[-1])


def test_the_command_takes_a_table_and_further_files_and_says_what_it_found(tmp_path):
    pairs = table(tmp_path / "sv-fi.tsv", SV[:300], FI[:300])
    for name, lines in ("b.sv", SV[300:400]), ("b.fi", FI[300:400]), ("wiki", FI[400:500]):
        write_lines(tmp_path / name, lines)
    (tmp_path / "untuned.toml").write_text("tuning.rounds = 0")
    options = "--extra", "b.sv,b.fi", "--monolingual", "wiki", "--settings", "untuned.toml"
    said = smt_morph("train", pairs, *options, "--out", "system", cwd=tmp_path).stderr
    assert "held out" in said and "training on" in said and "wiki" in said
    assert Translator.load(tmp_path / "system").target.language == "fi"


def test_the_command_replaces_none_of_its_inputs(tmp_path):
    system = trained({"units": "morph"})
    save(system.source_segmenter, tmp_path / "seg")
    pairs = table(tmp_path / "sv-fi.tsv", SV[:300], FI[:300])
    before = (tmp_path / "seg" / "model.json").read_bytes()
    options = "--units", "morph", "--source-segmenter", "seg", "--out", "seg"
    assert "another name" in refusal("train", pairs, *options, cwd=tmp_path)
    assert (tmp_path / "seg" / "model.json").read_bytes() == before
