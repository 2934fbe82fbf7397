"""Train and query n-gram language models."""

from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import (
    Encoding,
    Jobs,
    Json,
    command_group,
    print_figures,
    print_json,
    print_lines,
    read_encoded,
)

app = command_group("Train and query n-gram language models.")

Text = Annotated[Path, typer.Argument(help="Tokenised text, a sentence a line; - for stdin.")]


@app.command()
def train(
    text: Text,
    out: Annotated[Path, typer.Option(help="A model folder, or NAME.arpa[.gz] or - for ARPA.")],
    order: Annotated[
        int | None, typer.Option(help="The longest n-gram.", show_default="4; varigram 10")
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(help="3gram, 4gram, 5gram, varigram, or a TOML file.")
    ] = None,
    size: Annotated[int | None, typer.Option(help="A varigram of so many n-grams.")] = None,
    scale: Annotated[
        float | None, typer.Option(help="A varigram that is the smaller the larger this is.")
    ] = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Train a Kneser-Ney model, and print its number of n-grams of each order."""
    from smt_morph.corpus.text import read_corpus
    from smt_morph.ngram.files import check_model_path, save_ngrams
    from smt_morph.ngram.settings import BUDGETS, NgramSettings, load_recipe
    from smt_morph.ngram.train import train_ngrams
    from smt_morph.support.files import STANDARD_OUTPUT, stream_of

    values = load_recipe(recipe).model_dump(exclude_unset=True) if recipe else {}
    if size is not None or scale is not None:
        values |= dict.fromkeys(BUDGETS) | {"size": size, "scale": scale}
    if order is not None:
        values["order"] = order
    settings = NgramSettings.parse(values, "lm train")
    check_model_path(out, [text, recipe])
    model = train_ngrams(read_corpus(text, encoding), settings, jobs)
    save_ngrams(model, out)
    if stream_of(out) == STANDARD_OUTPUT:
        return
    if json:
        print_json({"order": model.order, "size": sum(model.sizes), "sizes": model.sizes})
    else:
        print_lines(f"{n}-grams\t{count}" for n, count in enumerate(model.sizes, 1))


@app.command()
def score(
    model: Annotated[Path, typer.Argument(help="A model folder or an ARPA file.")],
    text: Text,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Print each line's log10 probability instead.")
    ] = False,
    encoding: Encoding = "utf-8",
    model_encoding: Annotated[str, typer.Option(help="Encoding of an ARPA file.")] = "utf-8",
    json: Json = False,
) -> None:
    """Print the perplexity of a text."""
    from smt_morph.corpus.text import read_corpus
    from smt_morph.ngram.files import load_ngrams
    from smt_morph.ngram.score import score_text

    corpus = read_corpus(text, encoding)
    ngrams = read_encoded(load_ngrams, model, model_encoding, "--model-encoding")
    scores = score_text(ngrams, corpus)
    if sentences:
        totals = scores.sentence_log10_probabilities().round(6).tolist()
        print_json(totals) if json else print_lines(map(str, totals))
    else:
        print_figures(scores.figures(), json, digits=4)
