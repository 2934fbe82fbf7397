"""A user's file as the argument of a stage."""

from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path

import xxhash

from smt_morph.corpus.lines import read_lines
from smt_morph.support.errors import InputError


@dataclass(frozen=True)
class InputFile:
    path: Path
    encoding: str | None
    checksum: str

    @classmethod
    def of(cls, path: str | Path, encoding: str | None = "utf-8") -> "InputFile":
        return cls(Path(path).absolute(), encoding, file_checksum(Path(path)))

    @property
    def stage_key(self) -> list[str | None]:
        """What a stage's key holds of the file: its content and encoding, and not its name."""
        return ["file", self.checksum, self.encoding]

    def lines(self) -> Iterator[str]:
        yield from read_lines(self.path, self.encoding)
        if file_checksum(self.path) != self.checksum:
            raise InputError(f"{self.path}: changed during the run; run the same command again")


def file_checksum(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return file_digest(stream, xxhash.xxh3_128).hexdigest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
