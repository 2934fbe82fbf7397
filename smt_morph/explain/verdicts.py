"""Why not that: a translation cannot be produced, scores lower, or was lost in search."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

import numpy as np

from smt_morph.explain.explanation import Cause, ExplainedPhrase, Shares, title_of

TOLERANCE = 1e-6
"""A score must be higher by more than rounding can explain."""


def cause_of(same: bool, output_score: float, forced_score: float | None) -> Cause:
    if same:
        return "same"
    if forced_score is None:
        return "unreachable"
    return "search" if forced_score > output_score + TOLERANCE else "model"


def summary_of(
    cause: Cause, differences: Shares, missing: list[str], unmatched: list[str], exact: bool
) -> str:
    margin = sum(differences.values())
    if cause == "same":
        return "This is the system's own translation."
    if cause == "search":
        return f"The model scores it {-margin:.2f} higher than the output, but the search lost it."
    if cause == "model":
        worst = Counter(differences).most_common(3)
        losses = ", ".join(f"{title_of(name)} {loss:.2f}" for name, loss in worst if loss > 0.005)
        by = f", mostly by: {losses}" if losses else ""
        return f"The model scores it {abs(margin):.2f} lower than the output{by}."
    if missing:
        return f"The model cannot produce it: no phrase of this sentence gives {_listed(missing)}."
    if unmatched:
        return f"The model cannot produce it: it has no known translation of {_listed(unmatched)}."
    if not exact:
        return "No way to produce it was found, though the model has phrases for all of it."
    return (
        "The model cannot produce it: it has phrases for all of it, but they do not fit together "
        "within the distortion limit."
    )


def total(phrases: Sequence[ExplainedPhrase], features: Sequence[str]) -> Shares:
    return {name: sum((phrase.contributions[name] for phrase in phrases), 0.0) for name in features}


def by_sentence(reference: list[str], outputs: Sequence[list[str]]) -> list[list[str]]:
    """A line's reference, cut where its words match the ends of the output's sentences."""
    if len(outputs) == 1:
        return [reference]
    words = [word for sentence in outputs for word in sentence]
    blocks = SequenceMatcher(None, words, reference, autojunk=False).get_matching_blocks()
    matched = {own + n: other + n for own, other, size in blocks for n in range(1, size + 1)}
    points = {len(words): len(reference), 0: 0} | matched
    ends, known = list(accumulate(map(len, outputs[:-1]))), sorted(points)
    cuts = np.interp(ends, known, [points[end] for end in known]).round().astype(int).tolist()
    return [reference[start:end] for start, end in pairwise([0, *cuts, len(reference)])]


def _listed(words: list[str]) -> str:
    return ", ".join(f"“{word}”" for word in dict.fromkeys(words))
