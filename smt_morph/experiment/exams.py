"""The test sets of a direction, as all its systems are scored on them."""

from pathlib import Path
from typing import NamedTuple

from smt_morph.corpus.inputs import InputFile
from smt_morph.corpus.text import Corpus
from smt_morph.evaluate.pairing import Scoring
from smt_morph.evaluate.scoring import Scores, choose_scoring, score_lines
from smt_morph.evaluate.significance import BLOCKS
from smt_morph.experiment.corpora import PairCorpus
from smt_morph.experiment.results import Run
from smt_morph.experiment.rows import TestText
from smt_morph.support.errors import InputError
from smt_morph.support.graph import Stage, Unkeyed, stage
from smt_morph.system.data import DataPlan, Side, prepare_words
from smt_morph.system.text_lines import Readable, Text, check_counts, count_lines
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
    def name(self) -> str:
        return self.run.test_set

    @property
    def references(self) -> list[Stage[list[str]]]:
        return list(self.files.values())[1:]

    def describe(self, outcome: Outcome, notes: list[str]) -> TestText:
        copy = outcome.value(self.copy)
        return TestText(
            source=self.data.source.language,
            target=self.data.target.language,
            files=[path.relative_to(self.run.folder).as_posix() for path in self.files],
            raw=self.data.raw,
            sentences=copy.sentences,
            empty_references=copy.empty_references,
            signatures=copy.signatures,
            copy_scores=copy.scores,
            notes=notes,
        )


def plan_exam(run: Run, corpus: PairCorpus, data: DataPlan) -> Exam:
    name, target, raw = run.test_set, data.target.language, data.raw
    source, reference = data.tests[name]
    further = corpus.references.get((name, target), [])
    texts = {data.source.language: (data.source, source), target: (data.target, reference)}
    texts |= {f"{target}.ref{n}": (data.target, file) for n, file in enumerate(further, 2)}
    files = {
        run.test_path(language, corpus.own_name): plan_saved(name, side, text, raw)
        for language, (side, text) in texts.items()
    }
    saved, *references = files.values()
    scoring = stage(f"checking {name}.{target}", scoring_for, references, raw)
    label = f"scoring a copy of {name}.{data.source.language}"
    copy = stage(label, score_lines, saved, references, scoring)
    return Exam(run, data, source, files, scoring, copy)


def plan_line_check(exam: Exam, file: InputFile) -> Stage[None]:
    """A stage that fails unless `file` has a line for each line of the test set."""
    name = f"{exam.name}.{exam.data.source.language}"
    texts = (name, exam.source), (str(file.path), file)
    counts = [stage(f"counting {Path(n).name}", count_lines, text, Unkeyed(n)) for n, text in texts]
    return stage(
        f"checking {file.path.name}", check_counts, Unkeyed([name, str(file.path)]), counts
    )


def plan_saved(name: str, side: Side, text: Text, raw: bool) -> Stage[list[str]]:
    """Text of a raw corpus stays untouched. Any other is brought into the corpus's form."""
    lines = text if raw else plan_prepared(name, side, text, raw)
    return stage(f"lines of {name}.{side.language}", lines_of, lines)


def plan_prepared(name: str, side: Side, text: Text, raw: bool) -> Stage[Corpus]:
    label, tokenized = f"preparing {name}.{side.language}", False if raw else None
    return stage(label, prepare_words, side.preparation, text, tokenized)


def lines_of(text: Readable) -> list[str]:
    return list(text.lines())


def scoring_for(references: list[list[str]], raw: bool) -> Scoring:
    """Tokenised text without capitals has been lowercased, and its signature must say so."""
    if (size := sum(any(map(str.strip, lines)) for lines in zip(*references))) < BLOCKS:
        raise InputError(
            f"the test set has {size} line{'s' * (size != 1)}, too few for the Wilcoxon test's "
            f"{BLOCKS} blocks; one that is held out is a tenth of the training text"
        )
    lowercased = not raw and all(line == line.lower() for lines in references for line in lines)
    return choose_scoring(references, raw, lowercased)
