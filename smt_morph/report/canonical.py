"""The report of a segmentation experiment."""

from collections.abc import Sequence
from itertools import product

from smt_morph.evaluate.significance import spread
from smt_morph.experiment.canonical_results import CanonicalResults, SegmentationResult
from smt_morph.experiment.results import Run
from smt_morph.report.canonical_scores import FIGURES
from smt_morph.report.cells import difference_table, score
from smt_morph.report.document import Cell, Report, Row, Section, Table, number, worth_showing
from smt_morph.report.published import Paper
from smt_morph.report.record import record_section

KINDS = "A category's digits say whether the word has inflection, derivation and compounding."


def describe_canonical_run(run: Run) -> Report:
    results = run.read(CanonicalResults)
    paper = Paper.named(results.published)
    scores = [_f1_table(results, paper, task) for task in ("word", "sentence")]
    sections = [
        Section("Scores", [*scores, _differences(results)]),
        Section("Categories", _category_tables(results, paper)),
        Section("Details", [_details(results), _morfessor(results)]),
        record_section(results, results.systems, []),
    ]
    introduction = f"{results.description} {paper.numbering}".strip()
    finding, cautions = _finding(results), _cautions(results)
    return Report(
        results.experiment, finding, cautions, worth_showing(sections), None, introduction
    )


def _kind(results: CanonicalResults, name: str) -> str:
    return results.systems[name]["system"].upper()


def _finding(results: CanonicalResults) -> str:
    best: dict[str, SegmentationResult] = {}
    for row in sorted(results.results, key=lambda row: row.f1):
        best[f"{row.language} {row.task}s"] = row
    leaders = [f"{name} {row.f1:.2f} ({row.system})" for name, row in sorted(best.items())]
    return f"Best F1: {', '.join(leaders)}." if leaders else "No system has finished."


def _cautions(results: CanonicalResults) -> list[str]:
    cautions = results.cautions + [
        f"{f.system} failed on {f.language} {f.task}s, in {f.stage}: {f.cause}"
        for f in results.failures
    ]
    scored = dict.fromkeys(row.system for row in results.results)
    small = [
        n for n in scored if results.systems[n]["size"] == "small" and _kind(results, n) != "TAGGER"
    ]
    if small:
        cautions.append(
            f"Small preset ({', '.join(small)}): far smaller networks and shorter training than "
            "the paper's, and sentences read in pieces of a few words."
        )
    return cautions


def _f1(row: SegmentationResult | None, category: str = "") -> Cell:
    if row is None or category:
        return number(row.f1_by_category.get(category) if row else None)
    seeds = list(row.f1_by_seed.values())
    return score(row.f1, spread(seeds)[1] if len(seeds) > 1 else None)


def _paired_table(
    results: CanonicalResults,
    paper: Paper,
    name: str,
    title: str,
    found: list[SegmentationResult],
    categories: Sequence[str] = ("",),
) -> Table:
    """Each system's row, and under it the paper's if there is one."""
    quoted, languages, rows = paper.table(name), sorted({row.language for row in found}), []
    for category, system in product(categories, results.systems):
        own = {row.language: row for row in found if row.system == system}
        before, kind = [category] if category else [], _kind(results, system)
        if own:
            rows.append(Row([*before, system], [_f1(own.get(key), category) for key in languages]))
        if own.keys() & (figures := quoted.figures(f"{kind} {category}".strip())):
            cells = [number(figures.get(language)) for language in languages]
            rows.append(Row([*before, f"{kind}, published"], cells, published=True))
    header = [*["category"] * any(categories), "system", *languages]
    notes = [KINDS] * any(categories) + [paper.credit] * any(row.published for row in rows)
    name = f"table-{quoted.number}" if quoted.number else name
    return Table(name, title, header, rows, notes, name != "categories", number=quoted.number)


def _f1_table(results: CanonicalResults, paper: Paper, task: str) -> Table:
    found = [row for row in results.results if row.task == task]
    return _paired_table(results, paper, f"{task}-f1", f"{task.title()}s: test F1", found)


def _category_tables(results: CanonicalResults, paper: Paper) -> list[Table]:
    """A table for the systems of each of the paper's, and one for the rest."""
    homes = {
        label.split()[0]: name
        for name, table in paper.tables.items()
        for label in table.rows
        if name.startswith("categories")
    }
    tables = []
    for name in dict.fromkeys([*homes.values(), "categories"]):
        found = [
            row
            for row in results.results
            if row.task == "word" and homes.get(_kind(results, row.system), "categories") == name
        ]
        categories = sorted({category for row in found for category in row.f1_by_category})
        title = f"Word F1 by category: {', '.join(dict.fromkeys(row.system for row in found))}"
        found = [row for row in found if row.f1_by_category]
        tables.append(_paired_table(results, paper, name, title, found, categories))
    return tables


def _differences(results: CanonicalResults) -> Table:
    tested = [
        ([f"{row.system} − {row.baseline}", row.language, row.task], row.difference)
        for row in results.differences
    ]
    labels = ["systems", "language", "task"]
    note = "The tests are over test rows, and do not cover the variation between seeds."
    return difference_table("differences", "Differences in F1", labels, tested, [note])


def _details(results: CanonicalResults) -> Table:
    rows = [
        Row(
            [*row.place, ", ".join(row.training_files)],
            [number(row.test_rows, ",d"), *(number(getattr(row, key)) for key in FIGURES)],
        )
        for row in sorted(results.results, key=lambda row: row.place)
    ]
    header = ["system", "language", "task", "trained on", "test rows", *FIGURES.values()]
    return Table("scores", "All official figures", header, rows)


def _morfessor(results: CanonicalResults) -> Table:
    found = {
        (r.language, r.morfessor_words, r.corpus_weight, r.emma2_f)
        for r in results.results
        if r.corpus_weight
    }
    rows = [
        Row([language], [number(words, ",d"), number(weight, "g"), number(f)])
        for language, words, weight, f in sorted(found)
    ]
    header = ["language", "word types", "corpus weight", "EMMA-2 F"]
    return Table("morfessor", "Morfessor Baseline, tuned on the development set", header, rows)
