"""From a run folder to what its report says."""

from dataclasses import replace
from pathlib import Path

from smt_morph.experiment.results import Run
from smt_morph.report.canonical import describe_canonical_run
from smt_morph.report.checks import check_section
from smt_morph.report.curves import curve_section
from smt_morph.report.data import data_section
from smt_morph.report.document import Plot, Report, Section, Table, worth_showing
from smt_morph.report.finding import finding
from smt_morph.report.gains import cause_section, gains_section
from smt_morph.report.layout import Grid, plural
from smt_morph.report.published import Paper
from smt_morph.report.quality import quality_section, settings_section, tests_section
from smt_morph.report.record import failure_section, record_section, signature_rows
from smt_morph.report.words import morphology_section, untranslated_section

SECTIONS = (
    settings_section,
    curve_section,
    gains_section,
    cause_section,
    untranslated_section,
    morphology_section,
    check_section,
    data_section,
    tests_section,
)
"""Those after the scores."""


def describe_run(folder: str | Path | Run) -> Report:
    run = folder if isinstance(folder, Run) else Run(folder)
    return describe_canonical_run(run) if run.kind == "canonical" else _describe_translation(run)


def _describe_translation(run: Run) -> Report:
    results = run.results
    grid = Grid(run, Paper.named(results.published))
    others = [Grid(run.on(name)) for name in results.test_sets if name != results.test_set]
    sections = [
        failure_section(results),
        *([quality_section(grid)] if results.results else []),
        *(_further_test_section(other) for other in others if other.results.results),
        *(section(grid) for section in SECTIONS if results.results),
        record_section(results, results.systems, signature_rows(results)),
    ]
    scope = (
        f"{plural(len(grid.systems), 'system')} in {plural(len(grid.directions), 'direction')}, "
        f"on the corpus {Path(results.corpus.path).name}."
    )
    if others:
        scope += f" Figures are on the set “{results.test_set}”, where no other is named."
    headline, qualification = finding(grid)
    return Report(
        results.experiment,
        headline,
        list(filter(None, [results.corpus.note, *results.cautions])),
        worth_showing(sections),
        run if any(each.results.results for each in [grid, *others]) else None,
        " ".join(filter(None, [results.description, scope, grid.paper.numbering])),
        qualification,
    )


def _further_test_section(grid: Grid) -> Section:
    test = grid.results.test_set

    def named(part: Table | Plot) -> Table | Plot:
        title = (
            f"{part.title}, on {test}" if isinstance(part, Table) else f"On {test}: {part.title}"
        )
        return replace(part, name=f"{part.name}-on-{test}", title=title)

    parts = [*quality_section(grid).parts, *tests_section(grid).parts]
    figures = [named(part) for part in parts if not isinstance(part, str)]
    return Section(f"On the test set “{test}”", [" ".join(finding(grid)).strip(), *figures])
