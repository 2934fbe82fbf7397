"""`smt-morph compare`: scores and significance tests for any systems' output files."""

from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import Encoding, Jobs, Json, Seed, command_group, print_json

app = command_group("Compare translations.")


@app.command()
def compare(
    reference: Annotated[str, typer.Argument(help="The reference, a sentence a line.")],
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="BASELINE OTHER...",
            help="Translations. Join the files of one system's tuning seeds with commas.",
        ),
    ],
    tokenize: Annotated[
        str,
        typer.Option(
            help="sacreBLEU's tokeniser: none, 13a, intl, zh or char. "
            "auto is none for tokenised files, and 13a if one is raw."
        ),
    ] = "auto",
    lowercase: Annotated[bool, typer.Option("--lowercase", help="Ignore case.")] = False,
    blocks: Annotated[int, typer.Option(min=2, max=200, help="Blocks of the Wilcoxon test.")] = 10,
    resamples: Annotated[int, typer.Option(min=100, help="Resamples of the bootstrap.")] = 1000,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """BLEU and chrF, with Wilcoxon and paired bootstrap tests against the baseline."""
    from smt_morph.evaluate.compare import compare_files
    from smt_morph.report.comparison import comparison_tables
    from smt_morph.report.terminal import print_table

    groups = [[name] if Path(name).exists() else name.split(",") for name in systems]
    found = compare_files(
        reference, groups, encoding, tokenize, lowercase, blocks, resamples, seed, jobs
    )
    if as_json:
        print_json(found.figures())
        return
    for table in comparison_tables(found):
        print_table(table)
