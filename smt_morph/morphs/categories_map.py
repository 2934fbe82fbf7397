"""Morfessor Categories-MAP as a segmenter: the threshold, the search, smoothing and gold words."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from smt_morph.corpus.text import Vocabulary
from smt_morph.morphs.baseline import CAUTIOUS, baseline_tags
from smt_morph.morphs.cuts import correct_cuts, cut_log_odds, learn_cuts
from smt_morph.morphs.gold import Gold, boundaries_of, closest, score_boundaries
from smt_morph.morphs.guesser import Guesser, train_guesser
from smt_morph.morphs.labels import STM
from smt_morph.morphs.lexicon import Lexicon
from smt_morph.morphs.search import MapSearch, without_non_morphemes
from smt_morph.morphs.segmentation import Segmentation, list_segmentation
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.morphs.spellings import (
    FORCED,
    FREE,
    INSIDE,
    Spellings,
    fixed,
    morphs_of,
    spell,
    substrings,
    tags_at,
)
from smt_morph.support.progress import log
from smt_morph.support.storage import stored

THRESHOLD_FACTORS = (1.0, 0.5, 2.0, 0.25, 4.0)
"""The multiples of the default threshold that gold words choose from. The first wins a tie."""


@stored("categories-map")
@dataclass(frozen=True, eq=False, repr=False)
class CategoriesMap(Segmentation):
    threshold: float
    pairs: Vocabulary
    """The entries of the hierarchical lexicon that are made of two others."""
    first_lengths: np.ndarray
    part_tags: np.ndarray


class _Outcome(NamedTuple):
    threshold: float
    lexicon: Lexicon
    tags: np.ndarray
    guesser: Guesser


def default_threshold(word_types: int) -> float:
    """An affix meets more different stems in more text."""
    return min(max(round(50 * (word_types / 75_000) ** 0.75, 1), 2.0), 400.0)


def train_categories_map(
    words: list[str],
    counts: np.ndarray,
    settings: SegmenterSettings,
    seed: int,
    gold: Gold | None,
    jobs: int | None,
) -> CategoriesMap:
    taught = gold if settings.learn_from_gold else None
    if taught is not None:  # they are listed first, whether they are in the text or not
        frequencies = dict.fromkeys(taught.words, 1) | dict(zip(words, counts.tolist()))
        words, counts = list(frequencies), np.array(list(frequencies.values()))
    spellings = spell(words, whole_numbers=True)
    weights = {"none": counts, "log": 1 + np.log2(counts).round(), "ones": counts > 0}
    baseline = baseline_tags(spellings, settings.corpus_weight, seed, CAUTIOUS)

    def search_at(threshold: float) -> _Outcome:
        search = MapSearch(
            spellings, weights[settings.dampening].astype(float), baseline, threshold, jobs
        )
        search.run()
        tags = search.surface()
        cuts = learn_cuts(spellings, tags, seed) if settings.smooth or taught else None
        return _Outcome(threshold, search.lexicon, tags, train_guesser(spellings, tags, cuts))

    default = default_threshold(len(words))
    if settings.threshold is None and gold is not None:
        outcomes = (search_at(default * factor) for factor in THRESHOLD_FACTORS)
        threshold, lexicon, tags, guesser = max(outcomes, key=lambda o: _gold_f(o, gold))
    else:
        threshold, lexicon, tags, guesser = search_at(settings.threshold or default)

    cuts = guesser.cut_weights
    if taught is not None:
        cuts, right = _corrected(guesser, taught, seed)
        bound = spellings._replace(cuts=np.append(right, spellings.cuts[len(right) :]))
        tags = _resegmented(bound, cuts, threshold, jobs)
    elif settings.smooth:
        reluctance = np.repeat(settings.cohesion * np.log(counts), np.diff(spellings.offsets))
        tags = guesser.tag(spellings, np.append(reluctance, 0), jobs)
    listed = list_segmentation(Vocabulary.of(words), counts, spellings, tags, True, cuts)
    is_pair = lexicon.is_pair
    return CategoriesMap(
        **vars(listed),
        threshold=threshold,
        pairs=Vocabulary.of(substrings(spellings, lexicon.starts[is_pair], lexicon.ends[is_pair])),
        first_lengths=(lexicon.ends - lexicon.starts)[lexicon.parts[is_pair, 0]].astype(np.int8),
        part_tags=lexicon.part_tags[is_pair],
    )


def _guess(guesser: Guesser, words: list[str]) -> list[frozenset[int]]:
    spellings = spell(words, whole_numbers=True)
    segmented = morphs_of(spellings, guesser.tag(spellings))
    return [boundaries_of(morph.text for morph in morphs) for morphs in segmented]


def _gold_f(outcome: _Outcome, gold: Gold) -> float:
    f = score_boundaries(_guess(outcome.guesser, gold.words), gold).f
    log.info("threshold %g: boundary F %.1f on the gold words", outcome.threshold, f)
    return f


def _corrected(guesser: Guesser, gold: Gold, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The guesser's boundary model after it has learnt the gold words, and their cuts."""
    lengths = (
        end - start
        for word, guess in zip(gold.words, _guess(guesser, gold.words))
        for start, end in pairwise([0, *sorted(closest(guess, gold.boundaries[word])), len(word)])
    )
    examples = spell(gold.words, whole_numbers=True)
    right = tags_at(spell(gold.words), lengths)
    assert guesser.cut_weights is not None
    return correct_cuts(guesser.cut_weights, examples, right, seed), fixed(examples, right).cuts


def _resegmented(
    words: Spellings, cut_weights: np.ndarray, threshold: float, jobs: int | None
) -> np.ndarray:
    """`words` cut by the boundary model alone, so that morphs which the search never found can
    arise, then given categories and cut once more with those morphs known."""
    likely = (words.cuts == FREE) & (cut_log_odds(cut_weights, words) > -0.5)
    tags = np.where(likely | (words.cuts == FORCED), STM, INSIDE)[:-1].astype(np.int8)
    search = MapSearch(words, np.ones(len(words.offsets) - 1), tags, threshold, jobs)
    search.tag()
    tags = without_non_morphemes(fixed(words, tags), search.tags)
    return train_guesser(words, tags, cut_weights).tag(words, jobs=jobs)
