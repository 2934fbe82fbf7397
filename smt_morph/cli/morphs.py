"""Segment words into morphs without supervision."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from smt_morph.cli.options import (
    Encoding,
    Jobs,
    Json,
    Seed,
    command_group,
    input_batches,
    print_figures,
    print_json,
    print_lines,
    read_encoded,
)
from smt_morph.support.errors import InputError

if TYPE_CHECKING:
    from smt_morph.corpus.text import Corpus
    from smt_morph.morphs.segmenter import Segmenter

app = command_group("Segment words into morphs without supervision.")

Text = Annotated[Path, typer.Argument(help="Tokenised text; - for standard input.")]
Model = Annotated[Path, typer.Argument(help="A model folder, or a Morfessor segmentation file.")]
ModelEncoding = Annotated[str, typer.Option(help="Encoding of a Morfessor segmentation file.")]


@app.command()
def train(
    text: Text,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The folder to save the model as.")],
    method: Annotated[
        str, typer.Option(help="categories-map, baseline, morfessor, bpe or unigram.")
    ] = "categories-map",
    threshold: Annotated[
        float | None,
        typer.Option(help="Higher gives fewer, surer boundaries.", show_default="by corpus size"),
    ] = None,
    cohesion: Annotated[
        float | None, typer.Option(help="Higher keeps frequent words whole; 0 ignores frequency.")
    ] = None,
    dampening: Annotated[
        str | None, typer.Option(help="What word counts are dampened by: none, log or ones.")
    ] = None,
    smooth: Annotated[bool, typer.Option(help="Even out the boundaries by their letters.")] = True,
    gold: Annotated[
        Path | None,
        typer.Option(help="Segmented words, to choose the threshold on and learn from."),
    ] = None,
    learn_from_gold: Annotated[
        bool, typer.Option(help="Without this, gold words only choose the threshold.")
    ] = True,
    corpus_weight: Annotated[
        float | None, typer.Option(help="Baseline's: higher gives longer morphs.")
    ] = None,
    vocabulary_size: Annotated[int | None, typer.Option(help="Of bpe and unigram.")] = None,
    encoding: Encoding = "utf-8",
    gold_encoding: Annotated[
        str | None, typer.Option(help="Encoding of the gold words.", show_default="--encoding")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Learn a segmentation from text, and print how finely it cuts that text."""
    from smt_morph.corpus.text import read_corpus
    from smt_morph.morphs.gold import read_gold
    from smt_morph.morphs.segmenter import Segmenter, describe_segmenter, train_segmenter
    from smt_morph.morphs.settings import SegmenterSettings
    from smt_morph.support.storage import check_destination, save

    options = {
        "method": method,
        "threshold": threshold,
        "cohesion": cohesion,
        "dampening": dampening,
        "smooth": smooth,
        "learn_from_gold": learn_from_gold,
        "corpus_weight": corpus_weight,
        "vocabulary_size": vocabulary_size,
    }
    given = {name: value for name, value in options.items() if value is not None}
    settings = SegmenterSettings.parse(given, "morphs train")
    check_destination(out, Segmenter, [text, gold])
    gold_encoding = gold_encoding or encoding
    examples = read_encoded(read_gold, gold, gold_encoding, "--gold-encoding") if gold else None
    corpus = read_corpus(text, encoding)
    segmenter = train_segmenter(corpus, settings, seed, examples, jobs)
    save(segmenter, out)
    print_figures(describe_segmenter(segmenter, corpus), json, digits=2)


@app.command()
def segment(
    model: Model, encoding: Encoding = "utf-8", model_encoding: ModelEncoding = "utf-8"
) -> None:
    """Replace each word of standard input by the labels of its morphs."""
    from smt_morph.morphs.units import split_words

    segmenter = _load(model, model_encoding)
    _rewrite_input(lambda words: split_words(words, segmenter), encoding)


@app.command()
def join(encoding: Encoding = "utf-8") -> None:
    """Join the morph labels of standard input into words."""
    from smt_morph.morphs.units import join_morphs

    _rewrite_input(join_morphs, encoding)


@app.command()
def tree(
    model: Model, word: str, model_encoding: ModelEncoding = "utf-8", json: Json = False
) -> None:
    """Draw a word's segmentation tree. Stars mark the morphs that it is cut into."""
    from smt_morph.morphs.trees import word_tree

    found = word_tree(_load(model, model_encoding), word)
    print_json(found.as_dict()) if json else print_lines(found.lines())


@app.command()
def score(
    model: Model,
    gold: Annotated[Path, typer.Argument(help="A Morpho Challenge file, or an annotated sample.")],
    exclude: Annotated[
        Path | None, typer.Option(help="A gold file whose words are left out, as trained on.")
    ] = None,
    encoding: Encoding = "utf-8",
    model_encoding: ModelEncoding = "utf-8",
    json: Json = False,
) -> None:
    """Print boundary precision, recall and F against gold segmentations."""
    from smt_morph.morphs.gold import read_gold, score_segmenter

    examples = read_gold(gold, encoding)
    if exclude:
        examples = examples.without(read_gold(exclude, encoding))
    print_figures(score_segmenter(_load(model, model_encoding), examples)._asdict(), json, digits=2)


@app.command()
def sample(
    text: Text,
    size: Annotated[int, typer.Option(min=1, help="How many word types to draw.")] = 500,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
) -> None:
    """Draw words to segment by hand, for `score` and `train --gold` to read."""
    from smt_morph.corpus.text import read_corpus
    from smt_morph.morphs.gold import sample_lines

    print_lines(sample_lines(read_corpus(text, encoding), size, seed))


@app.command()
def export(model: Model, model_encoding: ModelEncoding = "utf-8") -> None:
    """Print the model's words and their morphs as a Morfessor segmentation file."""
    from smt_morph.morphs.files import segmentation_lines
    from smt_morph.morphs.segmentation import Segmentation

    segmenter = _load(model, model_encoding)
    if not isinstance(segmenter, Segmentation):
        raise InputError(f"{model}: only Morfessor models list their words; use `morphs segment`")
    print_lines(segmentation_lines(segmenter))


def _load(model: Path, encoding: str) -> "Segmenter":
    from smt_morph.morphs.segmenter import load_segmenter

    return read_encoded(load_segmenter, model, encoding, "--model-encoding")


def _rewrite_input(rewrite: Callable[["Corpus"], "Corpus"], encoding: str) -> None:
    from smt_morph.corpus.text import Corpus

    for lines in input_batches(encoding):
        print_lines(rewrite(Corpus.from_lines(lines)).lines())
