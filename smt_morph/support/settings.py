"""Settings: frozen, validated, and named as in experiment files."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from smt_morph.support.errors import InputError, suggestion


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _refusal(type(self), error, type(self).__name__) from None

    # Pydantic's mark of a constructor that it need not call for nested tables.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_booleans_as_numbers(cls, value: Any, field: ValidationInfo) -> Any:
        wanted = cls.model_fields[str(field.field_name)].annotation
        if isinstance(value, bool) and {int, float} & {wanted, *get_args(wanted)}:
            raise ValueError(f"should be a number, not {str(value).lower()}")
        return value

    @classmethod
    def parse(cls, values: Mapping[str, Any], origin: object = "settings") -> Self:
        """Validate `values`. A fault is reported with its `origin`, its key and any near match."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise _refusal(cls, error, origin) from None

    @classmethod
    def of(cls, given: Self | Mapping[str, Any] | None) -> Self:
        """Settings as the Python API takes them: ready, as a dictionary, or by default."""
        return given if isinstance(given, cls) else cls.parse(given or {})  # type: ignore[arg-type]

    @classmethod
    def upgraded(cls, fields: dict[str, Any], version: int) -> dict[str, Any]:
        """Nested settings are stored as plain tables, so their upgrades start from here."""

        def upgrade(value: Any, inner: Any) -> Any:
            if isinstance(value, list):
                return [upgrade(item, inner) for item in value]
            return inner.upgraded(value, version) if inner and isinstance(value, dict) else value

        inner = {key: _inner_model(field.annotation) for key, field in cls.model_fields.items()}
        return {key: upgrade(value, inner.get(key)) for key, value in fields.items()}


def _refusal(model: type[BaseModel], error: ValidationError, origin: object) -> InputError:
    faults = error.errors()
    # A misspelt key also leaves the right one missing; the misspelling is the cause.
    fault = next((f for f in faults if f["type"] == "extra_forbidden"), faults[0])
    key = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "extra_forbidden":
        hint = suggestion(str(fault["loc"][-1]), _keys_beside(model, fault["loc"]))
        return InputError(f"{origin}: unknown key '{key}'; {hint}")
    cause = fault["msg"].removeprefix("Value error, ")
    if fault["type"] not in ("missing", "value_error"):
        cause += f", not {fault['input']!r}"
    return InputError(f"{origin}: {key + ': ' if key else ''}{cause}")


def _keys_beside(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    """The keys of the table that holds `location`."""
    for part in location[:-1]:
        if part in model.model_fields:
            model = _inner_model(model.model_fields[str(part)].annotation) or model
    return list(model.model_fields)


def _inner_model(annotation: Any) -> type[BaseModel] | None:
    if not get_args(annotation) and isinstance(annotation, type):
        return annotation if issubclass(annotation, BaseModel) else None
    return next(filter(None, map(_inner_model, get_args(annotation))), None)


def parse_toml(text: str, origin: object) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{origin}: not valid TOML: {error}") from None


def shipped_folder(name: str) -> Path:
    """Where the files of the project's `pipelines`, `europarl` or `lm` folder are installed."""
    return Path(str(files(f"smt_morph_data.{name}")))


def find_definition(folder: str, name_or_path: str | Path) -> Path:
    """A TOML file of the user's, or the one of that name that ships in `folder`."""
    path = Path(name_or_path)
    if path.is_file() or path.suffix or len(path.parts) > 1:
        return path
    shipped = {file.stem: file for file in shipped_folder(folder).glob("*.toml")}
    if path.name not in shipped:
        raise InputError(f"{path}: no such file or name; {suggestion(path.name, shipped)}")
    return shipped[path.name]
