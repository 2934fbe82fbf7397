"""The data behind the page's phrase inspection: a small manifest that points to blobs."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np

from smt_morph.corpus.text import Corpus
from smt_morph.experiment.results import Run
from smt_morph.report.blobs import Blobs, Part
from smt_morph.report.embedding import Embedder, ShownText, worth_explaining
from smt_morph.report.layout import Direction, Grid, arrow
from smt_morph.report.traces import Traces, guessed_phrases
from smt_morph.support.errors import InputError
from smt_morph.support.progress import log
from smt_morph.system.translator import Translator

MOST_SENTENCES = 100_000
"""Of all systems together. A larger run shows the start of its test set."""
MOST_EXCERPT_SENTENCES = 24_000
MOST_LETTERS = 2000
"""Of a sentence that the server is asked about."""


class PagePart(NamedTuple):
    anchor: str
    title: str
    script: str


TYPING = PagePart("translate", "Translate and explain", "typing.js")
SENTENCES = PagePart("sentences", "Sentences and their phrases", "sentences.js")
SEARCH = PagePart("phrase-search", "Phrase search", "search.js")
TREES = PagePart("trees", "Segmentation trees", "trees.js")


class Inspector:
    """A `served` page asks a server what the single file must carry, in part, itself."""

    most_letters = MOST_LETTERS

    def __init__(self, served: bool) -> None:
        self.served, self.limits = served, ""
        self.manifest: Part = {"served": served, "directions": []}
        self._blobs, self._first_blobs = Blobs(), 0

    @cached_property
    def has_sentences(self) -> bool:
        return "source" in self.manifest["directions"][0]

    @property
    def parts(self) -> list[PagePart]:
        systems = (s for direction in self.manifest["directions"] for s in direction["systems"])
        trees = any(any(system.get("trees", ())) for system in systems)
        wanted = {TYPING: self.served, SENTENCES: self.has_sentences, SEARCH: True, TREES: trees}
        return [part for part, shown in wanted.items() if shown]

    @property
    def blobs(self) -> tuple[list[tuple[int, str]], ...]:
        """With their numbers: those that the first view needs, and the rest."""
        numbered = list(enumerate(self._blobs.packed()))
        return numbered[: self._first_blobs], numbered[self._first_blobs :]


class SystemInspector(Inspector):
    """Of one served system, which has no test set."""

    def __init__(self, system: Translator, name: str) -> None:
        super().__init__(served=True)
        model, languages = system.model, (system.source.language, system.target.language)
        words = model.table.source_vocabulary.words, model.table.target_vocabulary.words
        morphs = model.source_morphs, model.target_morphs
        texts = [
            [w.rpartition("/")[0] if m else w for w in ws[:1000]] for ws, m in zip(words, morphs)
        ]
        trees = [bool(system.source_segmenter), bool(system.target_segmenter)]
        described = {"name": name, "morphs": morphs, "searchable": True, "trees": trees}
        self.manifest["directions"] = [_direction("", languages, texts) | {"systems": [described]}]


class RunInspector(Inspector):
    def __init__(self, run: Run, served: bool = False) -> None:
        super().__init__(served)
        grids = [Grid(run.on(name)) for name in run.results.test_sets]
        results = [result for grid in grids for result in grid.results.results]
        self._shown = max(1, MOST_SENTENCES // len(results))
        main = grids[0].main_comparison
        self._featured = (
            (main.system, main.baseline) if main else (results[-1].system, results[0].system)
        )
        self.manifest |= dict(zip(("system", "baseline"), self._featured))
        places = [
            (grid, direction, systems)
            for grid in grids
            for direction in grid.grouped
            if (systems := [name for name, found in grid.systems.items() if direction in found])
        ]
        self._embedder, self._excerpt_room = Embedder(self._blobs), MOST_EXCERPT_SENTENCES
        for grid, direction, systems in places:
            suffix = "" if grid is grids[0] else grid.results.test_set
            self.manifest["directions"].append(
                self._direction(grid.run, direction, systems, suffix)
            )
        longest = max(result.test_sentences for result in results)
        if longest > self._shown:
            self.limits += (
                f"To stay small, this page holds the first {self._shown:,} test sentences; "
                "“smt-morph phrases study” reads them all. "
            )
        if not served:
            self.limits += (
                "This file explains the scores of the first few sentences under each filter; "
                "“smt-morph serve” explains any."
            )

    def _direction(self, run: Run, direction: Direction, systems: list[str], test: str) -> Part:
        traces = {name: Traces.of_run(run, name, *direction) for name in systems}
        texts = [t[: self._shown] for t in (run.source(*direction), run.references(*direction)[0])]
        text, part = (
            ShownText(texts[0], texts[1], is_raw(run, direction)),
            _direction(test, direction, texts),
        )
        part["source"], part["reference"] = map(self._blobs.json, texts)
        described = {
            name: {
                "name": name,
                "morphs": own.morphs,
                "output": self._output(own),
                "searchable": bool(own.translations),
            }
            for name, own in traces.items()
        }
        self._first_blobs = self._first_blobs or len(self._blobs)
        featured = [traces[name] for name in self._featured if name in traces]
        for name, own in traces.items():
            folder, settings = run.system_path(name, *direction), run.results.systems[name]
            if self.served:
                aware = settings.get("units") == "morph-aware"
                described[name]["searchable"] = folder.is_dir()
                described[name]["trees"] = [folder.is_dir() and (aware or m) for m in own.morphs]
            elif name in self._featured and own.translations and self._excerpt_room > 0:
                try:
                    system = Translator.load(folder)
                except InputError as error:
                    # Models are large, so a run is often passed on without them.
                    log.warning("%s; the report leaves out its phrase scores and trees", error)
                    continue
                self._excerpt_room -= len(text.source)
                rows = worth_explaining(featured[0], featured[-1], len(text.source))
                described[name] |= self._embedder.part(name, system, own, text, rows)
        return part | {"systems": list(described.values())}

    def _output(self, traces: Traces) -> Part:
        assert traces.chrf is not None
        blobs, shown, found = self._blobs, slice(self._shown), traces.translations
        output = blobs.arrays(scores=traces.chrf[shown])
        if not found or traces.lines != list(found.words.lines()):
            output["lines"] = blobs.json(traces.lines[shown])
        if found:
            trace, offsets = found.trace, found.trace.offsets[: self._shown + 1]
            rows = slice(offsets[-1])
            output["source"], output["target"] = (
                blobs.text(self._start(t)) for t in (found.source, found.target)
            )
            output["trace"] = blobs.arrays(
                lengths=np.diff(offsets),
                sourceStart=trace.source_start[rows],
                sourceLength=(trace.source_end - trace.source_start)[rows],
                targetLength=trace.target_length[rows],
                copied=trace.copied[rows],
                guessed=guessed_phrases(found)[rows],
            )
            flags = traces.flags
            output |= blobs.arrays(
                splitsWord=flags["inner"][shown], untranslated=flags["untranslated"][shown]
            )
        return output

    def _start(self, text: Corpus) -> Corpus:
        return text.select(np.arange(min(len(text), self._shown)))


def is_raw(run: Run, direction: Direction) -> bool:
    text = run.results.text(*direction)
    return bool(text and text.raw)


def direction_id(direction: Direction, test: str) -> str:
    return "-".join(direction) + f":{test}" * bool(test)


def _direction(test: str, languages: Direction, texts: list[list[str]]) -> Part:
    sides = [
        {"lang": language, "dir": _writing_direction(text)}
        for language, text in zip(languages, texts)
    ]
    name = arrow(languages) + f", {test}" * bool(test)
    return {"id": direction_id(languages, test), "name": name, "sides": sides}


def _writing_direction(lines: Iterable[str]) -> str:
    """That of most letters, whatever the language is called."""
    kinds = Counter(map(bidirectional, islice(chain.from_iterable(lines), 20_000)))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"
