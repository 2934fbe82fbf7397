"""Decoding time against model score, beside Moses2 with the same model and weights."""

from collections.abc import Iterator
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from benchmarks.bench import API, COMMAND_LINE, Bench
from benchmarks.stages import find_stage, rewired
from benchmarks.table import Row
from smt_morph.corpus.text import Corpus
from smt_morph.decode.translations import Translations
from smt_morph.support.graph import Stage, stage
from smt_morph.system.translator import Translator
from smt_morph.tune.rounds import best_weights

BEAMS = (3, 5, 7, 10, 14, 20, 28, 40, 56, 80, 110, 160, 220)
POP_LIMITS = (50, 200, 1000)
SCORE = "mean model score"

Curves = dict[str, dict[int, Row]]
"""For each program, its rows by the width of the search."""


def decoding(bench: Bench) -> Iterator[Row]:
    """The test set, loading included. Also draws decoding.svg."""
    curves: dict[str, Curves] = {}
    for units in bench.units:
        curves[units] = {"smt-morph (beam)": {}, "Moses2 (pop limit)": {}}
        yield from _decoding(bench, units, *curves[units].values())
    _plot(curves, bench.out / "decoding.svg")


def _decoding(
    bench: Bench, units: str, ours: dict[int, Row], theirs: dict[int, Row]
) -> Iterator[Row]:
    task, stages = f"decoding, {units}s", bench.stages
    plan = bench.plan(units, whole_words=False)  # Moses has no model of joined words
    words = bench.text("test", bench.source)

    def quality(test: Stage[Translations]) -> dict[str, float]:
        translations = stages.value(test)
        return {SCORE: float(translations.scores.mean()), "BLEU": bench.bleu(translations.words)}

    for beam in BEAMS:
        test = stage("translating", translate_with_beam, plan.translator, words, beam)
        usage = bench.translate(stages.folder(plan.translator), "--beam", beam, "--jobs", 1)
        ours[beam] = Row(task, f"{COMMAND_LINE}, beam {beam}", usage, quality(test))
        yield ours[beam]
    test = plan.translate(words)
    yield Row(task, f"{API}, default beam", stages.usage(test, test.inputs()), quality(test))

    for limit in POP_LIMITS:
        name = f"Moses2, pop limit {limit}"
        if not (moses := bench.moses_plan(units, pop_limit=limit, language_model="builtin")):
            yield Row(task, name, None)
            continue
        test = moses.translate(words)
        weights = {find_stage(test, best_weights): find_stage(plan.translator, best_weights)}
        test = rewired(test, {moses.model: plan.model} | weights)
        row = theirs[limit] = Row(task, name, stages.usage(test, test.inputs()), quality(test))
        # The narrowest beam that scores at least as well: no interpolation in our favour.
        for beam, candidate in ours.items():
            if candidate.quality[SCORE] >= row.quality[SCORE]:
                row.against(candidate.usage).quality["matched by beam"] = beam
                break
        yield row


def translate_with_beam(
    translator: Translator, words: Corpus, beam: int, jobs: int | None = None
) -> Translations:
    return translator.with_search(beam=beam).translate_corpus(words, jobs)


def _plot(curves: dict[str, Curves], path: Path) -> None:
    figure = Figure(figsize=(5.5 * len(curves), 4), layout="constrained")
    for number, (units, programs) in enumerate(curves.items(), 1):
        axes = figure.add_subplot(1, len(curves), number)
        for (program, rows), marker in zip(programs.items(), "os"):
            points = [(row.usage.cpu_seconds, row.quality[SCORE]) for row in rows.values()]
            axes.plot(*zip(*points), marker=marker, markersize=4, label=program)
            for width, point in zip(rows, points):
                axes.annotate(str(width), point, (4, -9), textcoords="offset points", size=7)
        axes.set(title=f"{units.capitalize()}s", xscale="log", ylabel=SCORE)
        axes.set_xlabel("CPU seconds for the test set, loading included")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(alpha=0.3)
        axes.legend(loc="lower right")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, metadata={"Date": None})
