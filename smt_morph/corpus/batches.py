"""Batches that are as large as the input allows without waiting for it."""

from collections.abc import Iterable, Iterator
from queue import Empty, Queue
from threading import Thread

MOST_LINES = 2000
MOST_CHARACTERS = 1_000_000
PATIENCE = 0.002
"""Seconds to wait for a further line before answering those that have come."""


def ready_batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Large batches from a file, and each line as it comes from a pipe or a terminal."""
    waiting: Queue[str | Exception | None] = Queue(MOST_LINES)

    def read() -> None:
        try:
            for line in lines:
                waiting.put(line)
            waiting.put(None)
        except Exception as error:
            waiting.put(error)

    Thread(target=read, daemon=True).start()
    batch: list[str] = []
    characters = 0
    while True:
        try:
            line = waiting.get(timeout=PATIENCE if batch else None)
        except Empty:
            yield batch
            batch, characters = [], 0
            continue
        if isinstance(line, Exception):
            raise line
        if line is None:
            break
        batch.append(line)
        characters += len(line)
        if len(batch) == MOST_LINES or characters >= MOST_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
