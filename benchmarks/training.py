"""The stages of training, and whole systems, against Moses and the word aligners."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.bench import API, COMMAND_LINE, Bench
from benchmarks.stages import find_stage, rewired
from benchmarks.table import Row
from smt_morph.align.aligner import align
from smt_morph.align.links import Alignment, read_alignment
from smt_morph.align.symmetrise import symmetrise
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import read_corpus
from smt_morph.decode.translations import Translations
from smt_morph.moses.training import build_binaries, train_tables
from smt_morph.support.graph import Stage, stage
from smt_morph.system.plan import SystemPlan
from smt_morph.tune.rounds import best_weights

ALIGNERS = {"fast_align": "fast_align", "mgiza": "MGIZA"}


def alignment(bench: Bench) -> Iterator[Row]:
    """Word alignment, judged by the BLEU of our tuned system on each aligner's links."""
    for units in bench.units:
        yield from _alignment(bench, bench.plan(units), units)


def _alignment(bench: Bench, plan: SystemPlan, units: str) -> Iterator[Row]:
    task, stages = f"alignment, {units}s", bench.stages
    test = plan.translate(bench.text("test", bench.source))

    def quality(links: Stage[Alignment]) -> dict[str, float]:
        return _bleu(bench, rewired(test, {plan.alignment: links}))

    def listed(path: Path, name: str) -> Stage[Alignment]:
        path = path.rename(bench.work / f"{units}-{name}.links")
        return stage("reading links", read_alignment, str(path), plan.text.bitext)

    bitext = stages.value(plan.text.bitext)
    source = bench.write("source", bitext.source.lines())
    target = bench.write("target", bitext.target.lines())
    ours = bench.smt_morph("align", source, target, "--jobs", 1)
    yield Row(task, COMMAND_LINE, ours, quality(listed(bench.output, "ours")))
    yield Row(task, API, stages.usage(plan.alignment, [plan.text.bitext]), quality(plan.alignment))

    if eflomal := bench.program("eflomal-align"):
        forward, reverse = bench.work / "forward", bench.work / "reverse"
        files = "-s", source, "-t", target, "-f", forward, "-r", reverse
        usage = bench.run(eflomal, "--overwrite", *files)
        links = stage("joining", symmetrise, listed(forward, "forward"), listed(reverse, "reverse"))
        yield Row(task, "eflomal", usage, quality(links)).against(ours)
    else:
        yield Row(task, "eflomal", None)
    for aligner, name in ALIGNERS.items():
        if moses := bench.moses_plan(units, aligner=aligner):
            links = find_stage(moses.translator, symmetrise)
            yield Row(task, name, stages.moses_usage(links), quality(links)).against(ours)
        else:
            yield Row(task, name, None)


def phrases(bench: Bench) -> Iterator[Row]:
    """Extraction, scoring and reordering from one alignment, against Moses' steps 4 to 7."""
    stages, peer = bench.stages, "Moses, steps 4–7"
    for units in bench.units:
        task = f"phrase table, {units}s"
        plan = bench.plan(units, phrases={"smoothing": "none"})  # Moses' default
        ours = stages.usage(plan.table, plan.table.inputs())
        yield Row(task, API, ours, {"pairs": len(stages.value(plan.table).entries.scores)})
        if not (moses := bench.moses_plan(units)):
            yield Row(task, peer, None)
            continue
        table = find_stage(moses.translator, train_tables)
        table = rewired(table, {find_stage(table, symmetrise): plan.alignment})
        quality = {"pairs": len(stages.value(table).entries.scores)}
        yield Row(task, peer, stages.moses_usage(table), quality).against(ours)


def tuning(bench: Bench) -> Iterator[Row]:
    """Tuning one model, against Moses2 with MERT. Each decoder then translates the test set."""
    stages, peer, words = bench.stages, "Moses2 with MERT", bench.text("test", bench.source)
    for units in bench.units:
        task, plan = f"tuning, {units}s", bench.plan(units, whole_words=False)  # as Moses
        ours = stages.usage(find_stage(plan.translator, best_weights), [plan.model, plan.text.dev])
        yield Row(task, API, ours, _bleu(bench, plan.translate(words)))
        if not (moses := bench.moses_plan(units, language_model="builtin")):
            yield Row(task, peer, None)
            continue
        test = moses.translate(words)
        test = rewired(test, {moses.model: plan.model})
        usage = stages.moses_usage(
            find_stage(test, best_weights), [find_stage(test, build_binaries)]
        )
        yield Row(task, peer, usage, _bleu(bench, test)).against(ours)


def system(bench: Bench) -> Iterator[Row]:
    """One system from text to tuned and tested, against Moses, which is given its morphs free."""
    folder = bench.work / "system"
    for units in bench.units:
        task = f"whole system, {units}s"
        ours = bench.train(units, folder, "--jobs", 1) + bench.translate(folder, "--jobs", 1)
        yield Row(task, COMMAND_LINE, ours, {"BLEU": bench.bleu(read_corpus(bench.output))})
        for aligner, name in ALIGNERS.items():
            if not (moses := bench.moses_plan(units, aligner=aligner)):
                yield Row(task, f"Moses with {name}", None)
                continue
            test = moses.translate(bench.text("test", bench.source))
            usage = bench.stages.moses_usage(test)
            yield Row(task, f"Moses with {name}", usage, _bleu(bench, test)).against(ours)


def aware(bench: Bench) -> Iterator[Row]:
    """Training and translating with a morph-aware system, beside word systems."""
    folder = bench.work / "system"
    context = bench.write("context.toml", ["context.epochs = 3", "tuning.method = 'expected-bleu'"])
    sentence = bench.write("sentence", islice(read_lines(bench.file("test", bench.source)), 1))
    for name, units, options in (
        ("words", "word", ()),
        ("words with a context model", "word", ("--settings", context)),
        ("morph-aware", "morph-aware", ()),
    ):
        yield Row(f"train, {name}", COMMAND_LINE, bench.train(units, folder, "--jobs", 1, *options))
        yield Row(
            f"translate one line, {name}", COMMAND_LINE, bench.translate(folder, text=sentence)
        )
        usage = bench.translate(folder, "--jobs", 1)
        quality = {"BLEU": bench.bleu(read_corpus(bench.output))}
        yield Row(f"translate, {name}", COMMAND_LINE, usage, quality)


def threads(bench: Bench) -> Iterator[Row]:
    """Alignment and decoding on two threads against one, by wall time."""
    for units in bench.units:
        plan = bench.plan(units)
        decoding = plan.translate(bench.text("test", bench.source))
        for name, goal in ("alignment", find_stage(plan.table, align)), ("decoding", decoding):
            one, two = (
                min(
                    (bench.stages.time(goal, jobs) for _ in range(bench.repeats)),
                    key=lambda usage: usage.wall_seconds,
                )
                for jobs in (1, 2)
            )
            task, speedup = f"{name}, {units}s", one.wall_seconds / two.wall_seconds
            yield Row(task, f"{API}, one thread", one)
            yield Row(task, f"{API}, two threads", two, speedup=speedup)


def _bleu(bench: Bench, test: Stage[Translations]) -> dict[str, float]:
    return {"BLEU": bench.bleu(bench.stages.value(test).words)}
