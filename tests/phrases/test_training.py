"""Phrase training against a brute-force oracle, and against Moses' own tables."""

from collections import Counter, defaultdict
from itertools import combinations, product
from math import log, prod

import numpy as np
import pytest
from helpers import SHARED, needs_shared

from smt_morph.align.links import Alignment, read_alignment
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.parallel import Bitext, read_bitext
from smt_morph.corpus.text import Corpus
from smt_morph.phrases import extract
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.lookup import (
    example,
    find_entries,
    pair_counts,
    source_phrases,
    target_phrases,
)
from smt_morph.phrases.origins import PairOrigins
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.train import train_phrases
from smt_morph.support import storage
from smt_morph.support.errors import InputError


def random_bitext(seed, size=60):
    random = np.random.default_rng(seed)

    def side(tokens):
        return Corpus.from_sentences(random.choice(tokens, random.integers(8)) for _ in range(size))

    return Bitext(side(["a", "b+", "c", "d+"]), side(["x", "y+", "z"]))


def random_alignment(bitext, seed):
    random = np.random.default_rng(seed)
    return Alignment.from_lines(
        " ".join(
            f"{i}-{j}"
            for i, j in product(range(m), range(n))
            if random.random() < (0.35 if abs(i - j) < 2 else 0.03)
        )
        for m, n in zip(bitext.source.lengths, bitext.target.lengths)
    )


def aligned_sentences(bitext, alignment):
    for source, target, line in zip(
        bitext.source.sentences(), bitext.target.sentences(), alignment.lines()
    ):
        yield source, target, {tuple(map(int, link.split("-"))) for link in line.split()}


def occurrences(bitext, alignment, allowed):
    """Each as its pair of phrases, inner alignment and two orientations, from the definitions."""
    for source, target, links in aligned_sentences(bitext, alignment):
        with_corners = links | {(-1, -1), (len(source), len(target))}
        for (a, b), (c, d) in product(
            combinations(range(len(source) + 1), 2), combinations(range(len(target) + 1), 2)
        ):
            touching = {(i, j) for i, j in links if a <= i < b or c <= j < d}
            if not touching or not all(a <= i < b and c <= j < d for i, j in touching):
                continue
            if allowed(source, a, b, target, c, d):
                orientations = [
                    {(True, False): 0, (False, True): 1}.get(
                        (straight in with_corners, crossed in with_corners), 2
                    )
                    for straight, crossed in [((a - 1, c - 1), (b, c - 1)), ((b, d), (a - 1, d))]
                ]
                inner = frozenset((i - a, j - c) for i, j in touching)
                yield (" ".join(source[a:b]), " ".join(target[c:d])), inner, orientations


def up_to(limit):
    return lambda source, a, b, target, c, d: max(b - a, d - c) <= limit


def numbered_pairs(table):
    entries = np.arange(len(table.entries.scores))
    pairs = zip(source_phrases(table, entries).lines(), target_phrases(table, entries).lines())
    numbers = dict(zip(pairs, entries.tolist()))
    assert len(numbers) == len(entries)
    return numbers


def counted_pairs(table):
    return {
        pair: pair_counts(table, table.evidence, entry)
        for pair, entry in numbered_pairs(table).items()
    }


def lexical_oracle(bitext, alignment):
    """A function that gives lex(target | source) under the most frequent inner alignment."""
    together, total = Counter(), Counter()
    for source, target, links in aligned_sentences(bitext, alignment):
        together.update((source[i], target[j]) for i, j in links)
        together.update((f, None) for i, f in enumerate(source) if i not in {i for i, _ in links})
        together.update((None, e) for j, e in enumerate(target) if j not in {j for _, j in links})
    for (given, _), count in together.items():
        total[given] += count

    def weight(source, target, inners):
        source, target = source.split(), target.split()
        listed = Counter(
            tuple(tuple(sorted(i for i, j in inner if j == place)) for place in range(len(target)))
            for inner in inners
        )
        best = max(listed, key=lambda partners: (listed[partners], partners))
        return prod(
            np.mean([together[f, e] / total[f] for f in [source[i] for i in partners] or [None]])
            for e, partners in zip(target, best)
        )

    return weight


