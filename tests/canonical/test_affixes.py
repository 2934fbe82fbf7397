"""Categories of canonical morphemes, and a morph-aware system on a tagger."""

import pytest

from smt_morph import Corpus, Morph, Translator, train
from smt_morph.canonical.affixes import categorised, learn_affixes
from smt_morph.morphs.analysis import learn_analyser

STEMS = [f"{a}{b}{c}ck" for a in "bst" for b in "lr" for c in "aeiou"]
AFFIXES = {"un": "PRE", "re": "PRE", "ed": "SUF", "s": "SUF"}


def test_affixes_are_told_from_stems_also_in_compounds():
    patterns = "{}", "un\t{}\ted", "Re\t{}", "{}\ts", "{}\tblack\ts"
    assert learn_affixes(p.format(stem) for stem in STEMS for p in patterns[:4]) == AFFIXES
    compounds = [patterns[4].format(stem) for stem in STEMS[:5]]
    assert "black" not in learn_affixes([*compounds, *STEMS, "", "\t"])


@pytest.mark.parametrize(
    "word, categories",
    [
        ("Un lock ed", "PRE STM SUF"),
        ("lock s re key s", "STM SUF PRE STM SUF"),
        ("s lock re", "PRE STM SUF"),
        ("un s", "STM SUF"),
        ("ed", "STM"),
        ("un re", "PRE STM"),
    ],
)
def test_every_word_is_well_formed(word, categories):
    found = categorised(word.split(), word.split(), AFFIXES)
    assert [morph.category for morph in found] == categories.split()


def test_a_taggers_morphs_have_categories_and_its_morphemes_are_stems(tagger, words):
    word = next(word for word in words.test.inputs if word.endswith("iness"))
    stem = word.removesuffix("iness")
    assert tagger.segment(word) == [Morph(f"{stem}i", "STM"), Morph("ness", "SUF")]
    analyser = learn_analyser(Corpus.from_lines(words.train.inputs), tagger, None)
    assert [found.stems for found in analyser.analyse([word, f"{stem}y"])] == [[f"{stem}y"]] * 2


def test_a_morph_aware_system_on_a_tagger_translates_an_unseen_form(tagger, words, tmp_path):
    def gloss(analysis):
        return "".join(f"{part[::-1]}o" for part in analysis.split(" @@"))

    train_pairs, dev = ((d.inputs, list(map(gloss, d.analyses))) for d in (words.train, words.dev))
    settings = {"units": "morph-aware", "context": {"epochs": 1}}
    system = train(*train_pairs, dev, settings, segmenters=(tagger, None), tokenized=True, jobs=1)
    system.save(tmp_path / "system")
    found = Translator.load(tmp_path / "system").translate(words.test.inputs, tokenized=True)
    right = sum(line == gloss(analysis) for line, analysis in zip(found, words.test.analyses))
    assert right > len(found) / 2
