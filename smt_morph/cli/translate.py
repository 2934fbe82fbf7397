"""`translate`."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import (
    Encoding,
    Jobs,
    System,
    command_group,
    input_batches,
    print_lines,
)

app = command_group("Translate with a system.")


@app.command()
def translate(
    system: System,
    tokenized: Annotated[
        bool, typer.Option("--tokenized", help="Take and give text as in a prepared corpus.")
    ] = False,
    glossary: Annotated[
        Path | None,
        typer.Option(metavar="FILE.tsv", help="Terms and the translations that they must get."),
    ] = None,
    xml: Annotated[
        bool, typer.Option("--xml", help="Obey Moses' markup for translations, walls and zones.")
    ] = False,
    nbest: Annotated[
        tuple[int, Path] | None,
        typer.Option(metavar="N FILE", help="Also write N-best lists, in Moses' format."),
    ] = None,
    beam: Annotated[
        int | None, typer.Option(help="Hypotheses kept in a stack.", show_default="the system's")
    ] = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
) -> None:
    """Translate standard input, line by line."""
    from smt_morph.corpus.lines import line_writer
    from smt_morph.support.files import STANDARD_STREAM, check_output
    from smt_morph.system.translator import Translator

    if nbest:
        check_output(nbest[1], [STANDARD_STREAM, glossary])
    translator = Translator.load(system)
    if beam is not None:
        translator = translator.with_search(beam=beam)
    terms = translator.glossary(glossary, tokenized, encoding) if glossary else None
    with ExitStack() as files:
        write_nbest = files.enter_context(line_writer(nbest[1])) if nbest else None
        done = 0
        for lines in input_batches(encoding):
            document = translator.read(lines, tokenized, terms, xml, done + 1)
            best, lists = translator.translate_document(document, nbest[0] if nbest else 1, jobs)
            print_lines(best.lines)
            if write_nbest:
                write_nbest(lists.moses_lines(translator.model, done))
            done += len(lines)
