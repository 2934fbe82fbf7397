"""The decoder against exhaustive search on small random models."""

import numpy as np
import pytest

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode import decoder
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.targets import TargetModel, TokenClasses
from smt_morph.morphs.units import join_morphs
from smt_morph.ngram.score import score_text
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.table import MOSES_SCORES
from smt_morph.support.errors import InputError

WORDS = list("abcd"), list("uvwxy")
MORPHS = (
    ["a/STM", "b/STM+", "c/SUF", "d/SUF+"],
    ["u/STM", "u/STM+", "uv/STM", "v/SUF", "v/SUF+", "w/PRE+", "x/STM"],
)


def draw(random, tokens, shortest, longest):
    return random.choice(tokens, random.integers(shortest, longest + 1)).tolist()


def toy(seed, morphs):
    """A model, its phrase pairs as a plain list, and weights."""
    random = np.random.default_rng(seed)
    sources, targets = MORPHS if morphs else WORDS
    pairs = [(draw(random, sources, 1, 2), draw(random, targets, 1, 3)) for _ in range(14)]
    scores = np.log(random.random((len(pairs), 4))).astype(np.float32)
    reordering = np.log(random.random((len(pairs), 6))).astype(np.float32)
    sides = (Corpus.from_sentences(side) for side in zip(*pairs))
    table = table_from_pairs(*sides, scores, reordering, MOSES_SCORES)
    text = Corpus.from_sentences(draw(random, targets, 1, 8) for _ in range(40))
    models = [TargetModel(train_ngrams(text, NgramSettings(order=2 + seed % 3)))]
    if morphs:
        words = train_ngrams(join_morphs(text), NgramSettings(order=3))
        kinds = text.respelt([label[0] for label in text.vocabulary.words])
        of_token = kinds.vocabulary.ids(label[0] for label in text.vocabulary.words)
        classes = TokenClasses(text.vocabulary, kinds.vocabulary, of_token)
        models += [
            TargetModel(words, whole_words=True),
            TargetModel(train_ngrams(kinds, NgramSettings(order=5)), classes),
        ]
    model = Model(table, tuple(models), morphs, morphs)
    weights = random.normal(0.3, 0.4, len(model.untuned_weights()))
    weights[0] = 1
    return model, list(zip(pairs, scores, reordering)), weights


def derivations(sentence, pairs, limit, done=frozenset(), end=0):
    """Every sequence of (start, end, target, scores, reordering) that Moses' rules allow."""
    if len(done) == len(sentence):
        yield []
        return
    gap = min(set(range(len(sentence))) - done)
    for start in range(len(sentence)):
        choices = [(len(s), t, *rest) for (s, t), *rest in pairs if sentence[start:][: len(s)] == s]
        if all(length > 1 for length, *_ in choices):
            choices.append((1, [sentence[start]], None, np.zeros(6)))
        for length, *option in choices:
            span = set(range(start, start + length))
            far = start != gap and start + length - gap > limit
            if not (span & done or far or abs(start - end) > limit):
                for rest in derivations(sentence, pairs, limit, done | span, start + length):
                    yield [(start, start + length, *option), *rest]


def phrase_features(derivation):
    features = np.zeros(14)
    previous_start, previous_end, previous_reordering = -1, 0, np.zeros(6)
    for start, end, target, scores, reordering in derivation:
        way = 0 if start == previous_end else 1 if end == previous_start else 2
        jump = abs(start - previous_end)
        features[:4] += -100 * (scores is None), -len(target), 1, -jump
        features[4 + way] += reordering[way]
        features[7 + way] += previous_reordering[3 + way]
        features[10:] += 0 if scores is None else scores
        previous_start, previous_end, previous_reordering = start, end, reordering
    return features


def language_features(model, target):
    """Each language model's features, by scoring whole sentences."""
    columns = [log_probabilities(model.language_models[0].ngrams, target)]
    if model.target_morphs:
        _, by_word, by_class = model.language_models
        words = join_morphs(target)
        unknown = [
            sum(w not in by_word.ngrams.vocabulary.index for w in s) for s in words.sentences()
        ]
        known = by_class.classes.tokens.index
        kinds = target.respelt([t[0] if t in known else "?" for t in target.vocabulary.words])
        columns += [log_probabilities(by_word.ngrams, words), words.lengths, unknown]
        columns.append(log_probabilities(by_class.ngrams, kinds))
    return np.column_stack(columns)


def log_probabilities(ngrams, text):
    return score_text(ngrams, text).sentence_log10_probabilities() * np.log(10)


