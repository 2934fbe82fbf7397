"""Searching a system: its phrase table, and how it segments a word."""

from math import exp
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np

from smt_morph.morphs.trees import Tree, word_tree
from smt_morph.phrases.lookup import (
    example,
    find_entries,
    pair_counts,
    source_phrases,
    target_phrases,
)
from smt_morph.phrases.table import ROOT, Evidence, PhraseTable
from smt_morph.report.query import Query, is_label, prepared_terms
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import row_of_items, take_rows
from smt_morph.system.translator import Translator

RANKING_SCORE = "p(e|f)"


class Occurrence(NamedTuple):
    """A training pair that a phrase pair was extracted from, in the system's units."""

    source: list[str]
    target: list[str]
    source_start: int
    target_start: int
    links: list[tuple[int, int]]
    """The whole pair's alignment: source place, then target place."""


class PhrasePair(NamedTuple):
    source: list[str]
    target: list[str]
    scores: dict[str, float]
    """As in a Moses table: not logarithms."""
    extractions: int | None
    example: Occurrence | None
    """This and `extractions` are None for an imported table, which has no training text."""


class PhraseMatches(NamedTuple):
    total: int
    pairs: list[PhrasePair]

    def figures(self) -> dict[str, Any]:
        pairs = [p._asdict() | {"example": p.example and p.example._asdict()} for p in self.pairs]
        return {"total": self.total, "pairs": pairs}

    def __repr__(self) -> str:
        return f"<PhraseMatches: {len(self.pairs):,} of {self.total:,} pairs>"

    def _repr_html_(self) -> str:
        from smt_morph.report.notebook import html_of

        return html_of(self)


def search_phrases(
    system: Translator,
    query: str,
    target: bool = False,
    exact: bool = False,
    limit: int = 20,
    skip: int = 0,
) -> PhraseMatches:
    """The pairs whose source (or `target`) phrase is the query, then those that hold it.

    The query is words, morphs, labels (`ssa/SUF`) or patterns (`talo*`), in any case. Frequent
    pairs come first, and the first `skip` are left out.
    """
    model, table, limit = system.model, system.model.table, skip + limit
    vocabulary, morphs, matches = (
        (table.target_vocabulary, model.target_morphs, _by_target)
        if target
        else (table.source_vocabulary, model.source_morphs, _by_source)
    )
    typed = normalize("NFC", query).split()
    equal, holding = matches(table, Query(typed, vocabulary, morphs))
    prepare = (system.target if target else system.source).prepare
    if not holding.any() and (terms := prepared_terms(typed, prepare)) not in (typed, []):
        equal, holding = matches(table, Query(terms, vocabulary, morphs))
    best = _best(table, np.flatnonzero(equal), limit)
    if not exact and len(best) < limit:
        best = np.append(best, _best(table, np.flatnonzero(holding & ~equal), limit - len(best)))
    total = int(np.count_nonzero(equal if exact else holding))
    return PhraseMatches(total, phrase_pairs(table, best[skip:]))


def why_no_match(system: Translator, query: str, target: bool = False) -> str:
    """Why a query that found nothing cannot match this system; empty if it could."""
    morphs = system.model.target_morphs if target else system.model.source_morphs
    labels = [term for term in query.split() if is_label(term)]
    side = "target" if target else "source"
    if labels and not morphs:
        return (
            f"the {side} phrases are whole words, with no morphs or labels to match '{labels[0]}'"
        )
    if search_phrases(system, query, not target, limit=1).total:
        return f"no {side} phrase matches, but {'source' if target else 'target'} phrases do"
    return ""


def translations_of_phrase(
    table: PhraseTable, source: list[str], chosen: list[str], limit: int
) -> PhraseMatches:
    """The likeliest pairs with exactly these `source` tokens, and the one that gives `chosen`."""
    entries = find_entries(table, source)
    if RANKING_SCORE in table.score_names:
        chances = table.entries.scores[entries, table.score_names.index(RANKING_SCORE)]
        entries = entries[np.argsort(-chances, kind="stable")]
    targets = enumerate(target_phrases(table, entries).sentences())
    places = [place for place, target in targets if place < limit or target == chosen]
    return PhraseMatches(len(entries), phrase_pairs(table, entries[places]))


