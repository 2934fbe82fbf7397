"""The default model: an edit tagger with count features, and its reranker.

The modules of its networks need PyTorch, and are imported only to run them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from smt_morph.canonical.affixes import categorised, learn_affixes, morphemes_of
from smt_morph.canonical.edits import Labels, align, number_labels, surface_morphs
from smt_morph.canonical.features import Counts, count_features, learn_counts
from smt_morph.canonical.lexicon import AnalysisLexicon
from smt_morph.canonical.models import CanonicalModel
from smt_morph.canonical.morphemes import MorphemeModel
from smt_morph.canonical.rerank import (
    CONTEXT,
    CandidateAnalyses,
    choose,
    fit_weights,
    gather_candidates,
)
from smt_morph.canonical.rows import Dataset, written
from smt_morph.canonical.settings import TaggerSettings, Task, require_torch
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.labels import Morph
from smt_morph.morphs.units import Segmenter
from smt_morph.support.errors import InputError
from smt_morph.support.graph import unshared
from smt_morph.support.progress import log
from smt_morph.support.ragged import row_of_items
from smt_morph.support.storage import stored
from smt_morph.support.strings import Strings
from smt_morph.support.threads import chunks, thread_map

WORDS_A_CHUNK = 2048

Result = TypeVar("Result")


@stored("edit-tagger")
@dataclass(frozen=True, eq=False, repr=False)
class TaggerModel(CanonicalModel, Segmenter):
    settings: TaggerSettings
    task: Task
    lexicon: AnalysisLexicon
    counts: Counts
    alphabet: np.ndarray
    labels: Labels
    weights: dict[str, np.ndarray]
    morphemes: list[MorphemeModel]
    """Of all the training data and, if that has both tasks, of the model's own."""
    context: dict[str, np.ndarray]
    reranker: np.ndarray
    affixes: dict[str, str] = field(default_factory=dict)
    """The category of each morpheme that is not a stem. A tagger of format 1 knows none."""

    def _analyse(self, lines: list[str], jobs: int | None) -> list[str]:
        text = Corpus.from_lines(lines)
        analyses = analyse_text(self, text, jobs)
        return [written(" ".join(analyses[a:b])) for a, b in pairwise(text.offsets.tolist())]

    def _segment(self, words: list[str]) -> list[list[Morph]]:
        """Each word cut where its morphemes meet: its surface segmentation."""
        divided = surface_morphs(words, self._analyse_words(words))
        return [
            categorised([text for text, _ in parts], [m for _, m in parts], self.affixes)
            for parts in divided
        ]

    def canonical_morphs(self, words: Sequence[str]) -> list[list[Morph]]:
        """The morphemes of each word, with categories: `try/STM ed/SUF` for `tried`."""
        if not self.affixes:
            return self.segment(words)
        found = (morphemes_of(a) or [word] for word, a in zip(words, self._analyse_words(words)))
        return [categorised(morphemes, morphemes, self.affixes) for morphemes in found]

    def _analyse_words(self, words: Sequence[str]) -> list[str]:
        return analyse_text(self, Corpus.from_sentences([word] for word in words), None)


@unshared
def learn_tagger(
    train: Sequence[Dataset],
    dev: Dataset,
    settings: TaggerSettings,
    seed: int,
    checkpoints: Path | None,
    jobs: int | None = None,
) -> TaggerModel:
    from smt_morph.canonical.context import train_context
    from smt_morph.canonical.tagger_network import Inputs, train_network

    lexicon = AnalysisLexicon.of(train, dev.task)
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
        learn_affixes(analyses.texts()),
    )
    return replace(model, reranker=fit_weights(*development_candidates(model, dev, jobs)))


def development_candidates(
    model: TaggerModel, dev: Dataset, jobs: int | None
) -> tuple[CandidateAnalyses, Strings]:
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
) -> CandidateAnalyses:
    types, numbers = np.unique(text.tokens[places], return_inverse=True)
    tokens = [text.vocabulary.words[n] for n in types]
    parts = _map_candidates(model, Strings.of(tokens), lambda found: found, jobs)
    candidates = CandidateAnalyses.joined(parts).select(numbers)
    if model.context:
        from smt_morph.canonical.context import context_scores

        owners = row_of_items(candidates.offsets)
        ambiguous = np.array([token.lower() in model.lexicon.ambiguous for token in tokens])
        rows = np.flatnonzero(ambiguous[numbers[owners]])
        analyses = candidates.analyses.select(rows)
        candidates.features[rows, CONTEXT] = context_scores(
            model.context, text, places[owners[rows]], analyses
        )
    return candidates


def _map_candidates(
    model: TaggerModel,
    tokens: Strings,
    use: Callable[[CandidateAnalyses], Result],
    jobs: int | None,
) -> list[Result]:
    """`use` of the candidates of one chunk of `tokens` after another."""

    require_torch()
    from smt_morph.canonical.tagger_network import proposer

    def work(chunk: tuple[int, int]) -> Result:
        part = tokens.select(np.arange(*chunk))
        proposed = propose(part, count_features(part, model.counts))
        return use(gather_candidates(part, proposed, model.lexicon, model.morphemes))

    with proposer(model.weights, model.alphabet, model.labels, model.settings) as propose:
        return thread_map(work, chunks(len(tokens), WORDS_A_CHUNK), jobs)
