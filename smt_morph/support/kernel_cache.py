"""Numba's disk cache, made safe across files and against damage, and vocal when it misses."""

import linecache
import os
import pickle
import sys
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import FunctionType
from typing import Any, cast
from uuid import uuid4

import numba
import xxhash
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from smt_morph.support.progress import log

CHECKSUM_BYTES = 8


class KernelCache(FunctionCache):
    """One file for each compiled kernel, named by a hash of all that went into it.

    Numba's own index watches only the kernel's file, so it would serve stale code after an upgrade,
    and two processes that compile at once can mix up its entries.
    """

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first import all that it needs for compiling, which takes longer than loading.
        rtsys.initialize(context)
        with suppress(OSError):
            content = self._path(signature, context.codegen()).read_bytes()
            checksum, code = content[:CHECKSUM_BYTES], content[CHECKSUM_BYTES:]
            if checksum == xxhash.xxh3_64_digest(code):
                return self._impl.rebuild(context, pickle.loads(code))
        _announce_compiling()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not self._impl.check_cachable(compiled):
            return
        path, code = self._path(signature, compiled.codegen), dumps(self._impl.reduce(compiled))
        draft = path.with_suffix(f".{uuid4().hex}")
        with suppress(OSError):  # on a full disk the kernel still runs
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(xxhash.xxh3_64_digest(code) + code)
                os.replace(draft, path)
            finally:
                draft.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path:
        config: Any = numba.config
        tools = numba.__version__, sys.version, codegen.magic_tuple(), config.BOUNDSCHECK
        key = repr((tools, self._sources, list(map(_layout, signature))))
        name = f"{self._py_func.__name__}-{xxhash.xxh3_128_hexdigest(key.encode())}.nbc"
        return Path(config.CACHE_DIR or self.cache_path, name)

    @cached_property
    def _sources(self) -> str:
        found: dict[str, str] = {}
        _collect_sources(self._py_func, found)
        return xxhash.xxh3_64_hexdigest(repr(sorted(found.items())).encode())


def _layout(kind: Any) -> object:
    """A Numba type in full: its own name leaves out a named tuple's module, fields and methods."""
    if not isinstance(kind, numba.types.BaseTuple):
        return str(kind)
    named = getattr(kind, "instance_class", tuple)
    methods: dict[str, str] = {}
    for name, method in vars(named).items():
        if isinstance(method, FunctionType) and not name.startswith("_"):
            _collect_sources(method, methods)
    return repr(named), getattr(named, "_fields", ()), methods, list(map(_layout, cast(Any, kind)))


def _collect_sources(function: FunctionType, found: dict[str, str]) -> None:
    """The hashes of the files of all that `function` calls, and the constants that those read."""
    name = f"{function.__module__}.{function.__qualname__}"
    # The first function may be a user's, and so may its neighbours.
    if name in found or not name.startswith(("smt_morph.", next(iter(found), name).split(".")[0])):
        return
    found[name] = _file_digest(function.__code__.co_filename)
    for used in function.__code__.co_names:
        value = function.__globals__.get(used)
        value = getattr(value, "py_func", value)
        if isinstance(value, FunctionType):
            _collect_sources(value, found)
        elif isinstance(value, type) and hasattr(value, "_fields"):
            found[f"{value.__module__}.{used}"] = repr(value._fields)
        elif isinstance(value, int | float):
            found[f"{function.__module__}.{used}"] = repr(value)


@cache
def _file_digest(path: str) -> str:
    return xxhash.xxh3_64_hexdigest("".join(linecache.getlines(path)).encode())  # cells too


@cache
def _announce_compiling() -> None:
    log.info("compiling kernels for this machine; this happens once")
