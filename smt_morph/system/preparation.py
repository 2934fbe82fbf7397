"""From ordinary text to a system's tokens, and back."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.corpus.tokenize import capitalised_share, detokenize, looks_raw, tokenize
from smt_morph.support.storage import stored

LINES_TO_JUDGE = 2000
UNNAMED_LANGUAGE = "und"

_PLAIN_OR_PUNCTUATED = re.compile(r"[\w-]+|.|[(\"'“„«].*|.*[.,;:!?)\"'”»]")


@stored("preparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    """How one side's training text was prepared, so that new text can be prepared alike."""

    language: str = UNNAMED_LANGUAGE
    lowercase: bool = True
    whole: Vocabulary = Vocabulary.of([])
    """Tokens such as `km/h` or `eu:n`, which the tokeniser would split but the text kept whole."""

    @classmethod
    def of_tokens(cls, language: str, vocabulary: Vocabulary, lowercase: bool) -> "Preparation":
        """The preparation behind a text that came tokenised."""
        odd = (word for word in vocabulary.words if not word.isalnum())
        whole = {word.lower(): None for word in odd if not _PLAIN_OR_PUNCTUATED.fullmatch(word)}
        return cls(language, lowercase, Vocabulary.of(whole))

    @cached_property
    def _whole(self) -> frozenset[str]:
        return frozenset(self.whole.words)

    def tokenize(self, line: str) -> list[str]:
        return tokenize(line, self.language, self._whole)

    def fold(self, tokens: list[str]) -> list[str]:
        return " ".join(tokens).lower().split() if self.lowercase else tokens

    def prepare(self, line: str) -> list[str]:
        return self.fold(self.tokenize(line))

    def prepare_text(self, lines: Iterable[str], tokenized: bool | None = None) -> Corpus:
        """More text for the same side, such as a development set; raw or already tokenised."""
        lines, sample = _with_sample(lines)
        if looks_raw(sample) if tokenized is None else not tokenized:
            return Corpus.from_sentences(map(self.prepare, lines))
        if self.lowercase and not _is_lowercased(sample):
            lines = map(str.lower, lines)
        return Corpus.from_lines(lines)

    def restore(self, tokens: list[str], source: list[str]) -> str:
        """Ordinary text. Lowercased output takes its capitals from the `source` tokens: for its
        first letter, and for words that stand in both."""
        if not self.lowercase:
            return detokenize(tokens, self.language)
        named = {word.lower(): word for word in source[1:] if not word.islower()}
        line = detokenize([named.get(token, token) for token in tokens], self.language)
        first = re.search(r"\w", " ".join(source))
        if first and first[0].isupper():
            return re.sub(r"\w", lambda letter: letter[0].title(), line, count=1)
        return line


def prepare_text(
    lines: Iterable[str], language: str, tokenized: bool | None = None
) -> tuple[Preparation, Corpus]:
    """Training text. Raw text is tokenised and lowercased; tokenised text is taken as it stands.

    Unless `tokenized` says which it is, the spacing of its punctuation does.
    """
    lines, sample = _with_sample(lines)
    if looks_raw(sample) if tokenized is None else not tokenized:
        preparation = Preparation(language)
        return preparation, preparation.prepare_text(lines, tokenized=False)
    text = Corpus.from_lines(lines)
    return Preparation.of_tokens(language, text.vocabulary, _is_lowercased(sample)), text


def language_of(path: str | Path) -> str:
    """The language that a name such as `train.fi` or `train.fi.gz` gives."""
    named = re.search(r"\.(?!gz$|xz$)([a-z]{2})(\.(gz|bz2|xz|zst|txt))*$", str(path))
    return named[1] if named else UNNAMED_LANGUAGE


def _with_sample(lines: Iterable[str]) -> tuple[Iterable[str], list[str]]:
    rest = iter(lines)
    sample = list(islice(rest, LINES_TO_JUDGE))
    return chain(sample, rest), sample


def _is_lowercased(sample: list[str]) -> bool:
    return capitalised_share(sample) < 0.1
