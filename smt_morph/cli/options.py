"""Options and output that commands share."""

import json
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

Encoding = Annotated[str, typer.Option(help="Encoding of the input text.")]
Jobs = Annotated[int | None, typer.Option(min=1, help="Threads to use.", show_default="all cores")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of all random choices.")]
Json = Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")]


def command_group(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def print_json(figures: object) -> None:
    print(json.dumps(figures, indent=2, ensure_ascii=False, allow_nan=False))


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
