"""Values on disk: a folder of `.npy` files beside a JSON header, memory-mapped when loaded.

A value is an array, a JSON scalar, a list, tuple or string-keyed dict of values, or an instance of
a class marked `@stored`. Loading builds only such classes, so a model file never runs code.
"""

import dataclasses
import json
import os
import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
import xxhash

from smt_morph.support.errors import InputError
from smt_morph.support.files import HEADER, check_folder, replacing
from smt_morph.support.mapping import map_array, mapped_file
from smt_morph.support.settings import Settings

FORMAT_VERSION = 2

Class = TypeVar("Class", bound=type)

_classes: dict[str, type] = {}
_kinds: dict[type, str] = {}


def stored(kind: str) -> Callable[[Class], Class]:
    """Mark a dataclass, named tuple or `Settings` as storable. `kind` and the fields' names are
    part of the file format; the class's own name and place are not.

    A class whose fields have changed defines the class method `upgraded(fields, version)`, which
    turns the decoded fields of an older format into today's.
    """

    def register(cls: Class) -> Class:
        _classes[kind], _kinds[cls] = cls, kind
        return cls

    return register


def check_destination(folder: str | Path, kind: type, inputs: Iterable[object] = ()) -> None:
    """Refuse a place where saving would fail, or would destroy one of the command's `inputs` or
    anything but an earlier model of this `kind`. All the classes of a package are of one kind, so
    any segmenter gives way to another."""

    def is_alike(held: str) -> bool:
        modules = _homes() | {name: cls.__module__ for name, cls in _classes.items()}
        held_module = "builtins" if held == "value" else modules.get(held, "")
        return held_module.split(".")[:2] == kind.__module__.split(".")[:2]

    check_folder(folder, is_alike, inputs)


def save(value: object, folder: str | Path) -> None:
    """Write `value` as `folder`, whole or not at all, replacing a model of its kind."""
    check_destination(folder, type(value) if type(value) in _kinds else object)
    arrays: dict[str, np.ndarray] = {}
    tree = _encode(value, "value", arrays)
    with replacing(folder) as draft:
        draft.mkdir()
        for name, array in arrays.items():
            _write_array(array, draft / name)
        header = {"format_version": FORMAT_VERSION, "checksum": _tree_digest(tree), "value": tree}
        (draft / HEADER).write_text(json.dumps(header, indent=1), "utf-8")


def load(folder: str | Path, expected: Any = object) -> Any:
    """The value saved as `folder`, which must be an instance of `expected`, a class or a union."""
    folder = Path(folder)
    if not (folder / HEADER).is_file():
        cause = f"not a model: it has no {HEADER}" if folder.exists() else "no such model"
        raise InputError(f"{folder}: {cause}")
    try:
        header = json.loads((folder / HEADER).read_bytes())
        if (version := header["format_version"]) > FORMAT_VERSION:
            raise InputError(
                f"{folder}: has format version {version}, and this smt-morph "
                f"reads up to {FORMAT_VERSION}; upgrade smt-morph"
            )
        if header["checksum"] != _tree_digest(header["value"]):
            raise ValueError(f"{HEADER} has changed")
        value = _decode(header["value"], folder, version)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: the model is damaged: {error}") from None
    if not isinstance(value, expected):
        raise InputError(f"{folder}: holds another kind of model ({_kinds.get(type(value))})")
    return value


def digest(value: object) -> str:
    """A hash of the whole content of `value`."""
    return _tree_digest(_encode(value, "value", {}))


@cache
def _homes() -> dict[str, str]:
    """The module that defines each kind, read from the source so that no list needs keeping."""
    root = Path(__file__).parent.parent
    return {
        kind: ".".join(file.relative_to(root.parent).with_suffix("").parts)
        for file in root.rglob("*.py")
        for kind in re.findall(r'\n@(?:storage\.)?stored\("(.+)"\)', file.read_text("utf-8"))
    }


def _tree_digest(tree: object) -> str:
    return xxhash.xxh3_128_hexdigest(json.dumps(tree).encode())


def _array_digest(array: np.ndarray) -> str:
    content = xxhash.xxh3_64(f"{array.dtype.descr}{array.shape}".encode())
    content.update(array.reshape(-1).view(np.uint8).data)
    return content.hexdigest()


def _fields(value: Any) -> dict[str, object]:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else value.model_dump(mode="json")


def _encode(value: Any, name: str, arrays: dict[str, np.ndarray]) -> Any:
    """`value` as JSON, with its arrays set aside under the names of their files."""
    if isinstance(value, np.ndarray):
        file = f"{len(arrays):02}-{name}.npy"
        arrays[file] = np.require(value, requirements="C")
        return {"array": file, "checksum": _array_digest(arrays[file])}
    if type(value) in _kinds:
        fields = {key: _encode(item, key, arrays) for key, item in _fields(value).items()}
        return {"kind": _kinds[type(value)], "fields": fields}
    if isinstance(value, dict):
        return {"dict": {key: _encode(item, name, arrays) for key, item in value.items()}}
    if type(value) in (list, tuple):
        items = [_encode(item, name, arrays) for item in value]
        return items if isinstance(value, list) else {"tuple": items}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    raise TypeError(f"{type(value).__name__} is not marked @stored")


def _decode(tree: Any, folder: Path, version: int) -> Any:
    if isinstance(tree, list):
        return [_decode(item, folder, version) for item in tree]
    if not isinstance(tree, dict):
        return tree
    if "array" in tree:
        return _read_array(folder / Path(tree["array"]).name, tree["checksum"])
    if "tuple" in tree:
        return tuple(_decode(tree["tuple"], folder, version))
    if "dict" in tree:
        return {key: _decode(item, folder, version) for key, item in tree["dict"].items()}
    if (kind := tree["kind"]) not in _classes and kind in _homes():
        import_module(_homes()[kind])
    if kind not in _classes:
        raise InputError(f"{folder}: holds another kind of model ({kind})")
    cls: Any = _classes[kind]
    fields = _decode({"dict": tree["fields"]}, folder, version)
    if version < FORMAT_VERSION and hasattr(cls, "upgraded"):
        fields = cls.upgraded(fields, version)
    return cls.parse(fields, folder) if issubclass(cls, Settings) else cls(**fields)


def _write_array(array: np.ndarray, path: Path) -> None:
    """Write `array`, or link to the file it was loaded from: systems share their large parts."""
    if source := mapped_file(array):
        try:
            os.link(source, path)
            _read_array(path, _array_digest(array))
            return
        except (OSError, ValueError):
            path.unlink(missing_ok=True)
    np.save(path, array, allow_pickle=False)


def _read_array(path: Path, checksum: str) -> np.ndarray:
    try:
        # Checked through a mapping of its own, so that unused parts do not stay in memory.
        checked = np.load(path, mmap_mode="r")
        if _array_digest(checked) == checksum:
            return map_array(path, checked)
    except (FileNotFoundError, EOFError, ValueError, SyntaxError, TokenError):
        pass
    raise ValueError(f"{path.name} is missing, cut short or changed")