@pytest.mark.parametrize("seed", range(3))
def test_entries_and_scores_follow_their_definitions(seed):
    bitext = random_bitext(seed)
    alignment = random_alignment(bitext, seed)
    table = train_phrases(bitext, alignment, PhraseSettings(max_length=3))
    found = defaultdict(list)
    for pair, *rest in occurrences(bitext, alignment, up_to(3)):
        found[pair].append(rest)
    assert counted_pairs(table) == {pair: len(each) for pair, each in found.items()}

    direct = lexical_oracle(bitext, alignment)
    inverse = lexical_oracle(bitext.reversed(), alignment.transposed())
    for (f, e), entry in numbered_pairs(table).items():
        inners, orientations = zip(*found[f, e])
        expected = [
            len(inners) / sum(len(each) for pair, each in found.items() if pair[1] == e),
            inverse(e, f, [{(j, i) for i, j in inner} for inner in inners]),
            len(inners) / sum(len(each) for pair, each in found.items() if pair[0] == f),
            direct(f, e, inners),
        ]
        assert table.entries.scores[entry] == pytest.approx(np.log(expected), abs=1e-5)
        tallies = [side.count(kind) for side in zip(*orientations) for kind in range(3)]
        assert table.entries.reordering[table.entries.reordering_row[entry]] == pytest.approx(
            [log((tally + 0.5) / (len(inners) + 1.5)) for tally in tallies], abs=1e-5
        )
        seen = example(table, table.evidence, entry)
        assert inners.count(frozenset(seen.links)) == max(Counter(inners).values())
        assert " ".join(bitext.source.sentence(seen.sentence)[seen.source_start :]).startswith(f)
        assert " ".join(bitext.target.sentence(seen.sentence)[seen.target_start :]).startswith(e)
        assert entry in find_entries(table, f.split())


def test_kneser_ney_discounts_counts_and_hands_the_mass_to_versatile_phrases():
    bitext = random_bitext(6, size=200)
    settings = PhraseSettings(max_length=3, smoothing="kneser-ney")
    table = train_phrases(bitext, random_alignment(bitext, 6), settings)
    counts = counted_pairs(table)
    having = Counter(counts.values())
    y = having[1] / (having[1] + 2 * having[2])
    discounts = {c: c - (c + 1) * y * having[c + 1] / having[c] for c in (1, 2, 3)}
    for column, given in [(0, 1), (2, 0)]:
        seen, reserved, partners = Counter(), Counter(), Counter()
        for pair, count in counts.items():
            seen[pair[given]] += count
            reserved[pair[given]] += discounts[min(count, 3)]
            partners[pair[1 - given]] += 1
        for pair, entry in numbered_pairs(table).items():
            mass = counts[pair] - discounts[min(counts[pair], 3)]
            mass += reserved[pair[given]] * partners[pair[1 - given]] / len(counts)
            expected = log(mass / seen[pair[given]])
            assert table.entries.scores[entry, column] == pytest.approx(expected, abs=1e-4)


def test_pooled_probabilities_count_the_phrases_of_the_same_classes_as_one():
    bitext = random_bitext(5)
    of = {"a": 0, "b+": 0, "c": 1, "d+": 2, "x": 0, "y+": 1, "z": 1}
    sides = bitext.source, bitext.target
    classes = {"kinds": tuple(np.array([of[w] for w in side.vocabulary.words]) for side in sides)}
    table = train_phrases(
        bitext, random_alignment(bitext, 5), PhraseSettings(max_length=3), classes
    )
    assert table.score_names[4:] == ("kinds(f|e)", "kinds(e|f)")

    def bags(pair):
        return tuple(tuple(sorted(of[w] for w in phrase.split())) for phrase in pair)

    together, sources, targets = Counter(), Counter(), Counter()
    for pair, count in counted_pairs(table).items():
        for tally, key in zip((together, sources, targets), (bags(pair), *bags(pair))):
            tally[key] += count
    for pair, entry in numbered_pairs(table).items():
        f, e = bags(pair)
        mass = together[f, e] ** 2 / (together[f, e] + 2)
        expected = np.log([mass / (targets[e] + 1), mass / (sources[f] + 1)])
        assert table.entries.scores[entry, 4:] == pytest.approx(expected, abs=1e-5)


def test_the_table_is_the_same_with_any_threads_and_after_saving(monkeypatch, tmp_path):
    bitext = random_bitext(7)
    arguments = bitext, random_alignment(bitext, 7), PhraseSettings()
    storage.save(train_phrases(*arguments, jobs=1), tmp_path / "table")
    monkeypatch.setattr(extract, "SENTENCES_A_TASK", 7)
    threaded = train_phrases(*arguments, jobs=3)
    assert storage.digest(threaded) == storage.digest(storage.load(tmp_path / "table"))


