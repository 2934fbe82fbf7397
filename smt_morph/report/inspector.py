"""The data behind the page's phrase inspection.

A small manifest points to compressed blobs, which the page unpacks only when they are looked at.
Equal arrays, such as a source text that systems share, are one blob.
"""

import json
import zlib
from base64 import b64encode
from functools import cache, partial
from typing import Any

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.experiment.results import Run
from smt_morph.morphs.trees import word_trees
from smt_morph.morphs.units import Segmenter
from smt_morph.phrases.lookup import pair_counts
from smt_morph.phrases.table import MOSES_SCORES
from smt_morph.report.excerpt import CONTEXT_TOKENS, contexts, used_entries
from smt_morph.report.layout import Grid, arrow
from smt_morph.report.published import Direction
from smt_morph.report.traces import Traces
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log
from smt_morph.support.threads import thread_map
from smt_morph.system.translator import Translator

MOST_SENTENCES = 100_000
"""Of all systems together. A larger run shows the start of its test set."""
MOST_EXCERPT_SENTENCES = 20_000
COMPRESSION_LEVEL = 3

Part = dict[str, Any]


class Inspector:
    def __init__(self, run: Run) -> None:
        grid, results = Grid(run.results), run.results.results
        self._run, self._test_text = run, cache(run.test_text)
        self._blobs: dict[bytes, int] = {}
        self._trees: dict[str, Part] = {}
        self._shown = max(1, MOST_SENTENCES // len(results))
        self.limit_note = ""
        if any(result.test_sentences > self._shown for result in results):
            self.limit_note = (
                f"To stay small, this page holds the first {self._shown:,} test sentences; "
                "“smt-morph phrases study” reads them all."
            )
        main = grid.main_comparison
        pair = (main.system, main.baseline) if main else (results[-1].system, results[0].system)
        self._featured, self._excerpt_room = pair, MOST_EXCERPT_SENTENCES
        directions = [
            self._direction(direction, systems)
            for direction in grid.directions
            if (systems := [name for name, found in grid.systems.items() if direction in found])
        ]
        self.manifest = {
            "system": pair[0],
            "baseline": pair[1],
            "contextTokens": CONTEXT_TOKENS,
            "directions": directions,
            "trees": list(self._trees.values()),
        }

    @property
    def blobs(self) -> list[str]:
        packed = thread_map(partial(zlib.compress, level=COMPRESSION_LEVEL), self._blobs, None)
        return [b64encode(blob).decode() for blob in packed]

    def _direction(self, direction: Direction, systems: list[str]) -> Part:
        source, reference = (self._start(self._test_text(language)) for language in direction)
        return {
            "name": arrow(direction),
            "languages": direction,
            "source": self._text(source, False),
            "reference": self._text(reference, False),
            "systems": [self._system(system, direction) for system in systems],
        }

    def _start(self, text: Corpus) -> Corpus:
        return text.select(np.arange(min(len(text), self._shown)))

    def _system(self, system: str, direction: Direction) -> Part:
        traces = Traces.of_run(self._run, system, *direction, self._test_text(direction[0]))
        assert traces.chrf is not None
        found, shown = traces.translations, slice(self._shown)
        offsets = found.trace.offsets[: self._shown + 1]
        starts, ends, target_lengths, copied = (part[: offsets[-1]] for part in found.trace[1:])
        output = {
            "source": self._text(self._start(found.source), traces.morphs[0]),
            "target": self._text(self._start(found.target), traces.morphs[1]),
            "trace": {
                "lengths": self._array(np.diff(offsets)),
                "sourceStart": self._array(starts),
                "sourceLength": self._array(ends - starts),
                "targetLength": self._array(target_lengths),
                "copied": self._array(copied),
            },
            "chrf": self._array(traces.chrf[shown]),
            "splitsWord": self._array(traces.splits_word[shown]),
            "untranslated": self._array(traces.untranslated[shown]),
        }
        described = {"name": system, "output": output}
        wanted = system in self._featured and self._excerpt_room > 0
        if wanted and (translator := self._translator(system, direction)):
            self._excerpt_room -= len(offsets) - 1
            described["excerpt"] = self._excerpt(translator, traces, offsets[-1])
            segmenters = translator.source_segmenter, translator.target_segmenter
            for language, segmenter in zip(direction, segmenters):
                if segmenter and (name := f"{language}, {system}") not in self._trees:
                    self._trees[name] = self._word_trees(name, language, segmenter)
        return described

    def _translator(self, system: str, direction: Direction) -> Translator | None:
        """Models are large, so a run is often passed on without them. Its report does without."""
        try:
            return Translator.load(self._run.system_path(system, *direction))
        except InputError as error:
            log.warning("%s; the report leaves out its phrase scores and trees", error)
            return None

    def _excerpt(self, system: Translator, traces: Traces, shown_rows: int) -> Part:
        """Scores and a training example for each phrase pair that was used."""
        table, trace = system.model.table, traces.translations.trace
        entries, rows = used_entries(table, traces.translations)
        entries, rows = entries[rows < shown_rows], rows[rows < shown_rows]
        names = [name for name in table.score_names if name in MOSES_SCORES]
        scores = table.entries.scores[entries][:, list(map(table.score_names.index, names))]
        # Minus a thousandth of a natural logarithm keeps the two digits that the page shows.
        costs = np.clip(np.rint(-1000 * scores), 0, np.iinfo(np.uint16).max).astype(np.int64)
        excerpt = {"rows": self._array(rows), "scoreNames": names, "costs": self._array(costs)}
        if evidence := table.evidence:
            excerpt["extractions"] = self._array(pair_counts(table, evidence, entries))
            sides = zip(
                ("source", "target"),
                (evidence.bitext.source, evidence.bitext.target),
                (evidence.source_start, table.entries.target_start),
                (trace.source_end - trace.source_start, trace.target_length),
                traces.morphs,
            )
            for side, text, starts, lengths, morphs in sides:
                around, phrase_starts = contexts(text, starts[entries], lengths[rows])
                excerpt[side] = self._text(around, morphs) | {"at": self._array(phrase_starts)}
        return excerpt

    def _word_trees(self, name: str, language: str, segmenter: Segmenter) -> Part:
        words = sorted(self._start(self._test_text(language)).compact().vocabulary.words)
        return {"name": name, "trees": self._json(word_trees(segmenter, words))}

    def _text(self, text: Corpus, morphs: bool) -> Part:
        text = text.compact()
        return {
            "words": self._json(text.vocabulary.words),
            "tokens": self._array(text.tokens),
            "lengths": self._array(text.lengths),
            "morphs": morphs,
        }

    def _array(self, values: np.ndarray) -> Part:
        whole = values.dtype.kind != "f"
        kind = np.min_scalar_type(int(values.max(initial=0))) if whole else np.dtype(np.float32)
        return self._blob(values.astype(kind.newbyteorder("<")).tobytes(), kind.name)

    def _json(self, value: object) -> Part:
        text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return self._blob(text.encode(), "json")

    def _blob(self, content: bytes, kind: str) -> Part:
        return {"blob": self._blobs.setdefault(content, len(self._blobs)), "type": kind}
