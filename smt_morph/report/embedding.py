"""What the single file carries of a system itself: a table's excerpt, explanations and trees."""

from bisect import bisect
from itertools import accumulate, chain, zip_longest
from typing import Any, NamedTuple

import numpy as np

from smt_morph.explain.explanation import ExplainedPhrase, Explanation, Shares, title_of
from smt_morph.explain.sentences import explain
from smt_morph.morphs.trees import word_trees
from smt_morph.morphs.units import join_morphs
from smt_morph.report.blobs import Blobs, Part
from smt_morph.report.excerpt import excerpt
from smt_morph.report.traces import PAIRED_FILTERS, Traces
from smt_morph.system.translator import Translator

FREQUENT_WORDS = 3000
"""Of a language's training text, which get a tree as the test set's words do."""
LONGEST_START = 30
SENTENCES_TO_COUNT = 50_000
MOST_RIVALS = 5
EXPLAINED_WORDS = 400
"""In each direction. Explaining takes most of the time in which a report is written."""
SENTENCES_A_PAGE = 5


class ShownText(NamedTuple):
    """The part of a test set that the page holds."""

    source: list[str]
    reference: list[str]
    raw: bool


class Embedder:
    def __init__(self, blobs: Blobs) -> None:
        self._blobs = blobs
        self._trees: dict[tuple[str, ...], Part] = {}

    def part(
        self, name: str, system: Translator, traces: Traces, text: ShownText, rows: list[int]
    ) -> Part:
        """`rows` are the sentences to explain."""
        found = traces.translations
        assert found
        lines, references = ([side[row] for row in rows] for side in text[:2])
        explanations = list(map(for_page, explain(system, lines, references, not text.raw)))
        shown_phrases = found.trace.offsets[len(text.source)]
        return {
            "excerpt": excerpt(system.model, found, shown_phrases, self._blobs),
            "explained": {"sentences": rows, "explanations": self._blobs.json(explanations)},
            "trees": [self._word_trees(name, system, side, text) for side in (0, 1)],
        }

    def _word_trees(self, name: str, system: Translator, side: int, text: ShownText) -> Part | None:
        """A system's directions share a language's segmenter where they share its text."""
        if not (segmenter := (system.source_segmenter, system.target_segmenter)[side]):
            return None
        preparation, lines = (system.source, system.target)[side], text[:2][side]
        if (key := (name, preparation.language, *lines)) not in self._trees:
            words = {*preparation.read(lines, not text.raw).words.vocabulary.words}
            words.update(_training_words(system, side, words))
            self._trees[key] = self._blobs.json(word_trees(segmenter, sorted(words)))
        return self._trees[key]


def _training_words(system: Translator, side: int, tested: set[str]) -> list[str]:
    """The most frequent ones, and those that a word of the test set starts with."""
    if not (evidence := system.model.table.evidence):
        return []
    text = (evidence.bitext.source, evidence.bitext.target)[side]
    text = text.select(np.arange(min(len(text), SENTENCES_TO_COUNT)))
    if (system.model.source_morphs, system.model.target_morphs)[side]:
        text = join_morphs(text)
    starts = {word[:end] for word in tested for end in range(1, min(len(word), LONGEST_START))}
    words = enumerate(
        map(text.vocabulary.words.__getitem__, np.argsort(-text.counts(), kind="stable").tolist())
    )
    return [word for rank, word in words if rank < FREQUENT_WORDS or word in starts]


def worth_explaining(system: Traces, baseline: Traces, shown: int) -> list[int]:
    """The page's first sentences, then the first under each filter, while the words last."""
    lists = (system.select(only, baseline).tolist() for only in PAIRED_FILTERS)
    firsts = chain(range(SENTENCES_A_PAGE), *zip_longest(*lists, fillvalue=shown))
    rows = [row for row in dict.fromkeys(firsts) if row < shown]
    lengths = [len(system.source[row].split()) or 1 for row in rows]
    return sorted(rows[: bisect(list(accumulate(lengths)), EXPLAINED_WORDS) + 1])


def for_page(explanation: Explanation) -> Part:
    """The part of `explain --json` that the page shows, with the features' titles."""
    verdict = explanation.reference
    return {
        "translation": explanation.translation,
        "score": explanation.score,
        "contributions": _rounded(explanation.contributions),
        "titles": {name: title_of(name) for name in explanation.contributions},
        "phrases": list(map(_phrase, explanation.phrases)),
        "reference": verdict
        and vars(verdict)
        | {
            "differences": _rounded(verdict.differences),
            "phrases": list(map(_box, verdict.phrases)),
        },
    }


def _box(phrase: ExplainedPhrase) -> dict[str, Any]:
    return {key: getattr(phrase, key) for key in ("start", "source", "target", "kind")}


def _phrase(phrase: ExplainedPhrase) -> dict[str, Any]:
    rivals = [
        vars(rival)
        | {
            "margin": round(rival.margin, 2),
            "differences": {rival.decided_by: round(rival.differences[rival.decided_by], 2)},
        }
        for rival in phrase.rivals[:MOST_RIVALS]
    ]
    shares = _rounded(phrase.contributions)
    return _box(phrase) | {"contributions": shares, "origins": phrase.origins, "rivals": rivals}


def _rounded(shares: Shares) -> Shares:
    return {feature: round(share, 3) for feature, share in shares.items()}
