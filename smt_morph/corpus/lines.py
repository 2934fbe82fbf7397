"""The one reader and writer of text files."""

import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from xopen import xopen

from smt_morph.support.errors import InputError
from smt_morph.support.files import replacing

MAX_LINE_LENGTH = 1_000_000
BLOCK = 1 << 16
STANDARD_STREAM = "-"


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def read_lines(path: str | Path, encoding: str = "utf-8") -> Iterator[str]:
    """The lines of a plain or compressed file, or of standard input ("-"), as they arrive.

    Only LF ends a line. Lines come composed (NFC), without their ending or a byte-order mark.
    """
    return chain.from_iterable(block.split("\n") for block in read_blocks(path, encoding))


def read_blocks(path: str | Path, encoding: str = "utf-8") -> Iterator[str]:
    """The same lines, joined by line feeds: many at a time from a file, and one from a pipe."""
    name, number = display_name(path), 0
    size = BLOCK if str(path) != STANDARD_STREAM and os.path.isfile(path) else 0
    try:
        with io.TextIOWrapper(
            xopen(str(path), "rb", threads=0), encoding, "surrogateescape", newline="\n"
        ) as stream:
            while block := stream.read(size) + stream.readline(MAX_LINE_LENGTH + 2):
                block = block.removesuffix("\n")
                if "\r" in block or "\ufeff" in block:
                    lines = block.split("\n")
                    block = "\n".join(line.rstrip("\r").lstrip("\ufeff") for line in lines)
                if (fault := _first_fault(block)) >= 0:
                    number += block.count("\n", 0, fault)
                    raise UnicodeError
                number += block.count("\n") + 1
                if len(block) - block.rfind("\n") - 1 > MAX_LINE_LENGTH:
                    raise InputError(f"{name}, line {number}: is past the limit of 1 MB a line")
                yield normalize("NFC", block)
    except UnicodeError:
        raise InputError(
            f"{name}, line {number + 1}: not {encoding} text; unless it is a binary file, "
            "name its encoding with --encoding (such as latin-1 or utf-16)"
        ) from None
    except LookupError:
        raise InputError(f"--encoding {encoding}: no such encoding") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or f"damaged compressed file ({error})"
        raise InputError(f"{name}: {cause}") from None


def _first_fault(text: str) -> int:
    """The place of the first null or undecoded byte, or -1."""
    try:
        text.partition("\0")[0].encode()
    except UnicodeEncodeError as error:
        return error.start
    return text.find("\0")


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    return "\n".join(read_blocks(path, encoding))


@contextmanager
def line_writer(path: str | Path) -> Iterator[Callable[[Iterable[str]], None]]:
    """Write UTF-8 lines, compressed if the name says so. The file appears whole or not at all."""
    with (
        replacing(Path(path)) as draft,
        xopen(draft, "wt", threads=0, encoding="utf-8", newline="\n") as stream,
    ):
        yield lambda lines: stream.writelines(f"{line}\n" for line in lines)


def write_lines(path: str | Path, lines: Iterable[str]) -> None:
    with line_writer(path) as write:
        write(lines)


def check_has_text(path: str | Path, found: bool) -> None:
    """Refuse a file in which no token was `found`."""
    if not found:
        raise InputError(f"{display_name(path)}: has no text")


def check_parallel(*texts: tuple[str | Path, Sized]) -> None:
    """Refuse named texts that differ in their number of lines."""
    first_path, first = texts[0]
    for path, text in texts[1:]:
        if len(text) != len(first):
            raise InputError(
                f"{display_name(first_path)} has {len(first)} lines but {display_name(path)} "
                f"has {len(text)}; they must match line by line"
            )
