"""Time and memory on generated corpora of up to the 2007 paper's size, on all cores."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from math import log

from benchmarks.bench import API, COMMAND_LINE, SEED, Bench
from benchmarks.generator import grow_corpus
from benchmarks.measure import Usage
from benchmarks.stages import Stages
from benchmarks.table import Row
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.parallel import read_bitext

STREAMED_COPIES = 10
MEASURABLE_SECONDS = 0.02


def scaling(bench: Bench) -> Iterator[Row]:
    """Each stage at each of --scales. A growth of 1 is n log n from the scale before."""
    before: dict[str, tuple[float, Usage]] = {}
    for scale in bench.scales:
        part, sizes = _generate(bench, scale)
        yield Row(f"{scale:g}×", "the corpus", Usage(), sizes)
        expected = sizes["target tokens"] * log(sizes["target tokens"])
        for units in bench.units:
            stages = Stages(bench.work / "scaling", jobs=None)
            test = bench.plan(units, part).translate(bench.text("test", bench.source))
            steps: dict[str, Usage] = defaultdict(Usage)
            for step, usage in stages.usages(test).items():
                steps[f"{units}s, {step.function.__name__}"] += usage
            stages.discard()
            for name, usage in steps.items():
                growth = {}
                if name in before:
                    smaller, earlier = before[name]
                    growth = {
                        "CPU growth": usage.cpu_seconds / earlier.cpu_seconds * smaller / expected,
                        "memory growth": usage.peak_mib / earlier.peak_mib * smaller / expected,
                    }
                if usage.cpu_seconds >= MEASURABLE_SECONDS:
                    before[name] = expected, usage
                yield Row(f"{scale:g}×, {name}", API, usage, growth)


def largest(bench: Bench) -> Iterator[Row]:
    """train and translate at the last of --scales, with loading and streaming."""
    part, sizes = _generate(bench, bench.scales[-1])
    test, system = list(read_lines(bench.file("test", bench.source))), bench.work / "largest"
    for units in bench.units:
        task = f"{sizes['pairs']:,} pairs, {units}s"
        usage = bench.train(units, system, train=part)
        size = sum(path.stat().st_size for path in system.iterdir())
        yield Row(f"{task}, train", COMMAND_LINE, usage, {"MiB on disk": size >> 20})
        for lines in test[:1], test, test * STREAMED_COPIES:
            usage = bench.translate(system, text=bench.write("input", lines))
            yield Row(f"{task}, translate {len(lines):,} lines", COMMAND_LINE, usage)
        shutil.rmtree(system)


def _generate(bench: Bench, scale: float) -> tuple[str, dict[str, int]]:
    """Write a part of the corpus that is `scale` times `train`. Returns its name and its sizes."""
    real = read_bitext(bench.file("train", bench.source), bench.file("train", bench.target))
    grown, part = grow_corpus(real, round(scale * len(real)), SEED), f"grown-{scale:g}"
    sizes = {"pairs": len(grown)}
    for name, language, text in (
        ("source", bench.source, grown.source),
        ("target", bench.target, grown.target),
    ):
        bench.write(f"{part}.{language}", text.lines())
        sizes |= {f"{name} tokens": len(text.tokens), f"{name} types": len(text.vocabulary)}
    return part, sizes
