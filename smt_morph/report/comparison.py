"""The tables of `smt-morph compare`."""

import os

from smt_morph.evaluate.compare import ComparedSystem, FileComparison
from smt_morph.evaluate.metrics import METRICS
from smt_morph.report.cells import difference_table, score
from smt_morph.report.document import Cell, Row, Table, number


def comparison_tables(found: FileComparison) -> list[Table]:
    """The scores, then each metric's tests."""
    names, metrics = (
        _without_common_folder(found),
        {key: METRICS[key].name for key in found.signatures},
    )

    def cells(system: ComparedSystem) -> list[Cell]:
        spreads = system.spreads if system.seeds > 1 else {}
        scores = [score(system.scores[key], spreads.get(key)) for key in metrics]
        return [*scores, number(system.length_ratios["letters"])]

    rows = [Row([name], cells(system)) for name, system in zip(names, found.systems)]
    notes = [*found.notes, "Length is the output's letters over the reference's."]
    if any(system.seeds > 1 for system in found.systems):
        notes.append("± is the standard deviation over a system's files.")
    notes += [f"{metrics[key]}: {signature}" for key, signature in found.signatures.items()]
    header = ["system", *metrics.values(), "length"]
    tables = [Table("scores", f"Scores on {found.sentences:,} sentences", header, rows, notes)]
    for key, metric in metrics.items() if len(names) > 1 else ():
        tested = [([name], s.differences[key]) for name, s in zip(names[1:], found.systems[1:])]
        title = f"{metric} against {names[0]}"
        notes = [
            f"{found.resamples:,} resamples. The Wilcoxon test, on {found.blocks}, earns no star."
        ]
        tables.append(difference_table(f"{key}-tests", title, ["system"], tested, notes))
    return tables


def _without_common_folder(found: FileComparison) -> list[str]:
    paths = [system.name.split(",") for system in found.systems]
    shared = os.path.commonprefix([path for files in paths for path in files]).rfind(os.sep) + 1
    return [",".join(path[shared:] for path in files) for files in paths]
