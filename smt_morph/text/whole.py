"""Tokens that training text shows to be whole, though the rules for words would split them."""

from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import places_in_rows
from smt_morph.text.scripts import APOSTROPHES
from smt_morph.text.shapes import MARK, UNSPACED, WORD, chosen_words, kinds_of, shapes_of
from smt_morph.text.tokens import GLUED, Tokens
from smt_morph.text.words import WordSplitter

MERGING_ROUNDS = 3
"""Each can double the length of a unit."""


def learn_abbreviations(tokens: Tokens) -> list[str]:
    """Words that nearly always have a dot, which seldom ends their line (Kiss and Strunk 2006)."""
    text = tokens.text.respelt([word.lower() for word in tokens.text.vocabulary.words])
    words, ids = text.vocabulary.words, text.tokens
    if "." not in text.vocabulary.index:
        return []
    opens_line = np.append(places_in_rows(text.offsets) == 0, True)
    is_dot = (ids == text.vocabulary.index["."]) & (tokens.gaps == GLUED) & ~opens_line[:-1]
    dots = np.flatnonzero(is_dot)
    inside = dots[~opens_line[dots + 1]]
    spelt = tokens.text.vocabulary.words
    following = [spelt[token][0] for token in tokens.text.tokens[inside + 1].tolist()]
    goes_on = np.array([first.islower() or first in ",;" for first in following], np.bool_)
    # Where sentences start in lowercase, a lowercase word after a dot shows nothing.
    starts = [spelt[token][0] for token in tokens.text.tokens[opens_line[:-1]].tolist()]
    goes_on &= sum(map(str.islower, starts)) < sum(map(str.isupper, starts))
    dotted, within, continued = (
        np.bincount(ids[places - 1], minlength=len(words))
        for places in (dots, inside, inside[goes_on])
    )
    mostly = (dotted >= 0.8 * text.counts()) & (2 * within > dotted)
    # If lines are paragraphs, most ends of sentences are inside them too.
    paragraphs = len(inside) > 0.3 * len(dots) and len(dots) > 100

    def is_abbreviation(word: int) -> bool:
        spelling, length = words[word], len(words[word])
        if not spelling.replace(".", "").isalpha():
            return False
        short = length <= (2 if paragraphs else 4) and within[word] >= 3
        goes_on = length <= 6 and 2 * continued[word] >= within[word] and continued[word] >= 2
        return short or goes_on or "." in spelling and length <= 3 * spelling.count(".") + 2

    return [f"{words[word]}." for word in np.flatnonzero(mostly).tolist() if is_abbreviation(word)]


def learn_unspaced_units(tokens: Tokens) -> list[str]:
    """Runs of characters that go together, where no spaces show the words.

    Neighbours are merged if they are frequent and their Dice coefficient is high, the best first.
    """
    text, units = tokens.text, []
    unspaced = (kinds_of(text.vocabulary) == UNSPACED)[text.tokens]
    if not unspaced.any():
        return []
    joinable = unspaced & np.roll(unspaced, 1) & (tokens.gaps == GLUED)
    joinable &= places_in_rows(text.offsets) > 0
    words, ids = list(text.vocabulary.words), text.tokens.astype(np.int64)
    for _ in range(MERGING_ROUNDS):
        seconds, size = np.flatnonzero(joinable), len(words)
        keys = ids[seconds - 1] * size + ids[seconds]
        pairs, numbers, together = np.unique(keys, return_inverse=True, return_counts=True)
        left, right = np.divmod(pairs, size)
        alone = np.bincount(ids, minlength=size)
        dice = 2 * together / (alone[left] + alone[right])
        strength = np.zeros(len(ids) + 1)
        strength[seconds] = np.where((together >= 3) & (dice >= 0.05), dice, 0)[numbers]
        best = (strength[seconds] > strength[seconds - 1]) & (
            strength[seconds] >= strength[seconds + 1]
        )
        chosen, new = np.unique(numbers[best], return_inverse=True)
        words += [words[i] + words[j] for i, j in zip(left[chosen], right[chosen])]
        units += [words[size + unit] for unit in np.flatnonzero(np.bincount(new) >= 3)]
        ids[seconds[best] - 1] = size + new
        ids, joinable = np.delete(ids, seconds[best]), np.delete(joinable, seconds[best])
    return units


def kept_tokens(text: Corpus, splitter: WordSplitter) -> list[str]:
    """What tokenised `text` has as one token and `splitter` would not, but for stray stops."""
    odd, counts = ~shapes_of(text.vocabulary).plain, text.counts()
    kept = []
    for word, count in zip(chosen_words(text.vocabulary, odd), counts[odd].tolist()):
        if len(splitter.split_chunk(word)) > 1 or splitter.normalised(word) != word:
            bare = text.vocabulary.index.get(word.strip('.,;:!?()"“”«»'))
            if bare is None or counts[bare] <= count:
                kept.append(word.lower())
    return kept


class Clitics(NamedTuple):
    """Parts of words that a tokeniser has split off."""

    endings: tuple[str, ...] = ()
    """Such as `'t`, or `:n` for the two tokens that `EU:n` ends in."""
    beginnings: tuple[str, ...] = ()
    """Such as `l'`."""


def learn_clitics(text: Corpus) -> Clitics:
    """A clitic is short, and always has a word beside it, never a mark or the end of a line."""
    words, ids, counts = text.vocabulary.words, text.tokens, text.counts()
    shapes = shapes_of(text.vocabulary)
    kinds = shapes.kinds
    inside = places_in_rows(text.offsets) > 0
    after_word = inside & (np.roll(kinds[ids], 1) != MARK)
    before_word = np.roll(inside & (kinds[ids] != MARK), -1)
    sides = []
    for edge, beside in ((0, after_word), (-1, before_word)):
        marked, short = ~shapes.plain & (kinds == WORD), shapes.lengths <= 4
        marked[marked] = [w[edge] in APOSTROPHES for w in chosen_words(text.vocabulary, marked)]
        uses = marked[ids]
        leaning = uses.sum() >= 5 and beside[uses].mean() > 0.98 and short[ids[uses]].mean() > 0.8
        sides.append([words[word] for word in np.flatnonzero(marked & short & leaning)])
    for mark in filter(text.vocabulary.index.__contains__, f"{APOSTROPHES}:·"):
        joint = (ids == text.vocabulary.index[mark]) & after_word & before_word
        following = np.bincount(ids[np.flatnonzero(joint) + 1], minlength=len(words))
        bound = (following >= 3) & (following > 0.7 * counts) & shapes.plain
        sides[0] += [mark + words[word] for word in np.flatnonzero(bound) if words[word].islower()]
    return Clitics(*map(tuple, sides))


def split_joiners(text: Corpus, joiners: str) -> str:
    """Those of `joiners` that tokenised `text` has often, but next to never inside a word."""
    words, counts = text.vocabulary.words, text.counts().tolist()
    marked = [(word, count) for word, count in zip(words, counts) if not word.isalnum()]
    apart = ""
    for mark in joiners.replace(".", ""):
        uses = [(word.strip(mark), count) for word, count in marked if mark in word]
        inside = sum(count for word, count in uses if mark in word and word[0].isalpha())
        if (total := sum(count for _, count in uses)) >= 20 and inside < 0.02 * total:
            apart += APOSTROPHES if mark == "'" else mark
    return apart
