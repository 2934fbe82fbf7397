import numpy as np
import pytest
from helpers import AWKWARD_TOKENS
from sacrebleu import BLEU, CHRF, TER

from smt_morph.corpus.text import Corpus
from smt_morph.evaluate import chrf, overlap, ter
from smt_morph.evaluate.metrics import METRICS, count_statistics
from smt_morph.evaluate.pairing import Pairing, Scoring
from smt_morph.evaluate.scoring import TOKENIZERS, choose_scoring, score_lines
from smt_morph.support.errors import InputError

RAW = "Talo, talo. (EU:n) 3.5 1,000 2020. .5 a-b 1-2 &amp;".split()
RAW += "¿Qué? m+xari İ ΟΔΟΣ 中文。 's it's ...".split()


def oracles(scoring):
    asian = scoring.tokenize in ("zh", "char")
    return {
        "bleu": BLEU(scoring.lowercase, tokenize=scoring.tokenize),
        "chrf": CHRF(lowercase=scoring.lowercase),
        "chrf++": CHRF(word_order=2, lowercase=scoring.lowercase),
        "ter": TER(normalized=asian, asian_support=asian),
    }


def random_lines(seed, count, words, longest):
    random = np.random.default_rng(seed)
    return [" ".join(random.choice(words, random.integers(longest))) for _ in range(count)]


def assert_sacrebleus(output, references, scoring, keys=tuple(METRICS)):
    found = score_lines(output, references, scoring, keys)
    scored = [n for n, lines in enumerate(zip(*references)) if any(lines)]
    assert found.empty_references == len(output) - len(scored)
    output = [output[n] for n in scored]
    references = [[lines[n] or None for n in scored] for lines in references]
    for key in keys:
        oracle = oracles(scoring)[key]
        expected = oracle._extract_corpus_statistics(output, references)
        assert found.statistics[key][scored].tolist() == expected, key
        each = [oracle._compute_score_from_stats(row).score for row in expected]
        assert METRICS[key].score(found.statistics[key][scored]) == pytest.approx(each)
        assert found.scores[key] == pytest.approx(oracle._aggregate_and_compute(expected).score)
        assert found.signatures[key] == str(oracle.get_signature())


@pytest.mark.parametrize("words", [["a", "b"], ["ää", "ä", "öä", "𝄞", "talo"], AWKWARD_TOKENS])
@pytest.mark.parametrize(("longest", "references"), [(3, 1), (6, 3), (15, 1), (15, 2)])
def test_counts_scores_and_signatures_are_sacrebleus(words, longest, references, monkeypatch):
    monkeypatch.setattr(chrf, "SENTENCES_A_TASK", 16)
    output = random_lines(0, 50, [*words, "unseen"], longest)
    wanted = [random_lines(seed + 1, 50, words, longest) for seed in range(references)]
    assert_sacrebleus(output, wanted, Scoring())


@pytest.mark.parametrize("tokenize", TOKENIZERS)
@pytest.mark.parametrize("lowercase", [False, True])
def test_raw_text_is_read_as_sacrebleu_reads_it(tokenize, lowercase):
    output, reference = (random_lines(seed, 40, RAW, 7) for seed in (1, 2))
    assert_sacrebleus(output, [reference], Scoring(tokenize, lowercase))


@pytest.mark.parametrize(
    ("length", "wanted", "words"),
    [(64, 64, 200), (70, 66, 200), (40, 40, 3), (15, 60, 30), (60, 12, 30), (2, 130, 9)],
)
def test_ter_keeps_to_sacrebleus_band_and_limits(length, wanted, words):
    random = np.random.default_rng(length)
    reference = random.integers(words, size=wanted)
    output = np.roll(np.resize(reference, length), length // 2)
    output[random.random(length) < 0.3] = words
    lines = [[" ".join(map(str, line))] for line in (output, reference)]
    assert_sacrebleus(lines[0], lines[1:], Scoring(), ["ter"])


def test_hypotheses_can_share_references_with_any_number_of_threads(monkeypatch):
    hypotheses = Corpus.from_lines(random_lines(1, 200, list("abc"), 15))
    references = Corpus.from_lines(random_lines(2, 20, list("cba"), 15))
    rows = np.sort(np.random.default_rng(3).integers(20, size=200))
    apart = Pairing(hypotheses, (references.select(rows),), np.arange(200), jobs=1)
    expected = count_statistics(apart, METRICS)
    for module in (overlap, chrf, ter):
        monkeypatch.setattr(module, "SENTENCES_A_TASK", 7)
    found = count_statistics(Pairing(hypotheses, (references,), rows, jobs=2), METRICS)
    assert all(np.array_equal(found[key], expected[key]) for key in METRICS)


def test_lines_without_a_reference_count_nowhere_and_are_noted():
    found = score_lines(["a b c d", "x y z", "e f"], [["a b c d", " ", "e f gh"]])
    alone = score_lines(["a b c d", "e f"], [["a b c d", "e f gh"]])
    assert found.scores == alone.scores
    assert found.length_ratios == {"letters": 6 / 8, "words": 6 / 7}
    assert (found.notes, alone.notes) == (["1 line has an empty reference, and is left out."], [])


@pytest.mark.parametrize(
    ("line", "tokenize"),
    [
        ("我们今天在 NATO 总部开会。", "zh"),
        ("今日は会議があります。", "char"),
        ("วันนี้เรามีประชุม", "char"),
        ("ང་ཚོ་དེ་རིང་ཚོགས་འདུ་ཡོད།", "char"),
        ("오늘 우리는 회의가 있습니다.", "13a"),
        ("We met in 北京 on Monday.", "13a"),
    ],
)
def test_a_text_equal_to_its_reference_scores_100_in_any_script(line, tokenize):
    assert choose_scoring([[line]], raw=True).tokenize == tokenize
    expected = {"bleu": 100, "chrf": 100, "chrf++": 100, "ter": 0}
    assert score_lines([line], [[line]]).scores == pytest.approx(expected)


def test_files_are_scored_as_they_are_written(tmp_path):
    (path := tmp_path / "reference").write_text("pa\u0308iva\u0308\n", "utf-8")
    expected = CHRF().corpus_score(["päivä"], [["pa\u0308iva\u0308"]]).score
    for references in (str(path), [path]):
        assert score_lines(["päivä"], references).scores["chrf"] == pytest.approx(expected)


def test_a_bleu_of_zero_for_a_list_of_words_is_explained():
    assert "BLEU is 0" in score_lines(["talo", "yö"], [["talo", "yö"]]).notes[0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["a"], [["a", "b"]]), "has 2 lines but the translation has 1"),
        ((["a"], [[""]]), "has no text"),
        ((["a"], ["absent.fi"]), "absent.fi: No such file"),
        ((["a"], [["a"]], None, ["chrff"]), "did you mean 'chrf'"),
    ],
)
def test_unusable_input_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        score_lines(*arguments)
