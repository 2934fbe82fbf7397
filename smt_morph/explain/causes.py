"""Why a system misses the references of a test set, summed over its sentences."""

from typing import get_args

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.explain.explanation import Cause
from smt_morph.explain.forcing import force
from smt_morph.explain.sentences import LINES_AT_ONCE, problem_of
from smt_morph.explain.verdicts import cause_of
from smt_morph.support.threads import chunks
from smt_morph.system.translator import Translator
from smt_morph.text.document import Document


def count_causes(
    translator: Translator,
    words: Corpus,
    references: Corpus,
    sample: int | None = None,
    jobs: int | None = None,
) -> dict[str, int]:
    """The sentences by cause, of all or of a `sample` at even steps. Both texts are prepared."""
    count = min(len(words), sample or len(words))
    rows, causes = np.arange(count) * len(words) // max(count, 1), dict.fromkeys(get_args(Cause), 0)
    for first, end in chunks(count, LINES_AT_ONCE):
        source = words.select(rows[first:end]).compact()
        wanted = list(references.select(rows[first:end]).sentences())
        paths = force(problem_of(translator, Document.of_words(source), jobs), wanted).paths
        # Most references cannot be produced, and their sentences need not be translated.
        reached = np.flatnonzero(np.diff(paths.sentence_offsets))
        causes["unreachable"] += len(source) - len(reached)
        best = translator.translate_corpus(source.select(reached).compact(), jobs)
        for row, output, *scores in zip(reached, best.words.sentences(), best.scores, paths.scores):
            possible = output or not wanted[row]  # nothing comes only of nothing
            causes[cause_of(output == wanted[row], *scores) if possible else "unreachable"] += 1
    return causes
