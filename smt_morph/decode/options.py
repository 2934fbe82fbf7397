"""Translation options: every way to translate each span of some sentences, ready for the search."""

from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import NO_CONSTRAINTS, Constraints, constrain
from smt_morph.decode.context_model import rank_in_context
from smt_morph.decode.features import CONTEXT
from smt_morph.decode.lookup import best_entries, entries_within, find_matches
from smt_morph.decode.model import PHRASES, REORDERING, TABLE, TOKENS, Model
from smt_morph.decode.numbering import TargetNumbering
from smt_morph.decode.records import OPTION, SPAN, BatchText, Options, set_ceilings
from smt_morph.decode.scoring import Weighted
from smt_morph.decode.settings import SearchSettings
from smt_morph.decode.sources import Found, copies, forced_options, from_table
from smt_morph.phrases.table import NEXT, PhraseTable
from smt_morph.support.hashing import combine
from smt_morph.support.jit import kernel
from smt_morph.support.ragged import offsets_of


@dataclass(frozen=True, eq=False)
class OptionBatch:
    text: BatchText
    options: Options
    weights: np.ndarray
    features: tuple[Weighted, ...]
    """The stateful ones."""
    copied: np.ndarray
    """For each row of the options' features, whether it leaves its source untranslated."""
    source_rows: np.ndarray
    """The offsets of the rows from the table, from a supplement if any, copied, and forced."""

    def guessed(self, rows: np.ndarray) -> np.ndarray:
        return (self.source_rows[1] <= rows) & (rows < self.source_rows[-3])

    def start_states(self) -> np.ndarray:
        return np.array([feature.scorer.start for feature in self.features], np.int64)


def collect_options(
    model: Model,
    weights: np.ndarray,
    sentences: Corpus,
    settings: SearchSettings,
    supplement: PhraseTable | None = None,
    constraints: Constraints = NO_CONSTRAINTS,
    within: Corpus | None = None,
) -> OptionBatch:
    """The best options of each span. Given some target tokens for each sentence `within`, instead
    all the phrases that are made of those."""
    numbering, tables, entries = TargetNumbering(model), [model.table], [model.table.entries]
    if supplement:
        numbers = np.array(
            list(map(numbering.number, supplement.target_vocabulary.words)), np.int32
        )
        tables.append(supplement)
        entries.append(
            supplement.entries._replace(target_pool=numbers[supplement.entries.target_pool])
        )
    matched = [find_matches(table, sentences) for table in tables]
    listed = [
        copies(model, sentences, matched, numbering),
        forced_options(model, sentences, constraints.forced, numbering),
    ]
    new_tokens, new_spelling = numbering.new_tokens()
    automata = model.automata(weights, new_tokens, new_spelling)
    target_tokens, found = model.table.target_vocabulary.words + new_tokens, []
    for table, own, matches in zip(tables, entries, matched):
        if within is None:
            choice = best_entries(table.trie, own, matches, weights, automata, settings)
        else:
            allowed = within.tokens, within.offsets, within.vocabulary.ids(target_tokens)
            choice = entries_within(table.trie, own, matches, sentences.offsets, *allowed)
        found.append(from_table(model, table, own, matches, choice))
    found += listed

    source_rows = offsets_of([len(part.lengths) for part in found])
    text = BatchText(
        sentences,
        target_tokens,
        automata[0].spelling,
        automata,
        np.concatenate([part.tokens for part in found], dtype=np.int32),
        offsets_of(np.concatenate([part.lengths for part in found])),
        np.concatenate([part.anchors for part in found]),
        np.zeros(source_rows[-1]),
    )
    stateful = {
        name: Weighted(scorer(text), model.columns[name].start, weights[model.columns[name]].copy())
        for name, _, scorer in model.features
        if scorer
    }
    options = _assemble(found, source_rows, text, weights)
    if any(constraints):
        options = constrain(options, text, constraints, int(source_rows[-2]), model.target_morphs)
    if CONTEXT in stateful and within is None:
        options = rank_in_context(options, stateful[CONTEXT], settings.table_limit)
    copied = np.count_nonzero(options.features[:, model.copy_columns()], axis=1) > 0
    return OptionBatch(text, options, weights, tuple(stateful.values()), copied, source_rows)


def _assemble(
    found: list[Found], source_rows: np.ndarray, text: BatchText, weights: np.ndarray
) -> Options:
    offsets, start = text.sentences.offsets, np.concatenate([part.start for part in found])
    length = np.concatenate([part.length for part in found])
    sentence = np.searchsorted(offsets, start, side="right") - 1
    spans = np.zeros(len(start), SPAN)
    spans["start"] = start - offsets[sentence]
    spans["end"] = spans["start"] + length
    for field, side in ("first_option", 0), ("end_option", 1):
        rows = [
            row + part.option_offsets[part.phrase + side] for row, part in zip(source_rows, found)
        ]
        spans[field] = np.concatenate(rows)
    order = np.argsort((sentence << 40) | (length << 32) | start, kind="stable")
    order = order[(spans["first_option"] < spans["end_option"])[order]]

    features = np.concatenate([part.features for part in found])
    features[:, TOKENS], features[:, PHRASES] = -np.diff(text.offsets), 1
    sentence_spans = offsets_of(np.bincount(sentence[order], minlength=len(offsets) - 1))
    records = np.zeros(len(features), OPTION)
    _weigh_options(records, features, text.offsets, weights, text.estimates)
    set_ceilings(records, spans["end_option"][order])
    return Options(spans[order], sentence_spans, offsets, records, text.tokens, features)


@kernel
def _weigh_options(
    records: np.ndarray,
    features: np.ndarray,
    offsets: np.ndarray,
    weights: np.ndarray,
    estimates: np.ndarray,
) -> None:
    for row, option in enumerate(records):
        option.row, option.first_token, option.end_token = row, offsets[row], offsets[row + 1]
        for column in range(len(weights)):
            if REORDERING <= column < TABLE:
                option.reordering[column - REORDERING] = weights[column] * features[row, column]
            else:
                option.score += weights[column] * features[row, column]
        option.estimate, option.next_best = option.score + estimates[row], -np.inf
        for orientation in range(NEXT):
            towards_next = option.reordering[NEXT + orientation]
            option.next_key = combine(option.next_key, np.int64(towards_next * 2.0**40))  # type: ignore[arg-type]
            option.next_best = max(option.next_best, towards_next)
