"""A paper's figures, from its file in `pipelines/published/`, to set beside a run's."""

from collections.abc import Iterable
from hashlib import sha256
from math import isnan
from unicodedata import normalize

from pydantic import BaseModel

from smt_morph.support.settings import parse_toml, shipped_folder


class QuotedTable(BaseModel):
    number: int | None = None
    title: str = ""
    note: str = ""
    columns: list[str] = []
    rows: dict[str, list[float]] = {}

    def figures(self, label: str) -> dict[str, float]:
        """A row by column, without the gaps that the file marks as `nan`."""
        row = zip(self.columns, self.rows.get(label, ()))
        return {column: figure for column, figure in row if not isnan(figure)}


class Paper(BaseModel):
    """With no fields given, it stands for an experiment that repeats no paper."""

    authors: str = ""
    citation: str = ""
    caution: str = ""
    training_pairs: int | None = None
    columns: list[str] = []
    """Of the tables that name none."""
    references: dict[str, str] = {}
    """By direction, the `text_hash` of the references that its figures are for."""
    tables: dict[str, QuotedTable] = {}

    @classmethod
    def named(cls, name: str) -> "Paper":
        if not name:
            return cls()
        path = shipped_folder("pipelines") / "published" / f"{name}.toml"
        return cls.model_validate(parse_toml(path.read_text("utf-8"), path))

    def table(self, key: str) -> QuotedTable:
        table = self.tables.get(key, QuotedTable())
        return table.model_copy(update={"columns": table.columns or self.columns})

    @property
    def credit(self) -> str:
        return f"Published: {self.authors.rstrip('.')}. {self.caution}".strip()

    @property
    def numbering(self) -> str:
        numbered = any(table.number for table in self.tables.values())
        return f"Numbered tables follow {self.citation}." if numbered else ""


def text_hash(lines: Iterable[str]) -> str:
    """The same however the text's white space and accents were saved."""
    return sha256(normalize("NFC", " ".join(" ".join(lines).split())).encode()).hexdigest()[:16]
