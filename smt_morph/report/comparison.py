"""The tables of `smt-morph compare`."""

import os
from dataclasses import replace

from smt_morph.evaluate.compare import ComparedSystem, FileComparison
from smt_morph.evaluate.metrics import METRICS
from smt_morph.report.cells import change, interval, p_value, score
from smt_morph.report.document import Row, Table


def comparison_tables(found: FileComparison) -> list[Table]:
    """The scores, then each metric's tests."""
    found = _without_common_folder(found)
    rows = [
        Row([s.name], [score(s.scores[k], s.spreads[k] if s.seeds > 1 else None) for k in METRICS])
        for s in found.systems
    ]
    notes = [f"{METRICS[key].name}: {text}" for key, text in found.signatures.items()]
    if any(system.seeds > 1 for system in found.systems):
        notes.append("± is the standard deviation over a system's files.")
    header = ["system", *(metric.name for metric in METRICS.values())]
    scores = Table("scores", f"Scores on {found.sentences:,} sentences", header, rows, notes)
    return [scores, *(_tests(found, key) for key in METRICS if len(found.systems) > 1)]


def _without_common_folder(found: FileComparison) -> FileComparison:
    paths = [system.name.split(",") for system in found.systems]
    shared = os.path.commonprefix([path for files in paths for path in files]).rfind(os.sep) + 1
    names = [",".join(path[shared:] for path in files) for files in paths]
    return replace(found, systems=[replace(s, name=n) for s, n in zip(found.systems, names)])


def _tests(found: FileComparison, key: str) -> Table:
    baseline, *others = found.systems
    several = len(others) > 1

    def row(system: ComparedSystem) -> Row:
        difference = system.differences[key]
        cells = [change(difference.difference), *interval(difference.low, difference.high)]
        for test, corrected in system.holm[key].items():
            cells += [p_value(difference.p(test)), *[p_value(corrected)] * several]
        return Row([system.name], cells)

    holm = ["Holm"] * several
    header = ["system", "change", "95% from", "to", "Wilcoxon p", *holm, "bootstrap p", *holm]
    note = (
        f"One-sided tests in the direction of the change: Wilcoxon on {found.blocks}, "
        f"paired bootstrap with {found.resamples:,} resamples. * p < 0.05."
    )
    title = f"{METRICS[key].name} against {baseline.name}"
    return Table(f"{key}-tests", title, header, list(map(row, others)), [note])
