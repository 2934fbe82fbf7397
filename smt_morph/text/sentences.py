"""Where the sentences of a line start."""

from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import places_in_rows
from smt_morph.support.storage import stored
from smt_morph.text.scripts import WIDE_MARK, compiled
from smt_morph.text.shapes import marks_matching, shapes_of
from smt_morph.text.tokens import GLUED, Tokens

_MAY_END = compiled(r"\p{Sentence_Terminal}+|[…;]")
_BULLET = compiled(r"[#>*•◦▪‣·–—-]")
_WIDE = compiled(WIDE_MARK)
_CLOSING = compiled(r"[\p{Pe}\p{Quotation_Mark}\p{Sentence_Terminal}]|</.+>")
_ALWAYS_CLOSING = compiled(r"[\p{Pe}\p{Sentence_Terminal}]|</.+>")
_GOES_ON = compiled(r"\p{Terminal_Punctuation}")
_WORD = compiled(r"(?!<.+>$).*[\p{L}\p{N}]")
LOOK_AHEAD = 8


@stored("sentence-splitter")
@dataclass(frozen=True, eq=False)
class SentenceSplitter:
    """A stop ends a sentence unless lowercase follows. After an abbreviation, initial or ordinal,
    a word that typically starts sentences must follow, as in Punkt (Kiss and Strunk 2006)."""

    starters: Vocabulary = Vocabulary.of([])
    """Lowercased words that start sentences, and that elsewhere have no capital."""
    short_words: Vocabulary = Vocabulary.of([])
    """Lowercased words that might be taken for abbreviations, but are known without a dot."""
    capitals: bool = True
    """Whether sentences start with capitals, in a script that has them."""

    @classmethod
    def learn(cls, text: Corpus, raw: bool) -> "SentenceSplitter":
        words = text.vocabulary.words
        cased = shapes_of(text.vocabulary).has_upper.any()
        lowered = text.respelt([word.lower() for word in words]) if cased else text
        keys, size = lowered.vocabulary.words, len(lowered.vocabulary)
        first = places_in_rows(text.offsets) == 0
        upper, lower = (
            np.array([test(word[0]) for word in words], np.bool_)[text.tokens]
            for test in (str.isupper, str.islower)
        )
        starting, named, plain = (
            np.bincount(lowered.tokens[chosen], minlength=size)
            for chosen in (first, upper & ~first, lower & ~first)
        )
        starters = np.flatnonzero((starting >= 2) & (plain > named) & (20 * starting > plain))
        short = [key for key in keys if len(key) <= 3 and key.isalpha()]
        capitals = not raw or 3 * np.sum(upper & first) >= np.sum(lower & first)
        return cls(
            Vocabulary.of(keys[key] for key in starters), Vocabulary.of(short), bool(capitals)
        )

    def starts(self, tokens: Tokens) -> list[int]:
        """The tokens that start a sentence inside a line. A list's marker is a sentence."""
        text, words = tokens.text, tokens.text.vocabulary.words
        opens = np.zeros(len(text.tokens) + 1, np.bool_)
        opens[text.offsets] = opens[list(tokens.margins)] = True
        bounds, found = np.flatnonzero(opens), []
        shapes = shapes_of(text.vocabulary)
        dotted = shapes.last == ord(".")
        may_end = dotted | marks_matching(_MAY_END, text.vocabulary)
        stops = np.flatnonzero(may_end[text.tokens] & ~opens[1:])
        if self.capitals:  # most dots inside a line are ruled out at once
            lowercase = shapes.plain & shapes.has_lower & ~shapes.has_upper
            stops = stops[~(dotted[text.tokens[stops]] & lowercase[text.tokens[stops + 1]])]
        ends = bounds[np.searchsorted(bounds, stops, "right")]
        for stop, end in zip(stops.tolist(), np.minimum(ends, stops + LOOK_AHEAD).tolist()):
            if tokens.protected[stop]:
                continue
            before = "" if opens[stop] else words[text.tokens[stop - 1]]
            if tokens.gaps[stop] != GLUED:
                before = ""
            ahead = [words[token] for token in text.tokens[stop:end].tolist()]
            is_marker = bool(before) and opens[stop - 1] and before[0].isdigit() and len(before) < 4
            if length := self._ending(before, ahead, tokens.gaps[stop:end].tolist(), is_marker):
                found.append(stop + length)
        bullets = marks_matching(_BULLET, text.vocabulary)[text.tokens]
        for place in np.flatnonzero(bullets & opens[:-1]).tolist():
            while (place := place + 1) < len(bullets) and not opens[place]:
                if tokens.gaps[place] != GLUED:
                    found.append(place)
                if tokens.gaps[place] != GLUED or not bullets[place]:
                    break
        return found

    def _ending(self, before: str, ahead: list[str], gaps: list[int], is_marker: bool) -> int:
        """How many of the tokens from a stop on end its sentence, or 0 if it goes on."""
        stop, length, wide = ahead[0], 1, _WIDE.match(ahead[0])
        while length < len(ahead) and _closes(ahead, gaps, length):
            length += 1
        word = next((token for token in ahead[length:] if _WORD.match(token)), None)
        if word is None or _GOES_ON.fullmatch(ahead[length]):
            return 0
        if gaps[length] == GLUED:
            return length if wide else 0
        first = next((letter for letter in word if letter.isalnum()), "")
        if stop == ";":  # what normalisation makes of the Greek question mark
            return length if first.isupper() and "Ά" <= first <= "Ω" else 0
        if first.islower() and self.capitals and not wide:
            return 0
        if is_marker and stop == ".":
            return 0 if first.isdigit() else length
        if stop[0].isalnum() or stop == "." and self._may_be_abbreviated(before, first):
            return length if first.isupper() and word.lower() in self.starters.index else 0
        return length

    def _may_be_abbreviated(self, word: str, following: str) -> bool:
        if word.isdigit():
            return len(word) <= 2
        if not word.replace(".", "").isalpha():
            return False
        if len(word) == 1 and word.lower() != word.upper() or "." in word[1:3]:
            return True
        unknown = len(word) <= 3 and word.lower() not in self.short_words.index
        return unknown and (word.istitle() or following.isdigit())


def _closes(tokens: list[str], gaps: list[int], place: int) -> bool:
    """Whether a token after a stop still belongs to the stop's sentence."""
    if _ALWAYS_CLOSING.fullmatch(tokens[place]):
        return True
    if not _CLOSING.fullmatch(tokens[place]):
        return False
    if _WIDE.match(tokens[0]):
        return tokens[place] in "”’"
    stands_apart = gaps[place + 1 : place + 2] != [GLUED]
    return gaps[place] == GLUED or stands_apart and tokens[place] in "»›”"
