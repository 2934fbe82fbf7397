"""Where options come from: tables, copying, and the caller."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import Forced
from smt_morph.decode.features import CONTEXT
from smt_morph.decode.lookup import Choice, Matches
from smt_morph.decode.model import COPIED, COPY_PENALTY, REORDERING, TABLE, Model
from smt_morph.decode.numbering import TargetNumbering
from smt_morph.decode.settings import WINDOW
from smt_morph.morphs.units import word_places
from smt_morph.phrases.table import Entries, PhraseTable
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import offsets_of, row_of_items, spans

TYPICAL_PRIOR = -2.5
"""Stands in for the context model's prior of a token that is not from the training text."""
TYPICAL_REORDERING = np.log([0.65, 0.1, 0.25] * 2)


class Found(NamedTuple):
    """Runs of source tokens, each with the options that one source gave for its phrase."""

    start: np.ndarray  # counted from the start of the batch
    length: np.ndarray
    phrase: np.ndarray
    option_offsets: np.ndarray  # by phrase
    lengths: np.ndarray  # by option
    tokens: np.ndarray
    features: np.ndarray
    anchors: np.ndarray


def from_table(
    model: Model, table: PhraseTable, entries: Entries, matches: Matches, choice: Choice
) -> Found:
    phrase, chosen, offsets = choice
    lengths = entries.target_length[chosen].astype(np.int64)
    positions, token_offsets = spans(entries.target_start[chosen], lengths)
    features = np.zeros((len(chosen), model.width), np.float32)
    features[:, REORDERING:TABLE] = entries.reordering[entries.reordering_row[chosen]]
    features[:, TABLE : TABLE + len(table.score_names)] = entries.scores[chosen]
    tokens, anchors = entries.target_pool[positions], np.zeros(len(positions), np.int32)
    if model.context:
        priors = TYPICAL_PRIOR * lengths
        if table is model.table and table.evidence:
            option, widths = row_of_items(token_offsets), np.empty(len(offsets) - 1, np.int64)
            widths[phrase] = matches.length
            priors = np.bincount(option, model.context.log_priors[positions], len(chosen))
            anchors = model.context.anchors[positions] - table.evidence.source_start[chosen][option]
            # An unlinked last token leans on the source token after the phrase.
            anchors = np.clip(anchors, 0, widths[row_of_items(offsets)][option])
        features[:, model.columns[CONTEXT].start] = priors
    return Found(matches.start, matches.length, phrase, offsets, lengths, tokens, features, anchors)


def copies(
    model: Model, sentences: Corpus, matched: Sequence[Matches], numbering: TargetNumbering
) -> Found:
    """Each token that no table translates alone is passed through. Where words are kept apart, a
    copy starts a word, and an unknown morph may also be copied with all of its word before it."""
    unknown = np.ones(len(sentences.tokens), np.bool_)
    for matches in matched:
        unknown[matches.start[matches.length == 1]] = False
    places = np.flatnonzero(unknown).tolist()
    runs = [(place, place + 1) for place in places]
    if model.boundaries and model.source_morphs and places:
        firsts = np.diff(word_places(sentences), prepend=-1) != 0
        firsts[sentences.offsets[:-1][sentences.lengths > 0]] = True
        starts = np.maximum.accumulate(firsts * np.arange(len(firsts)))[places].tolist()
        runs += [(start, end + 1) for start, end in zip(starts, places) if 0 < end - start < WINDOW]
    starts_word = True if model.boundaries else None
    tokens = [model.copy(_run(sentences, *run))[0] for run in runs]
    targets = [[[numbering.number(token, starts_word)]] for token in tokens]
    found = _listed(model, runs, targets)
    found.features[:, COPIED] = COPY_PENALTY
    return found


def forced_options(
    model: Model, sentences: Corpus, forced: Sequence[Forced], numbering: TargetNumbering
) -> Found:
    """They have the probability 1, as in Moses."""
    runs, targets = [], []
    for sentence, start, end, alternatives, _ in forced:
        first, last = sentences.offsets[sentence : sentence + 2].tolist()
        if not 0 <= start < end <= min(last - first, start + WINDOW) or not all(alternatives):
            raise InputError(f"a forced span needs 1 to {WINDOW} tokens, and a translation")
        runs.append((first + start, first + end))
        given = alternatives or [model.copy(_run(sentences, *runs[-1]))]
        targets.append(list(map(numbering.number_words, given)))
    found = _listed(model, runs, targets)
    found.features[:, REORDERING:TABLE] = TYPICAL_REORDERING
    if model.context:
        found.features[:, model.columns[CONTEXT].start] = TYPICAL_PRIOR * found.lengths
    return found


def _run(sentences: Corpus, start: int, end: int) -> list[str]:
    return [sentences.vocabulary.words[token] for token in sentences.tokens[start:end].tolist()]


def _listed(model: Model, runs: list[tuple[int, int]], targets: list[list[list[int]]]) -> Found:
    start, end = np.array(runs, np.int64).reshape(-1, 2).T
    options = [option for alternatives in targets for option in alternatives]
    tokens = np.array([token for option in options for token in option], np.int32)
    return Found(
        start,
        end - start,
        np.arange(len(runs)),
        offsets_of(list(map(len, targets))),
        np.array(list(map(len, options)), np.int64),
        tokens,
        np.zeros((len(options), model.width), np.float32),
        np.zeros_like(tokens),
    )
