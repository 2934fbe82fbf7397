"""Moving each word's last suffix in front of it: `talo/STM+ ssa/SUF` becomes `ssa/SUF+ talo/STM`.

A case ending then stands where other languages have a preposition, next to the word that governs
it, and a stem has the same label with an ending as without.
"""

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.morphs.labels import CATEGORIES, STM, SUF
from smt_morph.morphs.units import read_labels, word_offsets

FEWER_WORDS = 0.9


def needs_fronting(words: Corpus, translation: Corpus) -> bool:
    """Whether a language says in endings much that the other says in words of their own."""
    return len(words.tokens) < FEWER_WORDS * len(translation.tokens)


def front_endings(labels: Corpus, fronted: bool) -> Corpus:
    return _rotate(labels, forwards=True) if fronted else labels


def restore_endings(labels: Corpus, fronted: bool) -> Corpus:
    """The inverse of `front_endings`, for any sequence of labels that a decoder may make."""
    return _rotate(labels, forwards=False) if fronted else labels


def _rotate(labels: Corpus, forwards: bool) -> Corpus:
    labels = labels.compact()
    texts, kinds, _ = read_labels(labels.vocabulary)
    offsets = word_offsets(labels)
    firsts, lasts, lengths = offsets[:-1], offsets[1:] - 1, np.diff(offsets)
    categories = kinds[labels.tokens]
    if forwards:  # a word that starts with a suffix would come back changed
        categories[firsts[categories[firsts] == SUF]] = STM
    moved = categories[lasts if forwards else firsts] == SUF
    order = np.arange(len(labels.tokens)) + np.repeat(moved * (-1 if forwards else 1), lengths)
    here, there = (firsts, lasts) if forwards else (lasts, firsts)
    order[here[moved]] = there[moved]

    ends_word = np.zeros(len(order), np.bool_)
    ends_word[lasts] = True
    shape = len(texts), len(CATEGORIES), 2
    codes = np.ravel_multi_index((labels.tokens[order], categories[order], ends_word), shape)
    used = np.bincount(codes, minlength=1) > 0
    parts = (part.tolist() for part in np.unravel_index(np.flatnonzero(used), shape))
    spellings = [f"{texts[t]}/{CATEGORIES[c]}{'' if ends else '+'}" for t, c, ends in zip(*parts)]
    vocabulary = Vocabulary.of(dict.fromkeys(spellings))
    return Corpus(vocabulary, vocabulary.ids(spellings)[np.cumsum(used)[codes] - 1], labels.offsets)
