"""Links between words, agreed on by the alignments of several segmentations.

With little text each segmentation links some words by chance, but seldom the same ones.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware.analyses import AnalysedWords
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.units import read_labels
from smt_morph.phrases.sides import link_positions
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.storage import stored
from smt_morph.text.spelling_rules import without_accents

RARE_COMPOUND = 20
"""A compound that is no commoner than this is aligned part by part."""
FIRST_LETTERS = 4


def plain(word: str) -> str:
    """Without capitals and accents, which writers of small languages use unevenly."""
    return without_accents(word.lower()) or word


def _as_words(text: Corpus, words: AnalysedWords) -> Corpus:
    return Corpus.from_sentences([word] for word in text.vocabulary.words)


def _as_stems(text: Corpus, words: AnalysedWords) -> Corpus:
    return Corpus.from_sentences(
        stems if count <= RARE_COMPOUND else ["".join(stems)]
        for (stems, _), count in zip(words.analyse(text.vocabulary.words), text.counts().tolist())
    )


def _as_morphs(text: Corpus, words: AnalysedWords) -> Corpus:
    return words.labels.respelt(list(map(plain, read_labels(words.labels.vocabulary)[0])))


def _as_beginnings(text: Corpus, words: AnalysedWords) -> Corpus:
    return Corpus.from_sentences([plain(word)[:FIRST_LETTERS]] for word in text.vocabulary.words)


SEGMENTATIONS: dict[str, Callable[[Corpus, AnalysedWords], Corpus]] = {
    "words": _as_words,
    "stems": _as_stems,
    "morphs": _as_morphs,
    "beginnings": _as_beginnings,
}


def parts_of_words(segmentation: str, text: Corpus, words: AnalysedWords) -> Corpus:
    """For each word of the text's vocabulary, what it is aligned as."""
    return SEGMENTATIONS[segmentation](text, words)


def as_parts(text: Corpus, parts: Corpus) -> Corpus:
    return text.rewrite(parts)


def links_of_words(links: Alignment, words: Bitext, source: Corpus, target: Corpus) -> Alignment:
    """Words are linked where `links` join any of the parts that `source` and `target` give them."""
    pair, ends = row_of_items(links.offsets), []
    for text, parts, places in (
        (words.source, source, links.source),
        (words.target, target, links.target),
    ):
        first_part = offsets_of(parts.lengths[text.tokens])
        ends.append(row_of_items(first_part)[first_part[text.offsets[pair]] + places])
    return _alignment(words, *distinct_pairs(ends[0], ends[1])[:2])


@stored("link-votes")
class Votes(NamedTuple):
    """Every link that any alignment has. Positions count from the start of the corpus."""

    source: np.ndarray
    target: np.ndarray
    share: np.ndarray
    """Of the alignments, those that have it."""


def count_votes(words: Bitext, alignments: Sequence[Alignment]) -> Votes:
    ends = zip(*(link_positions(words, links) for links in alignments))
    sources, targets, counts = distinct_pairs(*map(np.concatenate, ends))
    return Votes(sources, targets, (counts / len(alignments)).astype(np.float32))


def majority_links(words: Bitext, votes: Votes) -> Alignment:
    """Those that at least half of the alignments have."""
    agreed = votes.share >= 0.5
    return _alignment(words, votes.source[agreed], votes.target[agreed])


def distinct_pairs(sources: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
    """The sources, targets and counts of the distinct pairs, in order."""
    keys, counts = np.unique(sources.astype(np.int64) << 32 | targets, return_counts=True)
    return (keys >> 32).astype(np.int32), keys.astype(np.int32), counts


def _alignment(words: Bitext, sources: np.ndarray, targets: np.ndarray) -> Alignment:
    offsets = np.searchsorted(sources, words.source.offsets)
    pair = row_of_items(offsets)
    return Alignment.of(
        sources - words.source.offsets[pair], targets - words.target.offsets[pair], offsets
    )
