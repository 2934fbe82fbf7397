"""Europarl as it is published, as an experiment's corpus: its preparation is the first stage."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from smt_morph.corpus.europarl.definition import (
    DEFAULT_DEFINITIONS,
    SplitDefinition,
    load_definition,
)
from smt_morph.corpus.europarl.prepare import prepare_europarl
from smt_morph.corpus.europarl.sources import Source
from smt_morph.corpus.inputs import file_checksum
from smt_morph.corpus.text import Corpus
from smt_morph.experiment.corpora import Pair, PairCorpus
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.support.storage import digest
from smt_morph.system.data import PairData
from smt_morph.system.steps import pick
from smt_morph.workflow.versions import text_digest


class EuroparlCorpus:
    def __init__(
        self,
        path: Path,
        source: Source,
        split: str | Path | None,
        languages: Sequence[str],
        needed: set[str],
        encoding: str,
    ) -> None:
        """Without `languages`, the split's own are aligned, if they include the `needed` ones.
        So a run of some directions has the same text as a run of all."""
        definition = load_definition(split or DEFAULT_DEFINITIONS[source.kind])
        found = {file.language for file in source.files}
        usual = {code for code in definition.languages if code in found or not found}
        if len(found) == 2:
            usual = found
        self.path = path
        self.languages = sorted(set(languages) or (usual if needed <= usual else needed))
        self.pairs = list(combinations(self.languages, 2))
        files = [
            file
            for file in source.files
            if file.kind == "pairs"
            or (file.language in self.languages and definition.covers(file.day))
        ]
        named = sorted(f"{f.language} {f.name} {file_checksum(f.path)}" for f in files)
        content = text_digest(*named, *map(file_checksum, source.archives))
        reading = content, self.languages, definition, encoding
        self._hash = digest(reading)
        self._prepared = stage("preparing Europarl", prepare, Unkeyed(path.absolute()), *reading)
        self.note: Stage[str] = stage("the corpus's note", pick, self._prepared, "note")

    def read(self, pair: Pair) -> PairCorpus:
        parts: dict[str, Any] = {
            part: tuple(stage(f"{part}.{n}", _text, self._prepared, part, n) for n in pair)
            for part in ("train", "dev", "test")
        }
        hashes = {f"{part}.{language}": self._hash for part in parts for language in pair}
        data = PairData(pair, parts.pop("train"), parts.pop("dev"), parts, raw=False)
        return PairCorpus(data, hashes)


def prepare(
    path: Path,
    content: str,
    languages: list[str],
    definition: SplitDefinition,
    encoding: str,
    jobs: int | None = None,
) -> dict[str, Any]:
    """`content`, the hash of the files at `path`, is there for the stage's key."""
    prepared = prepare_europarl(path, languages, definition, encoding, jobs)
    return {**prepared.sets, "note": prepared.note}


def _text(prepared: dict[str, Any], part: str, language: str) -> Corpus:
    return prepared[part][language]
