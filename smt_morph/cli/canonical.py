"""`smt-morph canonical`: train, run and score supervised segmenters."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from smt_morph.cli.options import Encoding, Jobs, Json, Seed, command_group, print_json, print_lines

app = command_group("Supervised canonical segmentation, as in the SIGMORPHON 2022 shared task.")

LINES_A_BLOCK = 100_000


@app.command()
def train(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="TRAIN...", help="SIGMORPHON or Morpho Challenge files."),
    ],
    out: Annotated[Path, typer.Option(help="The model's folder.")],
    dev: Annotated[
        Path | None,
        typer.Option(help="Development rows.", show_default="a tenth of the first file"),
    ] = None,
    task: Annotated[
        Literal["word", "sentence"] | None,
        typer.Option(help="What the model will segment.", show_default="as the development rows"),
    ] = None,
    system: Annotated[str, typer.Option(help="tagger, or the 2022 paper's A to F.")] = "tagger",
    size: Annotated[
        Literal["small", "paper"],
        typer.Option(help="Of systems A to F. The paper's sizes need a GPU."),
    ] = "small",
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting, such as epochs=10."),
    ] = None,
    text: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[LANG=]PATH",
            help="Raw text or WikiExtractor's folder, for the Morfessor of systems A, C and E.",
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Learn to segment from analysed words or sentences. Run again, a stopped training resumes."""
    from smt_morph.canonical.checkpoints import clear_checkpoints
    from smt_morph.canonical.models import CanonicalModel
    from smt_morph.canonical.recipe import train_canonical
    from smt_morph.canonical.rows import read_examples
    from smt_morph.canonical.settings import require_torch, system_settings
    from smt_morph.canonical.word_lists import read_words
    from smt_morph.support.errors import InputError
    from smt_morph.support.storage import check_destination, save

    require_torch()
    settings = system_settings(system, size, dict(map(_change, changes or [])), "the command line")
    if text and not getattr(settings, "morfessor", False):
        raise InputError(f"--text: system {system} has no Morfessor features; A, C and E have")
    check_destination(out, CanonicalModel, [*files, dev])
    held_out = read_examples(dev, encoding, task) if dev else None
    tasks = [None if dev else task] + [None] * len(files)
    sets = [read_examples(path, encoding, kind) for path, kind in zip(files, tasks)]
    languages = [data.language for data in (held_out or sets[0], *sets)]
    paths: dict[str, list[Path]] = {}
    for given in text or []:
        language, _, path = given.partition("=")
        if not path or language not in languages:
            language, path = languages[0], given
        paths.setdefault(language, []).append(Path(path))
    unlabelled = {name: read_words(places, name, encoding) for name, places in paths.items()}
    checkpoints = out.resolve().with_name(f"{out.resolve().name}.checkpoints")
    save(train_canonical(sets, held_out, settings, seed, unlabelled, checkpoints, jobs), out)
    clear_checkpoints(checkpoints)


def _change(text: str) -> tuple[str, Any]:
    """A value is JSON, or else a string."""
    import json

    key, _, value = text.partition("=")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


@app.command()
def segment(
    model: Annotated[Path, typer.Argument(help="A folder that `canonical train` wrote.")],
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
) -> None:
    """Segment the words or sentences on standard input. Of tab-separated rows, the first column."""
    from smt_morph.canonical.models import load_canonical
    from smt_morph.canonical.rows import input_column, output_rows
    from smt_morph.corpus.lines import STANDARD_STREAM, read_lines

    segmenter = load_canonical(model)
    inputs = map(input_column, read_lines(STANDARD_STREAM, encoding))
    while block := list(islice(inputs, LINES_A_BLOCK)):
        print_lines(output_rows(block, segmenter.analyse(block, jobs)))


@app.command()
def score(
    gold: Annotated[str, typer.Argument(help="The right analyses, with or without categories.")],
    guesses: Annotated[
        list[str],
        typer.Argument(metavar="GUESS...", help="Any after the first are tested against it."),
    ],
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """The shared task's precision, recall, F1 and edit distance, overall and by category."""
    from smt_morph.canonical.scoring import score_files
    from smt_morph.report.canonical_scores import score_tables
    from smt_morph.report.terminal import print_table

    first, *others = score_files(gold, guesses, encoding, seed)
    if as_json:
        print_json(first | ({"others": others} if others else {}))
        return
    for table in score_tables([first, *others]):
        print_table(table)
