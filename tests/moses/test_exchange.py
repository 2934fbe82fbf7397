"""Exporting and importing models. Nothing here needs Moses itself."""

import gzip
from dataclasses import replace

import numpy as np
import pytest
from helpers import AWKWARD_TOKENS, SHARED, needs_shared, refusal, smt_morph

from smt_morph.align.links import read_alignment
from smt_morph.corpus.lines import read_lines, write_lines
from smt_morph.corpus.parallel import read_bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import COPIED
from smt_morph.decode.targets import TargetModel
from smt_morph.moses.escapes import escape, escaped, unescape, unescaped
from smt_morph.moses.exchange import export_system, import_system, prepare_input, restore_output
from smt_morph.moses.outputs import read_best, read_nbest, read_trace, restore_units
from smt_morph.moses.write_tables import entries_for, phrase_lines
from smt_morph.ngram.score import score_text
from smt_morph.phrases.lookup import find_entries, source_phrases
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.train import train_phrases
from smt_morph.support.errors import InputError
from smt_morph.support.graph import evaluate
from smt_morph.support.storage import digest
from smt_morph.system.data import DataPlan
from smt_morph.system.recipe import plan_builtin
from smt_morph.system.settings import SystemSettings

SMALL = SHARED / "reference" / "small"

FILES = {
    "moses.ini": """\
# made by hand
[mapping]
0 T 0
[distortion-limit]
3
[threads]
8
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
Distortion
PhraseDictionaryMemory name=TM num-features=4 path=phrases table-limit=5 input-factor=0
LexicalReordering num-features=6 type=wbe-msd-bidirectional-fe-allff path=orders
KENLM name=LM factor=0 path=lm order=2
[weight]
WordPenalty0= -1
PhrasePenalty0= 0
Distortion0= 0.3
LM= 0.5
TM= 0.1 0.2 0.3 0.4
LexicalReordering0= 1 2 3 4 5 6
""",
    "phrases": """\
hus ||| talo ||| 0.5 0.5 0.5 0.5 ||| 0-0 ||| 2 2 1 ||| |||
hus ||| koti ||| 0.25 1e-05 0.5 0
&#91; ||| &#91; ||| 1 1 1 1 ||| 0-0
""",
    "orders": """\
&#91; ||| &#91; ||| 0.6 0.2 0.2 0.6 0.2 0.2
bil ||| auto ||| 0.6 0.2 0.2 0.6 0.2 0.2
hus ||| talo ||| 0.2 0.6 0.2 0.2 0.2 0.6
""",
    "lm": "\\data\\\nngram 1=5\nngram 2=1\n\n\\1-grams:\n-2\t<unk>\n-99\t<s>\n-1\t</s>\n-1\ttalo\n"
    "-1\t&#91;\n\n\\2-grams:\n-0.5\t<s> talo\n\n\\end\\\n",
}
OLD_INI = """\
[ttable-file]
0 0 0 4 phrases
[ttable-limit]
5
[lmodel-file]
8 0 2 lm
[distortion-file]
0-0 wbe-msd-bidirectional-fe-allff 6 orders
[distortion-limit]
3
[weight-t]
0.1
0.2
0.3
0.4
[weight-l]
0.5
[weight-w]
-1
[weight-d]
0.3
1
2
3
4
5
6
"""


def write_model(folder, name="", old="", new=""):
    """The small model, with `old` replaced by `new` in the file of this name."""
    for file, text in FILES.items():
        assert file != name or old in text
        (folder / file).write_text(text.replace(old, new) if file == name else text, "utf-8")
    return folder / "moses.ini"


def test_escapes_are_those_of_moses_and_undo_exactly():
    assert escape("&|<>'\"[]") == "&amp;&#124;&lt;&gt;&apos;&quot;&#91;&#93;"
    line = " ".join([*AWKWARD_TOKENS, "&amp;amp;", "&bar;", "&#124;"])
    assert list(unescaped(escaped(Corpus.from_lines([line]))).lines()) == [line]
    assert unescaped(Corpus.from_lines(["' &apos;"])).tokens.tolist() == [0, 0]


