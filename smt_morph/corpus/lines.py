"""The one reader and writer of text files."""

import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, TypeGuard
from unicodedata import normalize

from xopen import xopen

from smt_morph.support.errors import EncodingError, InputError
from smt_morph.support.files import STANDARD_STREAM, writing

MAX_LINE_LENGTH = 1_000_000
BLOCK = 1 << 16

Lines = str | Path | Iterable[str]
"""A file's path, or the lines themselves."""


class FileError(InputError):
    """A fault in a named text, and perhaps in one line of it."""

    def __init__(self, name: str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{name}, line {line}: {cause}" if line else f"{name}: {cause}")
        self.name, self.cause, self.line = name, cause, line

    def __reduce__(self) -> tuple[object, ...]:
        return FileError, (self.name, self.cause, self.line)


def is_path(text: object) -> TypeGuard[str | Path]:
    return isinstance(text, str | os.PathLike)


def display_name(text: object, otherwise: str = "the given lines") -> str:
    if not is_path(text):
        return otherwise
    return "standard input" if str(text) == STANDARD_STREAM else str(text)


def read_lines(
    text: Lines, encoding: str | None = None, name: str = "", compose: bool = True
) -> Iterator[str]:
    """The lines of a plain or compressed file, standard input ("-") or a list, as they arrive.

    Only LF ends a line. Lines come without their ending or a byte-order mark, by default in NFC.
    Without an `encoding` the file must be UTF-8. Messages call the text `name`, if one is given.
    """
    return chain.from_iterable(
        block.split("\n") for block in read_blocks(text, encoding, name, compose)
    )


def read_blocks(
    text: Lines, encoding: str | None = None, name: str = "", compose: bool = True
) -> Iterator[str]:
    """The same lines, joined by line feeds: many at a time from a file, and one from a pipe."""
    name, number = name or display_name(text), 0
    blocks = _decoded(text, encoding or "utf-8", name) if is_path(text) else _listed(text, name)
    try:
        for block in blocks:
            if "\r" in block or "\ufeff" in block:
                block = "\n".join(line.rstrip("\r").lstrip("\ufeff") for line in block.split("\n"))
            if (place := _first_fault(block)) >= 0:
                number += block.count("\n", 0, place)
                if is_path(text):
                    raise UnicodeError
                raise FileError(name, f"has {block[place]!a}, which is no text", number + 1)
            number += block.count("\n") + 1
            if len(block) - block.rfind("\n") - 1 > MAX_LINE_LENGTH:
                hint = "; only LF ends a line, not CR" if "\r" in block[-BLOCK:] else ""
                raise FileError(name, f"is past the limit of 1 MB a line{hint}", number)
            yield normalize("NFC", block) if compose else block
    except UnicodeError:
        fault = f"not {encoding or 'utf-8'} text; unless it is a binary file"
        if encoding:
            raise EncodingError(f"{name}, line {number + 1}: {fault}, name its encoding") from None
        raise FileError(name, f"{fault}, save it as UTF-8", number + 1) from None


@contextmanager
def open_bytes(path: str | Path, name: str) -> Iterator[IO[bytes]]:
    """The unpacked bytes of a file, for a format that declares its own encoding."""
    try:
        with xopen(str(path), "rb", threads=0) as stream:
            yield stream
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"damaged compressed file ({error})"
        raise FileError(name, cause) from None


def _decoded(path: str | Path, encoding: str, name: str) -> Iterator[str]:
    size = BLOCK if str(path) != STANDARD_STREAM and os.path.isfile(path) else 0
    with open_bytes(path, name) as packed:
        try:
            stream = io.TextIOWrapper(packed, encoding, "surrogateescape", newline="\n")
        except LookupError:
            raise EncodingError(f"{encoding}: no such encoding; name one") from None
        first = True
        while block := stream.read(size) + stream.readline(MAX_LINE_LENGTH + 2):
            if first and block[-1] == "\r" and "\n" not in block and len(block) < MAX_LINE_LENGTH:
                block = block.replace("\r", "\n")  # a whole file with the old Macintosh's line ends
            first = False
            yield block.removesuffix("\n")


def _listed(lines: object, name: str) -> Iterator[str]:
    if not isinstance(lines, Iterable):
        raise FileError(name, f"should be a path or a list of lines, not {type(lines).__name__}")
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise FileError(name, f"should be a string, not {type(line).__name__}", number)
        if "\n" in (text := line.removesuffix("\n")):
            raise FileError(name, "has a line feed inside; give one line an item", number)
        yield text


def _first_fault(text: str) -> int:
    """The place of the first null or undecoded byte, or -1."""
    try:
        text.partition("\0")[0].encode()
    except UnicodeEncodeError as error:
        return error.start
    return text.find("\0")


def read_text(text: Lines, encoding: str | None = None) -> str:
    return "\n".join(read_blocks(text, encoding))


@contextmanager
def line_writer(path: str | Path) -> Iterator[Callable[[Iterable[str]], None]]:
    """Write UTF-8 lines, compressed if the name says so. The file appears whole or not at all."""
    with writing(path) as stream:
        yield lambda lines: stream.writelines(f"{line}\n" for line in lines)


def write_lines(path: str | Path, lines: Iterable[str]) -> None:
    with line_writer(path) as write:
        write(lines)


def check_has_text(path: Lines, found: bool) -> None:
    """Refuse a file in which no token was `found`."""
    if not found:
        raise FileError(display_name(path), "has no text")


def check_parallel(*texts: tuple[Lines, Sized]) -> None:
    """Refuse named texts that differ in their number of lines."""
    first_path, first = texts[0]
    for path, text in texts[1:]:
        if len(text) != len(first):
            raise InputError(
                f"{display_name(first_path)} has {len(first)} lines but {display_name(path)} "
                f"has {len(text)}; they must match line by line"
            )
