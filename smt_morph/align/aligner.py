"""Word alignment: candidate links, two models trained to agree, and symmetrisation."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from smt_morph.align.candidates import (
    IndexedText,
    index_side,
    mask_cognates,
    mask_links,
    propose_links,
)
from smt_morph.align.expectation import ONE, UNLINKED
from smt_morph.align.hmm import MAX_LENGTH
from smt_morph.align.lattice import LinkLattice, build_lattice
from smt_morph.align.links import Alignment
from smt_morph.align.settings import AlignmentSettings
from smt_morph.align.spelling import LetterPairs, letter_pairs, likeness
from smt_morph.align.symmetrise import symmetrise
from smt_morph.align.training import train_partners
from smt_morph.corpus.lines import Lines
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, as_corpus
from smt_morph.support.ragged import offsets_of, places_in_rows, row_of_items
from smt_morph.support.threads import chunks, thread_map

_ENTRIES_A_CHUNK = 50_000


def align(
    bitext: Bitext | tuple[Corpus | Lines, Corpus | Lines],
    settings: AlignmentSettings | Mapping[str, Any] | None = None,
    seed: int = 0,
    guide: Alignment | None = None,
    jobs: int | None = None,
) -> Alignment:
    """The symmetrised links of each pair. Links of `guide` are favoured.

    Nothing here is random, so every `seed` gives the same result.
    """
    settings = AlignmentSettings.of(settings)
    bitext = bitext if isinstance(bitext, Bitext) else Bitext(*map(as_corpus, bitext))
    return symmetrise(
        *align_both_ways(bitext, settings, guide, jobs), settings.symmetrisation, jobs
    )


def align_both_ways(
    bitext: Bitext,
    settings: AlignmentSettings,
    guide: Alignment | None = None,
    jobs: int | None = None,
) -> tuple[Alignment, Alignment]:
    """Source-target links: first at most one for each target token, then for each source token.

    Nothing is learnt from a pair with an empty side.
    """
    if guide is not None:
        guide.check_fits(bitext, "the guide")
    whole = (bitext.source.lengths > 0) & (bitext.target.lengths > 0)
    if whole.all():
        return _align_whole_pairs(bitext, settings, guide, jobs)
    rows = np.flatnonzero(whole)
    sides = (side.select(rows).compact() for side in (bitext.source, bitext.target))
    guide = None if guide is None else guide.select(rows)
    forward, backward = (
        replace(links, offsets=links.offsets[offsets_of(whole)])
        for links in _align_whole_pairs(Bitext(*sides), settings, guide, jobs)
    )
    return forward, backward


def _align_whole_pairs(
    bitext: Bitext, settings: AlignmentSettings, guide: Alignment | None, jobs: int | None
) -> tuple[Alignment, Alignment]:
    texts = (bitext.source, bitext.target)
    pieces = -(-np.maximum(bitext.source.lengths, bitext.target.lengths) // MAX_LENGTH)
    source, target = thread_map(lambda text: _cut(text, pieces), texts, jobs)
    masks = propose_links(source, target, jobs)
    spellings = thread_map(lambda text: letter_pairs(text.vocabulary), texts, jobs)
    if settings.spelling_weight:
        masks |= mask_cognates(
            source, target, spellings[0].beginnings, spellings[1].beginnings, jobs
        )
    guided = np.zeros(len(masks), np.int64)
    if guide is not None:
        pairs = row_of_items(guide.offsets)
        ends = (texts[0].offsets[pairs] + guide.source, texts[1].offsets[pairs] + guide.target)
        guided = mask_links(source, target, *ends)
        masks |= guided
    lattice, columns = build_lattice(source, target, masks, guided, jobs)
    prior_counts = _spelling_counts(spellings, lattice, columns, settings.spelling_weight, jobs)
    of_source, of_target = train_partners(source, target, lattice, prior_counts, settings, jobs)
    forward, backward = thread_map(
        lambda direction: direction(),
        (
            lambda: _links(bitext.reversed(), target, source, of_target).transposed(),
            lambda: _links(bitext, source, target, of_source),
        ),
        jobs,
    )
    return forward, backward


def _cut(text: Corpus, pieces: np.ndarray) -> IndexedText:
    """The text with each sentence cut into its number of equal pieces, which is nearly always 1."""
    first_pieces = offsets_of(pieces)
    rows = row_of_items(first_pieces)
    within = places_in_rows(first_pieces) * text.lengths[rows] // pieces[rows]
    offsets = np.append(text.offsets[rows] + within, text.offsets[-1])
    return index_side(text.tokens, offsets, len(text.vocabulary))


def _spelling_counts(
    spellings: list[LetterPairs],
    lattice: LinkLattice,
    target_words: np.ndarray,
    weight: float,
    jobs: int | None,
) -> np.ndarray:
    """For each entry of the table, the count that its two words get for being spelt alike."""
    words = row_of_items(lattice.row_offsets), target_words
    counts = np.zeros(len(target_words), np.int32)

    def compare(chunk: tuple[int, int]) -> None:
        part = slice(*chunk)
        sets = (side.sets.take(ids[part], axis=1) for side, ids in zip(spellings, words))
        counts[part] = weight * ONE * likeness(*sets)

    thread_map(compare, chunks(len(counts), _ENTRIES_A_CHUNK), jobs)
    return counts


def _links(
    bitext: Bitext, source: IndexedText, target: IndexedText, partners: np.ndarray
) -> Alignment:
    """The links from source tokens to their partners, in whole sentences again."""
    tokens = np.flatnonzero(partners != UNLINKED)
    offsets = np.searchsorted(tokens, bitext.source.offsets)
    piece_starts = np.repeat(target.offsets[:-1], np.diff(np.searchsorted(tokens, source.offsets)))
    source_starts, target_starts = (
        np.repeat(text.offsets[:-1], np.diff(offsets)) for text in (bitext.source, bitext.target)
    )
    return Alignment(
        (tokens - source_starts).astype(np.int32),
        (piece_starts + partners[tokens] - target_starts).astype(np.int32),
        offsets,
    )
