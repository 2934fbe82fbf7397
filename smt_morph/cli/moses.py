"""Exchange models with Moses."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from smt_morph.cli.options import Encoding, System, command_group, input_batches, print_lines

app = command_group("Exchange models with Moses.")

Tokenized = Annotated[bool, typer.Option("--tokenized", help="Text as in a prepared corpus.")]


@app.command()
def export(
    system: System,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.")],
) -> None:
    """Write a word or morph system as moses.ini, phrase table, reordering table and ARPA file."""
    from smt_morph.moses.exchange import EXPORT, export_system
    from smt_morph.support.files import check_folder
    from smt_morph.system.translator import Translator

    check_folder(folder, EXPORT, [system])
    export_system(Translator.load(system), folder)


@app.command("import")
def import_(
    moses_ini: Annotated[Path, typer.Argument(help="The configuration of a phrase-based model.")],
    out: Annotated[Path, typer.Option(metavar="SYSTEM", help="The folder to save the system as.")],
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE TARGET", help="Language codes, for the tokeniser."),
    ] = None,
    lowercase: Annotated[
        bool | None,
        typer.Option(
            "--lowercase/--keep-case",
            help="What to do to text before translating it.",
            show_default="as the table's words are",
        ),
    ] = None,
    segmenter: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="For a table whose source is morph labels.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Read a Moses model, gzipped or not, as a system that `translate` takes."""
    from smt_morph.morphs.segmenter import load_segmenter
    from smt_morph.moses.exchange import import_system
    from smt_morph.support.storage import check_destination
    from smt_morph.system.translator import Translator

    check_destination(out, Translator, [moses_ini, segmenter])
    splitter = load_segmenter(segmenter, encoding) if segmenter else None
    import_system(moses_ini, languages, lowercase, splitter, encoding).save(out)


@app.command()
def prepare(system: System, tokenized: Tokenized = False, encoding: Encoding = "utf-8") -> None:
    """Turn standard input into what the exported system takes: prepared, segmented, escaped."""
    from smt_morph.moses.exchange import prepare_input

    _convert(prepare_input, system, tokenized, encoding)


@app.command()
def restore(system: System, tokenized: Tokenized = False, encoding: Encoding = "utf-8") -> None:
    """Turn the exported system's output, on standard input, back into words."""
    from smt_morph.moses.exchange import restore_output

    _convert(restore_output, system, tokenized, encoding)


def _convert(
    convert: Callable[[Any, list[str], bool], Iterable[str]],
    system: Path,
    tokenized: bool,
    encoding: str,
) -> None:
    from smt_morph.system.translator import Translator

    translator = Translator.load(system)
    for lines in input_batches(encoding):
        print_lines(convert(translator, lines, tokenized))
