"""A run's scores and their differences, and the tests behind them."""

from dataclasses import replace
from itertools import starmap

from smt_morph.evaluate.difference import Difference
from smt_morph.evaluate.metrics import METRICS
from smt_morph.evaluate.significance import describe_blocks
from smt_morph.experiment.rows import Comparison, Result
from smt_morph.report.cells import change, difference_table, rule_notes, score, signed
from smt_morph.report.document import Cell, Plot, Section, Table, number
from smt_morph.report.layout import Direction, Grid, Line, arrow, contrast, direction_of
from smt_morph.report.plots import comparison_plot, overview_plot

LONGEST_OPEN_TABLE = 12
CHANGES = "changes"


def quality_section(grid: Grid) -> Section:
    first, *others = (_score_table(grid, metric) for metric in grid.metrics)
    parts: list[str | Table | Plot] = [first, _length_table(grid)]
    if compared := _compared_in(grid, CHANGES):
        parts.append(_change_table(grid, CHANGES, compared))
    if grid.main_comparison:
        parts.append(comparison_plot(grid, grid.main_comparison))
    if len(compared) > 1:
        parts.append(overview_plot(grid, "differences", compared))
    return Section("Translation quality", [*parts, *others])


def settings_section(grid: Grid) -> Section:
    """The comparisons to which the paper gives tables of their own."""
    apart = {key: _compared_in(grid, key) for key in grid.paper.tables if key != CHANGES}
    parts: list[Table | Plot] = [_change_table(grid, key, own) for key, own in apart.items() if own]
    if parts:
        parts.append(overview_plot(grid, "setting-differences", sum(apart.values(), [])))
    return Section("Models and phrase lengths", parts)


def tests_section(grid: Grid) -> Section:
    tables = [_test_table(grid, metric) for metric in grid.metrics if grid.comparisons]
    return Section("Significance", [*tables, *_seed_tables(grid)])


def _compared_in(grid: Grid, table: str) -> list[Comparison]:
    def home(comparison: Comparison) -> str:
        own = f"{CHANGES}-{comparison.paper_table}"
        return own if own in grid.paper.tables else CHANGES

    return [comparison for comparison in grid.comparisons if home(comparison) == table]


def _several_seeds(grid: Grid) -> bool:
    return any(len(result.seeds) > 1 for result in grid.results.results)


def _score_table(grid: Grid, key: str) -> Table:
    def cell(result: Result) -> Cell:
        spread = result.spreads.get(key) if len(result.seeds) > 1 else None
        return score(result.scores.get(key), spread)

    metric, lines = METRICS[key], grid.lines(cell)
    raw = [text for text in grid.results.texts if text.raw and key in text.copy_scores]
    if raw:
        copying = {direction_of(text): number(text.copy_scores[key]) for text in raw}
        lines.append(Line("copying the source", copying, published=True))
    notes = ["Lower is better."] * (not metric.higher_is_better)
    notes += ["Mean ± standard deviation over tuning seeds."] * _several_seeds(grid)
    notes += dict.fromkeys(
        note for text in grid.results.texts for note in text.notes if key == grid.metric
    )
    lines += grid.quoted(key, number)
    return grid.table(key, metric.name, lines, notes, headline=key in (grid.metric, "bleu"))


def _length_table(grid: Grid) -> Table:
    lines = grid.lines(lambda result: number(result.length_ratio))
    title = "Ratio of lengths: letters of the output over the reference's"
    return grid.table("length", title, lines, headline=True)


def _change_table(grid: Grid, name: str, comparisons: list[Comparison]) -> Table:
    lines: list[Line] = []
    shown: list[Difference] = []
    for comparison in comparisons:
        tested = {direction_of(test): test.metrics[grid.metric] for test in comparison.differences}
        lines.append(Line(contrast(comparison), {key: change(d) for key, d in tested.items()}))
        lines += grid.published_changes(comparison)
        shown += tested.values()
    notes = rule_notes(shown)
    notes += [f"{contrast(c)}: {c.title}." for c in comparisons if c.title and not c.paper_table]
    title = grid.paper.table(name).title or f"Change in {METRICS[grid.metric].name}"
    return grid.table(name, title, lines, notes, signed, "comparison", name == CHANGES)


def _test_table(grid: Grid, metric: str) -> Table:
    tests = [
        (c, test) for c in grid.comparisons for test in c.differences if metric in test.metrics
    ]
    tested = [([contrast(c), arrow(direction_of(t))], t.metrics[metric]) for c, t in tests]
    sizes = {text.sentences - text.empty_references for text in grid.results.texts}
    blocks = describe_blocks(*sizes) if len(sizes) == 1 else "near-equal blocks of the test set"
    notes = [f"The Wilcoxon test, on {blocks}, earns no star."]
    if any(len(comparison.differences) > 1 for comparison in grid.comparisons):
        notes.append("Holm's correction runs across the directions of a comparison.")
    notes += ["The tests are on the mean over tuning seeds."] * _several_seeds(grid)
    title, labels = f"Tests of the changes in {METRICS[metric].name}", ["comparison", "direction"]
    paper_test = metric == "bleu" and any(c.paper_test for c in grid.comparisons)
    table = difference_table(f"{metric}-tests", title, labels, tested, notes, paper_test)
    return replace(table, folded=metric != grid.metric or len(tested) > LONGEST_OPEN_TABLE)


def _seed_tables(grid: Grid) -> list[Table]:
    lines: dict[str, dict[Direction, Cell]] = {}
    for result in grid.results.results:
        for seed in result.seeds:
            cells = lines.setdefault(f"{result.system}, seed {seed.seed}", {})
            cells[direction_of(result)] = number(seed.scores[grid.metric])
    title = f"{METRICS[grid.metric].name} with each tuning seed"
    return [grid.table("seeds", title, list(starmap(Line, lines.items())))] * _several_seeds(grid)
