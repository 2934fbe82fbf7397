"""The default model: an edit tagger with count features, and its reranker."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from smt_morph.canonical.context import context_scores, train_context
from smt_morph.canonical.edits import DELETE, align, apply_labels, best_labellings, number_labels
from smt_morph.canonical.features import count_features, learn_counts
from smt_morph.canonical.lexicon import Lexicon
from smt_morph.canonical.models import TaggerModel
from smt_morph.canonical.morphemes import MorphemeModel
from smt_morph.canonical.neural import DEVICE, fast_precision, load_weights, using_torch
from smt_morph.canonical.rerank import CONTEXT, Candidates, choose, fit_weights, gather_candidates
from smt_morph.canonical.rows import Dataset
from smt_morph.canonical.settings import TaggerSettings
from smt_morph.canonical.tagger_network import UNKNOWN, Inputs, TaggerNetwork, train_network
from smt_morph.corpus.text import Corpus
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log
from smt_morph.support.ragged import row_of_items
from smt_morph.support.strings import Strings
from smt_morph.support.threads import chunks, thread_map

MARGIN = 14.0
"""Labellings this many nats below a word's best are not proposed."""
UNSEEN_DELETION = 50.0
"""The cost in nats of deleting a letter that training never saw."""
WORDS_A_BATCH = 128
WORDS_A_CHUNK = 2048

Result = TypeVar("Result")


def train_tagger(
    train: Sequence[Dataset],
    dev: Dataset,
    settings: TaggerSettings,
    seed: int,
    jobs: int | None,
    checkpoints: Path | None = None,
) -> TaggerModel:
    lexicon = Lexicon.of(train, dev.task)
    usable = np.flatnonzero(
        (np.diff(lexicon.tokens.edges) <= settings.max_letters + 1)
        & (np.diff(lexicon.analyses.edges) <= 3 * settings.max_letters + 1)
    )
    if not len(usable):
        raise InputError(f"no training row has tokens of at most {settings.max_letters} letters")
    words, analyses = lexicon.tokens.select(usable), lexicon.analyses.select(usable)
    foreign = lexicon.foreign[usable]
    labels, wanted = number_labels(analyses, align(words, analyses))
    log.info("training on %d distinct entries with %d labels", len(words), len(labels.actions))
    counts, features = learn_counts(words, analyses)
    alphabet = np.unique(words.lower.letters)
    inputs = Inputs.of(words, alphabet, features, foreign)
    sizes = len(alphabet), len(labels.actions)
    weights = train_network(inputs, wanted, *sizes, settings, seed, jobs, checkpoints)
    morphemes = [MorphemeModel.of(analyses)]
    if 0 < foreign.sum() < len(foreign):
        morphemes.append(MorphemeModel.of(analyses.select(np.flatnonzero(~foreign))))
    context = train_context(train, lexicon, seed, jobs) if dev.task == "sentence" else {}
    model = TaggerModel(
        settings,
        dev.task,
        lexicon,
        counts,
        alphabet,
        labels,
        weights,
        morphemes,
        context,
        np.zeros(0),
    )
    return replace(model, reranker=fit_weights(*development_candidates(model, dev, jobs)))


def development_candidates(
    model: TaggerModel, dev: Dataset, jobs: int | None
) -> tuple[Candidates, Strings]:
    """The candidates and the right analysis of each token that is for the reranker to decide."""
    sentences = list(dev.sentences())
    text = Corpus.from_sentences([token for token, _ in pairs] for pairs in sentences)
    gold = Strings.of(analysis for pairs in sentences for _, analysis in pairs)
    limit = model.settings.max_letters
    places = _places(text, lambda token: len(token) <= limit)
    if not len(places):
        raise InputError(f"no development row has tokens of at most {limit} letters")
    return _in_context(model, text, places, jobs), gold.select(places)