def test_a_model_is_read_as_moses_reads_it(tmp_path):
    system = import_system(write_model(tmp_path))
    assert system.model.by_group(system.weights) == {
        "UnknownWordPenalty0": [1],
        "WordPenalty0": [-1],
        "PhrasePenalty0": [0],
        "Distortion0": [0.3],
        "LexicalReordering0": [1, 2, 3, 4, 5, 6],
        "TranslationModel0": [0.1, 0.2, 0.3, 0.4],
        "LM0": [0.5],
    }
    assert (system.search.distortion_limit, system.search.table_limit) == (3, 5)
    entries = system.model.table.entries
    talo, koti = find_entries(system.model.table, ["hus"])
    assert entries.scores[koti] == pytest.approx([*np.log([0.25, 1e-5, 0.5]), -100])
    orders = np.exp(entries.reordering[entries.reordering_row[[talo, koti]]])
    assert orders == pytest.approx(np.array([[0.2, 0.6, 0.2, 0.2, 0.2, 0.6], [1] * 6]))
    assert system.translate(["[", "Bil", ""]) == ["[", "Bil", ""]


def test_other_ways_to_save_the_same_model(tmp_path):
    clean = digest(import_system(write_model(tmp_path)))
    (tmp_path / "old.ini").write_text(OLD_INI)
    assert digest(import_system(tmp_path / "old.ini")) == clean
    for name, text in FILES.items():
        saved = ("\ufeff" + text.replace("\n", "\r\n") + "\r\n").encode()
        (tmp_path / name).unlink()
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress(saved))
    assert digest(import_system(tmp_path / "moses.ini.gz")) == clean
    for name, text in FILES.items():
        (tmp_path / name).write_text(text, "utf-16")
    assert digest(import_system(tmp_path / "moses.ini", encoding="utf-16")) == clean
    with pytest.raises(InputError, match="--encoding"):
        import_system(tmp_path / "moses.ini")


@pytest.mark.parametrize(
    "name, old, new, message",
    [
        (
            "moses.ini",
            "Distortion\n",
            "OpSequenceModel path=x\n",
            "line 12: OpSequenceModel is not",
        ),
        ("moses.ini", "Memory", "Compact", "PhraseDictionaryCompact is not implemented"),
        ("moses.ini", "KENLM", "IRSTLM", "IRSTLM is not implemented"),
        ("moses.ini", "wbe-msd", "hier-mslr", "type=hier-mslr"),
        ("moses.ini", "input-factor=0", "input-factor=0,1", "input-factor=0,1"),
        ("moses.ini", "order=2", "oov-feature=1", "oov-feature=1"),
        (
            "moses.ini",
            "KENLM name=LM factor=0 path=lm order=2",
            "SRILM name=LM path=lm order=1",
            "order",
        ),
        ("moses.ini", "LM= 0.5", "LM= 0.5\nwt_hus~talo 0.1", "wt_hus~talo is not implemented"),
        ("moses.ini", "[threads]", "[drop-unknown]", r"\[drop-unknown\] is not implemented"),
        ("moses.ini", "0 T 0", "0 T 0\n1 T 1", r"\[mapping\] 1 T 1"),
        ("moses.ini", "\n3\n", "\n-1\n", "distortion-limit"),
        ("moses.ini", " 0.4", "", "needs 4 weights, and has 3"),
        ("moses.ini", "LM= 0.5", "LM= 0,5", "line 20: expected numbers"),
        ("moses.ini", "path=orders", "path=absent", "line 14: .*absent: no such file"),
        ("moses.ini", FILES["moses.ini"], "", "declares no phrase table"),
        ("moses.ini", "# made by hand", "hus ||| talo", "not a moses.ini"),
        ("phrases", "0.25 ", "", "phrases, line 2: expected .* 4 probabilities"),
        ("phrases", "0.25", "-1.4", "phrases, line 2"),
        ("phrases", "|||\nhus", "|||\rhus", "phrases, line 1: .*line feed"),
        ("moses.ini", "]\n", "]\r", "carriage return"),
        ("phrases", "koti", "", "phrases, line 2"),
        ("phrases", FILES["phrases"], "", "has no phrases"),
        ("orders", " ||| 0.", "x ||| 0.", "none of the phrase table's pairs"),
        ("lm", "\\data\\", "mmap lm http", "KenLM binary"),
    ],
)
def test_what_cannot_be_used_is_refused_by_name(tmp_path, name, old, new, message):
    with pytest.raises(InputError, match=message):
        import_system(write_model(tmp_path, name, old, new))


