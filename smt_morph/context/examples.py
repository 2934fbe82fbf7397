"""The training text as the network's examples, and the negative samples set against them."""

from typing import NamedTuple

import numpy as np

from smt_morph.align.links import Alignment
from smt_morph.context.factors import Factors
from smt_morph.context.network import HISTORY, REACH
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus
from smt_morph.phrases.sides import linked_sides
from smt_morph.support.hashing import sum_by_key
from smt_morph.support.jit import inline
from smt_morph.support.ragged import offsets_of, row_of_items

ANY_TOKENS, TRANSLATIONS, OTHER_FORMS = 1, 5, 4
"""Negative samples are drawn from the whole text, from the translations of the anchor's family, and
from the families of those translations."""
NEGATIVES = ANY_TOKENS + TRANSLATIONS + OTHER_FORMS


class TokensByFamily(NamedTuple):
    """The text's target tokens, grouped by family."""

    family: np.ndarray  # for each token that picks a group
    offsets: np.ndarray
    tokens: np.ndarray


class Noise(NamedTuple):
    translations: TokensByFamily
    forms: TokensByFamily


class Examples:
    """One for each position of the target."""

    def __init__(self, bitext: Bitext, anchors: np.ndarray) -> None:
        self._source, places = _padded(bitext.source, REACH)
        self._anchors = places[anchors]
        self._target, self._places = _padded(bitext.target, HISTORY)

    def __getitem__(self, positions: np.ndarray) -> np.ndarray:
        """[positions, INPUTS + 1]: the source window, the history and the token itself."""
        window = self._anchors[positions, None] + np.arange(-REACH, REACH + 1)
        history = self._places[positions, None] + np.arange(-HISTORY, 1)
        return np.hstack([self._source[window], self._target[history]])


def find_anchors(bitext: Bitext, links: Alignment) -> np.ndarray:
    """A token's middle partner. An unlinked token takes that of the next linked one."""
    target = linked_sides(bitext, links)[1]
    linked = np.flatnonzero(np.diff(target.first_link))
    middle = target.partner[(target.first_link[linked] + target.first_link[linked + 1] - 1) // 2]
    following = np.searchsorted(linked, np.arange(len(target.tokens)))
    last = bitext.source.offsets[1:][row_of_items(target.offsets)] - 1
    return np.minimum(np.append(middle, len(bitext.source.tokens))[following], last).astype(
        np.int32
    )


def noise_distribution(
    bitext: Bitext, anchors: np.ndarray, source: Factors, target: Factors
) -> tuple[Noise, np.ndarray]:
    """The noise, and for each position the log-probability of drawing its own token."""
    tokens, ones = bitext.target.tokens, np.ones(len(anchors), np.float32)
    families = source.families(), target.families()
    given, own = families[0][bitext.source.tokens[anchors]], families[1][tokens]

    def count(first: np.ndarray, second: np.ndarray | int = 0) -> np.ndarray:
        return sum_by_key(first.astype(np.int64) << 32 | second, ones)

    def grouped(family: np.ndarray, chosen: np.ndarray) -> TokensByFamily:
        sizes = np.bincount(chosen, minlength=len(family))
        return TokensByFamily(family, offsets_of(sizes), tokens[np.argsort(chosen, kind="stable")])

    seen, given_seen = count(tokens), count(given)
    drawn = ANY_TOKENS * seen / len(tokens) + TRANSLATIONS * count(given, tokens) / given_seen
    drawn += OTHER_FORMS * count(given, own) / given_seen * seen / count(own)
    return Noise(grouped(families[0], given), grouped(families[1], own)), np.log(drawn / NEGATIVES)


@inline
def draw_negative(noise: Noise, anchor: int, number: int, bits: int) -> int:
    """Negative sample `number` for the source token `anchor`, from 62 random `bits`."""
    if number < ANY_TOKENS:
        return _draw(noise.forms.tokens, 0, len(noise.forms.tokens), bits)
    token = _draw_from_family(noise.translations, anchor, bits)
    if number < ANY_TOKENS + TRANSLATIONS:
        return token
    return _draw_from_family(noise.forms, token, bits >> 31)


@inline
def _draw_from_family(groups: TokensByFamily, token: int, bits: int) -> int:
    family = groups.family[token]
    return _draw(groups.tokens, groups.offsets[family], groups.offsets[family + 1], bits)


@inline
def _draw(tokens: np.ndarray, first: int, end: int, bits: int) -> int:
    return tokens[first + ((bits & 0x7FFFFFFF) * (end - first) >> 31)]


def _padded(text: Corpus, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The tokens with `width` edges around each sentence, and where each token then stands."""
    places = np.arange(len(text.tokens), dtype=np.int32) + (row_of_items(text.offsets) + 1) * width
    padded = np.full(len(text.tokens) + (len(text) + 1) * width, len(text.vocabulary), np.int32)
    padded[places] = text.tokens
    return padded, places
