"""Progress on standard error: bars on a terminal, log lines elsewhere, nothing unless asked for."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger("smt_morph")

SECONDS_BETWEEN_LINES = 10.0
_bars_lock = Lock()


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: live bars replace sys.stderr to keep lines above themselves.
        print(record.getMessage(), file=sys.stderr, flush=True)


def show_progress() -> None:
    """Report progress from now on. The command line does; the Python API is silent by default."""
    log.handlers = [_StandardError()]
    log.setLevel(logging.INFO)


@contextmanager
def task(name: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """A piece of work. Call what it yields with the number of steps just done, from any thread."""
    if log.isEnabledFor(logging.INFO) and sys.stderr.isatty():
        with _bar(name, total) as advance:
            yield advance
        return
    done, reported = 0, time.monotonic()

    def log_line(steps: int) -> None:
        nonlocal done, reported
        done += steps
        if time.monotonic() - reported >= SECONDS_BETWEEN_LINES:
            reported = time.monotonic()
            log.info("%s: %d%s", name, done, f" of {total}" if total else "")

    yield log_line


@contextmanager
def _bar(name: str, total: int | None) -> Iterator[Callable[[int], None]]:
    from rich.markup import escape

    with _bars_lock:
        bars = _bars()
        bars.start()
        bar = bars.add_task(escape(name), total=total)
    try:
        yield lambda steps: bars.advance(bar, steps)
    finally:
        with _bars_lock:
            bars.remove_task(bar)
            if not bars.tasks:
                bars.stop()


@cache
def _bars() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
