"""More translations for the rare and unseen words and morphs of the sentences at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from smt_morph.aware.cognates import LetterModel, Spelling
from smt_morph.aware.neighbours import Neighbours
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.decode.model import UNCHANGED, Model
from smt_morph.morphs.fronting import front_endings, restore_endings
from smt_morph.morphs.labels import parse_label
from smt_morph.morphs.units import Segmenter, join_morphs, split_words, word_offsets
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.lookup import find_entries, target_phrases
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.storage import stored

RARE_SCORES = {
    "neighbour": -1.5,
    "neighbour: distance": -5.0,
    "letters": -2.0,
    "letters: score": 1.0,
    "letters: behind the best": 1.5,
    "letters: one morph": -1.0,
    "seen in training": -2.0,
    UNCHANGED: 0.0,
}
"""The scores of these translations, with their untuned weights."""

TYPICAL_SCORES = np.log([0.1, 0.1, 0.1, 0.1])
TYPICAL_REORDERING = np.log([0.65, 0.1, 0.25] * 2)


class Suggestion(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    scores: dict[str, float]
    entry: int = -1
    """The entry of the table whose scores it takes. Without one it gets typical scores."""


@stored("rare-words")
@dataclass(frozen=True, eq=False)
class RareWords:
    words: Vocabulary
    word_counts: np.ndarray
    """Of the source's training text. One more, a zero, stands last for unseen words."""
    label_counts: np.ndarray
    """The same for the labels of the table's source vocabulary."""
    most: int
    """The highest count that is rare."""
    neighbours: Neighbours | None
    letters: LetterModel | None
    target_segmenter: Segmenter

    def phrases(self, sentences: Corpus, model: Model, jobs: int | None) -> PhraseTable | None:
        """A supplement to the model's table for these sentences of morph labels."""
        sentences, table = sentences.compact(), model.table
        counts = self.label_counts[table.source_vocabulary.ids(sentences.vocabulary.words)]
        labels = {
            label: count
            for label, count in zip(sentences.vocabulary.words, counts.tolist())
            if count <= self.most or not len(find_entries(table, [label]))
        }
        found = list(self._by_neighbours(labels, table))
        if self.letters:
            found += self._words_by_letters(self.letters, sentences, model, jobs)
            found += self._morphs_by_letters(self.letters, labels, jobs)
        return _as_table(found, table) if found else None

    def _by_neighbours(self, labels: dict[str, int], table: PhraseTable) -> Iterator[Suggestion]:
        if not self.neighbours:
            return
        near = [(label, *one) for label in labels for one in self.neighbours.near(label)]
        targets = target_phrases(table, np.array([entry for _, entry, _ in near], np.int64))
        for (label, entry, distance), target in zip(near, targets.sentences()):
            scores = {"neighbour": 1, "neighbour: distance": distance}
            yield Suggestion(
                [label], target, scores | {"seen in training": labels[label] > 0}, entry
            )

    def _words_by_letters(
        self, letters: LetterModel, sentences: Corpus, model: Model, jobs: int | None
    ) -> Iterator[Suggestion]:
        each_word = Corpus(sentences.vocabulary, sentences.tokens, word_offsets(sentences))
        spelt = join_morphs(restore_endings(each_word, model.source_fronted))
        counts = self.word_counts[self.words.ids(spelt.vocabulary.words)]
        rare = np.flatnonzero(counts[spelt.tokens] <= self.most)
        labels = dict(zip(spelt.select(rare).lines(), each_word.select(rare).sentences()))
        spellings = letters.translate(list(labels), jobs)
        targets = Corpus.from_sentences([spelling.text] for spelling in spellings)
        targets = split_words(targets, self.target_segmenter)
        targets = front_endings(targets, model.target_fronted)
        for spelling, target in zip(spellings, targets.sentences()):
            scores = _letter_scores(spelling, seen=spelling.word in self.words.index)
            yield Suggestion(labels[spelling.word], target, scores)

    def _morphs_by_letters(
        self, letters: LetterModel, labels: dict[str, int], jobs: int | None
    ) -> Iterator[Suggestion]:
        """An unseen part of a word keeps its place in the word."""
        unseen: dict[str, list[str]] = {}
        for label, count in labels.items():
            if not count:
                unseen.setdefault(parse_label(label)[0].text, []).append(label)
        for spelling in letters.translate(list(unseen), jobs):
            scores = _letter_scores(spelling, seen=False) | {"letters: one morph": 1}
            for label in unseen[spelling.word]:
                yield Suggestion([label], [spelling.text + label[len(spelling.word) :]], scores)


def rare_words(
    words: Corpus,
    morphs: Corpus,
    most: int,
    neighbours: Neighbours | None,
    letters: LetterModel | None,
    target_segmenter: Segmenter,
) -> RareWords:
    counts = np.append(words.counts(), 0), np.append(morphs.counts(), 0)
    return RareWords(words.vocabulary, *counts, most, neighbours, letters, target_segmenter)


def rare_phrases(
    rare: RareWords, sentences: Corpus, model: Model, jobs: int | None = None
) -> PhraseTable | None:
    """`RareWords.phrases` as a stage."""
    return rare.phrases(sentences, model, jobs)


def _letter_scores(spelling: Spelling, seen: bool) -> dict[str, float]:
    return {
        "letters": 1,
        "letters: score": spelling.score,
        "letters: behind the best": spelling.behind,
        "seen in training": seen,
        UNCHANGED: spelling.text == spelling.word and not seen,
    }


def _as_table(found: list[Suggestion], table: PhraseTable) -> PhraseTable:
    entries = np.array([suggestion.entry for suggestion in found])
    scores = table.entries.scores[entries]
    reordering = table.entries.reordering[table.entries.reordering_row[entries]]
    scores[entries < 0] = np.pad(TYPICAL_SCORES, (0, scores.shape[1] - len(TYPICAL_SCORES)))
    reordering[entries < 0] = TYPICAL_REORDERING
    own = [[suggestion.scores.get(name, 0.0) for name in RARE_SCORES] for suggestion in found]
    return table_from_pairs(
        Corpus.from_sentences(suggestion.source for suggestion in found),
        Corpus.from_sentences(suggestion.target for suggestion in found),
        np.hstack([scores, own]),
        reordering,
        (*table.score_names, *RARE_SCORES),
    )
