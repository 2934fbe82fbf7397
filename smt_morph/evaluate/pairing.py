"""What a metric is given: hypotheses beside their references, and how the text is to be read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.support.storage import stored


@stored("scoring")
class Scoring(NamedTuple):
    tokenize: str = "none"
    """The name of one of sacreBLEU's tokenisers."""
    lowercase: bool = False

    @property
    def unspaced(self) -> bool:
        """Whether the text is of a kind in which spaces do not part the words."""
        return self.tokenize in ("zh", "char")


@dataclass(frozen=True, eq=False)
class Pairing:
    """Hypothesis `h` is judged by sentence `rows[h]` of each reference in which that is not empty.

    Tokens are what stands between spaces. An n-best list has many hypotheses for one row.
    """

    hypotheses: Corpus
    references: tuple[Corpus, ...]
    rows: np.ndarray
    scoring: Scoring = Scoring()
    jobs: int | None = None
    _counted: dict[object, np.ndarray] = field(default_factory=dict, init=False)

    def sentences(self) -> Iterator[tuple[list[str], list[str]]]:
        """The tokens of each hypothesis and of its first reference."""
        wanted = list(self.references[0].sentences())
        return zip(self.hypotheses.sentences(), map(wanted.__getitem__, self.rows))

    @property
    def reference_lengths(self) -> np.ndarray:
        """[hypotheses, references]"""
        return np.column_stack([text.lengths for text in self.references])[self.rows]

    @cached_property
    def by_reference(self) -> list["Pairing"]:
        return [replace(self, references=(text,)) for text in self.references]

    def mapped(self, change: Callable[[Corpus], Corpus]) -> "Pairing":
        references = tuple(map(change, self.references))
        return replace(self, hypotheses=change(self.hypotheses), references=references)

    def once(self, count: Callable[["Pairing"], np.ndarray]) -> np.ndarray:
        """`count` of this pairing, which several metrics may ask for."""
        if count not in self._counted:
            self._counted[count] = count(self)
        return self._counted[count]

    def numbered_alike(self) -> tuple[np.ndarray, Corpus]:
        """The hypotheses' tokens in the numbers of all references, and those one after another."""
        joined = Corpus.concatenate(self.references)
        numbers = joined.vocabulary.ids(self.hypotheses.vocabulary.words, len(joined.vocabulary))
        return numbers[self.hypotheses.tokens], joined


def lowercased(text: Corpus) -> Corpus:
    return text.respelt([word.lower() for word in text.vocabulary.words])


def split_tokens(text: Corpus, parts: Callable[[str], list[str]]) -> Corpus:
    return text.rewrite(Corpus.from_sentences(map(parts, text.vocabulary.words)))


def ratio(above: np.ndarray, below: np.ndarray, undefined: float = 0.0) -> np.ndarray:
    return np.divide(above, below, out=np.full(np.shape(below), undefined), where=below > 0)


def sacrebleu_signature(metric: str, **settings: Any) -> str:
    """That of sacreBLEU's class `metric`, but for the number of references."""
    import sacrebleu

    signature = getattr(sacrebleu, metric)(references=[["a"]], **settings).get_signature()
    return str(signature).removeprefix("nrefs:1|")
