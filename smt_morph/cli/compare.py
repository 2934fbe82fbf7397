"""`smt-morph compare`: scores and significance tests for any systems' output files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from smt_morph.cli.options import Encoding, Jobs, Json, Seed, command_group, print_json

app = command_group("Compare translations.")


@app.command()
def compare(
    reference: Annotated[
        str,
        typer.Argument(help="The reference, a sentence a line. Join several with commas."),
    ],
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="BASELINE OTHER...",
            help="Translations. Join the files of one system's tuning seeds with commas.",
        ),
    ],
    metric: Annotated[
        list[str] | None,
        typer.Option(help="Such as bleu, chrf, chrf++ or ter; may be repeated. By default, all."),
    ] = None,
    side: Annotated[
        Literal["two-sided", "better", "worse"],
        typer.Option(help="Test one side only, if you chose it before seeing the scores."),
    ] = "two-sided",
    tokenize: Annotated[
        str,
        typer.Option(
            help="sacreBLEU's tokeniser: none, 13a, intl, zh or char. auto is none for tokenised "
            "files, 13a if one is raw, and zh or char for a script without spaces."
        ),
    ] = "auto",
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Ignore case.")] = False,
    blocks: Annotated[int, typer.Option(min=2, max=200, help="Blocks of the Wilcoxon test.")] = 10,
    resamples: Annotated[
        int, typer.Option(min=100, help="Resamples of the bootstrap and of randomisation.")
    ] = 1000,
    table_format: Annotated[
        Literal["latex", "markdown", "csv"] | None,
        typer.Option("--format", help="Print the tables in this form."),
    ] = None,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """BLEU, chrF, chrF++ and TER, with significance tests against the baseline."""
    from smt_morph.evaluate.compare import compare_files
    from smt_morph.report.comparison import comparison_tables
    from smt_morph.report.formats import format_tables
    from smt_morph.report.terminal import print_table

    options = encoding, tokenize, lowercase, blocks, resamples, seed, jobs
    metrics = [name for names in metric or [] for name in names.split(",")]
    found = compare_files(_files(reference), list(map(_files, systems)), *options, metrics, side)
    if as_json:
        print_json(found.figures())
    elif table_format:
        print(format_tables(comparison_tables(found), table_format), end="")
    else:
        for table in comparison_tables(found):
            print_table(table)


def _files(names: str) -> list[Path]:
    return [Path(names)] if Path(names).exists() else list(map(Path, names.split(",")))
