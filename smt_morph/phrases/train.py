"""Training a phrase table: extraction, counting and scoring."""

from collections.abc import Sequence

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.phrases import scores
from smt_morph.phrases.count import Pairs, count_pairs, row_counts
from smt_morph.phrases.extract import extract
from smt_morph.phrases.lexical import both_log_weights
from smt_morph.phrases.scores import Column, source_phrase, target_phrase
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.sides import LinkedSide, linked_sides, pooled
from smt_morph.phrases.table import MOSES_SCORES, Entries, Evidence, PhraseTable
from smt_morph.phrases.traits import TokenTraits
from smt_morph.phrases.trie import Branches, Spans, number_phrases
from smt_morph.support.errors import InputError
from smt_morph.support.threads import thread_map


def train_phrases(
    bitext: Bitext,
    alignment: Alignment | Sequence[Alignment],
    settings: PhraseSettings,
    source_traits: TokenTraits | None = None,
    target_traits: TokenTraits | None = None,
    jobs: int | None = None,
) -> PhraseTable:
    """The table of every pair that is consistent with the alignment, or with any of several."""
    alignments = [alignment] if isinstance(alignment, Alignment) else alignment
    for links in alignments:
        links.check_fits(bitext)
    traits = source_traits or TokenTraits(), target_traits or TokenTraits()
    bitext, links = pooled(bitext, alignments)
    source, target = linked_sides(bitext, links, traits[0].ends_word, traits[1].ends_word)
    branches, batches = _distinct_pairs(source, target, len(alignments), settings, jobs)
    columns = _columns(batches, source, target, traits, len(alignments), settings)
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
    evidence = Evidence(
        np.empty(size, np.int32), row_counts(tallies), bitext, links, len(alignments)
    )
    _fill(entries, evidence, batches, list(columns.values()))
    vocabularies = bitext.source.vocabulary, bitext.target.vocabulary
    return PhraseTable(*vocabularies, trie, entries, tuple(columns), evidence)


def _distinct_pairs(
    source: LinkedSide,
    target: LinkedSide,
    alignments: int,
    settings: PhraseSettings,
    jobs: int | None,
) -> tuple[Branches, list[Pairs]]:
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
    # Popping lets go of each length's occurrences as soon as they are counted.
    waiting = dict(enumerate(zip(found, source_phrases, target_phrases), 1))
    del found, source_phrases, target_phrases
    return branches, thread_map(
        lambda length: count_pairs(source, target, alignments, length, *waiting.pop(length)),
        waiting,
        jobs,
    )


def _columns(
    batches: list[Pairs],
    source: LinkedSide,
    target: LinkedSide,
    traits: tuple[TokenTraits, TokenTraits],
    alignments: int,
    settings: PhraseSettings,
) -> dict[str, Column]:
    own_weights = zip(traits[0].log_weights, traits[1].log_weights)
    lexical = scores.lexical_weights(*(next(own_weights, None) or both_log_weights(source, target)))
    if settings.smoothing == "kneser-ney":
        inverse = scores.kneser_ney(batches, source_phrase, given=target_phrase)
        direct = scores.kneser_ney(batches, target_phrase, given=source_phrase)
    else:
        inverse = scores.relative_frequency(batches, given=target_phrase)
        direct = scores.relative_frequency(batches, given=source_phrase)
    columns = dict(zip(MOSES_SCORES, (inverse, lexical[0], direct, lexical[1])))

    for number, weights in enumerate(own_weights, 2):
        names = f"lex{number}(f|e)", f"lex{number}(e|f)"
        columns.update(zip(names, scores.lexical_weights(*weights)))
    if any(side.ends_word is not None for side in traits):
        columns.update(scores.word_cuts(source, target))
    for count in range(1, settings.count_indicators + 1):
        columns[f"count={count}"] = scores.count_indicator(count)
    for number in range(1, alignments if settings.alignment_shares else 0):
        columns[f"share(alignment {number + 1})"] = scores.alignment_share(number)
    return columns


def _fill(
    entries: Entries, evidence: Evidence, batches: list[Pairs], columns: list[Column]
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