def test_a_source_length_may_have_no_pairs():
    bitext = Bitext(Corpus.from_lines(["a b c"]), Corpus.from_lines(["x"]))
    table = train_phrases(bitext, Alignment.from_lines(["0-0 2-0"]), PhraseSettings())
    assert counted_pairs(table) == {("a b c", "x"): 1}
    assert len(find_entries(table, ["a", "b"])) == len(find_entries(table, ["q"])) == 0


def test_an_alignment_without_links_is_refused():
    bitext = Bitext(Corpus.from_lines(["a"]), Corpus.from_lines(["x"]))
    with pytest.raises(InputError, match="no phrase pair"):
        train_phrases(bitext, Alignment.from_lines([""]), PhraseSettings())


def test_listed_pairs_are_found_with_their_scores():
    pairs = [("a b c", "x y"), ("b", "z"), ("a", "x"), ("b", "y")]
    reordering = np.arange(24.0).reshape(4, 6) % 12
    sides = (Corpus.from_lines(side) for side in zip(*pairs))
    table = table_from_pairs(*sides, np.arange(4.0)[:, None], reordering, ["p"])
    for pair, entry in numbered_pairs(table).items():
        row = table.entries.reordering[table.entries.reordering_row[entry]]
        assert table.entries.scores[entry, 0] == pairs.index(pair)
        assert row.tolist() == reordering[pairs.index(pair)].tolist()
    assert list(target_phrases(table, find_entries(table, ["b"])).lines()) == ["z", "y"]


@needs_shared
def test_moses_tables_are_reproduced_from_its_alignment():
    folder = SHARED / "reference" / "small"
    bitext = read_bitext(folder / "train.sv.gz", folder / "train.fi.gz")
    table = train_phrases(bitext, read_alignment(folder / "alignment.gz", bitext), PhraseSettings())
    numbers, entries = numbered_pairs(table), table.entries
    # Moses prints six digits, and first rounds word probabilities to seven decimals.
    for name, ours, tolerance in [
        ("phrase-table.gz", entries.scores, [1e-5, 3e-3, 1e-5, 3e-3]),
        ("reordering-table.gz", entries.reordering[entries.reordering_row], 1e-5),
    ]:
        rows = [line.split(" ||| ") for line in read_lines(folder / name)]
        assert {(row[0], row[1]) for row in rows} == numbers.keys()
        theirs = np.log(np.array([row[2].split() for row in rows], float))
        errors = np.abs(ours[[numbers[row[0], row[1]] for row in rows]] - theirs)
        assert (errors.max(axis=0) < tolerance).all()


def test_the_main_texts_lexical_scores_are_nearly_those_that_it_has_alone(monkeypatch):
    monkeypatch.setattr("smt_morph.phrases.origins.FAINT", 1e-9)
    sides = (["a b", "a", "a c", "a b", "d"], ["x y", "z", "x", "z y", "z"])
    links = ["0-0 1-1", "0-0", "0-0", "0-0 1-1", "0-0"]

    def scores(size, origins=None):
        bitext = Bitext(*(Corpus.from_lines(side[:size]) for side in sides))
        alignment = Alignment.from_lines(links[:size])
        table = train_phrases(bitext, alignment, PhraseSettings(), origins=origins)
        entries = np.arange(len(table.entries.scores))
        pairs = zip(source_phrases(table, entries).lines(), target_phrases(table, entries).lines())
        rows = (dict(zip(table.score_names, row)) for row in table.entries.scores.tolist())
        return dict(zip(pairs, rows))

    alone, both = scores(3), scores(5, PairOrigins(["train", "more"], np.array([3, 5]), 1))
    for pair, own in alone.items():
        for name in "lex(f|e)", "lex(e|f)":
            assert both[pair][f"train's {name}"] == pytest.approx(own[name], abs=1e-5)
    assert both["a", "x"]["train's p(e|f)"] > both["a", "z"]["train's p(e|f)"]
    assert both["a", "x"]["p(e|f)"] == both["a", "z"]["p(e|f)"]
    assert np.expm1([both["a", "z"][f"in {name}"] for name in ("train", "more")]) == pytest.approx(
        1
    )
