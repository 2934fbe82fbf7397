"""The report of a segmentation experiment: the 2022 paper's tables, beside its own figures."""

from collections.abc import Sequence

from smt_morph.evaluate.significance import spread
from smt_morph.experiment.canonical_results import CanonicalResults, SegmentationResult
from smt_morph.experiment.results import Run
from smt_morph.report.canonical_published import published_f1
from smt_morph.report.canonical_scores import FIGURES
from smt_morph.report.cells import change, interval, p_value, score
from smt_morph.report.document import Cell, Document, Row, Section, Table, number
from smt_morph.report.record import record_section

KINDS = "A category's digits say whether the word has inflection, derivation and compounding."


def describe_canonical_run(run: Run) -> Document:
    results = run.read(CanonicalResults)
    scores = [
        _f1_table(results, "word", "table-3", "Table 3. Words: test F1"),
        _f1_table(results, "sentence", "table-4", "Table 4. Sentences: test F1"),
        _differences(results),
    ]
    categories = [
        _category_table(
            results, {"A", "B"}, "table-5", "Table 5. Systems A and B: word F1 by category"
        ),
        _category_table(
            results, {"E", "F"}, "table-6", "Table 6. Systems E and F: word F1 by category"
        ),
        _category_table(
            results, {"C", "D", "TAGGER"}, "categories", "Other systems: word F1 by category"
        ),
    ]
    parts = {
        "Scores": scores,
        "Categories": categories,
        "Details": [_details(results), _morfessor(results)],
    }
    sections = [Section(title, [t for t in tables if t.rows]) for title, tables in parts.items()]
    sections = [s for s in (*sections, record_section(results, results.systems, {})) if s.parts]
    introduction = f"{results.description} Numbered tables follow Rouhe and others (2022).".strip()
    return Document(
        results.experiment, _finding(results), _cautions(results), sections, None, introduction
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
    cautions = [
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
    if any(_kind(results, name) != "TAGGER" for name in scored):
        cautions.append(
            "The published figures are for the whole of the shared task's data, "
            "with Wikipedia for Morfessor."
        )
    return cautions


def _f1(row: SegmentationResult | None, category: str = "") -> Cell:
    if row is None or category:
        return number(row.f1_by_category.get(category) if row else None)
    seeds = list(row.f1_by_seed.values())
    return score(row.f1, spread(seeds)[1] if len(seeds) > 1 else None)


def _paired_rows(
    results: CanonicalResults, name: str, task: str, languages: Sequence[str], category: str = ""
) -> list[Row]:
    """A system's row, and under it the paper's if there is one."""
    found = {row.language: row for row in results.results if (row.system, row.task) == (name, task)}
    if not found:
        return []
    before, kind = [category] if category else [], _kind(results, name)
    rows = [Row([*before, name], [_f1(found.get(language), category) for language in languages])]
    published = [published_f1(kind, language, task, category) for language in languages]
    if any(published):
        rows.append(
            Row([*before, f"{kind}, published"], list(map(number, published)), published=True)
        )
    return rows


def _f1_table(results: CanonicalResults, task: str, name: str, title: str) -> Table:
    languages = sorted({row.language for row in results.results if row.task == task})
    rows = [
        row for system in results.systems for row in _paired_rows(results, system, task, languages)
    ]
    return Table(name, title, ["system", *languages], rows, headline=True)


def _category_table(results: CanonicalResults, kinds: set[str], name: str, title: str) -> Table:
    systems = [system for system in results.systems if _kind(results, system) in kinds]
    found = [
        r for r in results.results if r.system in systems and r.task == "word" and r.f1_by_category
    ]
    languages = sorted({row.language for row in found})
    rows = [
        row
        for category in sorted({category for row in found for category in row.f1_by_category})
        for system in systems
        for row in _paired_rows(results, system, "word", languages, category)
    ]
    return Table(
        name,
        title,
        ["category", "system", *languages],
        rows,
        [KINDS],
        headline=name != "categories",
    )


def _differences(results: CanonicalResults) -> Table:
    rows = [
        Row(
            [f"{row.system} − {row.baseline}", row.language, row.task],
            [change(row.f1), *interval(*row.f1_interval), p_value(row.bootstrap_p)],
        )
        for row in results.differences
    ]
    header = ["systems", "language", "task", "F1", "95% from", "to", "p"]
    note = (
        "Paired bootstrap over test rows, one-sided. It does not cover the variation between seeds."
    )
    return Table("differences", "Differences in F1", header, rows, [note])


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
