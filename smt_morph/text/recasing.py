"""Giving a translation its capitals, from its own words and from those that they translate."""

from typing import TYPE_CHECKING

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary, drop_unused
from smt_morph.support.ragged import row_of_items
from smt_morph.text.capitals import INSIDE, OPENING, Positions, starts_upper
from smt_morph.text.document import Document, Provenance, distinct
from smt_morph.text.shapes import WORD, kinds_of, shapes_of

if TYPE_CHECKING:
    from smt_morph.text.case import Truecaser

AS_IT_IS, CAPITAL, CAPITALS = range(3)

SHARED_LETTERS = 4
"""Words that start with so many equal letters are taken for forms of one word."""


def recase(
    words: Corpus, provenance: Provenance | None, source: "Truecaser", target: "Truecaser"
) -> Corpus:
    spellings = words.vocabulary.words
    if target.lowercased:
        spellings = list(map(target.usual_form, spellings))
    kinds = kinds_of(words.vocabulary)[words.tokens]
    positions = Positions.of(words, np.zeros(len(kinds), np.bool_))
    ids, changes = words.tokens.astype(np.int64), np.full(len(kinds), AS_IT_IS, np.int8)
    if provenance:
        written = provenance.source.written
        own, changes = _carried_case(words, kinds, positions, provenance, source, target)
        used, numbers = distinct(written.tokens[provenance.same[own]], len(written.vocabulary))
        ids[own] = len(spellings) + numbers
        spellings = [*spellings, *map(written.vocabulary.words.__getitem__, used.tolist())]
    elif (target.capital_share or 0) > 0.5:
        changes[positions.first[positions.first >= 0]] = CAPITAL
    changed = np.flatnonzero(changes)
    keys, numbers = np.unique(ids[changed] * 3 + changes[changed], return_inverse=True)
    ids[changed] = len(spellings) + numbers
    change = str, target.alphabet.capitalised, target.alphabet.upper
    more = [change[key % 3](spellings[key // 3]) for key in keys.tolist()]
    kept, tokens = drop_unused([*spellings, *more], ids)
    return Corpus(Vocabulary.of(kept), tokens, words.offsets)


def _carried_case(
    words: Corpus,
    kinds: np.ndarray,
    positions: Positions,
    provenance: Provenance,
    source: "Truecaser",
    target: "Truecaser",
) -> tuple[np.ndarray, np.ndarray]:
    """For each word: whether it is written as in the source, and what change it then needs."""
    document, place, same = provenance.source, provenance.place, provenance.same
    theirs = Positions.of(document.written, document.protected)
    rows, own = row_of_items(words.offsets), same >= 0
    changes = np.full(len(kinds), AS_IT_IS, np.int8)
    lost = _lost_capitals(provenance, theirs, source)

    # A capital that was only for the sentence's start stays there, unless the word may be a name.
    opened = own & (same == theirs.first[rows]) & (lost[same] == CAPITAL)
    for word in np.flatnonzero(opened & (positions.of_token == INSIDE)).tolist():
        known = words.vocabulary.words[words.tokens[word]] in target.forms.index
        own[word] = provenance.copied[word] or not (known or target.few_capitals)

    free = ~own & (kinds == WORD)
    carried = free & ~theirs.shouted[rows] & (lost[place] != AS_IT_IS)
    for word in np.flatnonzero(carried & (lost[place] == CAPITALS)).tolist():
        if not (source.few_capitals and _spells_out(words, word, provenance)):
            changes[word] = CAPITALS
    if source.few_capitals or target.few_capitals:
        # Nothing shows which words one of the languages capitalises.
        named = free & _start_like_names(words, document, theirs)
    else:
        named = carried & (theirs.of_token[place] != OPENING) & (np.diff(place, prepend=-1) != 0)
    changes[named] = np.maximum(changes[named], CAPITAL)

    # After a colon or an opening quotation mark, the source shows whether a sentence starts.
    reopens = np.append((lost != AS_IT_IS) & (theirs.of_token == OPENING), [False] * 2)
    reopens[theirs.first[theirs.first >= 0]] = False
    openings = np.flatnonzero((positions.of_token == OPENING) & (kinds == WORD))
    openings = openings[~(own[openings] & (theirs.of_token[same[openings]] != INSIDE))]
    mark = np.where(same[openings - 1] >= 0, same[openings - 1], place[openings - 1])
    capital = _capital_starts(provenance, theirs, source, target)
    wanted = reopens[mark + 1] | reopens[mark] | reopens[place[openings]]
    wanted |= _follows_stop(words, openings, provenance) & capital[rows[openings]]
    is_first = openings == positions.first[rows[openings]]
    starts = openings[np.where(is_first, capital[rows[openings]], wanted)]
    changes[starts] = np.maximum(changes[starts], CAPITAL)

    lowered = np.bincount(row_of_items(document.words.offsets), lost, len(words)) > 0
    changes[free & (theirs.shouted & lowered)[rows]] = CAPITALS
    return own, changes


def _lost_capitals(provenance: Provenance, positions: Positions, source: "Truecaser") -> np.ndarray:
    """For each source token, what it has beyond the case that its word usually has."""
    document = provenance.source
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


def _spells_out(words: Corpus, word: int, provenance: Provenance) -> bool:
    """Whether a word is too long to be an acronym like the source word in its place."""
    source = provenance.source.words
    theirs = shapes_of(source.vocabulary).lengths[source.tokens[provenance.place[word]]]
    return theirs <= 4 and shapes_of(words.vocabulary).lengths[words.tokens[word]] > theirs + 1


def _start_like_names(words: Corpus, document: Document, positions: Positions) -> np.ndarray:
    """For each word, whether it starts as a capitalised word inside its source sentence does."""
    written = document.written
    capitals = shapes_of(written.vocabulary).has_upper[written.tokens]
    names = np.flatnonzero(capitals & (positions.of_token == INSIDE) & ~document.protected)
    spellings = [written.vocabulary.words[name] for name in written.tokens[names].tolist()]
    starts, theirs = Vocabulary.numbering([name[:SHARED_LETTERS].lower() for name in spellings])
    ours = starts.ids(word[:SHARED_LETTERS] for word in words.vocabulary.words)[words.tokens]
    wanted = row_of_items(written.offsets)[names].astype(np.int64) * len(starts) + theirs
    keys = row_of_items(words.offsets).astype(np.int64) * len(starts) + ours
    return (ours >= 0) & np.isin(keys, wanted)


def _capital_starts(
    provenance: Provenance, positions: Positions, source: "Truecaser", target: "Truecaser"
) -> np.ndarray:
    """Whether each sentence starts with a capital: as its source, unless the two habits differ."""
    ours, theirs, written = target.capital_share, source.capital_share, provenance.source.written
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


def _follows_stop(words: Corpus, places: np.ndarray, provenance: Provenance) -> np.ndarray:
    """Whether the translation has started a new sentence here that the source has not."""
    shapes, same = shapes_of(words.vocabulary), provenance.same
    goes_on = np.ones(len(provenance.source.gaps) + 1, np.bool_)
    goes_on[provenance.source.words.offsets - 1] = False
    stop, before = (words.tokens[np.maximum(places - back, 0)] for back in (1, 2))
    dot = (shapes.last[stop] == ord(".")) & shapes.plain[before] & (shapes.lengths[before] > 3)
    ends = (shapes.lengths[stop] == 1) & (dot | np.isin(shapes.last[stop], [ord("?"), ord("!")]))
    return ends & (same[places] < 0) & ~goes_on[same[places - 1]]
