"""Tables on paper and in a narrow window: the printed page, and LaTeX."""

import io
import re
import shutil
import subprocess
import tomllib
from base64 import b64decode
from collections import Counter
from dataclasses import replace

import pytest
from pypdf import PdfReader
from report.made_up import NORDIC, SPANISH, describe_grid, describe_segmentation

from smt_morph.experiment.definition import ExperimentFile, read_systems
from smt_morph.experiment.plan import Definition, Request
from smt_morph.report.document import Row, Table, number
from smt_morph.report.formats import latex
from smt_morph.report.html import write_document
from smt_morph.report.runs import describe_run
from smt_morph.support.settings import shipped_folder

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="no pdflatex on PATH")
FIGURE = re.compile(r"\d[\d,]*(?:\.\d+)?")
CAUTION = "This text is model-written, so its figures say nothing about any real language. " * 2
STAGE = {
    "label": "morph-3gram-length7 sv-fi: tuning, round 3",
    "step": "list_candidates",
    "key": "",
}


def described(folder, experiment):
    """The report of a shipped experiment's systems, with made-up figures."""
    source = Definition(experiment, shipped_folder("pipelines"), experiment)
    values = tomllib.loads((source.home / f"{experiment}.toml").read_text("utf-8"))
    if values.get("kind") == "canonical":
        return describe_segmentation(folder, published=values["published"])
    file = ExperimentFile.parse(values)
    systems = {s.name: s.settings.described() for s in read_systems(file, source, Request(folder))}
    directions, metric = (SPANISH, "chrf++") if experiment == "americasnlp" else (NORDIC, "bleu")
    stages = [STAGE | {"seconds": 1000 + n / 7, "threads": 2} for n in range(130)]
    fields = {"published": file.published, "metric": metric, "stages": stages, "note": CAUTION}
    return replace(describe_grid(folder, directions, systems, **fields), inspected=None)


def compiled(folder, tables):
    """The log of an A4 article with these tables, and its text."""
    body = "".join(f"Text.\n\n{table}\\clearpage\n" for table in tables)
    start = "\\documentclass[a4paper]{article}\\usepackage{booktabs}\\begin{document}\n"
    (folder / "article.tex").write_text(f"{start}{body}\\end{{document}}\n", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "article.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout[-1000:]
    assert not re.findall(r"(?:Overfull|Float too large).*", done.stdout)
    return "\n".join(page.extract_text() for page in PdfReader(folder / "article.pdf").pages)


def figures_of(tables):
    cells = (cell.whole_text for table in tables for row in table.rows for cell in row.cells)
    return Counter(FIGURE.findall(" ".join(cells)))


@needs_latex
def test_every_latex_table_of_the_shipped_experiments_fits_an_a4_article(tmp_path):
    names = sorted(file.stem for file in shipped_folder("pipelines").glob("*.toml"))
    tables = [table for name in names for table in described(tmp_path, name).tables]
    cautioned = (replace(table, notes=[*table.notes, CAUTION]) for table in tables)
    text = compiled(tmp_path, dict.fromkeys(map(latex, cautioned)))
    assert re.search(r"Table \d+: BLEU\.", text)
    assert not re.search(r"Table \d+: Table", text)


@needs_latex
def test_a_table_of_any_size_and_script_keeps_all_its_figures_in_latex(tmp_path):
    names = ["ɨ שלום ỹ ß «x» --a \\ ^", "W" * 90, *(f"system@key={n}" for n in range(70))]
    rows = [
        Row([name], [number(100 * r + c + 0.25) for c in range(25)]) for r, name in enumerate(names)
    ]
    header = ["system", *(f"a-long-name-{letter}" for letter in "abcdefghijklmnopqrstuvwxy")]
    table = Table("large", "Large", header, rows, ["nrefs:1|case:mixed|eff:no|tok:13a|" * 4])
    text = compiled(tmp_path, [latex(table)])
    assert not figures_of([table]) - Counter(FIGURE.findall(text))
    assert set(re.findall(r"Table \d+", text)) == {"Table 1"}


@needs_latex
def test_the_latex_tables_of_a_real_run_fit(tmp_path, raw_run):
    tables = describe_run(raw_run.folder).tables
    assert "data-check" in [table.name for table in tables]
    assert not figures_of(tables) - Counter(FIGURE.findall(compiled(tmp_path, map(latex, tables))))


@pytest.mark.parametrize("experiment", ["virpioja2007", "americasnlp", "auuh2022"])
def test_the_printed_page_holds_every_number_of_the_tables(visit, tmp_path, experiment):
    document = described(tmp_path, experiment)
    assert any(table.folded for table in document.tables)
    page = visit(write_document(document, tmp_path).as_uri())
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    printed = Counter(FIGURE.findall(" ".join(sheet.extract_text() for sheet in pages)))
    assert not figures_of(document.tables) - printed
    page.set_viewport_size({"width": 680, "height": 1000})  # A4 within its margins
    page.emulate_media(media="print")
    assert page.evaluate("document.documentElement.scrollWidth") == 680


def test_a_narrow_window_has_readable_plots_and_keeps_the_names_of_rows(visit, tmp_path):
    report = write_document(described(tmp_path, "learning-curve"), tmp_path)
    page = visit(report.as_uri(), viewport={"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    plots = page.locator("figure img").evaluate_all("all => all.map(p => [p.currentSrc, p.width])")
    assert len(plots) == 5
    for source, shown_width in plots:
        svg = b64decode(source.partition(",")[2]).decode()
        scale = shown_width / float(re.search(r'viewBox="0 0 ([\d.]+)', svg)[1])
        assert min(map(float, re.findall(r"font[^;]*?([\d.]+)px", svg))) * scale >= 11
    scrolled = page.locator("#bleu .scroll").evaluate(
        "table => (table.scrollLeft = 999, table.scrollLeft)"
    )
    assert scrolled > 100
    assert page.locator("#bleu tbody th").first.bounding_box()["x"] >= 0
