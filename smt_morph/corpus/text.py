"""Text as integers: a vocabulary, one flat array of token numbers, and sentence offsets."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice, pairwise, repeat

import numpy as np

from smt_morph.corpus.lines import Lines, check_has_text, is_path, read_blocks, read_lines
from smt_morph.support.errors import InputError
from smt_morph.support.ragged import join_offsets, offsets_of, take_rows
from smt_morph.support.storage import stored

LINES_A_BLOCK = 500


@stored("vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Distinct strings, numbered from 0. No string is special."""

    spelling: np.ndarray
    """UTF-8 bytes, with a line feed after each word."""

    @classmethod
    def of(cls, words: Iterable[str]) -> "Vocabulary":
        try:
            return cls(np.frombuffer(bytearray("\n".join([*words, ""]), "utf-8"), np.uint8))
        except UnicodeEncodeError as error:
            raise InputError.unencodable(error) from None

    @classmethod
    def numbering(cls, words: Sequence[str]) -> tuple["Vocabulary", np.ndarray]:
        """The distinct ones among `words`, and each word's number there."""
        distinct = cls.of(dict.fromkeys(words))
        return distinct, distinct.ids(words)

    @cached_property
    def words(self) -> list[str]:
        return self.spelling.tobytes().decode().split("\n")[:-1]

    @cached_property
    def index(self) -> dict[str, int]:
        return dict(zip(self.words, count()))

    def __len__(self) -> int:
        return len(self.words)

    def __repr__(self) -> str:
        return f"<Vocabulary of {len(self):,} words>"

    def ids(self, words: Iterable[str], missing: int = -1) -> np.ndarray:
        return np.fromiter(map(self.index.get, words, repeat(missing)), np.int32)


@stored("corpus")
@dataclass(frozen=True, eq=False)
class Corpus:
    """Sentences. Sentence `n` is `tokens[offsets[n]:offsets[n + 1]]`, and may be empty."""

    vocabulary: Vocabulary
    tokens: np.ndarray  # int32
    offsets: np.ndarray  # int64

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sequence[str]]) -> "Corpus":
        """Words are numbered as they first appear."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens, offsets = array("i"), array("q", [0])
        for sentence in sentences:
            tokens.extend(map(numbers.__getitem__, sentence))
            offsets.append(len(tokens))
        return cls(Vocabulary.of(numbers), np.array(tokens, np.int32), np.array(offsets, np.int64))

    @classmethod
    def from_lines(cls, lines: Iterable[str]) -> "Corpus":
        """Any run of white space separates tokens."""
        flat = (line.replace("\n", " ") for line in lines)
        return cls.from_blocks(map("\n".join, iter(lambda: list(islice(flat, LINES_A_BLOCK)), [])))

    @classmethod
    def from_blocks(cls, blocks: Iterable[str]) -> "Corpus":
        """The same, from runs of lines that are joined by line feeds."""
        from smt_morph.corpus.words import number_words  # Numba is slow to import

        try:
            spelling, tokens, lengths = number_words(blocks)
        except UnicodeEncodeError as error:
            raise InputError.unencodable(error) from None
        return cls(Vocabulary(spelling), tokens, offsets_of(lengths))

    @classmethod
    def concatenate(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """The sentences of all parts. The first part's words keep their numbers."""
        if len(parts) == 1:
            return parts[0]
        vocabulary = Vocabulary.of(
            dict.fromkeys(w for part in parts for w in part.vocabulary.words)
        )
        tokens = [vocabulary.ids(part.vocabulary.words)[part.tokens] for part in parts]
        return cls(vocabulary, np.concatenate(tokens), join_offsets([p.offsets for p in parts]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __repr__(self) -> str:
        return f"<Corpus of {len(self):,} lines and {len(self.tokens):,} tokens>"

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    def counts(self) -> np.ndarray:
        """How often each word of the vocabulary occurs."""
        return np.bincount(self.tokens, minlength=len(self.vocabulary))

    def sentence(self, number: int) -> list[str]:
        words = self.vocabulary.words
        return [words[t] for t in self.tokens[self.offsets[number] : self.offsets[number + 1]]]

    def sentences(self) -> Iterator[list[str]]:
        word = self.vocabulary.words.__getitem__
        for start, end in pairwise(self.offsets.tolist()):
            yield list(map(word, self.tokens[start:end].tolist()))

    def lines(self) -> Iterator[str]:
        return map(" ".join, self.sentences())

    def select(self, rows: np.ndarray) -> "Corpus":
        """The sentences with these numbers, over the same vocabulary."""
        positions, offsets = take_rows(self.offsets, rows)
        return Corpus(self.vocabulary, self.tokens[positions], offsets)

    def compact(self) -> "Corpus":
        """The same sentences, without the words that do not occur."""
        words, tokens = drop_unused(self.vocabulary.words, self.tokens)
        return Corpus(Vocabulary.of(words), tokens, self.offsets)

    def respelt(self, spellings: Sequence[str]) -> "Corpus":
        """Word `n` of the vocabulary written as `spellings[n]`. Words spelt alike become one."""
        vocabulary, numbers = Vocabulary.numbering(spellings)
        return Corpus(vocabulary, numbers[self.tokens], self.offsets)

    def rewrite(self, replacements: "Corpus") -> "Corpus":
        """Each word replaced by the sentence of `replacements` that has the word's number."""
        positions, starts = take_rows(replacements.offsets, self.tokens)
        return Corpus(replacements.vocabulary, replacements.tokens[positions], starts[self.offsets])


def drop_unused(words: Sequence[str], tokens: np.ndarray) -> tuple[list[str], np.ndarray]:
    """The words that `tokens` use, in their order, and the tokens as numbers among those."""
    used = np.zeros(len(words), np.bool_)
    used[tokens] = True
    kept = [words[token] for token in np.flatnonzero(used).tolist()]
    return kept, (np.cumsum(used, dtype=np.int32) - 1)[tokens]


def read_corpus(text: Lines, encoding: str = "utf-8") -> Corpus:
    """A tokenised text that holds at least one token."""
    corpus = Corpus.from_blocks(read_blocks(text, encoding))
    check_has_text(text, len(corpus.tokens) > 0)
    return corpus


def as_corpus(text: Corpus | Lines) -> Corpus:
    """Tokenised text as the Python API takes it: ready, as a path, or as a list of lines."""
    if isinstance(text, Corpus):
        return text
    return read_corpus(text) if is_path(text) else Corpus.from_lines(read_lines(text))
