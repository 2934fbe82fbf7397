"""What speaks for two lines being translations: their words, their lengths and their last marks."""

from unicodedata import normalize

import numpy as np
import regex

from smt_morph.align.candidates import IndexedText, index_side
from smt_morph.check.lexical import SHIFTS, explained
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus, Vocabulary
from smt_morph.support.ragged import row_sums, spans

STEM_LETTERS = 4
MOST_PIECES = 200
"""Of a longer line only the start is read, so that time stays linear in its length."""
FIRST_WEIGHTS = np.array([1.0, 0, 1, 1, -0.6, 0, 0, 0, 0, 0])
"""A rough worth of each feature as a log-likelihood ratio, from which fitting starts."""
_ACCENTS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Cyrillic}])\p{Mn}+")


class PairEvidence:
    """The features of each target line beside the source line at each of `SHIFTS`."""

    def __init__(self, pairs: Bitext, origins: np.ndarray, with_endings: bool) -> None:
        both = Corpus.concatenate([pairs.source.compact(), pairs.target.compact()])
        words = _ACCENTS.sub("", normalize("NFD", "\n".join(both.vocabulary.words).casefold()))
        spellings = normalize("NFC", words).split("\n")[: len(both.vocabulary)]
        self.source, self.target = _pieces(both, spellings, with_endings)
        sizes = np.fromiter(map(len, spellings), np.int64) + 1
        letters = row_sums(sizes[both.tokens], both.offsets).reshape(2, -1) + 1.0
        marks = [word * (not any(map(str.isalnum, word))) for word in spellings]
        last_words = np.append(-1, both.tokens)[both.offsets[1:]]
        endings = Vocabulary.numbering([*marks, ""])[1][last_words].reshape(2, -1)
        self.surface = [
            *_length_features(letters, origins),
            _shifted(endings[0]) == endings[1, :, None],
        ]

    def features(self, trusted: np.ndarray, jobs: int | None) -> np.ndarray:
        """[line, shift, feature], with a lexicon learnt from the `trusted` pairs."""
        forward = explained(self.target, self.source, trusted, jobs)
        by_source = explained(self.source, self.target, trusted, jobs)
        backward = np.stack([np.roll(by_source[:, SHIFTS.index(-k)], -k) for k in SHIFTS], 1)
        sizes = _shifted(np.diff(self.source.offsets)) + np.diff(self.target.offsets)[:, None]
        # Words of one line are not independent witnesses, so a long line's sum says less.
        damped = [np.clip(score / np.sqrt(sizes + 1), -4, 4) for score in (forward, backward)]
        # Silence means little from words that the lexicon has hardly seen.
        known = [
            k / np.sqrt(sizes + 1)
            for k in (_shifted(_known(self.source)), _known(self.target)[:, None])
        ]
        constant, size = np.ones_like(forward), np.log1p(sizes) - 3
        return np.stack([constant, size, *damped, *self.surface, *known], 2, dtype=np.float32)


def _pieces(both: Corpus, spellings: list[str], with_endings: bool) -> list[IndexedText]:
    """The two halves of `both`, with each word cut to its start and perhaps its ending."""
    lines = len(both) // 2
    longest = STEM_LETTERS + 1 if with_endings else np.inf
    cuts = Corpus.from_sentences(
        [word[:STEM_LETTERS], *[f"-{word[-STEM_LETTERS:]}"] * (len(word) > longest)]
        for word in spellings
    )
    text, sides = both.rewrite(cuts), []
    for half in (slice(lines), slice(lines, 2 * lines)):
        positions, offsets = spans(text.offsets[half], np.minimum(text.lengths[half], MOST_PIECES))
        sides.append(index_side(text.tokens[positions], offsets, len(text.vocabulary)))
    return sides


def _length_features(letters: np.ndarray, origins: np.ndarray) -> list[np.ndarray]:
    """How far the lengths differ, as Gale and Church (1993) scale it, and how unusual they are."""
    logs = np.log(letters)
    usual = np.zeros_like(logs)
    for origin in np.unique(origins):
        usual[:, origins == origin] = logs[:, origins == origin].mean(axis=1, keepdims=True)
    source, target = np.exp(logs - usual + usual.mean(axis=0))
    beside, own = _shifted(source), target[:, None]
    gap = np.abs(beside - own) / np.sqrt(beside + own)
    unusual = np.abs(_shifted(logs[0] - usual[0]) + (logs[1] - usual[1])[:, None])
    return [np.minimum(gap, 6), np.minimum(gap, 2), np.minimum(unusual, 3)]


def _known(text: IndexedText) -> np.ndarray:
    """For each line, about how many of its words stand often enough elsewhere to be learnt."""
    elsewhere = np.diff(text.word_offsets)[text.tokens] - 1
    return row_sums(elsewhere / (elsewhere + 5), text.offsets)


def _shifted(values: np.ndarray) -> np.ndarray:
    """[line, shift]: the value of the line that far on."""
    return np.stack([np.roll(values, -shift) for shift in SHIFTS], 1)
