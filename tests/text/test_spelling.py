import random

import pytest
from helpers import SHARED, needs_shared

from smt_morph.corpus.parallel import Bitext, read_bitext
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError
from smt_morph.text.spelling import SpellingSettings, respell
from smt_morph.text.spelling_rules import SpellingRule, apply_rules


def invented_pairs(lines, seed, spelling=str):
    """Word-for-word translations between two invented languages, with a name in each line."""
    lexicon = random.Random(0)

    def word(consonants):
        return "".join(lexicon.choice(consonants) + lexicon.choice("aeiou") for _ in range(3))

    words = [(word("kwmnptsr"), word("bdfglv")) for _ in range(600)]
    chance, sources, targets = random.Random(seed), [], []
    for _ in range(lines):
        chosen = chance.sample(words, 5)
        sources.append([spelling(own) for own, _ in chosen] + ["quito"])
        targets.append([other for _, other in chosen] + ["quito"])
    return Bitext(Corpus.from_sentences(sources), Corpus.from_sentences(targets))


def old_spelling(word):
    return word.replace("ki", "qui").replace("ke", "que").replace("k", "c").replace("w", "hu")


def test_an_old_spelling_is_undone_and_names_are_kept():
    old, dev = invented_pairs(1500, 1, old_spelling), invented_pairs(300, 2)
    respelt = respell([old.source], old, dev, SpellingSettings(), "xx")
    assert list(respelt.texts[0].lines()) == list(invented_pairs(1500, 1).source.lines())
    assert {"qu → k", "c → k", "hu → w"} == set(map(str, respelt.rules[0]))


def test_exceptions_come_before_the_rule():
    new, dev = invented_pairs(1500, 1), invented_pairs(400, 2, old_spelling)
    respelt = respell([new.source], new, dev, SpellingSettings(), "xx")
    wanted = invented_pairs(1500, 1, old_spelling).source
    assert list(respelt.texts[0].lines()) == list(wanted.lines())


def test_each_text_gets_its_own_rules():
    old, new = invented_pairs(1000, 1, old_spelling), invented_pairs(1000, 3)
    pairs = Bitext(
        *(
            Corpus.concatenate([getattr(p, side) for p in (old, new)])
            for side in ("source", "target")
        )
    )
    respelt = respell(
        [old.source, new.source], pairs, invented_pairs(300, 2), SpellingSettings(), "xx"
    )
    assert respelt.rules[0] and not respelt.rules[1]
    assert respelt.texts[1] is new.source


def test_the_users_rules_apply_without_learning():
    pairs = Bitext(Corpus.from_lines(["huahua quenah h"]), Corpus.from_lines(["x"]))
    settings = SpellingSettings(
        learn=False, rules={"xx": ["^hu>w", "qu → k", "h$>"], "yy": ["a>b"]}
    )
    respelt = respell([pairs.source], pairs, pairs, settings, "xx")
    assert list(respelt.texts[0].lines()) == ["wahua kena h"]
    assert list(map(str, respelt.rules[0])) == ["^hu → w", "qu → k", "h$ →"]


@pytest.mark.parametrize("rule", ["qu", ">k", "a>b>c", "a b>c", "^>x"])
def test_a_malformed_rule_is_refused(rule):
    with pytest.raises(InputError, match="is no rule"):
        SpellingSettings.parse({"rules": {"xx": [rule]}})


def test_a_printed_rule_reads_back():
    rule = SpellingRule.parse("^hu$>w")
    assert SpellingRule.parse(str(rule)) == rule
    assert [apply_rules([rule], word) for word in ("hu", "hua")] == ["w", "hua"]


@needs_shared
def test_europarl_needs_no_rule():
    folder = SHARED / "data" / "europarl-39k"
    pairs, dev = (
        read_bitext(folder / f"{part}.fi.gz", folder / f"{part}.sv.gz") for part in ("train", "dev")
    )
    assert respell([pairs.source], pairs, dev, SpellingSettings(), "fi").rules == [[]]
