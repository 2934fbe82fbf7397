"""Language-model settings, and the named recipes that hold them."""

from pathlib import Path

from pydantic import Field

from smt_morph.corpus.lines import read_text
from smt_morph.support.settings import Settings, find_definition, parse_toml
from smt_morph.support.storage import stored


@stored("ngram-settings")
class NgramSettings(Settings):
    order: int = Field(default=4, ge=1)
    """The longest n-gram."""


def load_recipe(name_or_path: str | Path) -> NgramSettings:
    """The settings in a TOML file, or in the recipe of that name in `lm/`."""
    path = find_definition("lm", name_or_path)
    return NgramSettings.parse(parse_toml(read_text(path), path), path)
