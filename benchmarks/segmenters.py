"""Morfessor Baseline and Categories-MAP, against the `morfessor` and FlatCat packages."""

from collections.abc import Iterator

from benchmarks.bench import API, COMMAND_LINE, SEED, Bench
from benchmarks.table import Row
from smt_morph.corpus.lines import read_lines
from smt_morph.morphs.baseline import baseline_cost
from smt_morph.morphs.files import segmentation_lines
from smt_morph.morphs.gold import boundaries_of, read_gold, score_boundaries, score_segmenter
from smt_morph.morphs.segmentation import Segmentation
from smt_morph.morphs.segmenter import load_segmenter, train_segmenter
from smt_morph.morphs.settings import SegmenterSettings
from smt_morph.morphs.spellings import spell, tags_at
from smt_morph.morphs.units import Segmenter
from smt_morph.support.graph import Stage, stage

FLATCAT_TRAINING = "--perplexity-threshold", 50, "--dampening", "ones"
FLATCAT_FILES = "--encoding", "utf-8", "--category-separator", "\t"  # words may hold its usual "/"


def baseline(bench: Bench) -> Iterator[Row]:
    """Morfessor Baseline on the target language's word types, against the morfessor package."""
    task, (command, call) = "Baseline", _ours(bench, "Baseline", "baseline")
    yield from (command, call)
    if "morfessor" in bench.without:
        yield Row(task, "morfessor", None)
    else:
        yield _in_python(bench, task, "morfessor", "morfessor").against(command.usage)


def categories(bench: Bench) -> Iterator[Row]:
    """Categories-MAP against FlatCat, which is given the Baseline that it starts from free."""
    task, (command, call) = "Categories-MAP", _ours(bench, "Categories-MAP", "categories-map")
    yield from (command, call)
    if not (flatcat := bench.program("flatcat")):
        yield Row(task, "FlatCat", None)
        return
    start = bench.write("start", segmentation_lines(bench.stages.value(_stage(bench, "baseline"))))
    model, quality = bench.work / "flatcat.tar.gz", {}
    usage = bench.run(flatcat, start, *FLATCAT_FILES, *FLATCAT_TRAINING, "--save-tarball", model)
    if bench.gold:
        gold = read_gold(bench.gold, bench.gold_encoding)
        segmenting = "--mode", "none", "--testdata", bench.write("gold-words", gold.words)
        for cleaning in [], ["--remove-nonmorphemes"]:  # the better of the two counts
            bench.run(flatcat, model, *FLATCAT_FILES, *segmenting, *cleaning)
            found = [boundaries_of(line.split()) for line in read_lines(bench.output)]
            quality["boundary F"] = max([score_boundaries(found, gold).f, *quality.values()])
    yield Row(task, "FlatCat", usage, quality).against(command.usage)


def _ours(bench: Bench, task: str, method: str) -> tuple[Row, Row]:
    text, model = bench.file("train", bench.target), bench.work / "segmenter"
    options = "--method", method, "--out", model, "--jobs", 1
    usage = bench.smt_morph("morphs", "train", text, *options, fresh=model)
    command = Row(task, COMMAND_LINE, usage, _quality(bench, load_segmenter(model)))
    return command, _in_python(bench, task, API, method)


def _stage(bench: Bench, method: str) -> Stage[Segmenter]:
    settings = SegmenterSettings.parse({"method": method})
    return stage(method, train_segmenter, bench.text("train", bench.target), settings, SEED, None)


def _in_python(bench: Bench, task: str, program: str, method: str) -> Row:
    training = _stage(bench, method)
    usage = bench.stages.usage(training, training.inputs())
    return Row(task, program, usage, _quality(bench, bench.stages.value(training)))


def _quality(bench: Bench, segmenter: Segmenter) -> dict[str, float]:
    quality: dict[str, float] = {}
    if isinstance(segmenter, Segmentation) and not segmenter.categorised:
        spellings = spell(segmenter.words.words)
        lengths = (len(morph) for word in segmenter.morphs.sentences() for morph in word)
        quality["cost"] = round(baseline_cost(spellings, tags_at(spellings, lengths)))
    if bench.gold:
        gold = read_gold(bench.gold, bench.gold_encoding)
        quality["boundary F"] = score_segmenter(segmenter, gold).f
    return quality
