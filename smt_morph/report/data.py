"""The training text and its segmentation."""

from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from smt_morph.experiment.rows import SegmenterScore, UnitCounts
from smt_morph.report.cells import count
from smt_morph.report.document import Row, Section, Table, number
from smt_morph.report.layout import Grid, Line

Item = TypeVar("Item")


def data_section(grid: Grid) -> Section:
    tables = [_sentence_table(grid), _unit_table(grid), *_boundary_parts(grid), _ngram_table(grid)]
    return Section("Data and segmentation", tables)


def alike(items: Iterable[Item], figures: Callable[[Item], Hashable]) -> list[list[Item]]:
    """Items in groups with equal figures. Systems that share a corpus or segmenter share a row."""
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(figures(item), []).append(item)
    return list(groups.values())


def _text_of(counts: UnitCounts) -> str:
    return f"{counts.language} ({counts.pair})" if counts.pair else counts.language


def _sentence_table(grid: Grid) -> Table:
    trained = grid.lines(lambda result: count(result.training_pairs))
    trained = [line for line in trained if line.cells and grid.units(line.label)]
    lines = [
        Line(f"training: {grid.names(line.label for line in group)}", group[0].cells)
        for group in alike(trained, lambda line: tuple(sorted(line.cells.items())))
    ]
    tested = grid.lines(lambda result: count(result.test_sentences))
    lines.append(Line("test", {key: cell for line in tested for key, cell in line.cells.items()}))
    notes = ["Pairs are cleaned once, on words, so that all units train on the same ones."]
    return grid.table(
        "pairs", "Sentence pairs", lines + grid.quoted("pairs", count), notes, None, "set"
    )


def _unit_table(grid: Grid) -> Table:
    def figures(counts: UnitCounts) -> tuple[str, str, int, int]:
        return _text_of(counts), counts.unit, counts.types, counts.tokens

    rows, quoted = [], grid.paper.table("units")
    for language in sorted({counts.language for counts in grid.results.unit_counts}):
        own = [counts for counts in grid.results.unit_counts if counts.language == language]
        for group in alike(sorted(own, key=_text_of), figures):
            text, unit, *sizes = figures(group[0])
            systems = grid.names(counts.system for counts in group)
            rows.append(Row([text, unit, systems], list(map(count, sizes))))
        for unit in ("word", "morph"):
            if published := quoted.figures(f"{language} {unit}").values():
                rows.append(Row([language, unit, "published"], list(map(count, published)), True))
    header = ["language", "unit", "system", "types", "tokens"]
    title = "Types and tokens in the training text"
    return grid.following_paper(Table("units", title, header, rows, folded=len(rows) > 24))


def _boundary_parts(grid: Grid) -> list[Table | str]:
    def figures(found: SegmenterScore) -> tuple[int, float, float, float]:
        return found.words, found.precision, found.recall, found.f

    def row(labels: list[str], values: Iterable[float], published: bool = False) -> Row:
        words, *scores = values
        return Row(labels, [count(words), *map(number, scores)], published)

    scored, rows = {found.language for found in grid.results.boundary_scores}, []
    for language in sorted(scored):
        own = [found for found in grid.results.boundary_scores if found.language == language]
        for group in alike(own, figures):
            rows.append(row([language, grid.names(f.system for f in group)], figures(group[0])))
        if quoted := grid.paper.table("boundaries").figures(language):
            rows.append(row([language, "published"], quoted.values(), True))
    header = ["language", "system", "words", "precision", "recall", "F"]
    table = grid.following_paper(
        Table("boundaries", "Morph boundaries against gold, %", header, rows)
    )
    lacking = sorted({c.language for c in grid.results.unit_counts if c.unit == "morph"} - scored)
    advice = (
        f"Morph boundaries are not scored for {', '.join(lacking)}: the run was given no gold "
        "segmentations. “smt-morph morphs sample” draws words to annotate, "
        "and “run --gold” takes them."
    )
    return [table, advice] if lacking else [table]


def _ngram_table(grid: Grid) -> Table:
    sizes = {(c.system, _text_of(c)): c.ngrams for c in grid.results.unit_counts if c.ngrams}
    texts = sorted({text for _, text in sizes})
    systems = list(dict.fromkeys(system for system, _ in sizes))
    rows = [Row([text], [count(sizes.get((system, text))) for system in systems]) for text in texts]
    header = ["language", *systems]
    if len(systems) > len(texts):
        rows = [Row([name], cells) for name, *cells in zip(systems, *(row.cells for row in rows))]
        header = ["system", *texts]
    return Table("ngrams", "N-grams in the language models", header, rows, folded=True)
