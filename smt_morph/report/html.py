"""The report as one self-contained page, with its tables and plots also as files beside it."""

import io
import re
from dataclasses import replace
from pathlib import Path

from smt_morph.experiment.results import REPORT
from smt_morph.report.document import Document, Plot
from smt_morph.report.formats import FORMATS
from smt_morph.report.inspector import Inspector
from smt_morph.report.rendering import render
from smt_morph.report.runs import describe_run
from smt_morph.support.files import check_writable, replacing

PLOT_STYLE = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Helvetica", "Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9.5,
    "axes.titlesize": "medium",
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#6b7280",
    "figure.constrained_layout.wspace": 0.06,
    "figure.constrained_layout.hspace": 0.08,
    "grid.color": "#e5e7eb",
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "smt-morph",  # or each SVG gets random identifiers
}

_LISTED_FILE = re.compile(r'data-file="((?:tables|plots)/[a-z0-9-]+\.[a-z]+)"')


def write_report(folder: str | Path) -> Path:
    """Write `report.html`, `tables/` and `plots/` into a run's folder; return the page's path."""
    return write_document(describe_run(folder), folder)


def write_document(document: Document, folder: str | Path) -> Path:
    page = Path(folder, REPORT)
    check_writable(page)
    files = {f"plots/{plot.name}.svg": _svg(plot) for plot in document.plots}
    # A table that travels alone takes the cautions along.
    tables = [replace(t, notes=[*t.notes, *document.cautions]) for t in document.tables]
    for _, extension, write in FORMATS.values():
        files |= {f"tables/{table.name}.{extension}": write(table) for table in tables}
    files[REPORT] = _render(document, files)
    # Only what the last report listed is ours to remove; a user's files in these folders stay.
    earlier = _LISTED_FILE.findall(page.read_text("utf-8", "replace")) if page.is_file() else []
    for name in set(earlier) - set(files):
        Path(folder, name).unlink(missing_ok=True)
    for name, text in files.items():
        with replacing(Path(folder, name)) as draft:
            draft.write_bytes(text.encode())
    return page


def _render(document: Document, files: dict[str, str]) -> str:
    inspector = Inspector(document.inspected) if document.inspected else None
    return render(
        "report.html", document=document, inspector=inspector, formats=FORMATS, files=files
    )


def _svg(plot: Plot) -> str:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", PLOT_STYLE]):
        figure, stream = Figure(layout="constrained"), io.StringIO()
        plot.draw(figure)
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()
