"""Numba's disk cache, made safe across files, quicker to open, and vocal when it misses."""

from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import xxhash
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from smt_morph.support.progress import log


class KernelCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it needs for compiling, which takes longer than loading.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            if compiled := self._load_overload(signature, context):
                return compiled
        _announce_compiling()
        return None

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba watches only the kernel's own file, and would serve stale code after an upgrade.
        return *super()._index_key(signature, codegen), self._sources

    @cached_property
    def _sources(self) -> str:
        found: dict[str, str] = {}
        _collect_sources(self._py_func, found)
        return xxhash.xxh3_64_hexdigest(repr(sorted(found.items())).encode())


def _collect_sources(function: FunctionType, found: dict[str, str]) -> None:
    """The hashes of the files of all that `function` calls, and the constants that those read."""
    name = f"{function.__module__}.{function.__qualname__}"
    if name in found or not name.startswith("smt_morph."):
        return
    found[name] = _file_digest(function.__code__.co_filename)
    for used in function.__code__.co_names:
        value = function.__globals__.get(used)
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType):
            _collect_sources(value, found)
        elif isinstance(value, int | float):
            found[f"{function.__module__}.{used}"] = repr(value)


@cache
def _file_digest(path: str) -> str:
    return xxhash.xxh3_64_hexdigest(Path(path).read_bytes())


@cache
def _announce_compiling() -> None:
    log.info("compiling kernels for this machine; this happens once")
