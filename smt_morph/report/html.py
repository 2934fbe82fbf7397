"""The report as one self-contained page, with its tables and plots also as files beside it."""

import io
import re
import warnings
from dataclasses import replace
from pathlib import Path

from smt_morph.experiment.records import REPORT
from smt_morph.report.document import Plot, Report
from smt_morph.report.formats import FORMATS
from smt_morph.report.inspector import Inspector, RunInspector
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

_LISTED_FILE = re.compile(r'data-file="((?:tables|plots)/[\w-]+\.[a-z]+)"')


def write_report(folder: str | Path) -> Path:
    """Write `report.html`, `tables/` and `plots/` into a run's folder; return the page's path."""
    return write_document(describe_run(folder), folder)


def write_document(document: Report, folder: str | Path) -> Path:
    page = Path(folder, REPORT)
    check_writable(page)
    files = exports(document)
    inspector = RunInspector(document.inspected) if document.inspected else None
    files[REPORT] = render_page(document, inspector, files)
    # Only what the last report listed is ours to remove; a user's files in these folders stay.
    earlier = _LISTED_FILE.findall(page.read_text("utf-8", "replace")) if page.is_file() else []
    for name, text in files.items():
        with replacing(Path(folder, name)) as draft:
            draft.write_bytes(text.encode())
    for name in set(earlier) - set(files):
        Path(folder, name).unlink(missing_ok=True)
    return page


def exports(document: Report) -> dict[str, str]:
    """The text of each table's and plot's files, by their paths in the run's folder."""
    files = {f"plots/{plot.stem}.svg": _svg(plot, narrow=False) for plot in document.plots}
    # A table that travels alone takes the cautions along.
    tables = [replace(t, notes=[*t.notes, *document.cautions]) for t in document.tables]
    for _, extension, write in FORMATS.values():
        files |= {f"tables/{table.stem}.{extension}": write(table) for table in tables}
    return files


def render_page(document: Report, inspector: Inspector | None, files: dict[str, str]) -> str:
    narrow = {plot.stem: _svg(plot, narrow=True) for plot in document.plots}
    values = {"formats": FORMATS, "files": files, "narrow_plots": narrow}
    return render("report.html", document=document, inspector=inspector, **values)


def _svg(plot: Plot, narrow: bool) -> str:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", PLOT_STYLE]), warnings.catch_warnings():
        # Text stays text in the file, so the reader's fonts draw it.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, stream = Figure(layout="constrained"), io.StringIO()
        plot.draw(figure, narrow)
        figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()
