"""More translations for the words of the sentences at hand, above all the rare and unseen ones."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from math import exp, log1p
from typing import NamedTuple

import numpy as np

from smt_morph.aware.guesses import Guess, Parts, WordGuesser, WordMarks
from smt_morph.aware.overlap import LETTERS_A_UNIT, TwoWayOverlap
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import UNCHANGED, Model
from smt_morph.decode.sources import TYPICAL_REORDERING
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.lookup import find_entries
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.storage import stored

GUESSED, SEEN, COUNT = "guessed", "seen in training", "log count in training"
NEW_WORDS, CHANGED_NAME = "new target words", "name changed"
BORROWED, AFFIXED, BORROWED_LETTERS = "borrowed", "borrowed with affixes", "letters borrowed"
STARTING_WEIGHTS = {
    GUESSED: -7.5,
    SEEN: -2.3,
    UNCHANGED: 0.0,
    COUNT: -0.3,
    NEW_WORDS: 0.0,
    CHANGED_NAME: -3.0,
}
LOAN_WEIGHTS = {BORROWED: -1.0, AFFIXED: -0.5, BORROWED_LETTERS: 0.0}
SUPPORT_WEIGHTS = {"morphs": 1.5, "letters": 2.0, "neighbours": 0.3, "relatives": 0.3, "loans": 1.0}
CONFIDENCE_WEIGHTS = {"loans": 1.8}
NO_SUPPORT = exp(-5)
"""A guess with a smaller share of its word's probability counts for about as little as none."""
LOWEST_CONFIDENCE = -3.0
TYPICAL_SCORE = np.log(0.1)

Scores = dict[str, float]


class GuessOrigin(NamedTuple):
    guesser: str
    parts: Parts


def rare_scores(guessers: list[str]) -> Scores:
    """The scores of guesses, with their starting weights. A guess has the support of each guesser
    that made it, and that guesser's confidence in its guesses for the word."""
    scores = STARTING_WEIGHTS | (LOAN_WEIGHTS if "loans" in guessers else {}) if guessers else {}
    for name in guessers:
        scores |= {
            f"{name}: support": SUPPORT_WEIGHTS[name],
            f"{name}: confidence": CONFIDENCE_WEIGHTS.get(name, 1.0),
        }
    return scores


@stored("rare-words")
@dataclass(frozen=True, eq=False)
class RareWords:
    counts: np.ndarray
    """Of the table's source words. One more, a zero, stands last for unseen words."""
    most: int
    """The highest count that is rare."""
    guessers: dict[str, WordGuesser]
    marks: str = "-"
    """Those of the source's alphabet."""
    reach: dict[str, int] = field(default_factory=dict)
    """For the guessers that also serve commoner words, the highest count."""
    overlap: TwoWayOverlap | None = None

    def phrases(self, sentences: Corpus, model: Model, jobs: int | None) -> PhraseTable | None:
        """A supplement to the model's table for these sentences."""
        table = model.table
        counts = self._counts(sentences.compact().vocabulary.words, table)
        found: dict[tuple[str, str], Scores] = defaultdict(dict)
        for name, served in self._served(counts, table).items():
            guessed = self.guessers[name].translate(served, jobs)
            for word, guesses in groupby(guessed, key=lambda guess: guess.word):
                for guess, support, confidence in _weigh(list(guesses)):
                    scores = found[word, guess.translation]
                    scores[f"{name}: support"], scores[f"{name}: confidence"] = support, confidence
                    if (guess.copied or guess.translation == word) and not counts[word]:
                        scores[UNCHANGED] = 1
        known = table.target_vocabulary.index
        for (word, translation), scores in found.items():
            scores |= _general_scores(word, translation, counts[word], "loans: support" in scores)
            scores[NEW_WORDS] = sum(part not in known for part in translation.split())
        return self._as_table(found, model) if found else None

    def origins(self, word: str, translation: str, table: PhraseTable) -> list[GuessOrigin]:
        """The guessers that make `translation` of `word`, and how."""
        names = self._served(self._counts([word], table), table)
        found = (GuessOrigin(name, self.guessers[name].parts(word, translation)) for name in names)
        return [origin for origin in found if origin.parts]

    def _counts(self, words: list[str], table: PhraseTable) -> dict[str, int]:
        """In the training text, of those that are spelt."""
        spelt = list(filter(WordMarks(self.marks).spells, words))
        return dict(zip(spelt, self.counts[table.source_vocabulary.ids(spelt)].tolist()))

    def _served(self, counts: dict[str, int], table: PhraseTable) -> dict[str, list[str]]:
        """The words that each guesser is asked about, if there are any."""
        rare = {w for w in counts if counts[w] <= self.most or not len(find_entries(table, [w]))}
        served = {
            name: [
                word for word in counts if word in rare or counts[word] <= self.reach.get(name, 0)
            ]
            for name in self.guessers
        }
        return {name: words for name, words in served.items() if words}

    def _as_table(self, found: dict[tuple[str, str], Scores], model: Model) -> PhraseTable:
        words, translations = zip(*found)
        sources, targets = Corpus.from_lines(words), Corpus.from_lines(translations)
        measured = self.overlap.scores(words, targets) if self.overlap else {}
        known, own = model.table.score_names, model.supplement_scores
        scores = np.zeros((len(found), len(known) + len(own)), np.float32)
        for column, name in enumerate(known):
            # A guess has no probabilities of its own, and no count in any origin.
            scores[:, column] = measured.get(name, TYPICAL_SCORE * name.endswith(("|e)", "|f)")))
        scores[:, len(known) :] = [[row.get(name, 0.0) for name in own] for row in found.values()]
        reordering, same_row = TYPICAL_REORDERING[None], np.zeros(len(found), np.int32)
        return table_from_pairs(sources, targets, scores, reordering, (*known, *own), same_row)


def rare_words(
    words: Corpus,
    most: int,
    guessers: dict[str, WordGuesser | None],
    reach: dict[str, int],
    overlap: TwoWayOverlap | None,
) -> RareWords:
    present = {name: guesser for name, guesser in guessers.items() if guesser}
    marks = WordMarks.of(words.vocabulary).marks
    return RareWords(np.append(words.counts(), 0), most, present, marks, reach, overlap)


def rare_phrases(
    rare: RareWords, sentences: Corpus, model: Model, jobs: int | None = None
) -> PhraseTable | None:
    """`RareWords.phrases` as a stage."""
    return rare.phrases(sentences, model, jobs)


def _weigh(guesses: list[Guess]) -> Iterator[tuple[Guess, float, float]]:
    """One word's distinct guesses, each with its support and confidence."""
    best, odds = guesses[0], defaultdict[str, float](float)
    first: dict[str, Guess] = {}
    for guess in guesses:
        odds[guess.translation] += exp(guess.score - best.score)
        first.setdefault(guess.translation, guess)
    confidence = best.confidence
    if confidence is None:
        confidence = max(best.score / len(best.word), LOWEST_CONFIDENCE) + 1
    least = NO_SUPPORT * sum(odds.values())
    return ((guess, log1p(odds[text] / least), confidence) for text, guess in first.items())


def _general_scores(word: str, translation: str, count: int, borrowed: bool) -> Scores:
    scores = {GUESSED: 1, SEEN: count > 0, COUNT: log1p(count)}
    scores[CHANGED_NAME] = word[0].isupper() and word not in translation
    if borrowed:
        letters = len(word) / LETTERS_A_UNIT - 1.5
        scores |= {BORROWED: 1, AFFIXED: translation != word, BORROWED_LETTERS: letters}
    return scores
