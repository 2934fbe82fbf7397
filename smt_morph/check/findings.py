"""What the check of a corpus has found, in words and figures."""

from dataclasses import asdict, dataclass, field
from html import escape
from typing import Any

import numpy as np

from smt_morph.corpus.parallel import Bitext
from smt_morph.support.storage import stored

_WORDING = {
    "empty": ("has an empty side", "have an empty side"),
    "too-long": ("is too long or uneven", "are too long or uneven"),
    "copy": ("is a copy of its source", "are copies of their source"),
    "duplicate": ("is a duplicate", "are duplicates"),
    "shifted": ("is shifted or no translation", "are shifted or no translations"),
    "wrong-language": ("has {} in another language", "have {} in another language"),
    "overlap": ("stands in {}", "stand in {}"),
    "unseen-letters": (
        "has a letter that training lacks ({})",
        "have letters that training lacks ({})",
    ),
}
"""What one thing does, and what several do."""
_EXAMPLES, _EXAMPLE_LETTERS = 3, 80


@stored("data-finding")
@dataclass(frozen=True)
class Finding:
    part: str
    """The name of a held-out set, or else `train`."""
    kind: str
    count: int
    total: int
    text: str
    examples: list[str] = field(default_factory=list)
    dropped: bool = False
    serious: bool = False
    """Whether scores mislead those who do not know of it."""


@stored("data-check")
@dataclass(frozen=True, repr=False)
class DataCheck:
    languages: tuple[str, str]
    pairs: int
    kept: int
    findings: list[Finding]

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> "DataCheck":
        source, target = values["languages"]
        findings = [Finding(**finding) for finding in values["findings"]]
        return cls((source, target), values["pairs"], values["kept"], findings)

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "languages": list(self.languages)}

    def count(self, kind: str, part: str = "train") -> int:
        return sum(f.count for f in self.findings if (f.kind, f.part) == (kind, part))

    def lines(self) -> list[str]:
        """How many pairs are kept, a line for each group of findings, and then the warnings."""
        groups: dict[str, list[str]] = {}
        for finding in self.findings:
            kept = "kept" if finding.part == "train" else finding.part
            if not finding.serious:
                groups.setdefault("dropped" if finding.dropped else kept, []).append(finding.text)
        return [
            f"{'-'.join(self.languages)}: training on {self.kept:,} of {self.pairs:,} pairs",
            *(f"  {name}: {'; '.join(texts)}" for name, texts in groups.items()),
            *(f"  warning: {warning}" for warning in self.warnings()),
        ]

    def warnings(self) -> list[str]:
        """What must be said before any score."""
        return [
            f"in {finding.part}, {finding.text}{', and were dropped' * finding.dropped}"
            for finding in self.findings
            if finding.serious
        ]

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def __repr__(self) -> str:
        kept = f"{self.kept:,} of {self.pairs:,} pairs kept"
        return f"<DataCheck {'-'.join(self.languages)}: {kept}, {len(self.findings)} findings>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def examples_of(text: Bitext, rows: np.ndarray, lines: np.ndarray | None = None) -> list[str]:
    """A few of these pairs, from first to last, each after the number of its line."""
    examples = []
    for row in np.unique(rows[np.linspace(0, len(rows) - 1, _EXAMPLES).astype(int)]).tolist():
        sides = (" ".join(side.sentence(row)) for side in (text.source, text.target))
        cut = (s[:_EXAMPLE_LETTERS] + "…" * (len(s) > _EXAMPLE_LETTERS) for s in sides)
        examples.append(f"{row + 1 if lines is None else lines[row]}: {' ||| '.join(cut)}")
    return examples


def counted(kind: str, count: int, total: int, noun: str, about: str = "") -> str:
    """Such as "3 pairs (1.5%) are duplicates"."""
    share = f"{count / total:.1%}" if 1000 * count >= total else "under 0.1%"
    verb = _WORDING[kind][count != 1].format(about)
    return f"{count:,} {noun}{'s' * (count != 1)} ({share}) {verb}"
