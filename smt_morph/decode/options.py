"""Translation options: every way to translate each span of some sentences, ready for the search."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.context_model import rank_in_context
from smt_morph.decode.features import CONTEXT
from smt_morph.decode.language_model import TokenAutomaton
from smt_morph.decode.lookup import Matches, best_entries, find_matches
from smt_morph.decode.model import COPIED, COPY_PENALTY, PHRASES, REORDERING, TABLE, TOKENS, Model
from smt_morph.decode.records import OPTION, SPAN, BatchText, Options, set_ceiling
from smt_morph.decode.scoring import Weighted
from smt_morph.decode.settings import SearchSettings
from smt_morph.phrases.table import NEXT, Entries, PhraseTable
from smt_morph.support.hashing import combine
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import offsets_of, row_of_items, spans

TYPICAL_PRIOR = -2.5
"""Stands in for the context model's prior of a supplement's token."""


@dataclass(frozen=True, eq=False)
class OptionBatch:
    text: BatchText
    options: Options
    weights: np.ndarray
    features: tuple[Weighted, ...]
    """The stateful ones."""
    copied: np.ndarray
    """For each row of the options' features, whether it leaves its source untranslated."""

    def start_states(self) -> np.ndarray:
        return np.array([feature.scorer.start for feature in self.features], np.int64)


class _Found(NamedTuple):
    """Matches, each with a row of the options that one origin gave."""

    matches: Matches
    phrase: np.ndarray
    option_offsets: np.ndarray
    lengths: np.ndarray
    tokens: np.ndarray
    features: np.ndarray
    anchors: np.ndarray


def collect_options(
    model: Model,
    weights: np.ndarray,
    sentences: Corpus,
    settings: SearchSettings,
    supplement: PhraseTable | None = None,
) -> OptionBatch:
    """Options from the model's table, from a `supplement` with the same scores, and by copying
    the tokens that neither can translate alone."""
    copies = model.copies(sentences.vocabulary)
    tables = [model.table, supplement] if supplement else [model.table]
    known = model.table.target_vocabulary
    wanted = [*copies, *(supplement.target_vocabulary.words if supplement else [])]
    new_tokens = Vocabulary.of(dict.fromkeys(t for t in wanted if t not in known.index))
    automata = model.automata(weights, new_tokens)

    def number(tokens: list[str]) -> np.ndarray:
        ids = known.ids(tokens)
        return np.where(ids < 0, new_tokens.ids(tokens) + len(known), ids)

    found = []
    for table in tables:
        entries = table.entries
        if table is supplement:
            pool = number(table.target_vocabulary.words)[entries.target_pool]
            entries = entries._replace(target_pool=pool)
        found.append(_look_up(model, table, entries, sentences, weights, automata, settings))
    found.append(_copy_the_rest(found, number(copies)[sentences.tokens], len(weights)))
    offsets = offsets_of(np.concatenate([part.lengths for part in found]))
    text = BatchText(
        sentences,
        known.words + new_tokens.words,
        automata[0].spelling,
        automata,
        np.concatenate([part.tokens for part in found], dtype=np.int32),
        offsets,
        np.concatenate([part.anchors for part in found]),
        np.zeros(len(offsets) - 1),
    )
    stateful = {
        name: Weighted(scorer(text), model.columns[name].start, weights[model.columns[name]].copy())
        for name, _, scorer in model.features
        if scorer
    }
    options = _assemble(found, text, weights)
    if CONTEXT in stateful:
        options = rank_in_context(options, stateful[CONTEXT], settings.table_limit)
    copied = np.count_nonzero(options.features[:, model.copy_columns()], axis=1) > 0
    return OptionBatch(text, options, weights, tuple(stateful.values()), copied)


