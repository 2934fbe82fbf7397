"""Settings that give a system more text: further pairs, monolingual text and language models."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from smt_morph.ngram.settings import NgramSettings, load_recipe
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings
from smt_morph.system.user_files import UserFile, within


class Extra(Settings):
    """Written as one file of pairs, as a list of two files, or as a table with that `path`."""

    files: list[UserFile] = Field(min_length=1, max_length=2)
    name: str = ""
    """Of the origin, where no column names it. By default the file's."""
    languages: tuple[str, str] | None = None
    """Those of the two columns or files, in their order. Other pairs' systems leave it out."""
    kind: Literal["text", "dictionary", "synthetic"] | None = None
    """By default the file's name says, or the length of its entries."""
    machine_made: str | None = None
    """The language of synthetic text that a machine wrote. By default that of the first column."""

    @property
    def named_languages(self) -> set[str]:
        return {*(self.languages or ()), *filter(None, [self.machine_made])}

    @model_validator(mode="before")
    @classmethod
    def _from_paths(cls, value: Any) -> Any:
        if isinstance(value, str | Path | list | tuple):
            value = {"path": value}
        if not (isinstance(value, Mapping) and "path" in value):
            return value
        rest = dict(value)
        paths, encoding = rest.pop("path"), rest.pop("encoding", "utf-8")
        paths = paths if isinstance(paths, list | tuple) else [paths]
        return rest | {"files": [{"path": path, "encoding": encoding} for path in paths]}


class Monolingual(UserFile):
    language: str | None = None
    """By default the one that the file's name gives, or else the system's target language."""


class LanguageModel(NgramSettings):
    """A model of the system's own target text, of other `text`, or a ready `arpa` file."""

    text: list[UserFile] = []
    arpa: UserFile | None = None
    language: str | None = None
    """The target language whose systems use it. By default that which its file's name gives."""

    @property
    def files(self) -> list[UserFile]:
        return [self.arpa] if self.arpa else self.text

    @property
    def ngrams(self) -> NgramSettings:
        return NgramSettings(**self.model_dump(include=set(NgramSettings.model_fields)))

    @field_validator("text", mode="before")
    @classmethod
    def _as_list(cls, text: Any) -> Any:
        return text if isinstance(text, list | tuple) else [text]

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.arpa and (self.text or self.ngrams != NgramSettings()):
            raise ValueError("an ARPA file is used as it is; give it no text, order or size")
        return self


def language_model_tables(entry: Any, folder: Path) -> Any:
    """`lm`, or each entry of it, as a table: with its recipe read, and its paths from `folder`."""
    if isinstance(entry, list):
        return [language_model_tables(item, folder) for item in entry]
    if isinstance(entry, NgramSettings):
        return entry.model_dump(exclude_unset=True)
    if isinstance(entry, str | Path):
        entry = {"arpa" if ".arpa" in Path(entry).suffixes else "recipe": entry}
    if not isinstance(entry, Mapping):
        return entry
    table = {k: within(folder, v) if k in ("text", "arpa") else v for k, v in entry.items()}
    if (recipe := table.pop("recipe", None)) is None:
        return table
    if not isinstance(recipe, str | Path):
        raise InputError(f"a recipe should be a name or a file, not {recipe!r}")
    settings = load_recipe(within(folder, recipe) if Path(recipe).suffix else recipe)
    return settings.model_dump(exclude_unset=True) | table
