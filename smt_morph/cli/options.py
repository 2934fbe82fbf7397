"""Options, input and output that commands share."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from smt_morph.support.errors import EncodingError

Value = TypeVar("Value")

Encoding = Annotated[str, typer.Option(help="Encoding of the input text.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Threads to use.", show_default="all cores")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of all random choices.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]
System = Annotated[Path, typer.Argument(help="A trained system's folder.")]


def command_group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def input_batches(encoding: str) -> Iterator[list[str]]:
    """The lines of standard input, as many at a time as have arrived."""
    from smt_morph.corpus.batches import ready_batches
    from smt_morph.corpus.lines import STANDARD_STREAM, read_lines

    return ready_batches(read_lines(STANDARD_STREAM, encoding))


def read_encoded(
    reader: Callable[[Path, str], Value], path: Path, encoding: str, option: str
) -> Value:
    """Read a file whose encoding has an `option` of its own."""
    try:
        return reader(path, encoding)
    except EncodingError as error:
        raise EncodingError(error.cause, option) from None


def print_figures(figures: dict[str, float], as_json: bool, digits: int) -> None:
    if as_json:
        print_json(figures)
    else:
        print_lines(f"{key.replace('_', ' ')}\t{round(n, digits)}" for key, n in figures.items())


def print_json(figures: object) -> None:
    print(json.dumps(figures, indent=2, ensure_ascii=False, allow_nan=False))


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
