"""Trained segmenters: arrays and settings, which load without PyTorch and need it to run."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import overload

from smt_morph.canonical.settings import Task, require_torch
from smt_morph.corpus.lines import read_lines
from smt_morph.support import storage


class CanonicalModel(ABC):
    task: Task

    def __repr__(self) -> str:
        return f"<{type(self).__name__} for {self.task}s>"

    @overload
    def analyse(self, lines: str, jobs: int | None = None) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def analyse(self, lines: Iterable[str], jobs: int | None = None) -> list[str]: ...
    def analyse(self, lines: Iterable[str], jobs: int | None = None) -> str | list[str]:
        """The morphemes of a word or sentence, or of each of many, as in a file's second column."""
        if isinstance(lines, str):
            return self.analyse([lines], jobs)[0]
        require_torch()
        return self._analyse(list(read_lines(lines)), jobs)

    @abstractmethod
    def _analyse(self, lines: list[str], jobs: int | None) -> list[str]: ...

    def save(self, folder: str | Path) -> None:
        storage.save(self, folder)


def load_canonical(folder: str | Path) -> CanonicalModel:
    require_torch()
    return storage.load(folder, CanonicalModel)
