"""Terms that must be translated in a given way."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from smt_morph.text.capitals import starts_upper
from smt_morph.text.document import Document, Term
from smt_morph.text.preparation import Preparation


def as_terms(translations: Sequence[str], target: Preparation, tokenized: bool) -> list[Term]:
    """Each translation as a term that has no place yet."""
    document = target.read(translations, tokenized)
    written, terms = document.by_line(document.written), []
    for row, tokens in enumerate(written.sentences()):
        places = slice(*written.offsets[row : row + 2])
        words = [document.words.vocabulary.words[word] for word in document.words.tokens[places]]
        if not tokenized:  # a term's first word does not start a sentence
            whole = zip(words, target.fold(tokens), document.protected[places])
            words = [word if protected else folded for word, folded, protected in whole]
        terms.append(Term(0, 0, [words], [tokens], [document.gaps[places].tolist()]))
    return terms


def any_of_terms(terms: Sequence[Term], start: int, end: int) -> Term:
    """The term for these tokens that allows the translations of all `terms`."""
    _, _, *columns = zip(*terms)
    words, written, gaps = ([item for items in column for item in items] for column in columns)
    return Term(start, end, words, written, gaps)


@dataclass(frozen=True, eq=False, repr=False)
class Glossary:
    """A term in lowercase matches in any case, and one with capitals only where they are."""

    entries: dict[tuple[str, ...], list[tuple[list[str], Term]]]
    """By the keys of a term's tokens: the tokens as written, and one translation."""
    longest: dict[str, int]
    """By a first key, the most tokens that a term has."""
    source: Preparation

    @classmethod
    def of(
        cls,
        terms: Sequence[str],
        translations: Sequence[str],
        source: Preparation,
        target: Preparation,
        tokenized: bool = False,
    ) -> "Glossary":
        document = source.read(terms, tokenized)
        entries = defaultdict(list)
        longest: dict[str, int] = {}
        written = document.by_line(document.written).sentences()
        for tokens, translation in zip(written, as_terms(translations, target, tokenized)):
            if tokens and translation.words[0]:
                keys = tuple(_key(token, source) for token in tokens)
                entries[keys].append((tokens, translation))
                longest[keys[0]] = max(len(keys), longest.get(keys[0], 0))
        return cls(dict(entries), longest, source)

    def applied(self, document: Document) -> Document:
        """`document` with the longest terms that it holds, from the left."""
        spellings, tokens = document.written.vocabulary.words, document.written.tokens
        keys = [_key(word, self.source) for word in spellings]
        reach = np.array([self.longest.get(key, 0) for key in keys], np.int64)[tokens]
        taken, found, done = document.fixed_points(), [], 0
        for term in document.terms:
            taken[term.start : term.end], reach[term.start : term.end] = True, 0
        for start in np.flatnonzero(reach).tolist():
            if start < done:
                continue
            for end in range(min(start + reach[start], len(tokens)), start, -1):
                ids = tokens[start:end].tolist()
                entries = self.entries.get(tuple(keys[word] for word in ids), [])
                fitting = _fitting(entries, [spellings[word] for word in ids])
                if fitting and not taken[start + 1 : end].any():
                    found.append(any_of_terms(fitting, start, done := end))
                    break
        return document.with_terms(found)


def _key(token: str, preparation: Preparation) -> str:
    return preparation.words.normalised(token).replace("İ", "i").casefold().replace("ı", "i")


def _fitting(entries: list[tuple[list[str], Term]], text: list[str]) -> list[Term]:
    """The translations of the entries written just as `text`, or else that allow its case."""

    def allows(term: str, word: str) -> bool:
        if term.isupper() and len(term) > 1:
            return word.isupper()
        return starts_upper(word) or not starts_upper(term)

    exact = [term for tokens, term in entries if tokens == text]
    return exact or [term for tokens, term in entries if all(map(allows, tokens, text))]
