"""The `smt-morph` command."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from smt_morph import __version__
from smt_morph.cli import (
    align,
    canonical,
    compare,
    data,
    europarl,
    experiment,
    lm,
    morphs,
    moses,
    phrases,
    report,
    train,
    translate,
)
from smt_morph.cli.options import command_group
from smt_morph.support.errors import InputError
from smt_morph.support.progress import show_progress

app = command_group("Translate morphologically rich languages with morphs instead of words.")
for module in (experiment, report, train, translate, compare, align):
    app.add_typer(module.app)
for module in (data, phrases, morphs, lm, moses, europarl, canonical):
    app.add_typer(module.app, name=module.__name__.rpartition(".")[2])


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"smt-morph {__version__}")
        raise typer.Exit


@app.callback()
def _start(
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Report no progress.")] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    if not quiet:
        show_progress()


def _interrupt_on(*numbers: signal.Signals) -> list[int]:
    """Take these signals like Ctrl-C, so that scratch is removed. The list gets any that come."""
    arrived = []

    def interrupt(number: int, _frame: object) -> None:
        arrived.append(number)
        raise KeyboardInterrupt

    for number in numbers:
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
            signal.signal(number, interrupt)
    return arrived


def main() -> None:
    # Our own threads use the cores; idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them slows the start
    # What imports make lives to the end, so looking for garbage in it only slows start and exit.
    gc.set_threshold(1_000_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    signals = _interrupt_on(signal.SIGTERM, signal.SIGHUP)
    try:
        app(prog_name="smt-morph")
    except MemoryError:
        print("smt-morph: out of memory; try fewer --jobs or less text", file=sys.stderr)
        sys.exit(2)
    except (InputError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        cause = f"{error.filename}: {error.strerror}" if named else error  # type: ignore[union-attr]
        print(f"smt-morph: {cause}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()
        if signals:
            sys.exit(128 + signals[0])
