"""Language-model settings, and the named recipes that hold them."""

from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from smt_morph.corpus.lines import read_text
from smt_morph.support.settings import Settings, find_definition, parse_toml
from smt_morph.support.storage import stored

BUDGETS = ("scale", "size", "size_of_order")
VARIGRAM_ORDER = 10


@stored("ngram-settings")
class NgramSettings(Settings):
    """A model of all n-grams up to `order`, or, with one of the budgets below, a varigram."""

    order: int = Field(default=4, ge=1)
    """The longest n-gram. A varigram's default is VARIGRAM_ORDER."""
    scale: float | None = Field(default=None, gt=0)
    """Keep the n-grams whose gain in log-likelihood is at least this times their storage cost."""
    size: int | None = Field(default=None, ge=1)
    """Keep so many n-grams, unigrams included."""
    size_of_order: int | None = Field(default=None, ge=1)
    """Keep as many n-grams as the full model of this order has for the same text."""

    @model_validator(mode="before")
    @classmethod
    def _one_budget(cls, values: Any) -> Any:
        given = [key for key in BUDGETS if isinstance(values, dict) and values.get(key) is not None]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} each set a varigram's size; give only one")
        return {"order": VARIGRAM_ORDER, **values} if given else values

    @property
    def is_varigram(self) -> bool:
        return any(getattr(self, key) is not None for key in BUDGETS)


def load_recipe(name_or_path: str | Path) -> NgramSettings:
    """The settings in a TOML file, or in the recipe of that name in `lm/`."""
    path = find_definition("lm", name_or_path)
    return NgramSettings.parse(parse_toml(read_text(path), path), path)
