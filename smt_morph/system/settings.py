"""The settings of a whole system, as a table of an experiment file gives them."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from smt_morph.align.settings import AlignmentSettings
from smt_morph.aware.settings import AwareSettings
from smt_morph.context.settings import ContextSettings
from smt_morph.corpus.parallel import CleaningSettings
from smt_morph.decode.settings import SearchSettings
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.ngram.settings import NgramSettings, load_recipe
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.support.settings import Settings
from smt_morph.support.storage import stored
from smt_morph.tune.settings import TuningSettings

Units = Literal["word", "morph", "morph-aware"]

UNIT_DEFAULTS: dict[str, dict[str, dict[str, Any]]] = {
    "word": {"phrases": {"smoothing": "kneser-ney"}},
    "morph": {"phrases": {"smoothing": "kneser-ney", "max_length": 10}},
    "morph-aware": {
        "phrases": {"smoothing": "kneser-ney"},
        "morphs": {"cohesion": 0},
        "context": {"epochs": 3},
        "tuning": {"method": "expected-bleu"},
    },
}
"""Where a kind of system departs from the defaults of its parts."""


@stored("system-settings")
class SystemSettings(Settings):
    units: Units = "word"
    segment: Literal["both", "source", "target"] = "both"
    """The sides that a `morph` system segments."""
    aware: AwareSettings = AwareSettings()
    cleaning: CleaningSettings = CleaningSettings()
    morphs: SegmenterSettings = SegmenterSettings()
    lm: NgramSettings = NgramSettings()
    """A table of settings, or the name or file of a recipe."""
    alignment: AlignmentSettings = AlignmentSettings()
    phrases: PhraseSettings = PhraseSettings()
    context: ContextSettings = ContextSettings()
    search: SearchSettings = SearchSettings()
    tuning: TuningSettings = TuningSettings()

    @model_validator(mode="after")
    def _check_sides(self) -> Self:
        if self.units == "morph-aware" and self.segment != "both":
            raise ValueError("a morph-aware system uses the morphs of both sides")
        return self

    @property
    def segments_source(self) -> bool:
        return self.units == "morph" and self.segment != "target"

    @property
    def segments_target(self) -> bool:
        return self.units == "morph" and self.segment != "source"

    @model_validator(mode="before")
    @classmethod
    def _add_unit_defaults(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        merged = dict(values)
        for part, defaults in UNIT_DEFAULTS.get(str(values.get("units", "word")), {}).items():
            given = values.get(part, {})
            if isinstance(given, Settings):
                given = given.model_dump(exclude_unset=True)
            if isinstance(given, Mapping):
                merged[part] = {**defaults, **given}
        return merged

    @field_validator("lm", mode="before")
    @classmethod
    def _load_recipe(cls, value: Any) -> Any:
        return load_recipe(value) if isinstance(value, str) else value
