"""The files that settings name."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import model_validator

from smt_morph.corpus.inputs import file_checksum
from smt_morph.support.settings import Settings
from smt_morph.support.storage import HEADER

Value = TypeVar("Value")


class UserFile(Settings):
    """Written as a path, or as a table with an encoding."""

    path: str
    encoding: str = "utf-8"

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        value = {"path": value} if isinstance(value, str | Path) else value
        is_path = isinstance(value, Mapping) and isinstance(value.get("path"), Path)
        return {**value, "path": str(value["path"])} if is_path else value

    def read(self, reader: Callable[[Path, str], Value]) -> Value:
        """The systems of a run get one and the same value, so it is read and hashed once."""
        return _read(reader, self.path, self.encoding, content_hash(self.path))


@lru_cache(maxsize=16)
def _read(reader: Callable[[Path, str], Value], path: str, encoding: str, content: str) -> Value:
    return reader(Path(path), encoding)


def content_hash(path: str) -> str:
    """Of a file, or of a saved model: its header holds the checksums of its arrays."""
    header = Path(path, HEADER)
    return file_checksum(header if header.is_file() else Path(path))


def within(folder: Path, files: Any) -> Any:
    """A file as settings write it, or a list of them, with each path taken from `folder`."""
    if isinstance(files, list):
        return [within(folder, file) for file in files]
    if isinstance(files, Mapping):
        return {k: within(folder, v) if k == "path" else v for k, v in files.items()}
    return str(folder / Path(files).expanduser()) if isinstance(files, str | Path) else files


def with_hashes(values: Any) -> Any:
    """Dumped settings, with each file as its name and a hash of what it holds."""
    if isinstance(values, list):
        return list(map(with_hashes, values))
    if not isinstance(values, dict):
        return values
    if isinstance(path := values.get("path"), str):
        return values | {"path": Path(path).name, "hash": content_hash(path)}
    return {key: with_hashes(value) for key, value in values.items()}


def paths_in(settings: Any) -> list[str]:
    """Those of all the files that settings name, at any depth."""
    if isinstance(settings, UserFile):
        return [settings.path]
    if isinstance(settings, Settings | dict):
        settings = list(dict(settings).values())
    return [path for item in settings for path in paths_in(item)] if type(settings) is list else []
