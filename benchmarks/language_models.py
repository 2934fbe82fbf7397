"""Language models, against KenLM and VariKN."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bench import API, COMMAND_LINE, Bench
from benchmarks.table import Row
from smt_morph.corpus.text import Corpus, read_corpus
from smt_morph.morphs.units import split_words
from smt_morph.ngram.files import load_ngrams
from smt_morph.ngram.score import score_text
from smt_morph.support.graph import stage

LMPLZ_MEMORY = "200M"
"""Enough for a few million tokens. With gigabytes, as by default, lmplz is slower."""
VARIKN_RUNS = ((0.02, True), (0.005, False), (0.005, True), (0.003, True))
"""Its growing scale, and whether it tunes its discounts."""


def fourgram(bench: Bench) -> Iterator[Row]:
    """Text to a loadable 4-gram, and reading its ARPA file, against lmplz and build_binary."""
    model, arpa, binary = (bench.work / name for name in ("lm", "lm.arpa", "lm.bin"))
    lmplz, build_binary, query = map(bench.program, ("lmplz", "build_binary", "query"))
    for units in bench.units:
        train, test = (_target_file(bench, units, part) for part in ("train", "test"))
        task, peer = f"4-gram, {units}s", "lmplz and build_binary"
        ours = bench.smt_morph("lm", "train", train, "--out", model, "--jobs", 1, fresh=model)
        yield Row(task, COMMAND_LINE, ours, _quality(model, test))
        plan = bench.plan(units)
        usage = bench.stages.usage(plan.language_model, [plan.text.bitext])
        yield Row(task, API, usage, _quality(bench.stages.folder(plan.language_model), test))
        if lmplz and build_binary:
            options = "-o", 4, "-S", LMPLZ_MEMORY, "-T", bench.work, "--discount_fallback"
            usage = bench.run(lmplz, *options, "--text", train, "--arpa", arpa)
            usage += bench.run(build_binary, arpa, binary)
            yield Row(task, peer, usage, _quality(arpa, test)).against(ours)
        else:
            yield Row(task, peer, None)

        task = f"4-gram as ARPA, {units}s"
        yield Row(task, COMMAND_LINE, bench.smt_morph("lm", "train", train, "--out", arpa))
        task = f"reading ARPA and scoring, {units}s"
        ours = bench.smt_morph("lm", "score", arpa, test)
        yield Row(task, COMMAND_LINE, ours)
        theirs = bench.run(query, "-v", "summary", arpa, stdin=test) if query else None
        yield Row(task, "KenLM's query", theirs).against(ours)


def varigram(bench: Bench) -> Iterator[Row]:
    """Varigrams of morphs, as ARPA files of the sizes that VariKN makes."""
    train, dev, test = (_target_file(bench, "morph", part) for part in ("train", "dev", "test"))
    arpa = bench.work / "varigram.arpa"

    def ours(task: str, *options: object) -> Row:
        usage = bench.smt_morph("lm", "train", train, *options, "--out", arpa, "--jobs", 1)
        return Row(task, COMMAND_LINE, usage, _quality(arpa, test))

    yield ours("4-gram", "--recipe", "4gram")
    yield ours("varigram of the 4-gram's size", "--recipe", "varigram")
    text, held_out = (
        bench.write(f"marked-{path.name}", (f"<s> {s} </s>" for s in read_corpus(path).lines()))
        for path in (train, dev)
    )
    for scale, tuned in VARIKN_RUNS:
        task, peer = f"varigram, VariKN's scale {scale}", f"VariKN, {'' if tuned else 'un'}tuned"
        if not bench.has_package("varikn"):
            yield Row(task, peer, None)
            continue
        arguments = text, held_out if tuned else "", scale, arpa
        usage = bench.run(sys.executable, "-m", "benchmarks.run_varikn", *arguments)
        theirs = Row(task, peer, usage, _quality(arpa, test))
        yield (row := ours(task, "--size", theirs.quality["n-grams"]))
        yield theirs.against(row.usage)


def _target_file(bench: Bench, units: str, part: str) -> Path:
    segmenter = bench.plan(units).text.target.segmenter
    if not segmenter:
        return bench.file(part, bench.target)
    words = bench.text(part, bench.target)
    text: Corpus = bench.stages.value(stage("segmenting", split_words, words, segmenter))
    return bench.write(f"{units}-{part}", text.lines())


def _quality(path: Path, test: Path) -> dict[str, float]:
    model = load_ngrams(path)
    perplexity = score_text(model, read_corpus(test)).known_perplexity
    return {"n-grams": sum(model.sizes), "perplexity": perplexity}