def phrase_pairs(table: PhraseTable, entries: np.ndarray) -> list[PhrasePair]:
    sources, targets = source_phrases(table, entries), target_phrases(table, entries)
    evidence = table.evidence
    return [
        PhrasePair(
            source,
            target,
            dict(zip(table.score_names, map(exp, table.entries.scores[entry].tolist()))),
            int(pair_counts(table, evidence, entry)) if evidence else None,
            _occurrence(table, evidence, entry) if evidence else None,
        )
        for entry, source, target in zip(entries.tolist(), sources.sentences(), targets.sentences())
    ]


def _occurrence(table: PhraseTable, evidence: Evidence, entry: int) -> Occurrence:
    found, text = example(table, evidence, entry), evidence.bitext
    source, target = text.source.sentence(found.sentence), text.target.sentence(found.sentence)
    links = evidence.alignment.select(np.array([found.sentence]))
    places = list(zip(links.source.tolist(), links.target.tolist()))
    return Occurrence(source, target, found.source_start, found.target_start, places)


def _by_source(table: PhraseTable, query: Query) -> tuple[np.ndarray, np.ndarray]:
    """For each entry, whether its source phrase is a match, and whether it holds one."""
    trie = table.trie

    def children(nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        below, offsets = take_rows(trie.first_child, nodes)
        return row_of_items(offsets), below

    firsts, nodes = query.matches(trie.token, children)
    equal, holding = np.zeros((2, len(trie.token)), np.bool_)
    equal[nodes[firsts < trie.first_child[ROOT + 1]]] = True
    while len(nodes):
        holding[nodes] = True
        nodes = children(nodes)[1]
        nodes = nodes[~holding[nodes]]
    entries_of_node = np.diff(trie.first_entry)
    return equal.repeat(entries_of_node), holding.repeat(entries_of_node)


def _by_target(table: PhraseTable, query: Query) -> tuple[np.ndarray, np.ndarray]:
    pool, starts = table.entries.target_pool, table.entries.target_start

    def next_places(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inside = np.flatnonzero(places + 1 < len(pool))
        return inside, places[inside] + 1

    firsts, lasts = query.matches(pool, next_places)
    end_from = np.full(len(pool) + 1, len(pool) + 1, np.int32)
    np.minimum.at(end_from, firsts, (lasts + 1).astype(np.int32))
    earliest_end = np.minimum.accumulate(end_from[::-1])[::-1]
    ends = starts + table.entries.target_length
    return end_from[starts] == ends, earliest_end[starts] <= ends


def _best(table: PhraseTable, entries: np.ndarray, limit: int) -> np.ndarray:
    """By how often a pair was extracted, then by its probability."""
    merit = np.zeros(len(entries))
    if table.evidence:
        merit += pair_counts(table, table.evidence, entries)
    if RANKING_SCORE in table.score_names:
        merit += np.exp(table.entries.scores[entries, table.score_names.index(RANKING_SCORE)]) / 2
    kept = np.arange(len(entries))
    if len(entries) > limit:
        # With all that tie for the last place, so that the order is the same for any limit.
        kept = np.flatnonzero(-merit <= np.partition(-merit, limit)[limit])
    return entries[kept[np.argsort(-merit[kept], kind="stable")[:limit]]]


def segmentation_tree(system: Translator, word: str, target: bool = False) -> Tree:
    """How the system segments a word of its source (or `target`) language."""
    segmenter = system.target_segmenter if target else system.source_segmenter
    if segmenter is None:
        raise InputError(f"the system has no segmenter for its {'target' if target else 'source'}")
    side, words = system.target if target else system.source, normalize("NFC", word).split()
    words = side.prepare(word) if len(words) == len(side.prepare(word)) else side.fold(words)
    if len(words) != 1:
        raise InputError(f"'{word}' is not one word")
    return word_tree(segmenter, words[0])
