"""`train`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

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


def _files(about: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{about} Repeatable.", show_default=False)


def _one_or_two(files: str) -> list[str]:
    return [files] if Path(files).exists() else files.split(",", 1)


@app.command()
def train(
    source: Annotated[
        Path, typer.Argument(help="Source sentences, one a line; or a TSV, CSV or TMX of pairs.")
    ],
    out: Annotated[Path, typer.Option(metavar="SYSTEM", help="The folder to save the system as.")],
    target: Annotated[Path | None, typer.Argument(help="The sentences' translations.")] = None,
    dev: Annotated[
        tuple[Path, Path] | None,
        typer.Option(
            metavar="SOURCE TARGET",
            help="The pair to tune on. Name a table twice.",
            show_default="held-out lines",
        ),
    ] = None,
    extra: Annotated[
        list[str] | None, _files("More pairs: a TSV, CSV or TMX, or two files as SOURCE,TARGET.")
    ] = None,
    dictionary: Annotated[list[str] | None, _files("Words and their translations.")] = None,
    synthetic: Annotated[
        list[str] | None, _files("Pairs whose first column a machine wrote.")
    ] = None,
    monolingual: Annotated[
        list[Path] | None,
        _files("Text in the target language, or in the source's if its name says so."),
    ] = None,
    back_translate: Annotated[
        bool, typer.Option("--back-translate", help="Make pairs of the target's monolingual text.")
    ] = False,
    metric: Annotated[
        str | None,
        typer.Option(
            help="What tuning maximises: bleu, chrf, chrf++ or ter.",
            show_default="chrf++ for raw text, else bleu",
        ),
    ] = None,
    units: Annotated[Units | None, typer.Option(show_default="word")] = None,
    settings: Annotated[
        Path | None, typer.Option(metavar="TOML", help="A file of a system's settings.")
    ] = None,
    languages: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="SOURCE TARGET",
            help="Language codes, or the headings of two columns.",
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
            help="Take the text as it stands, or as ordinary text.",
            show_default="by the spacing of its punctuation",
        ),
    ] = None,
    letters: Annotated[
        str | None,
        typer.Option(metavar="MARKS", help="Marks that are letters, beside those that are learnt."),
    ] = None,
    protect: Annotated[
        list[str] | None,
        typer.Option(metavar="REGEX", help="More spans to leave untranslated. Repeatable."),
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
    from smt_morph.support.storage import check_destination
    from smt_morph.system.source_settings import Extra
    from smt_morph.system.translator import Translator
    from smt_morph.system.user_files import paths_in

    further = [
        Extra.parse({"path": _one_or_two(files), "encoding": encoding, "kind": kind}, "--extra")
        for kind, given in ((None, extra), ("dictionary", dictionary), ("synthetic", synthetic))
        for files in given or ()
    ]
    text = {key: value for key, value in (("letters", letters), ("protect", protect)) if value}
    changes = {"units": units and units.value, "back_translation": back_translate, "text": text}
    chosen = training.read_settings(settings, **{k: v for k, v in changes.items() if v})
    inputs = [
        source,
        target,
        *(dev or ()),
        *(monolingual or ()),
        source_segmenter,
        target_segmenter,
    ]
    inputs += [settings, *paths_in([chosen, *further])]
    check_destination(out, Translator, inputs)
    training.train(
        source,
        target,
        dev,
        chosen,
        extra=further,
        monolingual=monolingual or (),
        metric=metric,
        languages=languages,
        segmenters=(source_segmenter, target_segmenter),
        tokenized=tokenized,
        encoding=encoding,
        seed=seed,
        jobs=jobs,
        moses_root=moses_root,
    ).save(out)
