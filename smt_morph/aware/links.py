"""Aligning words by their stems, and carrying those links down to morphs."""

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.units import Segmenter, word_offsets
from smt_morph.support.ragged import offsets_of, places_in_rows, row_of_items


def as_stems(words: Corpus, segmenter: Segmenter, stem_letters: int) -> Corpus:
    """Each word without its suffixes, and with each stem cut to its first letters."""
    return words.respelt(
        [
            "".join(text[:stem_letters] for text, category in morphs if category != "SUF")
            or morphs[0].text
            for morphs in segmenter.segment(words.vocabulary.words)
        ]
    )


def project(word_links: Alignment, morphs: Bitext) -> Alignment:
    """Every morph of a word linked to every morph of the word's partners."""
    pair = row_of_items(word_links.offsets)
    source_start, source_length = _morphs_of(morphs.source, pair, word_links.source)
    target_start, target_length = _morphs_of(morphs.target, pair, word_links.target)
    cells = offsets_of(source_length * target_length)
    link = row_of_items(cells)
    row, column = np.divmod(places_in_rows(cells), target_length[link])
    source, target = source_start[link] + row, target_start[link] + column
    return Alignment.of(source, target, cells[word_links.offsets])


def _morphs_of(text: Corpus, sentence: np.ndarray, word: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where in its sentence each of these words starts, and how many morphs it has."""
    starts = word_offsets(text)
    number = np.searchsorted(starts, text.offsets)[sentence] + word
    first, length = starts[number] - text.offsets[sentence], starts[number + 1] - starts[number]
    return first.astype(np.int32), length.astype(np.int32)
