"""The part of a phrase table that a translation used: small enough to go into the page."""

from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.text import Corpus
from smt_morph.decode.lookup import find_matches
from smt_morph.decode.model import Model
from smt_morph.decode.translations import Translations
from smt_morph.morphs.units import read_labels
from smt_morph.phrases.lookup import pair_counts, source_nodes, target_phrases
from smt_morph.phrases.table import MOSES_SCORES, PhraseTable
from smt_morph.report.blobs import Blobs, Part
from smt_morph.report.search import RANKING_SCORE
from smt_morph.support.ragged import offsets_of, places_in_rows, row_of_items, spans, take_rows

CONTEXT_TOKENS = 3
MOST_RIVALS = 3
"""Of a source phrase, beside those that were used."""
SIEVE_SIZE = 1 << 20
HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Contexts(NamedTuple):
    """Stretches of training sentences, each around one phrase. Places count in the whole text."""

    sentences: np.ndarray
    firsts: np.ndarray
    ends: np.ndarray


def excerpt(model: Model, translations: Translations, shown_rows: int, blobs: Blobs) -> Part:
    """Scores, rivals and a training example for the pairs in the first rows of a trace."""
    table, trace = model.table, translations.trace
    entries, rows = used_entries(table, translations)
    entries, rows = entries[rows < shown_rows], rows[rows < shown_rows]
    names = [name for name in table.score_names if name in MOSES_SCORES]

    def figures(chosen: np.ndarray) -> Part:
        scores = table.entries.scores[chosen][:, list(map(table.score_names.index, names))]
        # Minus a hundredth of a natural logarithm keeps the two digits that the page shows.
        part = blobs.arrays(costs=np.rint(-100 * scores).clip(0, 1 << 15).astype(np.int64))
        if table.evidence:
            part |= blobs.arrays(extractions=pair_counts(table, table.evidence, chosen))
        return part

    nodes, groups = np.unique(source_nodes(table, entries), return_inverse=True)
    rivals, lengths = best_rivals(table, nodes, entries)
    totals = table.trie.first_entry[nodes + 1] - table.trie.first_entry[nodes]
    part = {
        "scoreNames": names,
        **figures(entries),
        **blobs.arrays(rows=rows, groups=groups, totals=totals),
    }
    part["rivals"] = figures(rivals) | blobs.arrays(lengths=lengths)
    part["rivals"]["target"] = blobs.text(target_phrases(table, rivals))
    if table.evidence:
        lengths = np.stack([trace.source_end - trace.source_start, trace.target_length])[:, rows]
        part |= _examples(model, entries, lengths, blobs)
    return part


def _examples(model: Model, entries: np.ndarray, lengths: np.ndarray, blobs: Blobs) -> Part:
    table, evidence = model.table, model.table.evidence
    assert evidence
    part, windows = {}, []
    for side, text, starts, length, morphs in zip(
        ("source", "target"),
        (evidence.bitext.source, evidence.bitext.target),
        (evidence.source_start[entries], table.entries.target_start[entries]),
        lengths,
        (model.source_morphs, model.target_morphs),
    ):
        sentences, firsts, ends = contexts(text, starts, length, morphs)
        positions, offsets = spans(firsts, ends - firsts)
        before, after = firsts - text.offsets[sentences], text.offsets[sentences + 1] - ends
        part[side] = blobs.text(Corpus(text.vocabulary, text.tokens[positions], offsets))
        part[side] |= blobs.arrays(at=starts - firsts, cutBefore=before > 0, cutAfter=after > 0)
        windows.append((before, ends - firsts))
    links = _links_within(evidence.alignment.select(sentences), windows)
    packed = blobs.arrays(source=links.source, target=links.target, lengths=np.diff(links.offsets))
    return part | {"links": packed}


def _links_within(links: Alignment, windows: list[tuple[np.ndarray, np.ndarray]]) -> Alignment:
    """The links inside each pair's windows, which are a start and a size on each side."""
    pairs, inside, places = row_of_items(links.offsets), np.ones(len(links.source), np.bool_), []
    for side, (starts, sizes) in zip((links.source, links.target), windows):
        places.append(side - starts[pairs])
        inside &= (places[-1] >= 0) & (places[-1] < sizes[pairs])
    kept = np.flatnonzero(inside)
    return Alignment(places[0][kept], places[1][kept], np.searchsorted(kept, links.offsets))


