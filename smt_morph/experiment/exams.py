"""The test sets of a direction, as all its systems are scored on them."""

from pathlib import Path
from typing import NamedTuple

from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import Scores, choose_scoring, score_lines
from smt_morph.evaluate.significance import block_offsets
from smt_morph.experiment.corpora import PairCorpus
from smt_morph.experiment.results import Run, TestText
from smt_morph.support.graph import Stage, stage
from smt_morph.system.data import DataPlan, Side, prepare_words
from smt_morph.system.text_lines import Readable, Text
from smt_morph.workflow.outcome import Outcome


class Exam(NamedTuple):
    """One test set in one direction."""

    run: Run
    data: DataPlan
    """That of the experiment's first system, which prepares the text of a tokenised corpus."""
    source: Text
    """As it was written."""
    files: dict[Path, Stage[list[str]]]
    """The source and each reference, as they are saved and scored."""
    scoring: Stage[Scoring]
    copy: Stage[Scores]
    """Of the source, taken for a translation."""

    @property
    def references(self) -> list[Stage[list[str]]]:
        return list(self.files.values())[1:]

    def describe(self, outcome: Outcome) -> TestText:
        copy = outcome.value(self.copy)
        return TestText(
            source=self.data.source.language,
            target=self.data.target.language,
            files=[path.relative_to(self.run.folder).as_posix() for path in self.files],
            sentences=copy.sentences,
            empty_references=copy.empty_references,
            signatures=copy.signatures,
            copy_scores=copy.scores,
        )


def plan_exam(run: Run, corpus: PairCorpus, data: DataPlan) -> Exam:
    name, raw = run.test_set, False
    source, reference = data.tests[name]
    files = {
        run.test_path(side.language, corpus.own_name): plan_saved(name, side, text, raw)
        for side, text in ((data.source, source), (data.target, reference))
    }
    saved, *references = files.values()
    scoring = stage(f"checking {name}.{data.target.language}", scoring_for, references, raw)
    label = f"scoring a copy of {name}.{data.source.language}"
    return Exam(
        run, data, source, files, scoring, stage(label, score_lines, saved, references, scoring)
    )


def plan_saved(name: str, side: Side, text: Text, raw: bool) -> Stage[list[str]]:
    """Text of a raw corpus stays untouched. Any other is brought into the corpus's form."""
    label = f"{name}.{side.language}"
    if not raw:
        text = stage(f"reading {label}", prepare_words, side.preparation, text, None)
    return stage(f"lines of {label}", lines_of, text)


def lines_of(text: Readable) -> list[str]:
    return list(text.lines())


def scoring_for(references: list[list[str]], raw: bool) -> Scoring:
    """Tokenised text without capitals has been lowercased, and its signature must say so."""
    block_offsets(sum(any(map(str.strip, lines)) for lines in zip(*references)))
    lowercased = not raw and all(line == line.lower() for lines in references for line in lines)
    return choose_scoring(references, raw, lowercased)
