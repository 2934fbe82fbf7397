"""`train`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import (
    Encoding,
    Jobs,
    command_group,
)

app = command_group("Train a system.")


class Units(StrEnum):
    WORD = "word"
    MORPH = "morph"
    MORPH_AWARE = "morph-aware"


@app.command()
def train(
    source: Annotated[Path, typer.Argument(help="Source sentences, one a line.")],
    target: Annotated[Path, typer.Argument(help="Their translations.")],
    dev: Annotated[
        tuple[Path, Path], typer.Option(metavar="SOURCE TARGET", help="The pair to tune on.")
    ],
    out: Annotated[Path, typer.Option(metavar="SYSTEM", help="The folder to save the system as.")],
    units: Annotated[Units | None, typer.Option(show_default="word")] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="TOML", help="A file of a system's settings.")
    ] = None,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="SOURCE TARGET",
            help="Language codes, for the tokeniser.",
            show_default="from names such as train.fi",
        ),
    ] = None,
    source_segmenter: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Use this segmenter; train none.")
    ] = None,
    target_segmenter: Annotated[
        Path | None, typer.Option(metavar="MODEL", help="Likewise.")
    ] = None,
    tokenized: Annotated[
        bool | None,
        typer.Option(
            "--tokenized/--raw",
            help="Take the text as it stands, or tokenise and lowercase it.",
            show_default="by the spacing of its punctuation",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    seed: Annotated[int | None, typer.Option(min=0, help="Of tuning.", show_default="0")] = None,
    jobs: Jobs = None,
    moses_root: Annotated[
        Path | None,
        typer.Option(metavar="DIR", envvar="MOSES_ROOT", help='For engine = "moses".'),
    ] = None,
) -> None:
    """Train and tune a translation system."""
    import smt_morph.training as training
    from smt_morph.morphs.segmenter import load_segmenter
    from smt_morph.support.storage import check_destination
    from smt_morph.system.translator import Translator

    changes = {"units": units.value} if units else {}
    chosen = training.read_settings(settings, **changes) if settings else changes
    inputs = source, target, *dev, settings, source_segmenter, target_segmenter
    check_destination(out, Translator, inputs)
    training.train(
        source,
        target,
        dev,
        chosen,
        languages=languages,
        segmenters=(
            load_segmenter(source_segmenter, encoding) if source_segmenter else None,
            load_segmenter(target_segmenter, encoding) if target_segmenter else None,
        ),
        tokenized=tokenized,
        encoding=encoding,
        seed=seed,
        jobs=jobs,
        moses_root=moses_root,
    ).save(out)
