"""Moses' tokeniser and detokeniser, and the plain handling of case that imported models get."""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain
from typing import Any

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.corpus.tokenize import HANGUL, tokenize_chunks
from smt_morph.support.storage import stored
from smt_morph.text.case import Caser
from smt_morph.text.document import Provenance
from smt_morph.text.languages import short_code
from smt_morph.text.spacing import Spacer
from smt_morph.text.tokens import SPLIT_HYPHEN, WHOLE

_HYPHEN = re.compile(r"(?<=[^\W_])-(?=[^\W_])")
_SPLIT_HYPHENS = re.compile(r" ?@-@ ?")
_PLAIN_OR_PUNCTUATED = re.compile(r"[\w-]+|.|[(\"'“„«].*|.*[.,;:!?)\"'”»]")


@stored("moses-splitter")
@dataclass(frozen=True, eq=False)
class MosesSplitter:
    language: str
    whole: Vocabulary = Vocabulary.of([])
    """Lowercased tokens such as `km/h`, which the tokeniser would split but the text kept whole."""
    colons: bool = True
    """Whether Finnish and Swedish words such as `EU:n` keep their colon."""
    hyphens: bool = False
    """Whether `e-mail` is split, as by `tokenizer.perl -a`."""
    letters = ""

    @classmethod
    def of_tokens(cls, language: str, vocabulary: Vocabulary) -> "MosesSplitter":
        """The splitter behind a text that came tokenised."""
        odd = (word for word in vocabulary.words if not word.isalnum())
        whole = {word.lower(): None for word in odd if not _PLAIN_OR_PUNCTUATED.fullmatch(word)}
        colons = has_inner_colons(list(whole)) or ":" not in vocabulary.index
        return cls(language, Vocabulary.of(whole), colons, SPLIT_HYPHEN in vocabulary.index)

    def split(self, chunks: Corpus) -> Corpus:
        language = short_code(self.language)
        whole = self._whole.union(c.lower() for c in chunks.vocabulary.words if c[0] == WHOLE)
        lines = (tokenize_chunks(line, language, whole, self.colons) for line in chunks.sentences())
        tokens = Corpus.from_sentences(chain.from_iterable(lines))
        if not self.hyphens:
            return tokens
        words = tokens.vocabulary.words
        parts = (
            [w] if w[0] == WHOLE else _HYPHEN.sub(f" {SPLIT_HYPHEN} ", w).split() for w in words
        )
        return tokens.rewrite(Corpus.from_sentences(parts))

    def normalised(self, token: str) -> str:
        return token

    @cached_property
    def _whole(self) -> frozenset[str]:
        return frozenset(self.whole.words)


def has_inner_colons(tokens: list[str]) -> bool:
    return any(re.fullmatch(r"\w+:[^\W\d]+", token) for token in tokens)


@stored("moses-spacing")
@dataclass(frozen=True, eq=False)
class MosesSpacing:
    language: str

    def join(
        self, text: Corpus, provenance: Provenance | None, source: Spacer, fixed: dict[int, int]
    ) -> list[str]:
        return [self._detokenized(" ".join(tokens)) for tokens in text.sentences()]

    def _detokenized(self, line: str) -> str:
        # sacremoses glues Czech numbers to words, and Korean words together in other languages.
        language = "ko" if HANGUL.search(line) else short_code(self.language).replace("cs", "und")
        tokens = _SPLIT_HYPHENS.sub("-", line).split()
        return _detokenizer(language).detokenize(tokens, unescape=False)


@cache
def _detokenizer(language: str) -> Any:
    from sacremoses import MosesDetokenizer

    return MosesDetokenizer(language)


@stored("source-capitals")
@dataclass(frozen=True, eq=False)
class SourceCapitals:
    """No model of case. Lowercased output takes its capitals from the source: for its first letter,
    and for words that stand in both."""

    lowercased: bool

    def prepared(self, words: list[str], positions: list[int]) -> list[str]:
        return list(map(str.lower, words)) if self.lowercased else words

    def restore(self, words: Corpus, provenance: Provenance | None, source: Caser) -> Corpus:
        if not (self.lowercased and provenance):
            return words
        pairs = words.sentences(), provenance.source.written.sentences()
        return Corpus.from_sentences(map(_with_capitals, *pairs))


def _with_capitals(tokens: list[str], source: list[str]) -> list[str]:
    named = {word.lower(): word for word in source[1:] if not word.islower()}
    line = "\n".join(named.get(token, token) for token in tokens)
    if (first := re.search(r"\w", " ".join(source))) and first[0].isupper():
        line = re.sub(r"\w", lambda letter: letter[0].title(), line, count=1)
    return line.split("\n") if tokens else []
