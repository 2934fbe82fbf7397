import random
from collections import Counter

import numpy as np
import pytest

from smt_morph.align.links import Alignment
from smt_morph.aware import consensus
from smt_morph.aware.loans import learn_loans
from smt_morph.aware.overlap import DOUBT, GROUPINGS, OWN_SHARE, learn_overlap
from smt_morph.aware.relatives import Relatives
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus


def word_pairs(pairs):
    words = Bitext(*map(Corpus.from_lines, zip(*pairs)))
    return words, Alignment.from_lines(["0-0"] * len(pairs))


def overlap_of(pairs, analysed, weights=None):
    words, links = word_pairs(pairs)
    weights = np.ones(len(pairs)) if weights is None else weights
    votes = consensus.count_votes(words, [links])
    analysers = analysed(words.source), analysed(words.target)
    return learn_overlap(words, votes, links, analysers, weights)


def grams(word):
    runs = {word[at : at + n] for n in range(3, 7) for at in range(len(word) - n + 1)}
    return runs | {(word,)}


def test_rare_compounds_are_aligned_by_their_parts_and_the_links_join_their_words(analysed):
    source = Corpus.from_lines(["nu", "i sommhuset", *["sommtid"] * 30, *["storstad"] * 30])
    target = Corpus.from_lines(["nyt", "kesätalossa", *["kesä"] * 60])
    parts = [consensus.parts_of_words("stems", text, analysed(text)) for text in (source, target)]
    assert list(source.rewrite(parts[0]).lines())[1::30] == ["i som hus", "som", "stosta"]
    links = Alignment.from_lines(["", "0-1 1-0 2-1", *["0-0"] * 60])
    lifted = consensus.links_of_words(links, Bitext(source, target), *parts)
    assert list(lifted.lines()) == ["", "0-0 1-0", *["0-0"] * 60]


def test_other_segmentations_leave_out_capitals_and_accents(analysed):
    text = Corpus.from_lines(["Kesätalossa \u0301"])
    seen = {
        name: list(consensus.parts_of_words(name, text, analysed(text)).lines())
        for name in ("morphs", "beginnings")
    }
    assert seen == {"morphs": ["kesa talo ssa", "\u0301"], "beginnings": ["kesa", "\u0301"]}


def test_the_majority_keeps_the_links_that_two_of_three_have():
    words = Bitext(Corpus.from_lines(["a b", "c", "d e"]), Corpus.from_lines(["x y", "z", "v w"]))
    given = ["0-0 1-1", "0-0", "0-1"], ["0-0 1-0", "", "0-1 1-0"], ["0-0 0-1 1-1", "", "1-0"]
    votes = consensus.count_votes(words, list(map(Alignment.from_lines, given)))
    assert list(consensus.majority_links(words, votes).lines()) == ["0-0 1-1", "", "0-1 1-0"]
    assert votes.share.sum() == pytest.approx(12 / 3)


@pytest.mark.parametrize("seed", range(3))
def test_overlap_equals_a_count_of_shared_letter_ngrams(analysed, seed):
    draw = random.Random(seed)

    def word():
        return "".join(draw.choices("abä", k=draw.randint(1, 9)))

    pairs = [(draw.choice(["one", "two", "six"]), word()) for _ in range(60)]
    weights = np.array([draw.choice([0.25, 1.0]) for _ in pairs])
    learnt = overlap_of(pairs, analysed, weights)
    seen = Counter()
    for (source, _), weight in zip(pairs, weights):
        seen[source] += weight

    def shared(source, target):
        found = zip(pairs, weights)
        return sum(w * len(grams(target) & grams(t)) for (s, t), w in found if s == source)

    own = [
        (shared(s, t) - (1 - OWN_SHARE) * weight * len(grams(t))) / (seen[s] + DOUBT)
        for (s, t), weight in zip(pairs, weights)
    ]
    assert learnt.token_scores["overlap by word"] == pytest.approx(np.sqrt(own), rel=1e-4)
    asked = [(draw.choice(["one", "two", "unseen"]), word(), word()) for _ in range(20)]
    targets = Corpus.from_sentences(row[1:] for row in asked)
    scores = learnt.model.scores([row[0] for row in asked], targets)["overlap by word"]
    wanted = [sum((shared(s, t) / (seen[s] + 1 + DOUBT)) ** 0.5 for t in two) for s, *two in asked]
    assert scores == pytest.approx(wanted, rel=1e-4)


def test_inverse_overlap_is_the_overlap_of_the_other_direction(analysed):
    pairs = [("talossa", "huset"), ("talosta", "huset"), ("talo", "hus"), ("kylä", "huset")]
    learnt, turned = overlap_of(pairs, analysed), overlap_of([p[::-1] for p in pairs], analysed)
    direct = [turned.token_scores[f"overlap by {grouping}"] for grouping in GROUPINGS]
    assert learnt.token_scores["inverse overlap"] == pytest.approx(np.mean(direct, axis=0))
    new = learnt.model.scores(["talolle", "merelle"], Corpus.from_lines(["huset", "huset"]))
    assert new["inverse overlap"][0] > new["inverse overlap"][1] == 0


def test_an_unseen_form_takes_the_most_typical_translation_of_its_relatives(analysed):
    pairs = [("grupo", "tamaxa"), ("grupos", "tamanaka"), ("grupal", "tamana"), ("grupo", "uka")]
    relatives = Relatives(overlap_of([*pairs, ("casa", "utana")], analysed).model.direct)
    guesses = relatives.translate(["grupito", "nada"])
    assert {guess.word for guess in guesses} == {"grupito"}
    assert guesses[0].translation.startswith("tama")
    assert "utana" not in [guess.translation for guess in guesses]
    assert ("grup…", "tamana") in relatives.parts("grupito", "tamana")
    assert relatives.translate(["nada"]) == []


def test_a_loan_takes_the_affixes_that_suit_its_ending():
    nouns = "cabra vaca mesa silla carta".split()
    pairs = [(f"{noun}s", f"{noun}bo") for noun in nouns] * 2 + [("agua", "jene")] * 9
    pairs += [(f"{verb}ar", f"o{verb}a") for verb in "firm vot cobr gan pag".split() if verb[3:]]
    loans = learn_loans(*word_pairs(pairs))
    guesses = {
        g.translation: g for g in loans.translate(["teatros", "donar", "agua", "cabra", "de"])
    }
    assert {"teatros", "teatrobo", "donar", "odona"} <= set(guesses) and "de" not in guesses
    assert "oteatros" not in guesses and "donarbo" not in guesses
    assert guesses["cabra"].confidence > guesses["donar"].confidence > guesses["agua"].confidence
    assert loans.parts("teatros", "teatrobo") == [("teatro", "teatro"), ("s", "bo")]
