from pathlib import Path

import numpy as np
import pytest

from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.text.document import Provenance
from smt_morph.text.writing import write_document


@pytest.fixture(scope="session")
def cases():
    """Model-written lines, some of which only imitate a spelling."""
    folder = Path(__file__).parent / "cases"
    return [*read_lines(folder / "unchanged.txt"), *read_lines(folder / "document.es")]


@pytest.fixture(scope="session")
def word_for_word():
    """Translate with a dictionary of prepared words. A word that it lacks translates as itself."""

    def translate(lines, source, target, dictionary=None, order=list):
        document = source.read(lines)
        rows, places = [], []
        for first, words in zip(document.words.offsets, document.words.sentences()):
            pairs = [
                (translation, place)
                for place, word in order(list(enumerate(words, first)))
                for translation in (dictionary or {}).get(word, word).split()
            ]
            rows.append([translation for translation, _ in pairs])
            places += [place for _, place in pairs]
        words, start = Corpus.from_sentences(rows), np.array(places, np.int64)
        provenance = Provenance.of(document, words, start, start + 1, np.zeros(len(start), bool))
        return write_document(words, provenance, np.ones(len(document.gaps), bool), source, target)

    return translate
