"""`smt-morph report`: a run's tables, and its page."""

from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import Json, command_group, print_json

app = command_group("Report on a run.")


@app.command()
def report(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    everything: Annotated[bool, typer.Option("--all", help="Print every table.")] = False,
    as_json: Json = False,
) -> None:
    """Write RUN/report.html, its tables as LaTeX, Markdown and CSV, and print the main ones."""
    from smt_morph.report.html import write_document
    from smt_morph.report.runs import describe_run
    from smt_morph.report.terminal import print_document
    from smt_morph.support.progress import log

    document = describe_run(run)
    page = write_document(document, run)
    if as_json:
        print_json({"report": str(page), **document.figures()})
    else:
        print_document(document, everything)
    log.info("wrote %s", page)
