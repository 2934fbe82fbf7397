"""More translations for the rare and unseen words of the sentences at hand."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from math import exp, log1p

import numpy as np

from smt_morph.aware.cognates import LetterModel
from smt_morph.aware.guesses import Guess, is_spelt
from smt_morph.aware.neighbours import Neighbours
from smt_morph.aware.parts import MorphModel
from smt_morph.corpus.text import Corpus
from smt_morph.decode.model import UNCHANGED, Model
from smt_morph.phrases.listed import table_from_pairs
from smt_morph.phrases.lookup import find_entries
from smt_morph.phrases.table import PhraseTable
from smt_morph.support.storage import stored

Guesser = MorphModel | LetterModel | Neighbours
"""Each gives some translations of distinct spelt words, word by word and best first."""

GUESSED, SEEN = "guessed", "seen in training"
UNTUNED_SUPPORT = {"morphs": 1.5, "letters": 2.0, "neighbours": 0.3}
NO_SUPPORT = exp(-5)
"""A guess with a smaller share of its word's probability counts for about as little as none."""
LOWEST_CONFIDENCE = -3.0
TYPICAL_SCORE = np.log(0.1)
TYPICAL_REORDERING = np.log([[0.65, 0.1, 0.25] * 2])


def rare_scores(guessers: list[str]) -> dict[str, float]:
    """The scores of guesses, with their untuned weights. A guess has the support of each guesser
    that made it, and that guesser's confidence in its best guess for the word."""
    scores = {GUESSED: -8.5, SEEN: -2.3, UNCHANGED: 0.0} if guessers else {}
    for name in guessers:
        scores |= {f"{name}: support": UNTUNED_SUPPORT[name], f"{name}: confidence": 1.0}
    return scores


@stored("rare-words")
@dataclass(frozen=True, eq=False)
class RareWords:
    counts: np.ndarray
    """Of the table's source words. One more, a zero, stands last for unseen words."""
    most: int
    """The highest count that is rare."""
    guessers: dict[str, Guesser]

    def phrases(self, sentences: Corpus, model: Model, jobs: int | None) -> PhraseTable | None:
        """A supplement to the model's table for these sentences."""
        words, table = sentences.compact().vocabulary.words, model.table
        seen = {
            word: count > 0
            for word, count in zip(words, self.counts[table.source_vocabulary.ids(words)].tolist())
            if is_spelt(word) and (count <= self.most or not len(find_entries(table, [word])))
        }
        found: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for name, guesser in self.guessers.items() if seen else ():
            guessed = guesser.translate(list(seen), jobs)
            for word, guesses in groupby(guessed, key=lambda guess: guess.word):
                for guess, support, confidence in _weigh(list(guesses)):
                    scores = found[word, guess.translation]
                    scores |= {f"{name}: support": support, f"{name}: confidence": confidence}
                    scores |= {GUESSED: 1, SEEN: seen[word]}
                    if (guess.copied or guess.translation == word) and not seen[word]:
                        scores[UNCHANGED] = 1
        return _as_table(found, model) if found else None


def rare_words(words: Corpus, most: int, guessers: dict[str, Guesser | None]) -> RareWords:
    present = {name: guesser for name, guesser in guessers.items() if guesser}
    return RareWords(np.append(words.counts(), 0), most, present)


def rare_phrases(
    rare: RareWords, sentences: Corpus, model: Model, jobs: int | None = None
) -> PhraseTable | None:
    """`RareWords.phrases` as a stage."""
    return rare.phrases(sentences, model, jobs)


def _weigh(guesses: list[Guess]) -> list[tuple[Guess, float, float]]:
    """One word's distinct guesses, each with its support and confidence."""
    best, odds = guesses[0], defaultdict[str, float](float)
    first: dict[str, Guess] = {}
    for guess in guesses:
        odds[guess.translation] += exp(guess.score - best.score)
        first.setdefault(guess.translation, guess)
    confidence = max(best.score / len(best.word), LOWEST_CONFIDENCE) + 1
    least = NO_SUPPORT * sum(odds.values())
    return [(guess, log1p(odds[text] / least), confidence) for text, guess in first.items()]


def _as_table(found: dict[tuple[str, str], dict[str, float]], model: Model) -> PhraseTable:
    known, own = model.table.score_names, model.supplement_scores
    scores = np.full((len(found), len(known) + len(own)), TYPICAL_SCORE)
    scores[:, len(known) :] = [[row.get(name, 0.0) for name in own] for row in found.values()]
    sources, targets = map(Corpus.from_lines, zip(*found))
    same_row = np.zeros(len(found), np.int32)
    return table_from_pairs(sources, targets, scores, TYPICAL_REORDERING, (*known, *own), same_row)