def _look_up(
    model: Model,
    table: PhraseTable,
    entries: Entries,
    sentences: Corpus,
    weights: np.ndarray,
    automata: tuple[TokenAutomaton, ...],
    settings: SearchSettings,
) -> _Found:
    matches = find_matches(table, sentences)
    nodes, phrase = np.unique(matches.node, return_inverse=True)
    chosen, offsets = best_entries(table.trie, entries, nodes, weights, automata, settings)
    lengths = entries.target_length[chosen].astype(np.int64)
    positions, token_offsets = spans(entries.target_start[chosen], lengths)
    features = np.zeros((len(chosen), len(weights)), np.float32)
    features[:, REORDERING:TABLE] = entries.reordering[entries.reordering_row[chosen]]
    features[:, TABLE : TABLE + len(table.score_names)] = entries.scores[chosen]
    tokens, anchors = entries.target_pool[positions], np.zeros(len(positions), np.int32)
    prior = model.columns[CONTEXT].start if model.context else None
    if model.context and table is model.table and table.evidence:
        option, widths = row_of_items(token_offsets), np.empty(len(nodes), np.int64)
        widths[phrase] = matches.length
        features[:, prior] = np.bincount(option, model.context.log_priors[positions], len(chosen))
        anchors = model.context.anchors[positions] - table.evidence.source_start[chosen][option]
        # An unlinked last token leans on the source token after the phrase.
        anchors = np.clip(anchors, 0, widths[row_of_items(offsets)][option])
    elif model.context:
        features[:, prior] = TYPICAL_PRIOR * lengths
    return _Found(matches, phrase, offsets, lengths, tokens, features, anchors)


def _copy_the_rest(found: list[_Found], copies: np.ndarray, width: int) -> _Found:
    unknown = np.ones(len(copies), np.bool_)
    for matches, *_ in found:
        unknown[matches.start[matches.length == 1]] = False
    starts = np.flatnonzero(unknown)
    ones, rows = np.ones(len(starts), np.int64), np.arange(len(starts) + 1)
    features = np.zeros((len(starts), width), np.float32)
    features[:, COPIED] = COPY_PENALTY
    return _Found(
        Matches(starts, ones, ones), rows[:-1], rows, ones, copies[starts], features, 0 * ones
    )


def _assemble(found: list[_Found], text: BatchText, weights: np.ndarray) -> Options:
    starts, lengths, first_options, end_options, options_before = [], [], [], [], 0
    offsets = text.sentences.offsets
    for part in found:
        starts.append(part.matches.start)
        lengths.append(part.matches.length)
        first_options.append(options_before + part.option_offsets[part.phrase])
        end_options.append(options_before + part.option_offsets[part.phrase + 1])
        options_before += len(part.lengths)
    start, length = np.concatenate(starts), np.concatenate(lengths)
    sentence = np.searchsorted(offsets, start, side="right") - 1
    found_spans = np.empty(len(start), SPAN)
    found_spans["start"] = start - offsets[sentence]
    found_spans["end"] = found_spans["start"] + length
    found_spans["first_option"] = np.concatenate(first_options)
    found_spans["end_option"] = np.concatenate(end_options)
    order = np.argsort((sentence << 40) | (length << 32) | start, kind="stable")

    features = np.concatenate([part.features for part in found])
    features[:, TOKENS], features[:, PHRASES] = -np.diff(text.offsets), 1
    options = Options(
        found_spans[order],
        offsets_of(np.bincount(sentence, minlength=len(offsets) - 1)),
        offsets,
        np.empty(len(features), OPTION),
        text.tokens,
        features,
    )
    last_of_span = np.zeros(len(features), np.bool_)
    last_of_span[found_spans["end_option"] - 1] = True
    _score_options(options, text.offsets, last_of_span, weights, text.estimates)
    return options


@kernel
def _score_options(
    options: Options,
    token_offsets: np.ndarray,
    last_of_span: np.ndarray,
    weights: np.ndarray,
    estimates: np.ndarray,
) -> None:
    for number in range(len(options.records) - 1, -1, -1):
        option, features = options.records[number], options.features[number]
        option.first_token, option.end_token = token_offsets[number], token_offsets[number + 1]
        option.row, option.score, option.next_key, option.next_best = number, 0.0, 0, -np.inf
        for column in range(len(weights)):
            if REORDERING <= column < TABLE:
                option.reordering[column - REORDERING] = weights[column] * features[column]
            else:
                option.score += weights[column] * features[column]
        option.estimate = option.score + estimates[number]
        for orientation in range(NEXT):
            towards_next = option.reordering[NEXT + orientation]
            option.next_key = combine(option.next_key, np.int64(towards_next * 2.0**40))  # type: ignore[arg-type]
            option.next_best = max(option.next_best, towards_next)
        set_ceiling(options.records, number, last_of_span[number])
