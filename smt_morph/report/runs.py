"""From a run folder to what its report says."""

from pathlib import Path

from smt_morph.experiment.results import Run
from smt_morph.report.canonical import describe_canonical_run
from smt_morph.report.curves import curve_section
from smt_morph.report.data import data_section
from smt_morph.report.document import Document
from smt_morph.report.finding import finding
from smt_morph.report.layout import Grid, plural
from smt_morph.report.published import CITATION
from smt_morph.report.quality import quality_section, settings_section, tests_section
from smt_morph.report.record import failure_section, record_section
from smt_morph.report.words import morphology_section, untranslated_section


def describe_run(folder: str | Path) -> Document:
    run = Run(Path(folder))
    return describe_canonical_run(run) if run.kind == "canonical" else _describe_translation(run)


def _describe_translation(run: Run) -> Document:
    results = run.results
    grid = Grid(results)
    cautions = [results.corpus.note] if results.corpus.note else []
    if results.failures:
        failed = len({(f.system, f.direction) for f in results.failures})
        planned = plural(failed + len(results.results), "system")
        cautions.append(f"{failed} of {planned} did not finish; the figures cover the rest.")
    measured = (
        quality_section,
        settings_section,
        curve_section,
        untranslated_section,
        morphology_section,
        data_section,
        tests_section,
    )
    sections = [
        failure_section(results),
        *(section(grid) for section in measured if results.results),
        record_section(results, results.systems, results.signatures),
    ]
    scope = (
        f"{plural(len(grid.systems), 'system')} in {plural(len(grid.directions), 'direction')}, "
        f"on the corpus {Path(results.corpus.path).name}. Numbered tables follow {CITATION}."
    )
    return Document(
        results.experiment,
        finding(grid),
        cautions,
        [section for section in sections if section.parts],
        run if results.results else None,
        f"{results.description} {scope}".strip(),
    )
