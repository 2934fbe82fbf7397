"""Start-up, compilation, and the remaining commands on small and large inputs."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.bench import API, COMMAND_LINE, Bench
from benchmarks.measure import Usage, in_fresh_process, measuring
from benchmarks.table import Row
from smt_morph.corpus.lines import read_lines
from smt_morph.corpus.text import Corpus
from smt_morph.morphs.segmenter import load_segmenter
from smt_morph.morphs.units import split_words
from smt_morph.ngram.files import load_ngrams
from smt_morph.ngram.score import score_text
from smt_morph.system.translator import Translator

CALLS = 500


def startup(bench: Bench) -> Iterator[Row]:
    """From starting a command to its answer for one line, and the API at one sentence a call."""
    stages, morphs = bench.stages, bench.plan("morph")
    source, target = (
        list(islice(read_lines(bench.file("test", language)), CALLS))
        for language in (bench.source, bench.target)
    )
    sentence, translation = bench.write("sentence", source[:1]), bench.write("line", target[:1])
    yield Row("--help", COMMAND_LINE, bench.smt_morph("--help"))
    for units in bench.units:
        system = stages.folder(bench.plan(units).translator)
        usage = bench.smt_morph("translate", system, stdin=sentence)
        yield Row(f"translate, {units}s, one line", COMMAND_LINE, usage)
        yield _per_call(f"translate, {units}s", "translate", system, source)
        usage = bench.smt_morph("phrases", "search", system, source[0].split()[0])
        yield Row(f"phrases search, {units}s", COMMAND_LINE, usage)
    segmenter, lm = map(stages.folder, (morphs.text.target.segmenter, morphs.language_model))
    usage = bench.smt_morph("morphs", "segment", segmenter, stdin=translation)
    yield Row("morphs segment, one line", COMMAND_LINE, usage)
    yield _per_call("morphs segment", "segment", segmenter, target)
    yield Row("lm score, one line", COMMAND_LINE, bench.smt_morph("lm", "score", lm, translation))
    yield _per_call("lm score", "score", lm, target)


def _per_call(task: str, action: str, folder: Path, lines: list[str]) -> Row:
    usage = in_fresh_process(_call_for_each, action, folder, lines)
    quality = {"ms a call": 1000 * usage.wall_seconds / len(lines)}
    return Row(f"{task}, {len(lines)} calls of one sentence", API, usage, quality)


def _call_for_each(action: str, folder: Path, lines: list[str]) -> Usage:
    load, call = {
        "translate": (Translator.load, Translator.translate),
        "segment": (load_segmenter, lambda model, one: split_words(Corpus.from_lines(one), model)),
        "score": (load_ngrams, lambda model, one: score_text(model, Corpus.from_lines(one))),
    }[action]
    model = load(folder)
    call(model, lines[:1])
    with measuring() as usage:
        for line in lines:
            call(model, [line])
    return usage


def compiling(bench: Bench) -> Iterator[Row]:
    """The demo with an empty cache of kernels, and again with them compiled."""
    run, cache = bench.work / "demo", str(bench.work / "kernels")
    for state in "compiling", "compiled":
        command = "run", "demo", "--out", run, "--jobs", 1
        usage = bench.smt_morph(*command, fresh=run, NUMBA_CACHE_DIR=cache)
        yield Row(f"run demo, {state}", COMMAND_LINE, usage)


def commands(bench: Bench) -> Iterator[Row]:
    """morphs segment, compare, run again, report, europarl prepare and canonical."""
    segmenter = bench.stages.folder(bench.plan("morph").text.target.segmenter)
    for part in "test", "train":
        text = bench.file(part, bench.target)
        size = f"{sum(1 for _ in read_lines(text)):,} lines"
        usage = bench.smt_morph("morphs", "segment", segmenter, stdin=text)
        yield Row(f"morphs segment, {size}", COMMAND_LINE, usage)
        yield from _compare(bench, text, size)

    run = bench.work / "run"
    for language in bench.source, bench.target:
        for part in "train", "dev", "test":
            bench.file(part, language)
    options = "--corpus", bench.work, "--directions", f"{bench.source}-{bench.target}"
    experiment = "run", "word-vs-morph", *options, "--out", run, "--jobs", 1
    yield Row("run, two systems", COMMAND_LINE, bench.smt_morph(*experiment, fresh=run))
    yield Row("run again", COMMAND_LINE, bench.smt_morph(*experiment))
    yield Row("report", COMMAND_LINE, bench.smt_morph("report", run))

    out = bench.work / "prepared"
    options = "--split", "held-out", "--languages", f"{bench.source},{bench.target}", "--jobs", 1
    command = "europarl", "prepare", bench.release, *options, "--out", out
    usage = bench.smt_morph(*command, fresh=out) if bench.release else None
    yield Row("europarl prepare", COMMAND_LINE, usage)
    yield from _canonical(bench)


def _compare(bench: Bench, reference: Path, size: str) -> Iterator[Row]:
    """The two systems are the reference without every fifth, or every fourth, word."""
    sentences = [line.split() for line in read_lines(reference)]
    systems = [
        bench.write(
            f"gaps-{n}", (" ".join(w for i, w in enumerate(s, 1) if i % n) for s in sentences)
        )
        for n in (5, 4)
    ]
    ours = bench.smt_morph("compare", reference, *systems, "--tokenize", "none", "--jobs", 1)
    yield Row(f"compare, {size}", COMMAND_LINE, ours)
    options = "-m bleu chrf --paired-bs --tokenize none --force --format text".split()
    sacrebleu = bench.program("sacrebleu")
    usage = bench.run(sacrebleu, reference, "-i", *systems, *options) if sacrebleu else None
    yield Row(f"compare, {size}", "sacreBLEU, paired bootstrap", usage).against(ours)


def _canonical(bench: Bench) -> Iterator[Row]:
    if not (bench.sigmorphon and bench.has_package("torch")):
        yield Row("canonical", COMMAND_LINE, None)
        return
    train, dev = (
        bench.write(
            f"{bench.sigmorphon.name}.{part}.tsv",
            islice(read_lines(f"{bench.sigmorphon}.{part}.tsv"), bench.lines),
        )
        for part in ("train", "dev")
    )
    model, options = bench.work / "canonical", ("--jobs", 1)
    command = "canonical", "train", train, "--dev", dev, "--out", model, *options
    yield Row("canonical train", COMMAND_LINE, bench.smt_morph(*command, fresh=model))
    for rows in list(islice(read_lines(dev), 1)), list(read_lines(dev)):
        gold, size = bench.write("rows.tsv", rows), f"{len(rows):,} rows"
        usage = bench.smt_morph("canonical", "segment", model, *options, stdin=gold)
        yield Row(f"canonical segment, {size}", COMMAND_LINE, usage)
        guesses = bench.output.rename(bench.work / "guesses.tsv")
        usage = bench.smt_morph("canonical", "score", gold, guesses, "--json")
        quality = {"F1": json.loads(bench.output.read_bytes())["f1"]}
        yield Row(f"canonical score, {size}", COMMAND_LINE, usage, quality)
