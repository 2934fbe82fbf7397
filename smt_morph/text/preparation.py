"""From ordinary text to a system's words, and back. Each job is done by a part of its own."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.storage import stored
from smt_morph.text.capitals import INSIDE, Positions
from smt_morph.text.case import Caser
from smt_morph.text.document import Document, distinct
from smt_morph.text.languages import UNNAMED_LANGUAGE
from smt_morph.text.letters import rejoin_apostrophes
from smt_morph.text.moses import (
    MosesSpacing,
    MosesSplitter,
    SourceCapitals,
    has_inner_colons,
)
from smt_morph.text.protected import ProtectedSpans
from smt_morph.text.rawness import looks_raw, shows_raw
from smt_morph.text.sentences import SentenceSplitter
from smt_morph.text.shapes import shapes_of
from smt_morph.text.spacing import Spacer
from smt_morph.text.tokens import GAPS, Splitter, Tokens, cut_lines, split_at_spaces

INNER_SPACE = "␣"
"""How a prepared word has the spaces of a protected span, such as `10 000`."""
_PROTECTED = 3
"""In place of a position, for a token that keeps its case and spelling."""


@stored("preparation")
@dataclass(frozen=True, eq=False)
class Preparation:
    """How one side's training text was prepared, so that new text can be prepared alike."""

    language: str
    words: Splitter
    spacing: Spacer
    case: Caser
    protected: ProtectedSpans | None = None
    """Without them, a line is just its tokens: its indentation and tabs are not kept either."""
    sentences: SentenceSplitter | None = None
    raw: bool = False
    """Whether any of the side's text was ordinary text."""
    rejoins: bool = False
    """Whether a corpus that has its apostrophes apart from their words gets them joined."""

    @classmethod
    def moses(
        cls,
        language: str = UNNAMED_LANGUAGE,
        lowercase: bool = True,
        vocabulary: Vocabulary | None = None,
    ) -> "Preparation":
        """Moses' tokeniser and nothing else, for a model whose text had this `vocabulary`."""
        words = MosesSplitter.of_tokens(language, vocabulary or Vocabulary.of([]))
        return cls(language, words, MosesSpacing(language), SourceCapitals(lowercase))

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        language, whole = fields["language"], fields["whole"]
        return {
            "language": language,
            "words": MosesSplitter(language, whole, has_inner_colons(whole.words)),
            "spacing": MosesSpacing(language),
            "case": SourceCapitals(fields["lowercase"]),
        }

    def with_language(self, language: str) -> "Preparation":
        words, spacing = (
            replace(part, language=language)
            if isinstance(part, MosesSplitter | MosesSpacing)
            else part
            for part in (self.words, self.spacing)
        )
        return replace(self, language=language, words=words, spacing=spacing)  # type: ignore[arg-type]

    def with_lowercase(self, lowercase: bool) -> "Preparation":
        return (
            self if lowercase == self.lowercased else replace(self, case=SourceCapitals(lowercase))
        )

    def __repr__(self) -> str:
        return f"<Preparation of {'raw' if self.raw else 'tokenised'} {self.language}>"

    @property
    def letters(self) -> str:
        """The marks that are taken for letters."""
        return self.words.letters

    @property
    def lowercased(self) -> bool:
        return self.case.lowercased

    def read(self, lines: Sequence[str], tokenized: bool = False) -> Document:
        """Ordinary text, or `tokenized` text that is taken as it stands."""
        if tokenized:
            return Document.of_words(Corpus.from_lines(lines))
        tokens = cut_lines(lines, self.words, self.protected)
        if not self.protected:
            tokens = tokens._replace(margins={}, ends=[""] * len(lines))
        written, line_offsets = self.cut_sentences(tokens)
        margins = [""] * len(written)
        inner = np.ones(len(written), np.bool_)
        inner[line_offsets[:-1]] = False
        for row in np.flatnonzero(inner).tolist():
            margins[row] = GAPS[tokens.gaps[written.offsets[row]]]
        rows = np.searchsorted(written.offsets, list(tokens.margins), "right") - 1
        for row, margin in zip(rows.tolist(), tokens.margins.values()):
            margins[row] = margin
        words = self.prepare_tokens(written, tokens.protected)
        parts = tokens.gaps, tokens.protected, line_offsets, margins, tokens.ends
        return Document(words, written, *parts)

    def cut_sentences(self, tokens: Tokens) -> tuple[Corpus, np.ndarray]:
        """The tokens with a row for each sentence, and each line's first sentence."""
        text = tokens.text
        starts = [*tokens.margins, *(self.sentences.starts(tokens) if self.sentences else ())]
        inner = np.setdiff1d(np.array(starts, np.int64), text.offsets)
        line_offsets = np.arange(len(text) + 1) + np.searchsorted(inner, text.offsets)
        offsets = np.sort(np.concatenate([text.offsets, inner]))
        return Corpus(text.vocabulary, text.tokens, offsets), line_offsets

    def prepare(self, line: str) -> list[str]:
        document = self.read([line])
        return document.by_line(document.words).sentence(0)

    def fold(self, words: list[str]) -> list[str]:
        """Words that someone has typed, in the case and spelling that the system has them in."""
        return self.case.prepared(list(map(self.words.normalised, words)), [INSIDE] * len(words))

    def restore(self, words: Corpus) -> list[str]:
        """Prepared words as ordinary text, with no source to take anything from."""
        cased = with_spaces(self.case.restore(words, None, self.case))
        return self.spacing.join(cased, None, self.spacing, {})

    def prepare_tokens(self, written: Corpus, protected: np.ndarray) -> Corpus:
        """Sentences of tokens as prepared words."""
        positions = Positions.of(written, protected).of_token
        keys = written.tokens.astype(np.int64) * 4 + np.where(protected, _PROTECTED, positions)
        keys, numbers = distinct(keys, 4 * len(written.vocabulary))
        words, positions = keys >> 2, keys & 3
        spellings = list(map(written.vocabulary.words.__getitem__, words.tolist()))
        for key in np.flatnonzero(~shapes_of(written.vocabulary).plain[words]).tolist():
            spellings[key] = self.words.normalised(spellings[key])
        forms = self.case.prepared(spellings, positions.tolist())
        for key in np.flatnonzero(positions == _PROTECTED).tolist():
            forms[key] = INNER_SPACE.join(written.vocabulary.words[words[key]].split())
        distinct_forms = Corpus.from_sentences([forms])
        return Corpus(distinct_forms.vocabulary, distinct_forms.tokens[numbers], written.offsets)


