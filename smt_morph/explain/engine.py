"""Explaining the decoder's work on lines of tokens."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from smt_morph.decode.decoder import best_paths
from smt_morph.decode.nbest import NbestLists, read_paths
from smt_morph.decode.search import EXHAUSTIVE
from smt_morph.explain.derivations import explained_phrases
from smt_morph.explain.explanation import ExplainedPhrase, Explanation, Verdict
from smt_morph.explain.forcing import force
from smt_morph.explain.problem import Problem
from smt_morph.explain.verdicts import by_sentence, cause_of, summary_of, total

PRUNING: Any = "none", "beam", "pop limit"
"""By the search's outcome."""


def explain_units(
    problem: Problem,
    line_offsets: Sequence[int] | None = None,
) -> tuple[list[Explanation], NbestLists]:
    """An explanation for each line, and the translation that it explains for each sentence.

    A line has one sentence, or those that `line_offsets` gives it.
    """
    model, units, batch = problem.model, problem.units, problem.options()
    paths = best_paths(batch, problem.search, 1)
    best, phrases = read_paths(batch, paths), explained_phrases(model, batch, paths, True)
    outputs = list(model.join(best.target).sentences())
    explanations = []
    for line in _lines(problem, line_offsets):
        weighted = model.by_group(best.features[line].sum(axis=0) * problem.weights)
        joined = _joined(phrases[line], units.lengths[line])
        explanation = Explanation(
            " ".join(word for words in outputs[line] for word in words),
            [token for number in range(line.start, line.stop) for token in units.sentence(number)],
            [token for phrase in joined for token in phrase.target],
            model.source_morphs,
            model.target_morphs,
            float(best.scores[line].sum()),
            {name: sum(values) for name, values in weighted.items()},
            {name: dict(zip(columns, weighted[name])) for name, columns, _ in model.features},
            joined,
            PRUNING[paths.outcomes[line].max()],
        )
        explanations.append(explanation)
    return explanations, best


def judge_references(
    problem: Problem,
    explanations: list[Explanation],
    best: NbestLists,
    references: Sequence[list[str]],
    line_offsets: Sequence[int] | None = None,
) -> list[Verdict]:
    """For the results of `explain_units`, and the words of one reference for each line."""
    model, lengths, lines = problem.model, problem.units.lengths, _lines(problem, line_offsets)
    outputs = list(model.join(best.target).sentences())
    wanted = [
        s for words, line in zip(references, lines) for s in by_sentence(words, outputs[line])
    ]
    forcing = force(problem, wanted)
    derivations = explained_phrases(model, forcing.batch, forcing.paths, False)
    verdicts = []
    for words, line, output in zip(references, lines, explanations):
        phrases, score, differences = [], None, {}
        found = zip(derivations[line], lengths[line], wanted[line])
        if all(derivation or not (length or given) for derivation, length, given in found):
            phrases = _joined(derivations[line], lengths[line])
            shares = total(phrases, list(model.columns))
            score = sum(shares.values())
            differences = {name: output.contributions[name] - shares[name] for name in shares}
        missing, unmatched = sum(forcing.missing[line], []), sum(forcing.unmatched[line], [])
        exact = bool(forcing.paths.outcomes[line].max() == EXHAUSTIVE)
        cause = cause_of(wanted[line] == outputs[line], output.score, score)
        summary = summary_of(cause, differences, missing, unmatched, exact)
        found_out = missing, unmatched, score, differences, phrases, exact
        verdicts.append(Verdict(" ".join(words), cause, summary, *found_out))
    return verdicts


def _lines(problem: Problem, offsets: Sequence[int] | None) -> list[slice]:
    return [slice(*ends) for ends in pairwise(offsets or range(len(problem.units) + 1))]


def _joined(sentences: list[list[ExplainedPhrase]], lengths: np.ndarray) -> list[ExplainedPhrase]:
    """With positions counted from the start of the line."""
    return [
        replace(phrase, start=phrase.start + shift, end=phrase.end + shift) if shift else phrase
        for phrases, shift in zip(sentences, [0, *np.cumsum(lengths).tolist()])
        for phrase in phrases
    ]
