"""Scoring lines of text against untouched references, as sacreBLEU does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np
import regex

from smt_morph.corpus.lines import Lines, check_has_text, check_parallel, is_path, read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.bleu import BLEU_ORDER, TOTALS
from smt_morph.evaluate.metrics import (
    METRICS,
    Statistics,
    corpus_scores,
    count_statistics,
    length_ratios,
    metric_key,
)
from smt_morph.evaluate.pairing import Pairing, Scoring
from smt_morph.support.errors import InputError, suggestion
from smt_morph.support.storage import stored

TOKENIZERS = ("none", "13a", "intl", "zh", "char")
LINES_TO_JUDGE = 2000
# Unicode's classes of letters between which a line may break though no space stands there.
_UNSPACED = r"[\p{Line_Break=ID}\p{Line_Break=CJ}\p{Line_Break=SA}\p{Tibetan}]"
CHINESE_SHARE = 0.9
"""Of those letters in Han, at least. sacreBLEU's `zh` parts no others, such as Japanese kana."""


class HasLines(Protocol):
    def lines(self) -> Iterable[str]: ...


Text = HasLines | Lines


@stored("scores")
@dataclass(frozen=True, eq=False)
class Scores:
    statistics: Statistics
    """Always with those of BLEU and chrF, which hold the lengths."""
    signatures: dict[str, str]
    """Of the metrics that were asked for."""
    sentences: int
    """The lines that have a reference."""
    notes: list[str]
    """What a reader of the scores must be told."""

    @property
    def scores(self) -> dict[str, float]:
        return corpus_scores({key: self.statistics[key] for key in self.signatures})

    @property
    def length_ratios(self) -> dict[str, float]:
        return length_ratios(self.statistics)

    @property
    def empty_references(self) -> int:
        return len(self.statistics["bleu"]) - self.sentences

    def __repr__(self) -> str:
        scores = ", ".join(f"{METRICS[key].name} {value:.2f}" for key, value in self.scores.items())
        return f"<Scores: {scores}; {self.length_ratios['letters']:.2f} of the reference's letters>"


def score_lines(
    output: Text,
    references: Sequence[Text],
    scoring: Scoring | None = None,
    metrics: Sequence[str] | None = None,
    jobs: int | None = None,
) -> Scores:
    """Score `output` against one text for each reference. By default it is taken as raw text."""
    if is_path(references):
        references = [references]
    wanted = tuple(map(as_written, references))
    scoring = scoring or choose_scoring(wanted, raw=True)
    if scoring.tokenize not in TOKENIZERS:
        hint = suggestion(scoring.tokenize, TOKENIZERS)
        raise InputError(f"no tokeniser is named '{scoring.tokenize}'; {hint}")
    keys = list(map(metric_key, metrics or METRICS))
    hypotheses = as_written(output)
    check_has_text("the reference", any(len(text.tokens) for text in wanted))
    check_parallel(*(("the reference", text) for text in wanted), ("the translation", hypotheses))
    pairing = Pairing(hypotheses, wanted, np.arange(len(hypotheses)), scoring, jobs)
    statistics = count_statistics(pairing, dict.fromkeys([*keys, "bleu", "chrf"]))
    counts = np.count_nonzero(pairing.reference_lengths, axis=1)
    counts = counts[counts > 0]
    number = counts[0] if counts.min() == counts.max() else "var"
    signatures = {key: f"nrefs:{number}|{METRICS[key].signature(scoring)}" for key in keys}
    notes = _notes(statistics, keys, scoring, len(hypotheses) - len(counts))
    return Scores(statistics, signatures, len(counts), notes)


def choose_scoring(references: Sequence[Text], raw: bool, lowercase: bool = False) -> Scoring:
    """sacreBLEU's usual tokeniser for the references' script, or none for tokenised text."""
    lines = (line for text in references for line in islice(_lines(text), LINES_TO_JUDGE))
    letters = regex.sub(r"\P{L}+", "", "".join(lines))
    unspaced = "".join(regex.findall(f"{_UNSPACED}+", letters))
    # Such a letter stands for about as much as three of an alphabet's, as in a name among them.
    if 4 * len(unspaced) <= len(letters):
        return Scoring("13a" if raw else "none", lowercase)
    chinese = len(regex.sub(r"\P{Han}+", "", unspaced)) >= CHINESE_SHARE * len(unspaced)
    return Scoring("zh" if chinese else "char", lowercase)


def as_written(text: Text) -> Corpus:
    """Unlike other readers, this leaves accents as they are, since sacreBLEU does."""
    return text if isinstance(text, Corpus) else Corpus.from_lines(_lines(text))


def _lines(text: Text) -> Iterable[str]:
    return text.lines() if hasattr(text, "lines") else read_lines(text, compose=False)


def _notes(statistics: Statistics, keys: list[str], scoring: Scoring, empty: int) -> list[str]:
    notes = []
    if empty:
        lines = "1 line has" if empty == 1 else f"{empty:,} lines have"
        notes.append(f"{lines} an empty reference, and {'is' if empty == 1 else 'are'} left out.")
    if "bleu" in keys and not statistics["bleu"][:, TOTALS + BLEU_ORDER - 1].any():
        notes.append(f"BLEU is 0 for output in which no line has {BLEU_ORDER} words; use chrF.")
    if scoring.unspaced and {"chrf++", "ter"} & set(keys):
        notes.append(
            f"BLEU counts characters ({scoring.tokenize}). The words of chrF++ still end at "
            "spaces, as do TER's except at Han characters."
        )
    return notes
