"""Align parallel text."""

from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import Encoding, Jobs, Seed, command_group, print_lines

app = command_group("Align parallel text.")


@app.command()
def align(
    source: Annotated[Path, typer.Argument(help="Tokenised text, one sentence a line.")],
    target: Annotated[Path, typer.Argument(help="Its translation, line by line.")],
    symmetrisation: Annotated[
        str,
        typer.Option(
            help="How the two directions are joined: intersection, grow, grow-diag, "
            "grow-diag-final-and, grow-diag-final or union."
        ),
    ] = "grow-diag-final-and",
    guide: Annotated[Path | None, typer.Option(help="A file of i-j links to favour.")] = None,
    draw: Annotated[bool, typer.Option("--draw", help="Draw each pair's links as a grid.")] = False,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Print the links between the tokens of each pair of lines, as i-j: source, then target."""
    from smt_morph.align import aligner
    from smt_morph.align.links import read_alignment
    from smt_morph.align.settings import AlignmentSettings
    from smt_morph.corpus.parallel import read_bitext

    settings = AlignmentSettings.parse({"symmetrisation": symmetrisation}, "options")
    bitext = read_bitext(source, target, encoding)
    known = read_alignment(guide, bitext, encoding) if guide else None
    links = aligner.align(bitext, settings, seed, known, jobs)
    if not draw:
        print_lines(links.lines())
        return
    from smt_morph.report.grids import alignment_grid

    for row, pair in enumerate(zip(bitext.source.sentences(), bitext.target.sentences())):
        print_lines([f"line {row + 1}", *alignment_grid(*pair, links.pair(row)), ""])