@pytest.mark.parametrize("kind", ["word", "morph", "source"])
def test_an_export_imports_as_the_same_system(systems, test_lines, tmp_path, kind):
    system = systems[kind]
    export_system(system, tmp_path / "a folder")
    again = import_system(tmp_path / "a folder" / "moses.ini").with_search(beam=500)
    (best, lists), (best_again, lists_again) = (
        each.translate_nbest(test_lines, 1, tokenized=True) for each in (system, again)
    )
    assert best_again == best
    assert set(AWKWARD_TOKENS) <= set(best_again)
    assert lists_again.scores == pytest.approx(lists.scores, abs=1e-3)
    assert digest(again.source) == digest(system.source)


def test_a_foreign_morph_model_needs_its_segmenter(systems, test_lines, tmp_path):
    system = systems["morph"]
    export_system(system, tmp_path)
    (tmp_path / "text-handling").rename(tmp_path / "unused")
    with pytest.raises(InputError, match="--segmenter"):
        import_system(tmp_path / "moses.ini")
    again = import_system(tmp_path / "moses.ini", segmenter=system.source_segmenter)
    assert again.source.lowercased
    assert again.with_search(beam=500).translate(test_lines, True) == system.translate(
        test_lines, True
    )


def test_a_system_of_words_that_keeps_segmenters_imports_again(systems, tmp_path):
    system = replace(systems["word"], source_segmenter=systems["morph"].source_segmenter)
    export_system(system, tmp_path / "out")
    imported = import_system(tmp_path / "out/moses.ini")
    assert imported.source_segmenter and not imported.model.source_morphs


