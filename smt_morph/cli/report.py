"""`smt-morph report`: a run's tables and its page; `smt-morph serve`: that page, live."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import Json, command_group, print_json, print_lines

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


@app.command()
def serve(
    folder: Annotated[
        Path, typer.Argument(metavar="RUN_OR_SYSTEM", help="A run's or a system's folder.")
    ],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
) -> None:
    """Serve the report's page here, with whole phrase tables and a box to translate in."""
    from smt_morph.support.errors import InputError

    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise InputError('serve needs its extra: in the project\'s folder, pip install ".[serve]"')
    from smt_morph.report.answers import Answers
    from smt_morph.report.server import listen, web_server

    with listen(port) as listening:
        server = web_server(Answers(folder))
        host, port = listening.getsockname()
        print_lines([f"Serving {folder} at http://{host}:{port}/ until Ctrl-C"])
        server.run([listening])
