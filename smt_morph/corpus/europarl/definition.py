"""Which sentences of Europarl become the training, development and test sets."""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from smt_morph.corpus.lines import read_text
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings, find_definition, parse_toml
from smt_morph.support.storage import stored

DEFAULT_DEFINITIONS = {"release": "virpioja2007", "sample": "nltk-sample", "pairs": "held-out"}
_DAYS_TO_LIST = 12


class Part(Settings):
    periods: tuple[tuple[date, date], ...] = ()
    """First and last days. Without any, every sitting counts."""
    share: float | None = Field(default=None, gt=0, lt=1)
    """Take only the last sentences, at most this share of them, and leave the rest."""
    min_words: int = Field(default=1, ge=1)
    max_words: int | None = Field(default=None, ge=1)
    max_sentences: int | None = Field(default=None, ge=1)

    def covers(self, day: date | None) -> bool:
        return not self.periods or any(day and a <= day <= b for a, b in self.periods)

    def take(self, rows: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of the `rows` that it covers, those that it keeps and those that it uses up."""
        fits = (lengths[:, rows] >= self.min_words) & (
            lengths[:, rows] <= (self.max_words or np.inf)
        )
        kept = rows[fits.all(axis=0)]
        if self.share is None:
            return kept[: self.max_sentences], rows
        last = rows[len(rows) - int(self.share * len(rows)) :]
        kept = np.intersect1d(kept, last)[-(self.max_sentences or len(rows)) :]
        return kept, last[last >= kept[0]] if len(kept) else kept


@stored("europarl-split")
class SplitDefinition(Settings):
    """The test set chooses first, then the development set; training gets what they leave."""

    name: str = "the split"
    languages: tuple[str, ...] = ("da", "fi", "sv")
    train: Part = Part()
    dev: Part
    test: Part

    @model_validator(mode="after")
    def _leave_something(self) -> Self:
        for name, part in (("dev", self.dev), ("test", self.test)):
            if not part.periods and part.share is None:
                raise ValueError(f"[{name}] needs periods or a share, or it would take everything")
        return self

    @property
    def parts(self) -> dict[str, Part]:
        return {"test": self.test, "dev": self.dev, "train": self.train}

    def covers(self, day: date | None) -> bool:
        return any(part.covers(day) for part in self.parts.values())

    def check_days(self, days: Collection[date | None], origin: Path) -> None:
        """Refuse, before any sitting is read, days that leave a set empty."""
        free = set(days)
        for name, part in self.parts.items():
            covered = set(filter(part.covers, free))
            if not covered:
                raise self.empty(name, days, origin)
            if part.share is None:
                free -= covered

    def divide(self, days: np.ndarray, lengths: np.ndarray) -> dict[str, np.ndarray]:
        """The rows of each set, given each row's day and its length in each language."""
        free, chosen = np.ones(len(days), bool), {}
        for name, part in self.parts.items():
            inside = [
                (days >= np.datetime64(a)) & (days <= np.datetime64(b)) for a, b in part.periods
            ]
            covered = free & np.any(inside, axis=0) if inside else free
            chosen[name], used = part.take(np.flatnonzero(covered), lengths)
            free[used] = False
        return chosen

    def empty(self, name: str, days: Collection[date | None], origin: Path) -> InputError:
        dated = sorted(filter(None, set(days)))
        found = ", ".join(map(str, dated)) or "none, for these files carry no dates"
        if len(dated) > _DAYS_TO_LIST:
            found = ", ".join(sorted({f"{day:%Y-%m}" for day in dated}))
        periods = " and ".join(f"{a} to {b}" for a, b in self.parts[name].periods)
        return InputError(
            f"{origin}: the {name} set of {self.name} comes out empty"
            f"{f' (it takes {periods})' if periods else ''}; dates found: {found}; "
            "choose another --split, such as held-out, which needs no particular dates"
        )


def load_definition(name_or_path: str | Path) -> SplitDefinition:
    """A definition that ships in `europarl/`, or a TOML file like those."""
    path = find_definition("europarl", name_or_path)
    return SplitDefinition.parse({"name": path.stem, **parse_toml(read_text(path), path)}, path)
