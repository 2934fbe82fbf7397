"""Training a phrase table: extraction, counting and scoring."""

from collections.abc import Mapping

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.phrases import scores
from smt_morph.phrases.count import PhrasePairs, count_pairs, row_counts
from smt_morph.phrases.extract import extract
from smt_morph.phrases.lexical import log_weights
from smt_morph.phrases.origins import PairOrigins, origin_columns
from smt_morph.phrases.scores import Column, source_phrase, target_phrase
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.sides import LinkedSide, linked_sides
from smt_morph.phrases.table import MOSES_SCORES, Entries, Evidence, PhraseTable
from smt_morph.phrases.trie import Branches, Spans, number_phrases
from smt_morph.support.errors import InputError
from smt_morph.support.threads import thread_map

Classes = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""Ways to class the words of both vocabularies, by name. Each gives two more scores."""


def train_phrases(
    bitext: Bitext,
    links: Alignment,
    settings: PhraseSettings,
    classes: Classes | None = None,
    origins: PairOrigins | None = None,
    token_scores: Mapping[str, np.ndarray] | None = None,
    jobs: int | None = None,
) -> PhraseTable:
    """The table of every pair that is consistent with the links. Each of `token_scores` has a value
    for every position of the target, and gives a pair the sum over its target tokens."""
    links.check_fits(bitext)
    source, target = linked_sides(bitext, links)
    branches, batches = _distinct_pairs(source, target, settings, origins, jobs)
    columns = _columns(batches, source, target, settings, classes or {})
    columns |= origin_columns(batches, source, target, origins) if origins else {}
    columns |= {name: scores.target_sum(values) for name, values in (token_scores or {}).items()}
    del source, target
    trie = branches.with_entries(
        scores.totals(batches, source_phrase, lambda pairs: np.ones_like(pairs.row), np.int32)
    )
    tallies = np.concatenate([pairs.tallies for pairs in batches])

    size = trie.first_entry[-1]
    entries = Entries(
        np.empty(size, np.int32),
        np.empty(size, np.uint8),
        bitext.target.tokens,
        np.empty((size, len(columns)), np.float32),
        np.empty(size, np.int32),
        scores.reordering_scores(tallies),
    )
    evidence = Evidence(np.empty(size, np.int32), row_counts(tallies), bitext, links)
    _fill(entries, evidence, batches, list(columns.values()))
    vocabularies = bitext.source.vocabulary, bitext.target.vocabulary
    return PhraseTable(*vocabularies, trie, entries, tuple(columns), evidence)


def _distinct_pairs(
    source: LinkedSide,
    target: LinkedSide,
    settings: PhraseSettings,
    origins: PairOrigins | None,
    jobs: int | None,
) -> tuple[Branches, list[PhrasePairs]]:
    found = extract(source, target, settings, jobs)
    if not found:
        raise InputError("no phrase pair fits the alignment and the length limit; add more text")
    target_phrases = number_phrases(
        target.tokens, [Spans(some.target_start, some.target_length) for some in found]
    )[1]
    branches, source_phrases = number_phrases(
        source.tokens,
        [
            Spans(some.source_start, np.full_like(some.target_length, length))
            for length, some in enumerate(found, 1)
        ],
    )
    ends = source.offsets[origins.ends] if origins else np.zeros(0, np.int64)
    # Popping lets go of each length's occurrences as soon as they are counted.
    waiting = dict(enumerate(zip(found, source_phrases, target_phrases), 1))
    del found, source_phrases, target_phrases
    return branches, thread_map(
        lambda length: count_pairs(source, target, length, *waiting.pop(length), ends),
        waiting,
        jobs,
    )


def _columns(
    batches: list[PhrasePairs],
    source: LinkedSide,
    target: LinkedSide,
    settings: PhraseSettings,
    classes: Classes,
) -> dict[str, Column]:
    lexical = scores.lexical_weights(log_weights(source, target), log_weights(target, source))
    if settings.smoothing == "kneser-ney":
        inverse = scores.kneser_ney(batches, source_phrase, given=target_phrase)
        direct = scores.kneser_ney(batches, target_phrase, given=source_phrase)
    else:
        inverse = scores.relative_frequency(batches, given=target_phrase)
        direct = scores.relative_frequency(batches, given=source_phrase)
    columns = dict(zip(MOSES_SCORES, (inverse, lexical[0], direct, lexical[1])))
    for name, (of_source, of_target) in classes.items():
        pooled = scores.pooled(batches, of_source[source.tokens], of_target[target.tokens])
        columns.update(zip((f"{name}(f|e)", f"{name}(e|f)"), pooled))
    return columns


def _fill(
    entries: Entries, evidence: Evidence, batches: list[PhrasePairs], columns: list[Column]
) -> None:
    """Score the batches and move them into the table, so that both are never whole in memory."""
    first_entry = first_row = 0
    while batches:
        pairs = batches.pop(0)
        part = slice(first_entry, first_entry + len(pairs.row))
        entries.target_start[part] = pairs.target_start
        entries.target_length[part] = pairs.target_length
        entries.reordering_row[part] = pairs.row + first_row
        evidence.source_start[part] = pairs.source_start
        for number, column in enumerate(columns):
            entries.scores[part, number] = column(pairs)
        first_entry, first_row = part.stop, first_row + len(pairs.tallies)
