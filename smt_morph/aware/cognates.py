"""Translating words letter by letter, with the engine itself (Nakov and Tiedemann 2012).

Its sentences are the corpus's cognates: linked words that are spelt alike.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import log

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.aware.guesses import Guess, Parts, WordDecoder, WordMarks, traced_parts
from smt_morph.aware.parts import linked_pairs
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import COPIED, plain_model
from smt_morph.decode.settings import SearchSettings
from smt_morph.ngram.settings import NgramSettings
from smt_morph.ngram.train import train_ngrams
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.phrases.train import train_phrases
from smt_morph.support.ragged import offsets_of
from smt_morph.support.storage import stored

LEAST_SIMILARITY = 0.55
LEAST_COGNATES = 20
SHORTEST_COGNATE = 3
COUNT_WEIGHT = 0.1
SPELLINGS = 8
SEARCH = SearchSettings(beam=10, distortion_limit=0, table_limit=8)
START, END = "<start", "end>"
WEIGHTS = {
    "WordPenalty0": [-1.1],
    "TranslationModel0": [0.75, 0.12, 1.25, 0.12],
    "LM0": [0.9],
    "UnknownWordPenalty0": [1.0],
}
"""Set, not tuned: the system's own tuning decides how far to trust the result."""


@stored("letter-model")
@dataclass(frozen=True, eq=False)
class LetterModel(WordDecoder):
    def translate(self, words: Sequence[str], jobs: int | None = None) -> list[Guess]:
        """The best spellings of each word in the other language, and the word's own."""
        lists = self.decode(_letters(words), SEARCH, SPELLINGS, jobs)
        texts = list(map(_spelt, lists.target.sentences()))
        scores, guesses = lists.scores.tolist(), []
        for word, (first, end) in zip(words, pairwise(lists.offsets.tolist())):
            foreign = lists.features[first, COPIED] != 0  # it has a letter that was never seen
            rows = [row for row in range(first, end) if texts[row] and not foreign]
            guesses += [Guess(word, texts[row], scores[row]) for row in rows]
            if all(texts[row] != word for row in rows):
                guesses.append(Guess(word, word, scores[end - 1]))
        return guesses

    def parts(self, word: str, translation: str) -> Parts:
        lists = self.decode(_letters([word]), SEARCH, SPELLINGS)
        for row in range(len(lists.scores)):
            pieces = traced_parts([START, *word, END], lists, row, " ")
            parts = [(_spelt(source.split()), _spelt(target.split())) for source, target in pieces]
            if "".join(target for _, target in parts) == translation:
                return list(filter(any, parts))
        return [(word, word)] if word == translation else []


def _spelt(tokens: list[str]) -> str:
    return "".join(token for token in tokens if len(token) == 1)


def train_letters(words: Bitext, links: Alignment, jobs: int | None = None) -> LetterModel | None:
    """None if the languages share too few cognates to learn from."""
    pairs = _cognates(words, links)
    if len(pairs) < LEAST_COGNATES:
        return None
    cognates = Bitext(*map(_letters, zip(*pairs)))
    table = train_phrases(
        cognates,
        _edit_links(pairs),
        PhraseSettings(max_length=6, smoothing="kneser-ney"),
        jobs=jobs,
    )
    spelling = train_ngrams(_letters(words.target.vocabulary.words), NgramSettings(order=7), jobs)
    model = plain_model(table, spelling)
    return LetterModel(model, WEIGHTS)


def _cognates(words: Bitext, links: Alignment) -> list[tuple[str, str]]:
    """Each source word with the most similar of the words that it is linked to, if any is."""
    from rapidfuzz.distance import Levenshtein

    spelt = [WordMarks.of(text.vocabulary).spells for text in (words.source, words.target)]
    best: dict[str, tuple[float, str]] = {}
    for source, target, count in linked_pairs(words, links):
        similarity = Levenshtein.normalized_similarity(source, target)
        if similarity >= LEAST_SIMILARITY and len(source) >= SHORTEST_COGNATE and spelt[0](source):
            merit = similarity + COUNT_WEIGHT * log(count), target
            best[source] = max(merit, best.get(source, merit))
    return [(source, target) for source, (_, target) in best.items() if spelt[1](target)]


def _letters(words: Iterable[str]) -> Corpus:
    return Corpus.from_sentences([START, *word, END] for word in words)


def _edit_links(pairs: Sequence[tuple[str, str]]) -> Alignment:
    """Letters that the shortest edit keeps or replaces are linked, and so are the words' edges."""
    from rapidfuzz.distance import Levenshtein

    sources: list[int] = []
    targets: list[int] = []
    counts = []
    for source, target in pairs:
        before = len(sources)
        for edit in Levenshtein.opcodes(f"^{source}$", f"^{target}$"):
            if edit.tag in ("equal", "replace"):
                sources += range(edit.src_start, edit.src_end)
                targets += range(edit.dest_start, edit.dest_end)
        counts.append(len(sources) - before)
    return Alignment.of(np.array(sources), np.array(targets), offsets_of(counts))
