"""The command line of the benchmarks."""

import compileall
import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import smt_morph
from benchmarks import commands, decoding, language_models, scaling, segmenters, training
from benchmarks.bench import Bench
from benchmarks.table import HEADER, save_results
from smt_morph.cli.options import command_group
from smt_morph.support.errors import InputError, suggestion

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        language_models.fourgram,
        language_models.varigram,
        segmenters.baseline,
        segmenters.categories,
        training.alignment,
        training.phrases,
        training.tuning,
        decoding.decoding,
        training.system,
        training.aware,
        training.threads,
        commands.startup,
        commands.compiling,
        commands.commands,
        scaling.scaling,
        scaling.largest,
    )
}
PEERS = (
    "moses mgiza fast_align eflomal-align lmplz query varikn morfessor flatcat sacrebleu".split()
)
WARM_UP_LINES = 200

app = command_group("")
_listing = "\n".join(f"{name:11}{benchmark.__doc__}" for name, benchmark in BENCHMARKS.items())


@app.command(help=f"Time smt-morph beside its peers.\n\n\b\n{_listing}")
def main(
    names: Annotated[list[str], typer.Argument(help="Benchmarks to run, or 'all'.")],
    corpus: Annotated[
        Path, typer.Option(envvar="BENCHMARK_CORPUS", help="Tokenised {train,dev,test}.LANG[.gz].")
    ],
    languages: Annotated[tuple[str, str], typer.Option(metavar="SOURCE TARGET")] = ("sv", "fi"),
    units: Annotated[str, typer.Option(help="The kinds of system.")] = "word,morph",
    out: Annotated[Path, typer.Option(help="For NAME.md and NAME.json.")] = Path("runs/benchmarks"),
    lines: Annotated[int | None, typer.Option(min=10, help="A trial on so many pairs.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Runs of a short command.")] = 3,
    scales: Annotated[str, typer.Option(help="Multiples of the corpus.")] = "1,10,22.131",
    moses_root: Annotated[Path | None, typer.Option(envvar="MOSES_ROOT")] = None,
    without: Annotated[str, typer.Option(help=f"Peers to leave out: {', '.join(PEERS)}.")] = "",
    gold: Annotated[Path | None, typer.Option(help="The target's gold segmentations.")] = None,
    gold_encoding: str = "utf-8",
    release: Annotated[Path | None, typer.Option(help="A Europarl release to prepare.")] = None,
    sigmorphon: Annotated[
        Path | None, typer.Option(help="A path without its .train.tsv, such as data/ces.word.")
    ] = None,
) -> None:
    names = list(BENCHMARKS) if names == ["all"] else names
    absent = list(filter(None, without.split(",")))
    for given, known in (names, BENCHMARKS), (absent, PEERS), (units.split(","), ("word", "morph")):
        for name in set(given) - set(known):
            raise InputError(f"unknown name '{name}'; {suggestion(name, known)}")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="work-", dir=out.absolute()) as work:
        bench = Bench(
            corpus,
            *languages,
            work=Path(work),
            out=out,
            units=units.split(","),
            lines=lines,
            repeats=repeats,
            moses_root=moses_root,
            without=absent,
            scales=list(map(float, scales.split(","))),
            gold=gold,
            gold_encoding=gold_encoding,
            release=release,
            sigmorphon=sigmorphon,
        )
        _compile_kernels(bench)
        print(*HEADER, sep="\n", flush=True)
        options = {"corpus": corpus.name, "languages": languages, "lines": lines}
        for name in names:
            rows = []
            for row in BENCHMARKS[name](bench):
                print(row.markdown(), flush=True)
                rows.append(row)
                save_results(name, rows, options, out)


def _compile_kernels(bench: Bench) -> None:
    """Run the main paths on a few lines, so that no measurement includes compiling."""
    compileall.compile_dir(smt_morph.__path__[0], quiet=2)  # as pip does when it installs
    small = replace(bench, work=bench.work / "warm-up", lines=WARM_UP_LINES, repeats=1)
    small.train("morph", small.work / "system")
    text, arpa = small.file("train", small.target), small.work / "lm.arpa"
    small.smt_morph("lm", "train", text, "--recipe", "varigram", "--out", arpa)
    small.smt_morph("lm", "score", arpa, text)


if __name__ == "__main__":
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # for all that is timed
    try:
        app(prog_name="python -m benchmarks")
    except InputError as error:
        sys.exit(f"benchmarks: {error}")