def analyse_text(model: TaggerModel, text: Corpus, jobs: int | None) -> list[str]:
    """The analysis of each token of `text`.

    A token that is too long gets its training analysis or is copied. A word model gives every
    training word its training analysis.
    """
    words, usual = text.vocabulary.words, model.lexicon.usual
    limit, recalls = model.settings.max_letters, model.task == "word"
    analyses = np.array([usual.get(word, word) for word in words], object)
    decided = [
        n for n, word in enumerate(words) if len(word) <= limit and not (recalls and word in usual)
    ]
    tokens = Strings.of(words[n] for n in decided)
    chosen = _map_candidates(model, tokens, lambda found: choose(found, model.reranker), jobs)
    analyses[decided] = Strings.joined(chosen).texts()
    analyses = analyses[text.tokens]
    if model.context:
        places = _places(
            text, lambda token: len(token) <= limit and token.lower() in model.lexicon.ambiguous
        )
        if len(places):
            analyses[places] = choose(
                _in_context(model, text, places, jobs), model.reranker
            ).texts()
    return np.where(analyses == "", np.array(words, object)[text.tokens], analyses).tolist()


def _places(text: Corpus, wanted: Callable[[str], bool]) -> np.ndarray:
    return np.flatnonzero(
        np.array([wanted(word) for word in text.vocabulary.words], np.bool_)[text.tokens]
    )


def _in_context(
    model: TaggerModel, text: Corpus, places: np.ndarray, jobs: int | None
) -> Candidates:
    types, numbers = np.unique(text.tokens[places], return_inverse=True)
    tokens = [text.vocabulary.words[n] for n in types]
    parts = _map_candidates(model, Strings.of(tokens), lambda found: found, jobs)
    candidates = Candidates.joined(parts).select(numbers)
    if model.context:
        owners = row_of_items(candidates.offsets)
        ambiguous = np.array([token.lower() in model.lexicon.ambiguous for token in tokens])
        rows = np.flatnonzero(ambiguous[numbers[owners]])
        analyses = candidates.analyses.select(rows)
        candidates.features[rows, CONTEXT] = context_scores(
            model.context, text, places[owners[rows]], analyses
        )
    return candidates


def _map_candidates(
    model: TaggerModel, tokens: Strings, use: Callable[[Candidates], Result], jobs: int | None
) -> list[Result]:
    """`use` of the candidates of one chunk of `tokens` after another."""

    def work(chunk: tuple[int, int]) -> Result:
        part = tokens.select(np.arange(*chunk))
        proposed = _propose(model, network, part)
        return use(gather_candidates(part, proposed, model.lexicon, model.morphemes))

    with using_torch(1):
        sizes = len(model.alphabet), model.weights["counts.0.weight"].shape[1]
        network = TaggerNetwork(*sizes, len(model.labels.actions), model.settings).to(DEVICE).eval()
        load_weights(network, model.weights)
        return thread_map(work, chunks(len(tokens), WORDS_A_CHUNK), jobs)


def _propose(
    model: TaggerModel, network: TaggerNetwork, tokens: Strings
) -> tuple[np.ndarray, np.ndarray, Strings]:
    features = count_features(tokens, model.counts)
    inputs = Inputs.of(tokens, model.alphabet, features, np.zeros(len(tokens), np.bool_))
    found = []
    with torch.inference_mode(), fast_precision():
        for start, end in chunks(len(tokens), WORDS_A_BATCH):
            logits, rows = network(inputs, np.arange(start, end))
            scores = logits.log_softmax(-1).cpu().numpy()[rows >= 0]
            unseen = np.flatnonzero(inputs.letters[rows[rows >= 0]] == UNKNOWN)
            scores[np.ix_(unseen, model.labels.actions == DELETE)] -= UNSEEN_DELETION
            edges = tokens.edges[start : end + 1] - tokens.edges[start]
            owners, *rest = best_labellings(scores, edges, model.settings.beam, MARGIN)
            found.append((start + owners, *rest))
    owners, totals, chosen = map(np.concatenate, zip(*found))
    return owners, totals, apply_labels(tokens.select(owners), chosen, model.labels)