@pytest.mark.parametrize("morphs", [False, True], ids=["words", "morphs"])
@pytest.mark.parametrize("seed", range(15))
def test_nbest_lists_equal_exhaustive_search(seed, morphs):
    model, pairs, weights = toy(seed, morphs)
    random = np.random.default_rng(seed)
    sentence = draw(random, [*(MORPHS if morphs else WORDS)[0], "zz"], 3, 5)
    limit = seed % 5
    every = list(derivations(sentence, pairs, limit))
    target = Corpus.from_sentences([t for phrase in d for t in phrase[2]] for d in every)
    features = np.hstack([[phrase_features(d) for d in every], language_features(model, target)])
    best = {}
    for line, score in zip(model.join(target).lines(), features @ weights):
        best[line] = max(score, best.get(line, -np.inf))

    settings = SearchSettings(beam=5000, distortion_limit=limit)
    lists = decode(model, weights, Corpus.from_sentences([sentence]), settings, nbest=20)
    lines = list(model.join(lists.target).lines())
    assert len(set(lines)) == len(lines) == min(20, len(best))
    assert lists.scores == pytest.approx(sorted(best.values(), reverse=True)[:20], abs=1e-4)
    assert lists.scores == pytest.approx([best[line] for line in lines], abs=1e-4)
    assert lists.features @ weights == pytest.approx(lists.scores, abs=1e-4)


@pytest.mark.parametrize("morphs", [False, True], ids=["words", "morphs"])
@pytest.mark.parametrize("beam", [1, 7])
def test_a_narrow_beam_covers_every_token_once_whatever_the_threads(beam, morphs):
    model, _, weights = toy(3, morphs)
    random = np.random.default_rng(beam)
    tokens = [*(MORPHS if morphs else WORDS)[0], "zz"]
    sentences = [draw(random, tokens, 0, 30) for _ in range(40)] + [
        [],
        draw(random, tokens, 900, 900),
    ]
    text, settings = Corpus.from_sentences(sentences), SearchSettings(beam=beam)
    one, three = (decode(model, weights, text, settings, jobs=jobs) for jobs in (1, 3))
    assert list(one.target.lines()) == list(three.target.lines())
    assert one.features @ weights == pytest.approx(one.scores, abs=1e-3)
    for number, sentence in enumerate(sentences):
        rows = slice(*one.trace.offsets[number : number + 2])
        spans = zip(one.trace.source_start[rows], one.trace.source_end[rows])
        assert sorted(t for start, end in spans for t in range(start, end)) == list(
            range(len(sentence))
        )
        assert one.trace.copied[rows].sum() >= sentence.count("zz")
    longer = decode(model, weights, text, settings, nbest=5)
    assert list(longer.target.select(longer.offsets[:-1]).lines()) == list(one.target.lines())


def test_the_table_limit_keeps_the_best_translations():
    sources = Corpus.from_sentences([["a"]] * 50)
    targets = Corpus.from_sentences([[f"t{number}"] for number in range(50)])
    scores = np.random.default_rng(0).permutation(50)[:, None] * np.full(4, -1.0)
    table = table_from_pairs(sources, targets, scores, None, MOSES_SCORES)
    model = Model(table, (TargetModel(train_ngrams(targets, NgramSettings())),))
    settings = SearchSettings(table_limit=3)
    lists = decode(model, model.untuned_weights(), Corpus.from_lines(["a"]), settings, nbest=10)
    assert list(lists.target.lines()) == [f"t{n}" for n in np.argsort(-scores[:, 0])[:3]]


def test_no_sentences_and_no_translations_asked_for():
    model, _, weights = toy(0, False)
    nothing = Corpus(Vocabulary.of([]), np.zeros(0, np.int32), np.zeros(1, np.int64))
    assert len(decode(model, weights, nothing, SearchSettings()).target) == 0
    with pytest.raises(InputError, match="n-best"):
        decode(model, weights, nothing, SearchSettings(), nbest=0)


@pytest.mark.parametrize("buffer", ["ARCS", "EDGES", "TAILS"])
def test_a_buffer_that_fills_grows_and_changes_nothing(buffer, monkeypatch):
    model, _, weights = toy(1, False)
    random = np.random.default_rng(0)
    text = Corpus.from_sentences(draw(random, WORDS[0], 0, 12) for _ in range(20))
    settings = SearchSettings(beam=4, pop_limit=0)
    roomy = decode(model, weights, text, settings, nbest=30, jobs=1)
    monkeypatch.setattr(decoder, buffer, 1)
    monkeypatch.setattr(decoder, "SPARE_POPS", 0)
    tight = decode(model, weights, text, settings, nbest=30, jobs=1)
    assert list(tight.target.lines()) == list(roomy.target.lines())
    assert np.array_equal(tight.scores, roomy.scores)
