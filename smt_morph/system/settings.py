"""The settings of a whole system, as `train --settings` and an experiment's tables give them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StrictInt, TypeAdapter, field_validator, model_validator

from smt_morph.align.settings import AlignmentSettings
from smt_morph.aware.settings import AwareSettings
from smt_morph.context.settings import ContextSettings
from smt_morph.corpus.parallel import CleaningSettings
from smt_morph.decode.settings import SearchSettings
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.phrases.settings import PhraseSettings
from smt_morph.support.errors import InputError
from smt_morph.support.settings import Settings
from smt_morph.system.moses_settings import MosesSettings
from smt_morph.system.source_settings import (
    Extra,
    LanguageModel,
    Monolingual,
    language_model_tables,
)
from smt_morph.system.user_files import UserFile, with_hashes, within
from smt_morph.text.settings import TextSettings
from smt_morph.text.spelling import SpellingSettings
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


class SystemSettings(Settings):
    units: Units = "word"
    segment: Literal["both", "source", "target"] = "both"
    """The sides that a `morph` system segments."""
    whole_words: bool = True
    """Whether morph output is also judged as words, by their boundaries and their n-grams."""
    text: TextSettings = TextSettings()
    aware: AwareSettings = AwareSettings()
    cleaning: CleaningSettings = CleaningSettings()
    morphs: SegmenterSettings = SegmenterSettings()
    lm: LanguageModel | list[LanguageModel] = LanguageModel()
    """A table of settings, the name or file of a recipe, or a list of these."""
    alignment: AlignmentSettings = AlignmentSettings()
    phrases: PhraseSettings = PhraseSettings()
    context: ContextSettings = ContextSettings()
    search: SearchSettings = SearchSettings()
    tuning: TuningSettings = TuningSettings()
    engine: Literal["builtin", "moses"] = "builtin"
    moses: MosesSettings = MosesSettings()
    seeds: list[Annotated[StrictInt, Field(ge=0)]] = Field(default=[0], min_length=1)
    """Of tuning. The system that is saved is the first seed's."""
    train_size: StrictInt | None = Field(default=None, ge=1)
    """Train on only this many of the first lines."""
    segmenters: dict[str, UserFile] = {}
    """By language: a saved model or a Morfessor file, used in place of training one."""
    annotations: dict[str, UserFile] = {}
    """By language: gold segmentations for the segmenter to learn from."""

    spelling: SpellingSettings = SpellingSettings()
    extra: list[Extra] = []
    monolingual: list[Monolingual] = []
    back_translation: bool = False
    """Whether a system of the other direction makes pairs of the target's monolingual text."""
    origins: list[str] | None = Field(default=None, min_length=1)
    """The files, origins or kinds of text to train on. By default all."""

    @property
    def language_models(self) -> list[LanguageModel]:
        return self.lm if isinstance(self.lm, list) else [self.lm]

    def described(self) -> dict[str, Any]:
        """The settings that the system follows, with a hash of what each of its files holds."""
        values = with_hashes(self.model_dump(mode="json"))
        if self.engine == "moses":
            values["phrases"]["smoothing"] = self.moses.smoothing
            values["whole_words"] = False
        return values

    def languages(self) -> dict[str, set[str]]:
        """By key, the languages that it names."""
        return {
            "segmenters": set(self.segmenters),
            "annotations": set(self.annotations),
            "text.letters": set(letters if isinstance(letters := self.text.letters, dict) else ()),
            "spelling.rules": set(self.spelling.rules),
            "extra": {language for extra in self.extra for language in extra.named_languages},
            "monolingual": {text.language for text in self.monolingual if text.language},
            "lm": {model.language for model in self.language_models if model.language},
        }

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: list[int]) -> list[int]:
        if len(set(seeds)) < len(seeds):
            raise ValueError("a seed is given twice")
        return seeds

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        if self.units == "morph-aware" and self.segment != "both":
            raise ValueError("a morph-aware system uses the morphs of both sides")
        lmplz = self.engine == "moses" and self.moses.language_model == "lmplz"
        if lmplz and any(model.is_varigram for model in self.language_models):
            raise ValueError("lmplz cannot estimate a varigram; leave out moses.language_model")
        if self.annotations and (method := self.morphs.method) != "categories-map":
            raise ValueError(f"annotations: '{method}' cannot use gold words; categories-map can")
        for language in sorted(set(self.annotations) & set(self.segmenters)):
            raise ValueError(f"annotations.{language}: a ready segmenter learns nothing; give one")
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

    @field_validator("extra", "monolingual", "origins", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str | Path | Mapping) else value

    @field_validator("lm", mode="before")
    @classmethod
    def _read_language_models(cls, value: Any) -> Any:
        """Here, so that a fault is reported for the form that was given and not for both."""
        if value == []:
            raise ValueError("a system needs a language model")
        form = list[LanguageModel] if isinstance(value, list) else LanguageModel
        return TypeAdapter(form).validate_python(language_model_tables(value, Path()))


def resolved(values: Mapping[str, Any], folder: Path, origin: object) -> dict[str, Any]:
    """Settings as a file in `folder` gives them, in a form that no longer depends on that place."""
    values = dict(values)
    if "seed" in values:
        values["seeds"] = [values.pop("seed")]
    if "lm" in values:
        try:
            values["lm"] = language_model_tables(values["lm"], folder)
        except InputError as error:
            raise InputError(f"{origin}: lm: {error}") from None
    values |= {
        key: within(folder, values[key]) for key in ("extra", "monolingual") if key in values
    }
    for key in "segmenters", "annotations":
        if isinstance(files := values.get(key), Mapping):
            values[key] = {language: within(folder, file) for language, file in files.items()}
    return values
