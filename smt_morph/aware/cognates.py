"""Translating words letter by letter, with the engine itself (Nakov and Tiedemann 2012).

Its sentences are the corpus's cognates: linked words that are spelt alike.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware.neighbours import linked_words
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.decoder import decode
from smt_morph.decode.model import Model, plain_model
from smt_morph.decode.settings import SearchSettings
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.train import train_phrases
from smt_morph.support.ragged import offsets_of, row_of_items
from smt_morph.support.storage import stored

LEAST_SIMILARITY = 0.5
LEAST_COGNATES = 20
LETTERS = range(4, 41)
"""The lengths of the words learnt from: shorter ones are alike by chance."""
SPELLINGS = 8
SEARCH = SearchSettings(beam=10, distortion_limit=0, table_limit=8)
START, END = "<start", "end>"
WEIGHTS = [1, -0.45, 0.0, 0, 0, 0, 0, 0, 0, 0, 0.3, 0.05, 0.5, 0.05, 0.4]


class Spelling(NamedTuple):
    word: str
    text: str
    score: float
    behind: float
    """The score less that of the word's best spelling."""


@stored("letter-model")
@dataclass(frozen=True, eq=False)
class LetterModel:
    model: Model
    weights: np.ndarray

    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Spelling]:
        """The best spellings of each word in the other language, and the word's own."""
        lists = decode(self.model, self.weights, _letters(words), SEARCH, SPELLINGS, jobs=jobs)
        rows = row_of_items(lists.offsets)
        scores = np.maximum(lists.scores, -50)
        behind = scores - scores[lists.offsets[rows]]
        found = {}
        for row, letters, *values in zip(rows, lists.target.sentences(), scores, behind):
            if text := "".join(letter for letter in letters if len(letter) == 1):
                found.setdefault((row, text), Spelling(words[row], text, *values))
        for row, word in enumerate(words):
            last = lists.offsets[row + 1] - 1
            found.setdefault((row, word), Spelling(word, word, scores[last], behind[last]))
        return list(found.values())


def train_letters(words: Bitext, links: Alignment, jobs: int | None = None) -> LetterModel | None:
    """None if the languages share too few cognates to learn from."""
    from rapidfuzz.distance import Levenshtein

    sources, targets, counts = linked_words(words, links)
    # A word's best partner by count and likeness, and any other that is as often linked to it.
    source_words, target_words = words.source.vocabulary.words, words.target.vocabulary.words
    pairs = [
        (source, target)
        for source, target in zip(
            map(source_words.__getitem__, sources.tolist()),
            map(target_words.__getitem__, targets.tolist()),
        )
        if len(source) in LETTERS
        and len(target) in LETTERS
        and Levenshtein.normalized_similarity(source, target) >= LEAST_SIMILARITY
    ]
    if len(pairs) < LEAST_COGNATES:
        return None
    cognates = Bitext(*map(_letters, zip(*pairs)))
    table = train_phrases(
        cognates,
        _edit_links(pairs),
        PhraseSettings(max_length=6, smoothing="kneser-ney"),
        jobs=jobs,
    )
    spelling = train_ngrams(_letters(target_words), NgramSettings(order=7), jobs)
    return LetterModel(plain_model(table, spelling), np.array(WEIGHTS, float))


def _letters(words: Iterable[str]) -> Corpus:
    return Corpus.from_sentences([START, *word, END] for word in words)


def _edit_links(pairs: Sequence[tuple[str, str]]) -> Alignment:
    """Letters that the shortest edit keeps or replaces are linked, and so are the words' edges."""
    from rapidfuzz.distance import Levenshtein

    sources, targets, counts = [], [], []
    for source, target in pairs:
        before = len(sources)
        for edit in Levenshtein.opcodes(f"^{source}$", f"^{target}$"):
            if edit.tag in ("equal", "replace"):
                sources += range(edit.src_start, edit.src_end)
                targets += range(edit.dest_start, edit.dest_end)
        counts.append(len(sources) - before)
    return Alignment.of(np.array(sources), np.array(targets), offsets_of(counts))
