"""From a document's translated sentences to lines of ordinary text."""

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.ragged import row_sums
from smt_morph.text.capitals import Alphabet, starts_upper
from smt_morph.text.document import Document, Provenance, with_tokens
from smt_morph.text.preparation import Preparation, with_spaces
from smt_morph.text.scripts import WIDE_MARK, compiled
from smt_morph.text.shapes import NUMBER

_WIDE = compiled(WIDE_MARK)


def write_document(
    words: Corpus,
    provenance: Provenance,
    translated: np.ndarray,
    source: Preparation,
    target: Preparation,
) -> list[str]:
    """A line for each of the document's. `words` has a row for each of its sentences, and
    `translated` says for each of its tokens whether the system knew it."""
    document = provenance.source
    cased = target.case.restore(words, provenance, source.case)
    cased, gaps = _spell_terms(words, cased, provenance)
    sentences = target.spacing.join(with_spaces(cased), provenance, source.spacing, gaps)
    if source.protected and len(rows := _untouched(document, translated)):
        for row, sentence in zip(rows.tolist(), document.as_written(rows)):
            sentences[row] = sentence
    return _lines(document, sentences)


def _untouched(document: Document, translated: np.ndarray) -> np.ndarray:
    """The sentences in which no word was translated. They come back as they were."""
    changed = translated & (document.kinds < NUMBER) & ~document.protected
    changed[[term.start for term in document.terms]] = True
    return np.flatnonzero(row_sums(changed, document.words.offsets) == 0)


def _spell_terms(
    words: Corpus, cased: Corpus, provenance: Provenance
) -> tuple[Corpus, dict[int, int]]:
    """The forced translations with the case and spacing that the user gave them."""
    spellings: dict[int, str] = {}
    gaps: dict[int, int] = {}
    for term in provenance.source.terms:
        row = int(np.searchsorted(provenance.source.words.offsets, term.start, "right")) - 1
        first, sentence = int(words.offsets[row]), words.sentence(row)
        found = [
            (abs(provenance.place[first + start] - term.start), first + start, choice)
            for choice, wanted in enumerate(term.words)
            for start in range(len(sentence))
            if wanted and sentence[start : start + len(wanted)] == wanted
        ]
        if found:
            _, start, choice = min(found)
            pairs = zip(term.words[choice], term.written[choice])
            for place, (prepared, written) in enumerate(pairs, start):
                restored = cased.vocabulary.words[cased.tokens[place]]
                spellings[place] = _raised(written, prepared, restored)
            gaps |= dict(enumerate(term.gaps[choice][1:], start + 1))
    if not spellings:
        return cased, gaps
    places = np.array(list(spellings))
    return with_tokens(cased, places, list(spellings.values()), np.arange(len(places))), gaps


def _raised(written: str, prepared: str, restored: str) -> str:
    """The user's spelling of a word, with any capitals that its place in the sentence asks for."""
    if not starts_upper(restored) or starts_upper(prepared):
        return written
    if written == prepared or restored.isupper() and len(restored) > 1:
        return restored
    return Alphabet(dotless=False).capitalised(written)


def _lines(document: Document, sentences: list[str]) -> list[str]:
    margins, written = document.margins, document.written
    firsts = document.line_offsets[:-1].tolist()
    lines = [margins[first] + sentences[first] for first in firsts]
    for line in np.flatnonzero(np.diff(document.line_offsets) > 1).tolist():
        parts = [lines[line]]
        for row in range(firsts[line] + 1, document.line_offsets[line + 1]):
            margin = margins[row]
            # The space after a stop is that of its script: `。` has none.
            stop = written.vocabulary.words[written.tokens[written.offsets[row] - 1]][-1]
            if "\t" not in margin and sentences[row - 1][-1:] != stop:
                margin = "" if _WIDE.match(parts[-1][-1:]) else margin or " "
            parts.append(margin + sentences[row])
        lines[line] = "".join(parts)
    return list(map(str.__add__, lines, document.ends))
