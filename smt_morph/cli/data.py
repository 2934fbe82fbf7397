"""`data check`, `data split` and `data fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from smt_morph.cli.options import Encoding, Jobs, Json, command_group, print_json, print_lines
from smt_morph.support.errors import InputError

app = command_group("Check, split and fetch parallel text.")

Source = Annotated[
    Path, typer.Argument(help="Source sentences, one a line; or a TSV, CSV or TMX of pairs.")
]
Target = Annotated[Path | None, typer.Argument(help="The sentences' translations.")]
Languages = Annotated[
    tuple[str, str] | None,
    typer.Option(
        metavar="SOURCE TARGET",
        help="Language codes, or the headings of two columns.",
        show_default="from a header, or names such as train.fi",
    ),
]


class SharedData(StrEnum):
    AMERICASNLP = "americasnlp"


def _set(about: str) -> Any:
    return typer.Option(
        metavar="SOURCE TARGET", help=f"{about} Name a table twice.", show_default=False
    )


@app.command()
def check(
    source: Source,
    target: Target = None,
    dev: Annotated[tuple[Path, Path] | None, _set("The development pair.")] = None,
    test: Annotated[tuple[Path, Path] | None, _set("The test pair.")] = None,
    extra: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More pairs. Repeatable.")
    ] = None,
    faults: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="List the pairs that would be dropped.")
    ] = None,
    languages: Languages = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Count duplicate, shifted and foreign pairs, and what training lacks or gives away."""
    import csv

    from smt_morph.check.texts import checked_pairs
    from smt_morph.support.files import check_output, writing

    if faults:
        check_output(faults, [source, target, *(dev or ()), *(test or ()), *(extra or ())])
    train = (source, target) if target else source
    checked = checked_pairs(train, dev, test, extra or (), languages, encoding, jobs)
    if faults:
        with writing(faults) as stream:
            delimiter = "\t" if ".tsv" in faults.suffixes else ","
            rows = ([_inert(cell) for cell in row] for row in checked.faulty_rows())
            csv.writer(stream, delimiter=delimiter, lineterminator="\n").writerows(rows)
    if json:
        print_json(checked.check.as_json())
    else:
        print_lines(checked.check.lines())


def _inert(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f" {cell}" if cell.startswith(("=", "+", "-", "@")) else cell


@app.command()
def split(
    source: Source,
    out: Annotated[Path, typer.Option(help="The folder for {train,dev,test}.LANG.")],
    target: Target = None,
    size: Annotated[
        int | None,
        typer.Option(min=1, help="Pairs in each set.", show_default="a tenth, at most 1,000"),
    ] = None,
    languages: Languages = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Hold out a development and a test set, and write a corpus of plain files."""
    from smt_morph.check.texts import languages_of
    from smt_morph.corpus.held_out import hold_out, write_sets
    from smt_morph.corpus.pairs import UNKNOWN, read_pairs
    from smt_morph.support.files import check_folder

    check_folder(out, "corpus", [source, target])
    given = (source, target) if target else source
    pairs = read_pairs(given, languages or UNKNOWN, encoding)
    first, second = languages_of(given, pairs)
    if not first or not second or first == second:
        raise InputError(f"{source}: name its two languages, as in --languages es shp")
    sets = hold_out(pairs, ("dev", "test"), size=size)
    write_sets(sets, (first, second), out)
    print_lines(f"{name}: {len(chosen)} lines" for name, chosen in sets.items())


@app.command()
def fetch(
    what: Annotated[SharedData, typer.Argument(help="Spanish with six languages of the Americas.")],
    out: Annotated[Path, typer.Option(help="The folder for the pair folders.")] = Path(
        "downloads/americasnlp"
    ),
    languages: Annotated[
        str, typer.Option(help="Such as shp,hch.", show_default="aym,bzd,gn,hch,nah,shp")
    ] = "",
    url: Annotated[str | None, typer.Option(help="A mirror of GitHub's raw files.")] = None,
) -> None:
    """Download a shared task's data, and print the path to give to `run --corpus`."""
    from smt_morph.corpus.americasnlp import fetch_americasnlp

    print(fetch_americasnlp(out, languages.replace(",", " ").split(), url))
