"""Values on disk: a folder of `.npy` files beside a JSON header, memory-mapped when loaded.

A value is an array, a JSON scalar, a list, tuple or string-keyed dict of values, or an instance of
a class marked `@stored`. Loading builds only such classes, so a model file never runs code.
"""

import dataclasses
import json
import os
from collections.abc import Callable
from pathlib import Path
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
import xxhash

from smt_morph.support.errors import InputError
from smt_morph.support.files import check_writable, replacing

FORMAT_VERSION = 1
HEADER = "model.json"

Class = TypeVar("Class", bound=type)

_classes: dict[str, type] = {}
_kinds: dict[type, str] = {}


def stored(kind: str) -> Callable[[Class], Class]:
    """Mark a dataclass, named tuple or `Settings` as storable. `kind` and the fields' names are
    part of the file format; the class's own name and place are not."""

    def register(cls: Class) -> Class:
        _classes[kind], _kinds[cls] = cls, kind
        return cls

    return register


def check_destination(folder: Path) -> None:
    """Refuse a place where saving would fail, or would destroy anything but an earlier model."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file, but a model is a folder; choose another name")
    if folder.is_dir() and (present := {path.name for path in folder.iterdir()}):
        header = (folder / HEADER).read_bytes() if HEADER in present else b""
        for name in sorted(present):
            if (b'"checksum"' if name == HEADER else f'"{name}"'.encode()) not in header:
                raise InputError(f"{folder}: holds {name}, no part of a model; choose another name")
    check_writable(folder)


def save(value: object, folder: str | Path) -> None:
    """Write `value` as `folder`, whole or not at all, replacing any model that is there."""
    folder = Path(folder)
    check_destination(folder)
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
        if header["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{folder}: has format version {header['format_version']}, and this smt-morph "
                f"reads up to {FORMAT_VERSION}; upgrade smt-morph"
            )
        if header["checksum"] != _tree_digest(header["value"]):
            raise ValueError(f"{HEADER} has changed")
        value = _decode(header["value"], folder)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{folder}: the model is damaged: {error}") from None
    if not isinstance(value, expected):
        raise InputError(f"{folder}: holds another kind of model ({_kinds.get(type(value))})")
    return value


def digest(value: object) -> str:
    """A hash of the whole content of `value`."""
    return _tree_digest(_encode(value, "value", {}))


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


def _decode(tree: Any, folder: Path) -> Any:
    if isinstance(tree, list):
        return [_decode(item, folder) for item in tree]
    if not isinstance(tree, dict):
        return tree
    if "array" in tree:
        return _read_array(folder / Path(tree["array"]).name, tree["checksum"])
    if "tuple" in tree:
        return tuple(_decode(tree["tuple"], folder))
    if "dict" in tree:
        return {key: _decode(item, folder) for key, item in tree["dict"].items()}
    if tree["kind"] not in _classes:
        raise InputError(f"{folder}: holds another kind of model ({tree['kind']})")
    return _classes[tree["kind"]](**_decode({"dict": tree["fields"]}, folder))


def _write_array(array: np.ndarray, path: Path) -> None:
    """Write `array`, or link to the file it was loaded from: systems share their large parts."""
    mapped = array.base
    if isinstance(mapped, np.memmap) and mapped.filename and mapped.shape == array.shape:
        try:
            os.link(mapped.filename, path)
            _read_array(path, _array_digest(array))
            return
        except (OSError, ValueError):
            path.unlink(missing_ok=True)
    np.save(path, array, allow_pickle=False)


def _read_array(path: Path, checksum: str) -> np.ndarray:
    try:
        # Checked through a mapping of its own, so that unused parts do not stay in memory.
        intact = _array_digest(np.load(path, mmap_mode="r")) == checksum
    except (FileNotFoundError, EOFError, ValueError, SyntaxError, TokenError):
        intact = False
    if not intact:
        raise ValueError(f"{path.name} is missing, cut short or changed")
    # Copy-on-write, because Numba would compile every kernel again for read-only arrays.
    return np.asarray(np.load(path, mmap_mode="c"))
