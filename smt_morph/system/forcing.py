"""A document's terms, protected spans and walls, as the search takes them."""

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.decode.constraints import Constraints, Forced
from smt_morph.decode.settings import WINDOW
from smt_morph.morphs.labels import Morph, word_labels
from smt_morph.morphs.segmenter import Segmenter
from smt_morph.morphs.units import word_places
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import places_in_rows, row_of_items
from smt_morph.text.document import Document
from smt_morph.text.shapes import MARK


def split_document(document: Document, segmenter: Segmenter) -> Corpus:
    """The document's words as morph labels. Long protected ones, such as addresses, stay whole."""
    words = document.words.vocabulary.words
    segmented = segmenter.segment(words)
    for word in np.unique(document.words.tokens[document.protected]).tolist():
        if len(segmented[word]) > WINDOW // 4:
            segmented[word] = [Morph(words[word])]
    return document.words.rewrite(Corpus.from_sentences(map(word_labels, segmented)))


def constraints_of(
    document: Document,
    units: Corpus,
    source_morphs: bool,
    target_morphs: bool,
    target_segmenter: Segmenter | None,
) -> Constraints:
    """`units` are the document's words, or their morphs."""
    text, protected = document.words, document.protected.copy()
    if not (document.terms or document.walls or protected.any()):
        return Constraints()
    spans = [(term.start, term.end, term.words) for term in document.terms]
    for start, end, _ in spans:
        protected[start:end] = False
    places = np.flatnonzero(protected)
    spans += [(at, at + 1, [[text.vocabulary.words[text.tokens[at]]]]) for at in places.tolist()]
    # Tags of markup stay around the words that they were around.
    tags = places[document.kinds[places] == MARK].tolist()
    walls = sorted({*document.walls, *tags, *(tag + 1 for tag in tags)} - {*text.offsets.tolist()})

    rows, first_unit = row_of_items(text.offsets), np.arange(len(protected) + 1)
    if source_morphs:
        word = text.offsets[row_of_items(units.offsets)] + word_places(units)
        first_unit = np.searchsorted(word, first_unit)
    starts, lengths = places_in_rows(units.offsets)[first_unit[:-1]], np.diff(first_unit)
    needed = list({word: None for *_, choices in spans for words in choices for word in words})
    labels = dict(zip(needed, _target_units(needed, target_morphs, target_segmenter)))
    forced = []
    for start, end, choices in sorted(spans):
        if (length := int(lengths[start:end].sum())) > WINDOW:
            term = " ".join(text.vocabulary.words[word] for word in text.tokens[start:end][:5])
            raise InputError(f"the term '{term}...' is over the limit of {WINDOW} tokens")
        targets = [[label for word in words for label in labels[word]] for words in choices]
        forced.append(Forced(int(rows[start]), int(starts[start]), starts[start] + length, targets))
    return Constraints(forced, [(int(rows[wall]), int(starts[wall])) for wall in walls])


def _target_units(words: list[str], morphs: bool, segmenter: Segmenter | None) -> list[list[str]]:
    if not morphs:
        return [[word] for word in words]
    segmented = segmenter.segment(words) if segmenter and words else [[Morph(w)] for w in words]
    return list(map(word_labels, segmented))