def best_rivals(
    table: PhraseTable, nodes: np.ndarray, used: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest entries of each node but those `used`, and how many that gives for each."""
    options, offsets = take_rows(table.trie.first_entry, nodes)
    column = table.score_names.index(RANKING_SCORE) if RANKING_SCORE in table.score_names else 0
    unused = ~np.isin(options, used, kind="table")
    options, owners = options[unused], row_of_items(offsets)[unused]
    chances = np.exp(table.entries.scores[options, column]).clip(max=1)
    options = options[np.argsort(2 * owners.astype(np.float64) - chances, kind="stable")]
    counts = np.bincount(owners, minlength=len(nodes))
    return options[places_in_rows(offsets_of(counts)) < MOST_RIVALS], counts.clip(max=MOST_RIVALS)


def used_entries(table: PhraseTable, translations: Translations) -> tuple[np.ndarray, np.ndarray]:
    """The distinct entries behind a trace, and the row of the trace where each is first used.

    Copies, and the guesses of a supplement, have no entry.
    """
    trace, source, target = translations.trace, translations.source, translations.target
    starts = source.offsets[row_of_items(trace.offsets)] + trace.source_start
    matches = find_matches(table, source)
    _, rows, matched = np.intersect1d(
        (starts << 32) + (trace.source_end - trace.source_start),
        (matches.start << 32) + matches.length,
        return_indices=True,
    )
    rows, nodes = np.sort(rows), matches.node[matched[np.argsort(rows)]]
    tokens = table.target_vocabulary.ids(target.vocabulary.words)[target.tokens]
    used = _keys(nodes, tokens, offsets_of(trace.target_length)[rows], trace.target_length[rows])

    nodes, entries = np.unique(nodes), table.entries
    options, offsets = take_rows(table.trie.first_entry, nodes)
    starts, lengths = entries.target_start[options], entries.target_length[options]
    offered = _keys(nodes[row_of_items(offsets)], entries.target_pool, starts, lengths)
    # A frequent phrase has thousands of translations; a sieve spares sorting them.
    sieve = np.zeros(SIEVE_SIZE, np.bool_)
    sieve[used % SIEVE_SIZE] = True
    likely = np.flatnonzero(sieve[offered % SIEVE_SIZE])
    _, first_uses, chosen = np.intersect1d(used, offered[likely], return_indices=True)
    order = np.argsort(first_uses)
    return options[likely[chosen[order]]], rows[first_uses[order]]


def _keys(
    nodes: np.ndarray, tokens: np.ndarray, starts: np.ndarray, lengths: np.ndarray
) -> np.ndarray:
    """A 64-bit hash of each pair of a source node and a run of target tokens."""
    keys, longer = nodes.astype(np.uint64), np.arange(len(nodes))
    for place in range(int(lengths.max(initial=0))):
        longer = longer[lengths[longer] > place]
        keys[longer] = keys[longer] * HASH_BASE + tokens[starts[longer] + place].astype(np.uint64)
    return keys


def contexts(text: Corpus, starts: np.ndarray, lengths: np.ndarray, morphs: bool) -> Contexts:
    """The phrases at these places of `text`, with a few tokens on each side, out to whole words."""
    sentences = np.searchsorted(text.offsets, starts, side="right") - 1
    lowest, highest = text.offsets[sentences], text.offsets[sentences + 1]
    firsts = np.maximum(starts - CONTEXT_TOKENS, lowest)
    ends = np.minimum(starts + lengths + CONTEXT_TOKENS, highest)
    if morphs:
        word_ends = np.append(0, np.flatnonzero(read_labels(text.vocabulary)[2][text.tokens]) + 1)
        firsts = word_ends[np.searchsorted(word_ends, firsts, side="right") - 1]
        ends = word_ends[np.searchsorted(word_ends, ends)]
    # A sentence's last token takes no more room than the dots that would stand for it.
    return Contexts(sentences, firsts, np.where(ends + 1 == highest, highest, ends))