def test_export_replaces_only_an_earlier_export(systems, tmp_path):
    for _ in range(2):
        export_system(systems["word"], tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    for taken in tmp_path, tmp_path / "notes.txt":
        with pytest.raises(InputError, match="choose another name"):
            export_system(systems["word"], taken)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_features_that_moses_lacks_are_not_exported(systems, tmp_path):
    system = systems["morph"]
    words = TargetModel(system.model.language_models[0].ngrams, whole_words=True)
    with pytest.raises(InputError, match="joined words"):
        export_system(
            replace(system, model=replace(system.model, language_models=(words,))), tmp_path
        )


@pytest.mark.parametrize("kind", ["word", "morph", "source"])
def test_text_goes_to_moses_and_comes_back(systems, kind):
    line = "<okänt>|ordet [xyz] &quot;"
    (prepared,) = prepare_input(systems[kind], [line], tokenized=True)
    assert not set(prepared) & set("<>|[]")
    if kind != "source":
        assert list(restore_output(systems[kind], [prepared, ""], tokenized=True)) == [line, ""]
    else:
        assert list(restore_output(systems[kind], ["okän/STM+"], tokenized=True)) == ["okän"]


def test_marked_output_gives_the_trace(tmp_path):
    model = import_system(write_model(tmp_path)).model
    source = Corpus.from_lines(["|0-0| hus", "", "["])
    best = read_best(["-3.5 talo |1-1| &#124;0-0&#124; |0-0| ", "", "-1 &#91; |0-0|"])
    assert list(restore_units(model, best.text).lines()) == ["talo |0-0|", "", "["]
    trace = [part.tolist() for part in read_trace(model, source, best.text)[:5]]
    assert trace == [[0, 2, 2, 3], [1, 0, 0], [2, 1, 1], [1, 1, 1], [False, True, False]]
    assert best.scores.tolist() == [-3.5, 0, -1]


def test_our_nbest_lists_read_back(systems, test_lines):
    system = systems["word"]
    lists = system.translate_nbest(test_lines, 3, tokenized=True)[1]
    read = read_nbest(lists.moses_lines(system.model), system.model)
    assert read.offsets(len(test_lines)).tolist() == lists.offsets.tolist()
    assert read.features == pytest.approx(lists.features, abs=1e-3)


def test_filtering_keeps_exactly_the_phrases_of_the_text(systems, test_lines):
    table = systems["word"].model.table
    phrases = source_phrases(table, np.arange(len(table.entries.scores))).lines()
    text = " \n ".join(["", *test_lines, ""])
    wanted = [entry for entry, phrase in enumerate(phrases) if f" {phrase} " in text]
    assert entries_for(table, Corpus.from_lines(test_lines)).tolist() == wanted


def test_the_commands(systems, tmp_path):
    systems["morph"].save(tmp_path / "system")
    smt_morph("moses", "export", tmp_path / "system", tmp_path / "export")
    smt_morph("moses", "import", tmp_path / "export" / "moses.ini", "--out", tmp_path / "again")
    prepared = smt_morph("moses", "prepare", tmp_path / "again", stdin="Ett [ord].\n\n").stdout
    assert "&#91;/STM" in prepared
    restored = smt_morph("moses", "restore", tmp_path / "again", stdin=prepared).stdout
    assert restored == "ett [ord].\n\n"
    assert "absent.ini" in refusal("moses", "import", "absent.ini", "--out", tmp_path / "none")


@needs_shared
def test_the_reference_model_translates_as_in_moses2():
    system = import_system(SMALL / "moses.ini").with_search(beam=300)
    source = unescaped(Corpus.from_lines(read_lines(SMALL / "input.sv")))
    best, lists = system.translate_nbest(source.lines(), 1, tokenized=True, jobs=1)
    theirs = read_nbest(read_lines(SMALL / "nbest.gz"), system.model)
    theirs = theirs.select(theirs.offsets(len(source))[:-1])
    same = np.array(best) == np.array(list(unescaped(theirs.text).lines()))
    assert same.mean() >= 0.95
    assert np.abs(lists.features - theirs.features)[same, COPIED + 1 :].max() < 1e-3


@needs_shared
def test_exported_lines_have_moses_own_links_and_counts(tmp_path):
    bitext = read_bitext(SMALL / "train.sv.gz", SMALL / "train.fi.gz")
    table = train_phrases(bitext, read_alignment(SMALL / "alignment.gz", bitext), PhraseSettings())
    write_lines(tmp_path / "table", phrase_lines(table, np.arange(len(table.entries.scores))))

    def without_scores(path):
        rows = (line.split(" ||| ", 4) for line in read_lines(path))
        return {
            unescape(f"{f}\t{e}"): (sorted(links.split()), counts)
            for f, e, _, links, counts in rows
        }

    assert without_scores(tmp_path / "table") == without_scores(SMALL / "phrase-table.gz")


@pytest.mark.parametrize("section", ["[s]\n200", "[th]\nall", "[max-phrase-length]\n20"])
def test_sections_that_change_no_translation_are_accepted(tmp_path, section):
    clean = digest(import_system(write_model(tmp_path)))
    assert (
        digest(import_system(write_model(tmp_path, "moses.ini", "[threads]\n8", section))) == clean
    )


def test_a_phrase_limit_that_would_cut_the_table_is_refused(tmp_path):
    ini = write_model(tmp_path, "phrases", "hus ||| koti", "ett hus ||| koti")
    ini.write_text(FILES["moses.ini"] + "[max-phrase-length]\n1\n")
    with pytest.raises(InputError, match="below the table's 2 tokens"):
        import_system(ini)


def test_a_missing_unknown_word_scores_moses_floor(tmp_path):
    ini = write_model(tmp_path, "lm", "-2\t<unk>", "-2\tkoti")
    ngrams = import_system(ini).model.language_models[0].ngrams
    assert score_text(ngrams, Corpus.from_lines(["bil"])).log_probabilities[0] == -100


def exported_again(sides, folder, **values):
    settings = SystemSettings.parse({"tuning": {"rounds": 0}, **values})
    system = evaluate(plan_builtin(DataPlan.of(*sides, settings), settings, 0).translator, 1)
    export_system(system, folder)
    return system, import_system(folder / "moses.ini")


def test_several_language_models_are_exported_with_their_weights(sides, test_lines, tmp_path):
    system, again = exported_again(sides, tmp_path, lm=["4gram", {"order": 2}])
    assert [lm.ngrams.order for lm in again.model.language_models] == [4, 2]
    assert again.named_weights == system.named_weights
    assert again.translate(test_lines, True) == system.translate(test_lines, True)


def test_a_morph_system_is_exported_without_its_features_of_words(sides, tmp_path, caplog):
    system, again = exported_again(sides, tmp_path, units="morph")
    assert "whole_words = false" in caplog.text
    both = system.named_weights["LM0"][0] + system.named_weights["LM1"][0]
    assert again.named_weights["LM0"] == pytest.approx([both]) and "LM1" not in again.named_weights


def test_hyphens_are_split_and_joined_as_the_table_has_them(tmp_path):
    ini = write_model(tmp_path, "phrases", "hus ||| koti", "@-@ ||| @-@")
    assert import_system(ini).translate(["x-hus"])[0] in ("x-talo", "talo-x")
