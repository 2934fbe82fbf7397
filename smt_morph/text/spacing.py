"""The spaces between a translation's tokens, as the target's training text has them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import offsets_of, places_in_rows
from smt_morph.support.storage import stored
from smt_morph.text.document import Provenance, distinct
from smt_morph.text.joining import joined
from smt_morph.text.scripts import WIDE_MARK, compiled
from smt_morph.text.shapes import MARK, NUMBER, UNSPACED, chosen_words, kinds_of, marks_matching
from smt_morph.text.tokens import GLUED, SPACED

GUESSED, USUAL, LEARNT = range(3)
"""How sure a gap is."""
Gap = tuple[int, int]

CLASSES = ("a", "u", "9")
"""How spacing sees the kinds of token that are not marks."""
CLOSING = "␃"
"""Added to a quotation mark that ends a quotation: the same mark may open one."""

_QUOTE = compiled(r"\p{Quotation_Mark}|<.+>")
_BESIDE_NUMBERS = compiled(r"[\p{Sc}\p{Sm}\p{Pd}%°]")
_SINGLE_QUOTE = compiled(r"['‘’‚‹›]")
_OTHER_QUOTE = compiled(r"[\p{Quotation_Mark}--['‘’‚‹›]]")
_GLUED_BEFORE = compiled(rf"[\p{{Terminal_Punctuation}}\p{{Pe}}…\u200b་{WIDE_MARK}]|\.\.")
_GLUED_AFTER = compiled(rf"[\p{{Line_Break=OP}}\u200b་{WIDE_MARK}]")
_OFTEN_GLUED_BEFORE = compiled(rf"[\p{{Line_Break=PO}}/]|.{CLOSING}|</.+>")
_OFTEN_GLUED_AFTER = compiled(r"[\p{Quotation_Mark}/#@]|<[^/].*>")


class Spacer(Protocol):
    def join(
        self, text: Corpus, provenance: Provenance | None, source: "Spacer", fixed: dict[int, int]
    ) -> list[str]:
        """Each row as a string. `fixed` has gaps that are not open to choice, by token."""


@stored("spacing")
@dataclass(frozen=True, eq=False)
class Spacing:
    gaps: dict[str, list[int]] = field(default_factory=dict)
    """For two neighbours, each a mark or a class: their gap, and how sure that is."""
    endings: tuple[str, ...] = ()
    """Clitics, which the training text had apart from their words."""
    beginnings: tuple[str, ...] = ()

    @classmethod
    def learn(cls, texts: Iterable[tuple[Corpus, np.ndarray]]) -> "Spacing":
        """From ordinary text, as tokens and the gaps before them."""
        counts: dict[str, Counter[int]] = defaultdict(Counter)
        for text, gaps in texts:
            pairs, numbers = _neighbours(text)
            inside = places_in_rows(text.offsets) > 0
            seen, times = np.unique(numbers[inside] * 8 + gaps[inside], return_counts=True)
            for key, count in zip(seen.tolist(), times.tolist()):
                counts[" ".join(pairs[key // 8])][key % 8] += count
        learnt = {}
        for pair, seen_gaps in sorted(counts.items()):
            glued, total = seen_gaps.pop(GLUED, 0), seen_gaps.total()
            gap = GLUED if glued > total else seen_gaps.most_common(1)[0][0]
            agreed = max(glued, total) >= 0.75 * (glued + total)
            if not set(pair.split(" ")) <= {"a", "9"}:
                learnt[pair] = [gap, LEARNT if agreed else GUESSED]
        return cls(learnt)

    def join(
        self, text: Corpus, provenance: Provenance | None, source: Spacer, fixed: dict[int, int]
    ) -> list[str]:
        pairs, numbers = _neighbours(text)
        ours = self._between(pairs)
        gaps, sure = ours[:, 0][numbers], ours[:, 1][numbers]
        if self.endings or self.beginnings:
            leaning = self._clitics(text)
            gaps[leaning], sure[leaning] = GLUED, USUAL
        if provenance:
            theirs = (source if isinstance(source, Spacing) else Spacing())._between(pairs)
            # Only a known difference between the two languages overrules the source's spacing.
            differs = (ours[:, 1] == LEARNT) & (theirs[:, 1] != GUESSED) & (theirs != ours)[:, 0]
            _follow_source(text, provenance, gaps, sure == GUESSED, differs[numbers])
        gaps[list(fixed)] = list(fixed.values())
        return joined(text, gaps)

    def _between(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        return np.array([self._gap(*pair) for pair in pairs], np.int8).reshape(-1, 2)

    def _gap(self, left: str, right: str) -> Gap:
        if known := self.gaps.get(f"{left} {right}"):
            return known[0], known[1]
        if left in CLASSES and right in CLASSES:
            return (GLUED, USUAL) if left == right == "u" else (SPACED, USUAL)
        sides = [self._beside(mark, after) for mark, after in ((left, True), (right, False))]
        wishes = [side for side in sides if side]
        if glued := [side for side in wishes if side[0] == GLUED]:
            return max(glued)
        return max(gap for gap, _ in wishes), min(sure for _, sure in wishes)

    def _beside(self, mark: str, after: bool) -> Gap | None:
        """The gap between a mark and a word after or before it."""
        if mark in CLASSES:
            return None
        for word in CLASSES[:NUMBER] if _BESIDE_NUMBERS.match(mark) else CLASSES:
            if known := self.gaps.get(f"{mark} {word}" if after else f"{word} {mark}"):
                return known[0], known[1]
        stop, opening = _GLUED_BEFORE.match(mark), _GLUED_AFTER.match(mark)
        if _QUOTE.match(mark) and not (stop and opening) or not (stop or opening):
            often = (_OFTEN_GLUED_AFTER if after else _OFTEN_GLUED_BEFORE).fullmatch(mark)
            return GLUED if often else SPACED, GUESSED
        return GLUED if (opening if after else stop) else SPACED, USUAL

    def _clitics(self, text: Corpus) -> np.ndarray:
        """For each token, whether it and the one before it are parts of one word."""
        words = [word.lower() for word in text.vocabulary.words]
        beginnings, endings = set(self.beginnings), set(self.endings)

        def among(chosen: set[str]) -> np.ndarray:
            return np.array([word in chosen for word in words], np.bool_)[text.tokens]

        leaning = among(endings) | np.roll(among(beginnings), 1)
        for mark in {ending[0] for ending in endings}:
            rests = {ending[1:] for ending in endings if ending[0] == mark}
            joint = among({mark}) & np.roll(among(rests), -1)
            leaning |= joint | np.roll(joint, 1)
        return leaning


def _neighbours(text: Corpus) -> tuple[list[tuple[str, str]], np.ndarray]:
    """The distinct pairs of marks or classes, and for each token the pair that ends in it."""
    kinds = kinds_of(text.vocabulary).astype(np.int64)
    vocabulary, marks = Vocabulary.numbering(chosen_words(text.vocabulary, kinds == MARK))
    kinds[kinds == MARK] = len(CLASSES) + marks
    names = [*CLASSES, *vocabulary.words, *(mark + CLOSING for mark in vocabulary.words)]
    roles = kinds[text.tokens]
    roles[_closing_quotes(text)] += len(vocabulary)
    pairs, numbers = distinct(np.roll(roles, 1) * len(names) + roles, len(names) ** 2)
    return [(names[p // len(names)], names[p % len(names)]) for p in pairs.tolist()], numbers


def _closing_quotes(text: Corpus) -> np.ndarray:
    """Every second quotation mark of a row closes, and so does one that no word follows."""
    words_before, closing = offsets_of((kinds_of(text.vocabulary) != MARK)[text.tokens]), []
    for family in (_SINGLE_QUOTE, _OTHER_QUOTE):
        quotes = np.flatnonzero(marks_matching(family, text.vocabulary)[text.tokens])
        rows = np.searchsorted(text.offsets, quotes, "right") - 1
        earlier = np.arange(len(quotes)) - np.searchsorted(quotes, text.offsets[rows])
        last = words_before[quotes] == words_before[text.offsets[rows + 1]]
        closing.append(quotes[(earlier % 2 == 1) | last])
    return np.concatenate(closing)


def _follow_source(
    text: Corpus, provenance: Provenance, gaps: np.ndarray, unsure: np.ndarray, differs: np.ndarray
) -> None:
    """Tokens copied together keep their gap, and so does a copied mark that has no fixed one."""
    source, right = provenance.source, provenance.same
    left = np.roll(right, 1)
    is_mark = (kinds_of(text.vocabulary) == MARK)[text.tokens]
    inside = np.ones(len(source.gaps) + 1, np.bool_)
    inside[source.words.offsets] = False
    after_mark = np.roll(is_mark, 1)
    for same, own, other, step in ((left, after_mark, is_mark, 1), (right, is_mark, after_mark, 0)):
        places = np.flatnonzero(unsure & own & (same >= 0))
        places = places[inside[same[places] + step]]
        neighbour = source.kinds[same[places] + 2 * step - 1]
        places = places[((neighbour == MARK) == other[places]) & (neighbour != UNSPACED)]
        gaps[places] = source.gaps[same[places] + step]
    together = (left >= 0) & (right == left + 1) & ~differs
    gaps[together] = source.gaps[right[together]]
