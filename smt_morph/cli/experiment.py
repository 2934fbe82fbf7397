"""Run experiments, and look after their folders."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt_morph.cli.options import Encoding, Jobs, Json, command_group, print_json, print_lines
from smt_morph.support.errors import InputError

if TYPE_CHECKING:
    from smt_morph.experiment.runner import PlannedStage

app = command_group("Run experiments.")

GIB = 1 << 30
RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a run.")]


class EngineName(StrEnum):
    builtin = "builtin"
    moses = "moses"


@app.command()
def run(
    experiment: Annotated[str, typer.Argument(help="A TOML file, or a shipped one's name.")],
    corpus: Annotated[
        Path | None,
        typer.Option(
            help="A folder of {train,dev,test}.LANG or of pair folders, a TSV, or Europarl."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder.", show_default="runs/EXPERIMENT")
    ] = None,
    split: Annotated[
        str | None, typer.Option(help="How to divide Europarl: a definition's name or file.")
    ] = None,
    languages: Annotated[str, typer.Option(help="All pairs of these, such as de,en,fi.")] = "",
    directions: Annotated[str, typer.Option(help="Only these, such as sv-fi,fi-sv.")] = "",
    systems: Annotated[str, typer.Option(help="Only these, such as word,morph.")] = "",
    engine: Annotated[EngineName | None, typer.Option(help="The engine of every system.")] = None,
    moses_root: Annotated[
        Path | None, typer.Option(envvar="MOSES_ROOT", help="Where Moses is installed.")
    ] = None,
    gold: Annotated[
        list[str] | None,
        typer.Option(metavar="LANG=FILE", help="Gold segmentations to score segmenters on."),
    ] = None,
    gold_encoding: Annotated[str, typer.Option(help="Encoding of the --gold files.")] = "utf-8",
    outside: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=FILE",
            help="Translations to compare with; FILE may hold {source}, {target}.",
        ),
    ] = None,
    metric: Annotated[
        str | None, typer.Option(help="Tune on it and report it first, such as chrf++.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Work on this Dask scheduler's workers.")
    ] = None,
    store: Annotated[
        Path | None,
        typer.Option(help="Where to keep stages. Runs may share it.", show_default="RUN/stages"),
    ] = None,
    memory: Annotated[
        float | None,
        typer.Option(min=0.1, help="GiB for stages side by side.", show_default="3/4 of all"),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Remove results that the experiment no longer has.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the stages only.")] = False,
    seed: Annotated[int | None, typer.Option(min=0, help="Replaces the file's seeds.")] = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Train, tune and test an experiment's systems, going on from whatever is already done.

    Exits with status 1 if some systems failed.
    """
    from smt_morph.experiment.folder import report_is_current
    from smt_morph.experiment.plan import Request
    from smt_morph.experiment.records import REPORT, RESULTS
    from smt_morph.experiment.runner import Resources, preview, run_experiment

    out = out or Path("runs", Path(experiment).stem)
    request = Request(
        out=out,
        corpus=corpus,
        split=split,
        languages=languages,
        directions=directions,
        systems=systems,
        engine=engine.value if engine else None,
        moses_root=moses_root,
        encoding=encoding,
        seed=seed,
        gold=_named_files("--gold", "fi", gold),
        gold_encoding=gold_encoding,
        outside=_named_files("--outside", "mine", outside),
        metric=metric,
        prune=prune,
    )
    resources = Resources(jobs, int(memory * GIB) if memory else None, scheduler, store)
    if dry_run:
        _print_preview(preview(experiment, request, resources), json)
        return

    def report() -> None:
        if not report_is_current(out):
            from smt_morph.report.html import write_report

            write_report(out)

    try:
        status = run_experiment(experiment, request, resources, report)
    except KeyboardInterrupt:
        _stop_at_once()
    if json:
        sys.stdout.write((out / RESULTS).read_text("utf-8") + "\n")
    else:
        from smt_morph.report.terminal import print_tables

        print_tables(out)
        print_lines([f"Report: {out / REPORT}"])
    if status.failed:
        causes = "; ".join(dict.fromkeys(status.failed.values()))
        print(f"smt-morph: not everything finished: {causes}", file=sys.stderr)
        raise typer.Exit(1)


@app.command()
def status(folder: RunFolder, json: Json = False) -> None:
    """Show how far a run has got, what it is working on, and what has failed."""
    from smt_morph.experiment.folder import is_running, status_of

    found = status_of(folder)
    state = "running" if is_running(folder) else "ended" if found.complete else "stopped"
    if state != "running":
        found.running = []
    if json:
        print_json({"state": state, **found.model_dump(exclude={"uses", "complete"})})
        return
    print_lines(
        [
            f"{found.experiment}: {state}; {found.finished_stages} of {found.stages} stages done",
            *(f"finished  {goal}" for goal in found.finished),
            *(f"waiting   {goal}" for goal in found.waiting),
            *(f"failed    {goal}: {cause}" for goal, cause in found.failed.items()),
            *(f"at work   {label}" for label in found.running),
        ]
    )


@app.command()
def clean(
    folder: RunFolder,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count them only.")] = False,
    json: Json = False,
) -> None:
    """Remove the stored stages that no run uses any more."""
    from smt_morph.experiment.folder import remove_unused_stages

    cleaned = remove_unused_stages(folder, dry_run)
    if json:
        print_json(cleaned._asdict())
    else:
        done = "would remove" if dry_run else "removed"
        print_lines([f"{done} {cleaned.stages} unused stages, {cleaned.bytes / 1e6:,.1f} MB"])


def _named_files(option: str, example: str, given: list[str] | None) -> dict[str, Path]:
    files = {}
    for name, _, file in (value.partition("=") for value in given or ()):
        if not file:
            raise InputError(f"{option} {name}: name it too, as in {option} {example}={name}")
        files[name] = Path(file).expanduser()
    return files


def _print_preview(stages: list["PlannedStage"], json: bool) -> None:
    if json:
        print_json({"stages": [stage._asdict() for stage in stages]})
        return
    cached = sum(stage.cached for stage in stages)
    print_lines(f"{'cached' if stage.cached else 'to run'}  {stage.label}" for stage in stages)
    print_lines([f"{len(stages)} stages: {cached} cached, {len(stages) - cached} to run"])


def _stop_at_once() -> None:
    """Threads inside kernels cannot be interrupted, and an ordinary exit would wait for them."""
    from rich.console import Console

    from smt_morph.moses.programs import end_children

    end_children()
    below_bars = Console(file=sys.__stderr__)
    below_bars.show_cursor()
    below_bars.line(below_bars.is_terminal)
    below_bars.out("smt-morph: stopped; the same command goes on from here", highlight=False)
    os._exit(130)
