"""Giving a translation its capitals, from its own words and from those that they translate."""

from typing import TYPE_CHECKING

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary, drop_unused
from smt_morph.support.ragged import row_of_items
from smt_morph.text.capitals import INSIDE, OPENING, Positions, starts_upper
from smt_morph.text.document import Origins, distinct
from smt_morph.text.shapes import WORD, kinds_of, shapes_of

if TYPE_CHECKING:
    from smt_morph.text.case import Truecaser

AS_IT_IS, CAPITAL, CAPITALS = range(3)

SHARED_LETTERS = 4
"""A word that starts as a name does is taken for a form of that name."""


def recase(
    words: Corpus, origins: Origins | None, source: "Truecaser", target: "Truecaser"
) -> Corpus:
    spellings = words.vocabulary.words
    if target.lowercased:
        spellings = list(map(target.usual_form, spellings))
    kinds = kinds_of(words.vocabulary)[words.tokens]
    positions = Positions.of(words, np.zeros(len(kinds), np.bool_))
    ids, changes = words.tokens.astype(np.int64), np.full(len(kinds), AS_IT_IS, np.int8)
    if origins:
        written = origins.source.written
        own, changes = _carried_case(words, kinds, positions, origins, source, target)
        used, numbers = distinct(written.tokens[origins.same[own]], len(written.vocabulary))
        ids[own] = len(spellings) + numbers
        spellings = [*spellings, *map(written.vocabulary.words.__getitem__, used.tolist())]
    elif (target.capital_share or 0) > 0.5:
        changes[positions.first[positions.first >= 0]] = CAPITAL
    changed = np.flatnonzero(changes)
    keys, numbers = np.unique(ids[changed] * 3 + changes[changed], return_inverse=True)
    ids[changed] = len(spellings) + numbers
    change = str, target.alphabet.capitalised, target.alphabet.upper
    more = [change[key % 3](spellings[key // 3]) for key in keys.tolist()]
    used, tokens = drop_unused([*spellings, *more], ids)
    return Corpus(Vocabulary.of(used), tokens, words.offsets)


def _carried_case(
    words: Corpus,
    kinds: np.ndarray,
    positions: Positions,
    origins: Origins,
    source: "Truecaser",
    target: "Truecaser",
) -> tuple[np.ndarray, np.ndarray]:
    """For each word: whether it is written as in the source, and what change it then needs."""
    document, place, same = origins.source, origins.place, origins.same
    theirs = Positions.of(document.written, document.protected)
    rows, own = row_of_items(words.offsets), same >= 0
    changes = np.full(len(kinds), AS_IT_IS, np.int8)
    lost = _lost_capitals(origins, theirs, source)

    # A capital that was only for the sentence's start stays there, unless the word may be a name.
    opened = own & (same == theirs.first[rows]) & (lost[same] == CAPITAL)
    for word in np.flatnonzero(opened & (positions.of_token == INSIDE)).tolist():
        known = words.vocabulary.words[words.tokens[word]] in target.forms.index
        own[word] = origins.copied[word] or not (known or target.few_capitals)

    free = ~own & (kinds == WORD)
    inside = free & (lost[place] != AS_IT_IS) & (theirs.of_token[place] != OPENING)
    inside |= free & (lost[place] == CAPITALS)
    for word in np.flatnonzero(inside & ~theirs.shouted[rows]).tolist():
        changes[word] = _inherited(words, word, origins, lost[place[word]], source)

    # After a colon or an opening quotation mark, the source shows whether a sentence starts.
    reopens = np.append((lost != AS_IT_IS) & (theirs.of_token == OPENING), [False] * 2)
    reopens[theirs.first[theirs.first >= 0]] = False
    openings = np.flatnonzero((positions.of_token == OPENING) & (kinds == WORD))
    openings = openings[~(own[openings] & (theirs.of_token[same[openings]] != INSIDE))]
    mark = np.where(same[openings - 1] >= 0, same[openings - 1], place[openings - 1])
    capital = _capital_starts(origins, theirs, source, target)
    wanted = reopens[mark + 1] | reopens[mark] | reopens[place[openings]]
    wanted |= _follows_stop(words, openings, same) & capital[rows[openings]]
    is_first = openings == positions.first[rows[openings]]
    starts = openings[np.where(is_first, capital[rows[openings]], wanted)]
    changes[starts] = np.maximum(changes[starts], CAPITAL)

    lowered = np.bincount(row_of_items(document.words.offsets), lost, len(words)) > 0
    changes[free & (theirs.shouted & lowered)[rows]] = CAPITALS
    return own, changes


def _lost_capitals(origins: Origins, positions: Positions, source: "Truecaser") -> np.ndarray:
    """For each source token, what it has beyond the case that its word usually has."""
    document = origins.source
    written, prepared = document.written.vocabulary.words, document.words.vocabulary.words
    marked = shapes_of(document.written.vocabulary).has_upper[document.written.tokens]
    places = np.flatnonzero(marked & (document.kinds == WORD) & ~document.protected)
    keys = document.written.tokens[places].astype(np.int64) * len(prepared)
    pairs, numbers = np.unique(keys + document.words.tokens[places], return_inverse=True)

    def loss(word: str, usual: str) -> int:
        if source.lowercased:
            usual = source.true_form(word, INSIDE) if word in source.forms.index else usual
        if word == usual:
            return AS_IT_IS
        if word.isupper() and not usual.isupper() and sum(map(str.isupper, word)) > 1:
            return CAPITALS
        return CAPITAL if starts_upper(word) and not starts_upper(usual) else AS_IT_IS

    losses = [
        loss(written[p // len(prepared)], prepared[p % len(prepared)]) for p in pairs.tolist()
    ]
    lost = np.full(len(marked), AS_IT_IS, np.int8)
    lost[places] = np.array(losses, np.int8)[numbers]
    return lost


def _inherited(words: Corpus, word: int, origins: Origins, loss: int, source: "Truecaser") -> int:
    """What a word takes over from the source word in its place, which has lost capitals."""
    text, place = origins.source.words, origins.place[word]
    ours = words.vocabulary.words[words.tokens[word]]
    theirs = text.vocabulary.words[text.tokens[place]]
    if loss == CAPITALS:
        spelt_out = source.few_capitals and len(theirs) <= 4 and len(ours) > len(theirs) + 1
        return AS_IT_IS if spelt_out else CAPITALS
    if source.few_capitals:  # nothing is known of which words this language capitalises
        return CAPITAL if ours[:SHARED_LETTERS] == theirs[:SHARED_LETTERS] else AS_IT_IS
    return AS_IT_IS if word and origins.place[word - 1] == place else CAPITAL


def _capital_starts(
    origins: Origins, positions: Positions, source: "Truecaser", target: "Truecaser"
) -> np.ndarray:
    """Whether each sentence starts with a capital: as its source, unless the two habits differ."""
    ours, theirs, written = target.capital_share, source.capital_share, origins.source.written
    if ours is not None and theirs is not None:
        if ours > theirs + 0.3 or ours < min(0.25, theirs - 0.3):
            return np.full(len(written), ours > theirs)
    habit = ours is None or ours >= 0.25
    tokens = np.append(written.tokens, -1)[positions.first]
    used, numbers = np.unique(tokens, return_inverse=True)
    firsts = [written.vocabulary.words[token] if token >= 0 else "" for token in used.tolist()]
    upper = [starts_upper(word) or habit and not _starts_lower(word) for word in firsts]
    return np.array(upper, np.bool_)[numbers]


def _starts_lower(word: str) -> bool:
    return word.islower() and word[0] not in "{%#@" and not word[0].isdigit()


def _follows_stop(words: Corpus, places: np.ndarray, same: np.ndarray) -> np.ndarray:
    """Whether the translation has started a new sentence here that the source has not."""
    stop = words.vocabulary.index.get(".", -1)
    shapes = shapes_of(words.vocabulary)
    long = shapes.plain & (shapes.lengths > 3)
    before = words.tokens[np.maximum(places - 2, 0)]
    return (words.tokens[places - 1] == stop) & long[before] & (same[places] < 0)
