"""Versions of code, read from the source itself so that no one has to remember to raise them."""

import dataclasses
import platform
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

import xxhash

import smt_morph

PACKAGE = Path(smt_morph.__file__).parent
LIBRARIES = frozenset(
    "morfessor nltk numba numpy rapidfuzz sacrebleu sacremoses scipy sentencepiece "
    "simplemma torch".split()
)
"""Those whose release can change a result."""

_IMPORT = re.compile(r"^ *(?:import ([\w.]+)|from ([\w.]+) import (\([^)]*|.*))", re.MULTILINE)


def text_digest(*parts: str) -> str:
    return xxhash.xxh3_128_hexdigest("\0".join(parts).encode(errors="surrogateescape"))


@cache
def code_version(module: str) -> str:
    """A hash of a module, of all that it imports from this package, and of their libraries."""
    seen, waiting = {module}, [module]
    while waiting:
        fresh = _imports(waiting.pop()) - seen
        seen |= fresh
        waiting += fresh - LIBRARIES
    return text_digest(
        *(_library_version(name) if name in LIBRARIES else _source(name) for name in sorted(seen))
    )


def class_modules(value: object) -> set[str]:
    """Our modules that define the classes in `value`. Their methods are part of its meaning."""
    names = {type(part).__module__ for part in _parts(value)}
    return {name for name in names if name.startswith("smt_morph.")}


def run_versions() -> dict[str, str]:
    files = sorted(path for path in PACKAGE.rglob("*.*") if "__pycache__" not in path.parts)
    return {
        "smt-morph": smt_morph.__version__,
        "source": xxhash.xxh3_64_hexdigest(b"".join(path.read_bytes() for path in files)),
        "python": platform.python_version(),
        **{name: version for name in sorted(LIBRARIES) if (version := _library_version(name))},
    }


def _parts(value: object) -> Iterator[object]:
    yield value
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _parts(item)


def _own_file(module: str) -> Path:
    return PACKAGE.parent / f"{module.replace('.', '/')}.py"


@cache
def _source(module: str) -> str:
    file = getattr(sys.modules.get(module), "__file__", None) or _own_file(module)
    return Path(file).read_text("utf-8")


@cache
def _imports(module: str) -> frozenset[str]:
    """Read from the text, because imports inside functions count too."""
    found = set()
    for whole, parent, names in _IMPORT.findall(_source(module)):
        imported = whole or parent
        if (package := imported.partition(".")[0]) in LIBRARIES:
            found.add(package)
        elif package == "smt_morph":
            candidates = [imported, *(f"{imported}.{name}" for name in re.findall(r"\w+", names))]
            found.update(name for name in candidates if _own_file(name).is_file())
    return frozenset(found)


@cache
def _library_version(name: str) -> str:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return ""
