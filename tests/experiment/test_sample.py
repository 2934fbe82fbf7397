import runpy

from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import read_corpus
from smt_morph.support.settings import shipped_folder

SAMPLE = shipped_folder("europarl") / "sample"


def test_the_generator_reproduces_the_shipped_files():
    files = runpy.run_path(SAMPLE / "generate.py")["sample_files"]()
    assert {path.name: list(read_lines(path)) for path in SAMPLE.glob("*.gz")} == files


def test_the_test_set_has_unseen_words_and_the_gold_covers_them():
    for language in ("da", "fi", "sv"):
        train, test = (read_corpus(SAMPLE / f"{s}.{language}.gz") for s in ("train", "test"))
        unseen = set(test.vocabulary.words) - set(train.vocabulary.words)
        gold = dict(line.split("\t") for line in read_lines(SAMPLE / f"gold.{language}.gz"))
        assert len(unseen) > 50
        for word in unseen:
            morphs = gold[word].split(", ")[0].split()
            assert "".join(morph.partition(":")[0] for morph in morphs) == word


def test_finnish_endings_follow_vowel_harmony():
    words = set(read_corpus(SAMPLE / "train.fi.gz").vocabulary.words)
    assert {"talossa", "kylässä", "ympäristöehdotusta", "hyväksyvät", "tukevat"} <= words
    assert not {"talossä", "kylässa", "ympäristöehdotustä", "hyväksyvat"} & words
