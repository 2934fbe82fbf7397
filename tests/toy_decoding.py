"""Small random translation models, and exhaustive search of them."""

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import Model
from smt_morph.decode.targets import TargetModel, TokenClasses
from smt_morph.morphs.units import join_morphs
from smt_morph.ngram.score import score_text
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.table import MOSES_SCORES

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
