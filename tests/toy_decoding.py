"""Small random translation models, and exhaustive search of them."""

from collections import defaultdict

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.boundaries import SELDOM, SMOOTHING, learn_boundaries
from smt_morph.decode.model import Model
from smt_morph.decode.targets import TargetModel, TokenClasses
from smt_morph.morphs.labels import parse_label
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
WELL_FORMED = ["u/STM", "uv/STM", "x/STM", "u/STM+ v/SUF", "w/PRE+ u/STM+ v/SUF+ v/SUF"]
"""The words of a language in which x, uv and w never stand inside one."""


def draw(random, tokens, shortest, longest):
    return random.choice(tokens, random.integers(shortest, longest + 1)).tolist()


def toy(seed, morphs, whole_words=False):
    """A model, its phrase pairs as a plain list, and weights."""
    random = np.random.default_rng(seed)
    sources, targets = MORPHS if morphs else WORDS
    pairs = [(draw(random, sources, 1, 2), draw(random, targets, 1, 3)) for _ in range(14)]
    scores = np.log(random.random((len(pairs), 4))).astype(np.float32)
    reordering = np.log(random.random((len(pairs), 6))).astype(np.float32)
    sides = (Corpus.from_sentences(side) for side in zip(*pairs))
    table = table_from_pairs(*sides, scores, reordering, MOSES_SCORES)
    text = Corpus.from_sentences(draw(random, targets, 1, 8) for _ in range(40))
    if whole_words:
        text = Corpus.from_lines(" ".join(draw(random, WELL_FORMED, 1, 5)) for _ in range(40))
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
    if whole_words:
        model = Model(table, tuple(models[:2]), True, True, boundaries=learn_boundaries(text))
    weights = random.normal(0.3, 0.4, len(model.untuned_weights()))
    weights[0] = 1
    return model, list(zip(pairs, scores, reordering)), weights


def derivations(sentence, pairs, limit, whole_words=False, done=frozenset(), end=0):
    """Every sequence of (start, end, target, scores, reordering) that Moses' rules allow."""
    if len(done) == len(sentence):
        yield []
        return
    sources = [source for (source, _), *_ in pairs]
    gap = min(set(range(len(sentence))) - done)
    for start in range(len(sentence)):
        choices = [(len(s), t, *rest) for (s, t), *rest in pairs if sentence[start:][: len(s)] == s]
        if all(length > 1 for length, *_ in choices):
            choices.append((1, [sentence[start]], None, np.zeros(6)))
        for last in range(start + 1, len(sentence)) if whole_words else ():
            if is_word_so_far(sentence, start, last) and [sentence[last]] not in sources:
                text = "".join(parse_label(label)[0].text for label in sentence[start : last + 1])
                label = f"{text}/STM" + "+" * sentence[last].endswith("+")
                choices.append((last + 1 - start, [label], None, np.zeros(6)))
        for length, *option in choices:
            span = set(range(start, start + length))
            far = start != gap and start + length - gap > limit
            if not (span & done or far or abs(start - end) > limit):
                state = done | span, start + length
                for rest in derivations(sentence, pairs, limit, whole_words, *state):
                    yield [(start, start + length, *option), *rest]


def is_word_so_far(sentence, start, last):
    is_first = start == 0 or not sentence[start - 1].endswith("+")
    return is_first and all(label.endswith("+") for label in sentence[start:last])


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


def language_features(model, target, spelt=None):
    """Each language model's features, by scoring whole sentences."""
    columns = [log_probabilities(model.language_models[0].ngrams, target)]
    if model.target_morphs:
        _, by_word, *by_classes = model.language_models
        words = join_morphs(spelt or target)
        unknown = [
            sum(w not in by_word.ngrams.vocabulary.index for w in s) for s in words.sentences()
        ]
        columns += [log_probabilities(by_word.ngrams, words), words.lengths, unknown]
        for by_class in by_classes:
            known = by_class.classes.tokens.index
            kinds = target.respelt([t[0] if t in known else "?" for t in target.vocabulary.words])
            columns.append(log_probabilities(by_class.ngrams, kinds))
    return np.column_stack(columns)


def log_probabilities(ngrams, text):
    return score_text(ngrams, text).sentence_log10_probabilities() * np.log(10)


def kept_apart(boundaries, derivation):
    """The labels, closed before any that must start a word, and the values of that feature."""
    labels, values = [], np.zeros(3)
    for _, _, target, scores, _ in derivation:
        for place, label in enumerate(target):
            first, inside = boundaries.of([label])[0]
            is_open, starts = (
                bool(labels) and labels[-1].endswith("+"),
                not inside or scores is None,
            )
            seldom = inside < SELDOM * (first + inside)
            if not place:
                share = ((inside if is_open else first) + SMOOTHING) / (
                    first + inside + 2 * SMOOTHING
                )
                values += (
                    np.log(share),
                    is_open and (starts or seldom),
                    not (is_open or starts or first),
                )
            if is_open and starts:
                labels[-1] = labels[-1][:-1]
            labels.append(label)
    values[1] += labels[-1].endswith("+")
    return labels, values


def exhaustive_scores(model, weights, pairs, sentence, limit, by_phrases=False):
    """The best score of each translation in words, or all the scores of each list of phrases."""
    every = list(derivations(sentence, pairs, limit, bool(model.boundaries)))
    spelt = target = Corpus.from_sentences([t for phrase in d for t in phrase[2]] for d in every)
    more = np.zeros((len(every), 0))
    if model.boundaries:
        labels, more = zip(*(kept_apart(model.boundaries, d) for d in every))
        spelt = Corpus.from_sentences(labels)
    phrases = [phrase_features(d) for d in every]
    scores = np.hstack([phrases, language_features(model, target, spelt), more]) @ weights
    found = defaultdict(list)
    for derivation, line, score in zip(every, model.join(spelt).lines(), scores):
        found[tuple((s, e, tuple(t)) for s, e, t, *_ in derivation) if by_phrases else line] += [
            score
        ]
    return found if by_phrases else {line: max(own) for line, own in found.items()}
