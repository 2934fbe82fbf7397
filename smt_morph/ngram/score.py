"""How probable a model finds a text."""

from dataclasses import dataclass

import numpy as np

from smt_morph.corpus.lines import Lines
from smt_morph.corpus.text import Corpus, as_corpus
from smt_morph.ngram.model import END, UNKNOWN, NgramIndex, NgramModel, advance
from smt_morph.support.errors import InputError
from smt_morph.support.jit import kernel


@dataclass(frozen=True, eq=False)
class TextScores:
    """Natural logarithms, for each token and each sentence's end.

    An empty line has a score, but the figures of the whole text leave it out, as training does.
    """

    log_probabilities: np.ndarray
    unknown: np.ndarray  # bool
    offsets: np.ndarray

    def __repr__(self) -> str:
        return f"<TextScores of {len(self.offsets) - 1:,} lines>"

    def sentence_log10_probabilities(self) -> np.ndarray:
        return np.add.reduceat(self.log_probabilities, self.offsets[:-1]) / np.log(10)

    @property
    def perplexity(self) -> float:
        return float(np.exp(-self.log_probabilities[self._counted].mean()))

    @property
    def known_perplexity(self) -> float:
        """Without the unknown tokens, whose probability each toolkit sets in its own way."""
        return float(np.exp(-self.log_probabilities[self._counted & ~self.unknown].mean()))

    def figures(self) -> dict[str, float]:
        """As in KenLM, the end of each sentence counts as a token."""
        return {
            "sentences": int(self._counted[self.offsets[:-1]].sum()),
            "tokens": int(self._counted.sum()),
            "unknown_tokens": int(self.unknown.sum()),
            "log10_probability": float(self.log_probabilities[self._counted].sum() / np.log(10)),
            "perplexity": self.perplexity,
            "known_perplexity": self.known_perplexity,
        }

    @property
    def _counted(self) -> np.ndarray:
        lengths = np.diff(self.offsets)
        if not (lengths > 1).any():
            raise InputError("there is no text to have a perplexity: every line is empty")
        return np.repeat(lengths > 1, lengths)


def score_text(model: NgramModel, text: Corpus | Lines) -> TextScores:
    text = as_corpus(text)
    tokens = np.insert(model.ids(text.vocabulary.words)[text.tokens], text.offsets[1:], END)
    log_probabilities = np.empty(len(tokens))
    _score_tokens(model.index, model.start, tokens, log_probabilities)
    return TextScores(log_probabilities, tokens == UNKNOWN, text.offsets + np.arange(len(text) + 1))


@kernel
def _score_tokens(
    index: NgramIndex, start: int, tokens: np.ndarray, log_probabilities: np.ndarray
) -> None:
    state = start
    for place, token in enumerate(tokens):
        log_probabilities[place], state = advance(index, state, token)
        if token == END:
            state = start
