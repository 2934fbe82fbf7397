"""Running GIL-free kernels on several cores."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import TypeVar

from smt_morph.support.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def job_count(jobs: int | None) -> int:
    """`jobs`, or by default all the cores that this process may use."""
    if jobs is not None:
        if not isinstance(jobs, Integral) or jobs < 1:
            raise InputError(f"jobs: should be a whole number of at least 1, not {jobs!r}")
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> list[Result]:
    """`function` of each item, in order."""
    items = list(items)
    threads = min(job_count(jobs), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def chunks(length: int, size: int) -> list[tuple[int, int]]:
    """Ranges that tile `length`. They ignore the thread count, so results do too."""
    return [(start, min(start + size, length)) for start in range(0, length, size)]
