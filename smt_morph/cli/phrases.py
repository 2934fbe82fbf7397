"""`smt-morph phrases`: what a system's phrases are, and how it uses them."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from smt_morph.cli.options import (
    Encoding,
    Jobs,
    Json,
    System,
    command_group,
    input_batches,
    print_json,
    print_lines,
)

app = command_group("Inspect phrase tables and the phrases that translations use.")

EXPLAINED_AT_ONCE = 200

Tokenized = Annotated[bool, typer.Option("--tokenized", help="Take text as in a prepared corpus.")]


@app.command()
def search(
    system: System,
    query: Annotated[
        list[str], typer.Argument(help="Words, morphs, labels (ssa/SUF) or patterns ('talo*').")
    ],
    target: Annotated[bool, typer.Option("--target", help="Search the target phrases.")] = False,
    exact: Annotated[
        bool, typer.Option("--exact", help="Leave out longer phrases that hold the query.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most pairs to show.")] = 10,
    examples: Annotated[bool, typer.Option(help="Show a training sentence for each.")] = True,
    grids: Annotated[bool, typer.Option("--grids", help="Draw its word alignment too.")] = False,
    as_json: Json = False,
) -> None:
    """Search a system's phrase table, with scores and example training sentences."""
    from smt_morph.report.boxes import print_matches
    from smt_morph.report.search import search_phrases, why_no_match
    from smt_morph.support.progress import log
    from smt_morph.system.translator import Translator

    translator = Translator.load(system)
    found = search_phrases(translator, " ".join(query), target, exact, limit)
    if not found.total and (reason := why_no_match(translator, " ".join(query), target)):
        log.warning("%s", reason)
    if as_json:
        print_json(found.figures())
    else:
        print_matches(found, translator.model, examples, grids)


@app.command()
def trace(
    system: System,
    only: Annotated[
        str,
        typer.Option(help="all, inner (a phrase boundary inside a word), untranslated or guessed."),
    ] = "all",
    tokenized: Tokenized = False,
    encoding: Encoding = "utf-8",
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Translate standard input, and show each sentence as boxes of phrases."""
    from smt_morph.report.boxes import print_trace
    from smt_morph.report.traces import trace_batches
    from smt_morph.system.translator import Translator

    translator = Translator.load(system)
    sentences = trace_batches(translator, input_batches(encoding), tokenized, only, jobs)
    if as_json:
        print_json([sentence.figures() for sentence in sentences])
        return
    for sentence in sentences:
        print_trace(sentence)


@app.command()
def explain(
    system: System,
    reference: Annotated[
        Path | None, typer.Option(help="A translation for each line: why was it not chosen?")
    ] = None,
    tokenized: Tokenized = False,
    encoding: Encoding = "utf-8",
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object a line.")] = False,
) -> None:
    """Translate standard input, and say why each line came out as it did."""
    from smt_morph.corpus.lines import check_parallel, read_lines
    from smt_morph.explain import sentences
    from smt_morph.system.translator import Translator

    translator = Translator.load(system)
    batches: Iterable[tuple[list[str], list[str] | None]]
    if reference:
        references, lines = list(read_lines(reference, encoding)), list(read_lines("-", encoding))
        check_parallel(("standard input", lines), (str(reference), references))
        starts = range(0, len(lines), EXPLAINED_AT_ONCE)
        batches = (
            (lines[n : n + EXPLAINED_AT_ONCE], references[n : n + EXPLAINED_AT_ONCE])
            for n in starts
        )
    else:
        batches = ((batch, None) for batch in input_batches(encoding))
    for batch, wanted in batches:
        explanations = sentences.explain(translator, batch, wanted, tokenized)
        print_lines(
            json.dumps(e.as_json(), ensure_ascii=False) if as_json else f"{e}\n"
            for e in explanations
        )


@app.command()
def study(
    run: Annotated[Path, typer.Argument(help="A run's folder.")],
    direction: Annotated[str, typer.Argument(help="Such as sv-fi.")],
    system: Annotated[str, typer.Option(help="The system that the filter is about.")] = "morph",
    baseline: Annotated[str, typer.Option(help="The system to show beside it.")] = "word",
    only: Annotated[
        str,
        typer.Option(
            help="all, inner (a phrase boundary inside a word), untranslated, guessed, "
            "rescued (untranslated by the baseline only), or the largest wins or losses."
        ),
    ] = "all",
    limit: Annotated[int, typer.Option(min=1, help="The most sentences to show.")] = 10,
    test: Annotated[str | None, typer.Option(help="A further test set's name.")] = None,
    as_json: Json = False,
) -> None:
    """Show a run's test sentences as two systems translated them."""
    from smt_morph.report.boxes import print_study
    from smt_morph.report.traces import study_phrases
    from smt_morph.support.progress import log

    sentences = study_phrases(run, direction, system, baseline, only, limit, test)
    if not sentences:
        log.warning("no sentence of %s passes the filter '%s'", system, only)
    if as_json:
        print_json([sentence.figures() for sentence in sentences])
        return
    for sentence in sentences:
        print_study(sentence)


@app.command()
def tree(
    system: System,
    word: Annotated[str, typer.Argument(help="A word of the source language.")],
    target: Annotated[bool, typer.Option("--target", help="The word is the target's.")] = False,
    as_json: Json = False,
) -> None:
    """Show how a system segments a word, as a tree. Stars mark the morphs that it uses."""
    from smt_morph.report.search import segmentation_tree
    from smt_morph.system.translator import Translator

    found = segmentation_tree(Translator.load(system), word, target)
    if as_json:
        print_json(found.as_dict())
    else:
        print_lines(found.lines())
