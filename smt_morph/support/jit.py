"""The kinds of compiled function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import register_jitable

from smt_morph.support.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """An entry point, called from Python: cached on disk, and free of the GIL."""
    dispatcher: Any = njit(nogil=True, error_model="numpy")(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def routine(function: Function) -> Function:
    """A part of a kernel that allocates nothing and returns no array.

    It counts no references. Counting is atomic, so in an inner loop over a shared model it costs
    more than the work and stops threads from scaling.
    """
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


def inline(function: Function) -> Function:
    """A small `routine`, always inlined so that tuples of arrays are not copied to call it."""
    options = register_jitable(_nrt=False, error_model="numpy", forceinline=True)
    return cast(Function, options(function))


def vectorised(function: Function) -> Function:
    """An `inline` routine whose sums may be taken in any order, so that vector units run them."""
    options = register_jitable(_nrt=False, error_model="numpy", fastmath=True, forceinline=True)
    return cast(Function, options(function))
