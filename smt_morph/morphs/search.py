"""The search of Morfessor Categories-MAP (Creutz and Lagus 2005)."""

import numpy as np

from smt_morph.morphs.estimate import ALLOWED, Estimates, estimate
from smt_morph.morphs.joins import join_neighbours
from smt_morph.morphs.labels import NON, STM
from smt_morph.morphs.lexicon import BOUNDARY, Lexicon, MorphTokens, expand, read_tokens
from smt_morph.morphs.spellings import FREE, INSIDE, Spellings, fixed, morph_spans, opens_word
from smt_morph.morphs.splits import split_entries
from smt_morph.morphs.viterbi import Hmm, best_tags
from smt_morph.support.progress import task

JOIN_SHARES = (0.02, 0.1)
"""For each pass, the most joins that a round makes, as a share of the word types."""
TAGGINGS, JOINS, SPLITS, RESEGMENTINGS = 3, 4, 3, 2


class MapSearch:
    """A tagged segmentation with its lexicon and probabilities, which each step keeps in accord."""

    tags: np.ndarray
    tokens: MorphTokens
    lexicon: Lexicon
    model: Estimates

    def __init__(
        self,
        words: Spellings,
        weights: np.ndarray,
        baseline: np.ndarray,
        threshold: float,
        jobs: int | None,
    ) -> None:
        self.words, self.weights, self.threshold, self.jobs = words, weights, threshold, jobs
        self._adopt(baseline, Lexicon.spelt(*morph_spans(baseline)), tagged=False)

    def run(self) -> None:
        with task("Categories-MAP", 1 + 3 * len(JOIN_SHARES)) as advance:
            self.tag()
            self.split()
            self.flatten()
            advance(1)
            for share in JOIN_SHARES:
                for _ in range(JOINS):
                    self.join(limit=int(share * len(self.weights)) + 1)
                advance(1)
                for _ in range(SPLITS):
                    self.split()
                advance(1)
                for _ in range(RESEGMENTINGS):
                    self._decode(self.words)
                advance(1)

    def tag(self) -> None:
        for _ in range(TAGGINGS):
            self.retag()

    def retag(self) -> None:
        self._decode(fixed(self.words, self.tags))

    def join(self, limit: int) -> None:
        transitions = self.model.transitions
        state = self.tags, self.tokens, self.lexicon, self.model
        self._adopt(*join_neighbours(self.words, *state, self.threshold, limit))
        # A joined morph still has its first part's tag, which must not be counted.
        self.model = self.model._replace(transitions=transitions)
        self.retag()

    def split(self) -> None:
        lexicon = split_entries(self.words, self.tokens, self.lexicon, self.model, self.threshold)
        self._adopt(self.tags, lexicon)
        self.retag()

    def flatten(self) -> None:
        self._adopt(
            expand(self.tags, self.tokens, self.lexicon, self.lexicon.is_pair), self.lexicon
        )
        self.retag()

    def surface(self) -> np.ndarray:
        """The finest segmentation that opens no entry with a non-morpheme in it."""
        opened = (self.lexicon.part_tags != NON).all(axis=1)
        return without_non_morphemes(
            self.words, expand(self.tags, self.tokens, self.lexicon, opened)
        )

    def _decode(self, words: Spellings) -> None:
        hmm = Hmm(self.lexicon.by_key(words), self.model.emissions(), self.model.transitions)
        self._adopt(best_tags(words, hmm, jobs=self.jobs), self.lexicon)

    def _adopt(self, tags: np.ndarray, lexicon: Lexicon, tagged: bool = True) -> None:
        self.tags = tags
        self.tokens, self.lexicon = read_tokens(self.words, self.weights, tags, lexicon)
        self.model = estimate(self.tokens, self.lexicon, self.threshold, tagged)


def without_non_morphemes(words: Spellings, tags: np.ndarray) -> np.ndarray:
    """`tags` made to match (PRE* STM SUF*)+. A non-morpheme joins the stem or non-morpheme before
    it, or at the start of a word the stem after it. What is left of them, and any affix out of
    place, is a stem."""
    starts, ends = morph_spans(tags)
    first, here = opens_word(words, starts), tags[starts]
    before = np.where(first, BOUNDARY, np.roll(here, 1))
    after = np.where(opens_word(words, ends), BOUNDARY, np.roll(here, -1))
    trailing = (here == NON) & ((before == NON) | (before == STM))
    led = (here == STM) & (before == NON) & np.roll(first, 1)
    tags = tags.copy()
    tags[starts[(here == NON) | ~ALLOWED[before, here] | ~ALLOWED[here, after]]] = STM
    tags[starts[(trailing | led) & (words.cuts[starts] == FREE)]] = INSIDE
    return tags
