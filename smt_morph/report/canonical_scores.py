"""The tables of `smt-morph canonical score`."""

from collections.abc import Sequence
from typing import Any

from smt_morph.report.cells import p_value, signed
from smt_morph.report.document import Row, Table, number

FIGURES = {"precision": "precision", "recall": "recall", "f1": "F1", "distance": "distance"}


def score_tables(files: Sequence[dict[str, Any]]) -> list[Table]:
    """From what `canonical.scoring.score_files` gives."""
    rows = [
        Row(
            [file["file"], category],
            [number(part["rows"], ",d"), *(number(part[key]) for key in FIGURES)],
        )
        for file in files
        for category, part in {**file["categories"], "all": file}.items()
    ]
    header = ["file", "category", "rows", *FIGURES.values()]
    tables = [Table("scores", "Morphemes in common with the gold", header, rows)]
    rows = [
        Row(
            [file["file"]],
            [
                signed(file["f1_difference"]),
                *map(signed, file["f1_interval"]),
                p_value(file["bootstrap_p"]),
            ],
        )
        for file in files[1:]
    ]
    if rows:
        header = ["file", "F1", "95% from", "95% to", "p"]
        note = "Paired bootstrap over rows; p is two-sided."
        tables.append(Table("differences", f"Against {files[0]['file']}", header, rows, [note]))
    return tables
