"""Keys by which duplicate lines are known."""

from collections.abc import Sequence

import numpy as np
import xxhash

from smt_morph.corpus.held_out import gist
from smt_morph.corpus.parallel import Bitext
from smt_morph.corpus.text import Corpus


def pair_keys(texts: Sequence[Bitext]) -> list[np.ndarray]:
    """For each text, [side, line]: a hash of the line's `gist`, or 0 if it has none."""
    return [np.stack([_line_keys(text.source), _line_keys(text.target)]) for text in texts]


def _line_keys(text: Corpus) -> np.ndarray:
    spellings = gist(text.vocabulary.spelling.tobytes().decode())
    gists = np.array(spellings.encode().split(b"\n"), object)
    tokens, offsets = gists[text.tokens].tolist(), text.offsets.tolist()
    lines = (b"".join(tokens[start:end]) for start, end in zip(offsets, offsets[1:]))
    return np.array([xxhash.xxh3_64_intdigest(line) if line else 0 for line in lines], np.uint64)
