"""Why a line was translated as it was. The fields' names are the keys of `explain --json`."""

import re
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

Shares = dict[str, float]
"""Weighted values by the name of their feature."""
Kind = Literal["table", "guessed", "copied", "forced"]
Cause = Literal["same", "unreachable", "model", "search"]

FEATURE_TITLES = {
    "UnknownWordPenalty": "unknown words",
    "WordPenalty": "length",
    "PhrasePenalty": "number of phrases",
    "Distortion": "distortion",
    "LexicalReordering": "reordering",
    "TranslationModel": "phrase table",
    "Supplement": "guesses",
    "LM": "language model",
    "Context": "context model",
    "WordBoundaries": "word boundaries",
}


def title_of(feature: str) -> str:
    """`LM0` is the language model, and `LM1` language model 2."""
    if (parts := re.fullmatch(r"(\D+)(\d+)", feature)) and parts[1] in FEATURE_TITLES:
        return FEATURE_TITLES[parts[1]] + (f" {int(parts[2]) + 1}" if int(parts[2]) else "")
    return feature


@dataclass(frozen=True)
class Rival:
    """Another translation of a phrase's span, in its place and with all else unchanged."""

    target: list[str]
    kind: Kind
    margin: float
    """What the sentence would lose with it."""
    decided_by: str
    """The feature that favours the chosen phrase most."""
    differences: Shares


@dataclass(frozen=True)
class ExplainedPhrase:
    start: int
    end: int
    source: list[str]
    target: list[str]
    kind: Kind
    contributions: Shares
    scores: dict[str, float]
    """Its unweighted scores in the table or the supplement."""
    origins: list[dict[str, Any]] = field(default_factory=list)
    """For a guess, each guesser that made it and the parts that it used."""
    rivals: list[Rival] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    """Why another translation was not the output."""

    text: str
    cause: Cause
    summary: str
    missing: list[str]
    """Its words that no phrases of the sentence spell."""
    unmatched: list[str]
    """The source tokens that have no translation in it."""
    score: float | None
    differences: Shares
    """The output's contributions less its own."""
    phrases: list[ExplainedPhrase]
    exact: bool
    """False if forced decoding had to prune, and so may have missed a better derivation."""


@dataclass(frozen=True, repr=False)
class Explanation:
    translation: str
    source: list[str]
    target: list[str]
    source_morphs: bool
    target_morphs: bool
    score: float
    contributions: Shares
    columns: dict[str, Shares]
    """Each feature's contribution by its columns."""
    phrases: list[ExplainedPhrase]
    pruning: Literal["none", "beam", "pop limit"]
    """The tightest limit that the search reached."""
    reference: Verdict | None = None

    def as_json(self) -> dict[str, Any]:
        return _plain(self)

    def __repr__(self) -> str:
        shown = self.translation if len(self.translation) <= 60 else self.translation[:59] + "…"
        return f"<Explanation of {shown!r}, score {self.score:.2f}>"

    def __str__(self) -> str:
        from smt_morph.explain.display import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from smt_morph.explain.display import as_html

        return as_html(self)


def _plain(value: Any) -> Any:
    """As `dataclasses.asdict`, which takes ten times as long because it copies every number."""
    if is_dataclass(value):
        return {name: _plain(item) for name, item in vars(value).items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
