"""The training text and its segmentation: the paper's tables 1, 8 and 10."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from smt_morph.experiment.results import BoundaryScore, UnitCounts
from smt_morph.report import published
from smt_morph.report.cells import count
from smt_morph.report.document import Row, Section, Table, number
from smt_morph.report.layout import Grid, Line

Item = TypeVar("Item")


def data_section(grid: Grid) -> Section:
    tables = [_sentence_table(grid), _unit_table(grid), _boundary_table(grid), _ngram_table(grid)]
    return Section("Data and segmentation", [table for table in tables if table.rows])


def _alike(items: Iterable[Item], figures: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Items in groups with equal figures. Systems that share a corpus or segmenter share a row."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(figures(item), []).append(item)
    return list(groups.values())


def _names(grid: Grid, systems: list[str]) -> str:
    if len(systems) == len(grid.systems) > 1:
        return "all systems"
    shortest = min(systems, key=len)
    return ", ".join(systems) if len(systems) < 3 else f"{shortest} and {len(systems) - 1} more"


def _languages(grid: Grid) -> list[str]:
    return sorted({language for direction in grid.directions for language in direction})


def _sentence_table(grid: Grid) -> Table:
    trained = [line for line in grid.lines(lambda r: count(r.training_pairs)) if line.cells]
    lines = [
        Line(f"training: {_names(grid, [line.label for line in group])}", group[0].cells)
        for group in _alike(trained, lambda line: tuple(sorted(line.cells.items())))
    ]
    tested = grid.lines(lambda result: count(result.test_sentences))
    lines.append(Line("test", {key: cell for line in tested for key, cell in line.cells.items()}))
    for unit, pairs in published.TRAINING_PAIRS.items():
        lines += grid.quoted(f"training: {unit}, published", pairs, count)
    tests: published.Figures = dict.fromkeys(published.DIRECTIONS, published.TEST_SENTENCES)
    lines += grid.quoted("test, published", tests, count)
    notes = ["Pairs are cleaned once, on words, so that all units train on the same ones."]
    return grid.table("table-1", "Table 1. Sentence pairs", lines, notes, None, "set")


def _unit_table(grid: Grid) -> Table:
    def figures(counts: UnitCounts) -> tuple[str, int, int]:
        return counts.unit, counts.types, counts.tokens

    rows = []
    for language in _languages(grid):
        own = [counts for counts in grid.results.unit_counts if counts.language == language]
        for group in _alike(own, figures):
            unit, *sizes = figures(group[0])
            systems = _names(grid, [counts.system for counts in group])
            rows.append(Row([language, unit, systems], list(map(count, sizes))))
        for unit, quoted in published.UNIT_COUNTS.get(language, {}).items():
            rows.append(Row([language, unit, "published"], list(map(count, quoted)), True))
    header = ["language", "unit", "system", "types", "tokens"]
    title = "Table 8. Types and tokens in the training text"
    return Table("table-8", title, header, rows, grid.corpus_notes)


def _boundary_table(grid: Grid) -> Table:
    def figures(found: BoundaryScore) -> tuple[int, float, float, float]:
        return found.words, found.precision, found.recall, found.f

    segmented = {c.language for c in grid.results.unit_counts if c.unit == "morph"}
    segmented |= {found.language for found in grid.results.boundary_scores}
    rows, lacking = [], []
    for language in sorted(segmented):
        own = [found for found in grid.results.boundary_scores if found.language == language]
        for group in _alike(own, figures):
            words, *scores = figures(group[0])
            systems = _names(grid, [found.system for found in group])
            rows.append(Row([language, systems], [count(words), *map(number, scores)]))
        if not own:
            lacking.append(language)
            rows.append(Row([language, "no gold words"], [number(None)] * 4))
        if quoted := published.BOUNDARY_SCORES.get(language):
            cells = [count(published.BOUNDARY_WORDS), *map(number, quoted)]
            rows.append(Row([language, "published"], cells, True))
    notes = []
    if any(row.published for row in rows):
        notes.append("Published: Virpioja et al. (2007), on other words and another corpus.")
    if lacking:
        notes.append(
            f"The run was given no gold segmentations of {', '.join(lacking)}. "
            "“smt-morph morphs sample” draws words to annotate, and “run --gold” takes them."
        )
    header = ["language", "system", "words", "precision", "recall", "F"]
    return Table("table-10", "Table 10. Morph boundaries against gold, %", header, rows, notes)


def _ngram_table(grid: Grid) -> Table:
    sizes = {(c.system, c.language): c.ngrams for c in grid.results.unit_counts if c.ngrams}
    targets = sorted({target for _, target in grid.directions})
    rows = [
        Row([system], [count(sizes.get((system, language))) for language in targets])
        for system in grid.systems
    ]
    return Table(
        "ngrams", "N-grams in the language models", ["system", *targets], rows, folded=True
    )
