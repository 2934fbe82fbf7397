"""Fetch and prepare Europarl."""

from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import Encoding, Jobs, Json, command_group, print_json, print_lines

app = command_group("Fetch and prepare Europarl.")


@app.command()
def fetch(
    what: Annotated[
        str, typer.Argument(help="'release' (version 7, 1.5 GB) or 'sample' (NLTK's ten sittings).")
    ] = "release",
    out: Annotated[Path, typer.Option(help="The folder to download into.")] = Path("downloads"),
    url: Annotated[str | None, typer.Option(help="A mirror, or an archive of pair files.")] = None,
) -> None:
    """Download Europarl, and print the path to give to `prepare` or `run --corpus`."""
    from smt_morph.corpus.europarl.fetch import fetch_europarl

    print(fetch_europarl(what, out, url))


@app.command()
def prepare(
    release: Annotated[
        Path, typer.Argument(help="The release, pair files or NLTK's sample: folder or archive.")
    ],
    out: Annotated[Path, typer.Option(help="The folder for {train,dev,test}.LANG.gz.")],
    languages: Annotated[
        str | None, typer.Option(help="Two or more, such as de,en.", show_default="the split's")
    ] = None,
    split: Annotated[
        str | None,
        typer.Option(
            help="A TOML file, or virpioja2007, nltk-sample or held-out.",
            show_default="those three for the release, the sample and pair files",
        ),
    ] = None,
    raw: Annotated[
        bool, typer.Option("--raw", help="Keep case and spacing: do not tokenise or lowercase.")
    ] = False,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Align Europarl's sentences, tokenise and lowercase them, and divide them into three sets."""
    from smt_morph.corpus.europarl.definition import load_definition
    from smt_morph.corpus.europarl.prepare import (
        check_corpus_folder,
        prepare_europarl,
        write_corpus,
    )

    check_corpus_folder(out)
    codes = languages.replace(",", " ").split() if languages else None
    definition = load_definition(split) if split else None
    corpus = prepare_europarl(release, codes, definition, encoding, jobs, raw)
    write_corpus(corpus, out)
    sizes = {name: len(next(iter(texts.values()))) for name, texts in corpus.sets.items()}
    if json:
        print_json({"languages": list(corpus.sets["train"]), "lines": sizes})
    else:
        print_lines(f"{name}: {size} lines" for name, size in sizes.items())
