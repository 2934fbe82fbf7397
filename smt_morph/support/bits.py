"""Bit tricks for kernels."""

from collections.abc import Callable
from typing import cast

from numba.cpython.unsafe import numbers

trailing_zeros = cast(Callable[[int], int], numbers.trailing_zeros)
"""The place of the lowest set bit, in one machine instruction."""