def with_spaces(text: Corpus) -> Corpus:
    """`text` with the spaces back in its protected spans."""
    spelling = text.vocabulary.spelling.tobytes()
    if INNER_SPACE.encode() not in spelling:
        return text
    words = text.vocabulary.words
    return text.respelt([w[0] + w[1:-1].replace(INNER_SPACE, " ") + w[1:][-1:] for w in words])


def prepare_text(
    preparation: Preparation, lines: Iterable[str], tokenized: bool | None = None
) -> Corpus:
    """A corpus in prepared words, a row for each line. Unless `tokenized` says whether it has been
    tokenised, the spacing of its punctuation does."""
    lines = rejoin_apostrophes(list(lines)) if preparation.rejoins else list(lines)
    if tokenized is None:
        raw = shows_raw(lines)
        tokenized = not (preparation.raw or looks_raw(lines) if raw is None else raw)
    if not tokenized:
        document = preparation.read(lines)
        return document.by_line(document.words)
    text = split_at_spaces(lines)
    if not preparation.raw:
        lowercased = preparation.lowercased and shapes_of(text.vocabulary).has_upper.any()
        return text.respelt(preparation.fold(text.vocabulary.words)) if lowercased else text
    return preparation.prepare_tokens(text, np.zeros(len(text.tokens), np.bool_))
