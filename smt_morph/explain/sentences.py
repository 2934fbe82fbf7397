"""Explaining a system's translations of lines of text."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from smt_morph.corpus.lines import read_lines
from smt_morph.explain.engine import explain_units, judge_references
from smt_morph.explain.explanation import Explanation, Verdict
from smt_morph.explain.problem import Problem
from smt_morph.support.errors import InputError
from smt_morph.system.translator import Terms, Translator, translations_of
from smt_morph.text.document import Document

LINES_AT_ONCE = 500


def explain(
    translator: Translator,
    lines: Iterable[str],
    references: Iterable[str] | None = None,
    tokenized: bool = False,
    jobs: int | None = None,
    *,
    glossary: Terms = None,
) -> list[Explanation]:
    """Why each line is translated as it is and, given a reference for each, why not as that."""
    if isinstance(lines, str) or isinstance(references, str):
        raise InputError("give a list of lines, not one string")
    lines, wanted = list(lines), None if references is None else list(read_lines(references))
    if wanted is not None and len(wanted) != len(lines):
        raise InputError(
            f"there are {len(lines):,} lines to explain, but {len(wanted):,} references"
        )
    terms = None if glossary is None else translator.glossary(glossary, tokenized)
    explanations = []
    for first in range(0, len(lines), LINES_AT_ONCE):
        part = slice(first, first + LINES_AT_ONCE)
        document = translator.read(lines[part], tokenized, terms)
        explanations += _explain_document(translator, document, wanted and wanted[part], jobs)
    return explanations


def problem_of(translator: Translator, document: Document, jobs: int | None) -> Problem:
    model, units, rare = translator.model, translator.units(document), translator.rare_words
    more = rare.phrases(units, model, jobs) if rare else None
    constraints = translator.constraints(document, units)
    return Problem(model, translator.weights, units, translator.search, more, constraints)


def _explain_document(
    translator: Translator, document: Document, references: list[str] | None, jobs: int | None
) -> list[Explanation]:
    problem, offsets = problem_of(translator, document, jobs), document.line_offsets.tolist()
    explanations, best = explain_units(problem, offsets)
    for phrase in (phrase for explanation in explanations for phrase in explanation.phrases):
        if phrase.kind == "guessed":
            phrase.origins.extend(_origins(translator, phrase.source, phrase.target))
    printed = translator.write(document, translations_of(problem.model, problem.units, best)).lines
    verdicts: list[Verdict | None] = [None] * len(printed)
    if references:
        read = translator.target.read(references, document.tokenized)
        given = zip(references, read.by_line(read.words).sentences(), printed, explanations)
        # Printed text need not come apart into the very tokens that it was made of.
        wanted = [own.translation.split() if a == b else words for a, words, b, own in given]
        judged = judge_references(problem, explanations, best, wanted, offsets)
        verdicts = [replace(verdict, text=text) for verdict, text in zip(judged, references)]
    return [
        replace(explanation, translation=line, reference=verdict)
        for explanation, line, verdict in zip(explanations, printed, verdicts)
    ]


def _origins(translator: Translator, source: list[str], target: list[str]) -> list[dict[str, Any]]:
    assert translator.rare_words
    found = translator.rare_words.origins(
        " ".join(source), " ".join(target), translator.model.table
    )
    return [{"guesser": origin.guesser, "parts": list(map(list, origin.parts))} for origin in found]
